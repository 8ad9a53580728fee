-- case: 21-copies-and-swaps
-- databases: case_copies case_copies_old
-- servers: mysql-8.0 mysql-8.4 mysql-9.6 mariadb-10.11
-- settings: baseline
-- check: replay
--
-- Tables made from other tables, and two that trade places across databases.
--
-- Right result: five inserts, in which every text value is its column's name.

CREATE DATABASE case_copies CHARACTER SET utf8mb4;
CREATE DATABASE case_copies_old CHARACTER SET latin1;
USE case_copies;

CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9));
INSERT INTO t VALUES (1, 'a', 'b');
CREATE TABLE case_copies_old.t (id INT PRIMARY KEY) SELECT b, a, id FROM t;
CREATE TABLE IF NOT EXISTS t (id INT PRIMARY KEY, b VARCHAR(9), a VARCHAR(9));
RENAME TABLE t TO spare, case_copies_old.t TO t, spare TO case_copies_old.t;
CREATE TABLE twin LIKE t;
INSERT INTO t SET id = 2, a = 'a', b = 'b';
INSERT INTO case_copies_old.t SET id = 2, a = 'a', b = 'b';
INSERT INTO twin SET id = 3, a = 'a', b = 'b';
