-- case: 18-alter-clause-order
-- databases: case_clauses
-- servers: mysql-5.7 mysql-8.0 mysql-8.4 mysql-9.6 mariadb-10.11
-- settings: baseline
-- check: replay
--
-- ALTERs whose clauses give a wrong table if they are applied one after the other.
--
-- Right result: five inserts, in which every text value is its column's name.

CREATE DATABASE case_clauses CHARACTER SET utf8mb4;
USE case_clauses;

CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9), c VARCHAR(9));
INSERT INTO t SET id = 1, a = 'a', b = 'b', c = 'c';
DELETE FROM t;
ALTER TABLE t CHANGE a b VARCHAR(9), CHANGE b a VARCHAR(9);
INSERT INTO t SET id = 2, a = 'a', b = 'b', c = 'c';
DELETE FROM t;
ALTER TABLE t ADD d VARCHAR(9) AFTER e, CHANGE b e VARCHAR(9);
INSERT INTO t SET id = 3, a = 'a', c = 'c', d = 'd', e = 'e';
DELETE FROM t;
ALTER TABLE t MODIFY e VARCHAR(9) AFTER c, MODIFY d VARCHAR(9) AFTER e, ADD a VARCHAR(9) FIRST, DROP a;
INSERT INTO t SET id = 4, a = 'a', c = 'c', d = 'd', e = 'e';
INSERT INTO t SET id = 5, a = 'a', c = 'c', d = 'd', e = 'e';
