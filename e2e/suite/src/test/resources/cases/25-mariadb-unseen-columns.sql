-- case: 25-mariadb-unseen-columns
-- databases: case_maria_unseen
-- servers: mariadb-10.11
-- settings: baseline
-- check: replay
--
-- Hash columns, the period of a versioned table, a sequence, and an ALTER that is logged twice.
--
-- Right result: every text value is its column's name, and the row of versioned ends in row_start and row_end.

CREATE DATABASE case_maria_unseen CHARACTER SET utf8mb4;
USE case_maria_unseen;

CREATE TABLE hashed (id INT PRIMARY KEY, a TEXT UNIQUE, b TEXT COMPRESSED);
ALTER TABLE hashed ADD n BIGINT;
INSERT INTO hashed VALUES (1, 'a', 'b', 77);

CREATE TABLE twice (id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9));
SET binlog_alter_two_phase = ON;
ALTER TABLE twice RENAME COLUMN a TO b, RENAME COLUMN b TO a;
SET binlog_alter_two_phase = OFF;
INSERT INTO twice SET id = 1, a = 'a', b = 'b';

CREATE SEQUENCE counter;
CREATE TABLE versioned (id INT PRIMARY KEY DEFAULT NEXT VALUE FOR counter, a VARCHAR(9)) WITH SYSTEM VERSIONING;
SET system_versioning_alter_history = KEEP;
ALTER TABLE versioned ADD b VARCHAR(9);
INSERT INTO versioned (a, b) VALUES ('a', 'b');
DROP TABLE versioned;
DROP SEQUENCE counter;
