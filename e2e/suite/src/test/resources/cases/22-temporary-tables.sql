-- case: 22-temporary-tables
-- databases: case_temporary
-- servers: mysql-5.7 mysql-8.0 mysql-8.4 mysql-9.6 mariadb-10.11
-- settings: baseline
-- check: replay
--
-- A connection that logs statements alters a temporary table, which hides a real one of the same name.
--
-- Right result: one insert, in which every text value is its column's name.

CREATE DATABASE case_temporary CHARACTER SET utf8mb4;
USE case_temporary;

CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9));
SET binlog_format = STATEMENT;
CREATE TEMPORARY TABLE t (id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9));
ALTER TABLE t MODIFY a VARCHAR(9) AFTER b;
DROP TABLE t;
SET binlog_format = ROW;
INSERT INTO t VALUES (1, 'a', 'b');
-- From here on the server can no longer show what the table was.
ALTER TABLE t MODIFY a VARCHAR(9) FIRST;
