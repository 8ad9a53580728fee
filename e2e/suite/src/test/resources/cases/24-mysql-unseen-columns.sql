-- case: 24-mysql-unseen-columns
-- databases: case_unseen
-- servers: mysql-8.0 mysql-8.4 mysql-9.6
-- settings: baseline
-- check: replay
--
-- Columns that SELECT * does not show: a functional index's, an invisible one, and a generated key that stays first.
--
-- Right result: two inserts, in which every text value is its column's name.

CREATE DATABASE case_unseen CHARACTER SET utf8mb4;
USE case_unseen;

CREATE TABLE indexed (id INT PRIMARY KEY, a VARCHAR(9), hidden VARCHAR(9) INVISIBLE, INDEX ((id + 1)));
ALTER TABLE indexed ADD b VARCHAR(9);
INSERT INTO indexed SET id = 1, a = 'a', hidden = 'hidden', b = 'b';

SET sql_generate_invisible_primary_key = ON;
CREATE TABLE keyed (a VARCHAR(9));
ALTER TABLE keyed ADD n BIGINT UNSIGNED FIRST;
INSERT INTO keyed SET a = 'a', n = 77;
