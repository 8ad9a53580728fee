-- Canal fails at the INSERT with "not found [schema.table] in db".
CREATE DATABASE rec_invisible;
USE rec_invisible;
CREATE TABLE t (id INT PRIMARY KEY, hidden INT DEFAULT 9 INVISIBLE);
INSERT INTO t (id) VALUES (1);
