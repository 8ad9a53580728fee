-- case: 23-savepoints
-- databases: case_savepoints
-- servers: mysql-5.7 mysql-8.0 mysql-8.4 mysql-9.6 mariadb-10.11
-- settings: baseline, but with gtid_mode=OFF, which lets a transaction change both kinds of table
-- check: replay
--
-- A table that cannot roll back makes the server log rows that a ROLLBACK TO has undone.
--
-- Right result: ids 1 and 4 of t, and the row of journal. Ids 2 and 3 are never delivered.

CREATE DATABASE case_savepoints CHARACTER SET utf8mb4;
USE case_savepoints;

CREATE TABLE t (id INT PRIMARY KEY);
CREATE TABLE journal (id INT PRIMARY KEY) ENGINE = MyISAM;
START TRANSACTION;
INSERT INTO t VALUES (1);
SAVEPOINT outer_one;
INSERT INTO t VALUES (2);
SAVEPOINT inner_one;
INSERT INTO t VALUES (3);
INSERT INTO journal VALUES (1);
ROLLBACK TO outer_one;
INSERT INTO t VALUES (4);
COMMIT;
