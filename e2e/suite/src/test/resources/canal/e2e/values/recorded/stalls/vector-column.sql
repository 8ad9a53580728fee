-- Needs MySQL 9. Canal fails at the INSERT with "unknow type : 0".
CREATE DATABASE rec_vector;
USE rec_vector;
CREATE TABLE t (id INT PRIMARY KEY, e VECTOR(3));
INSERT INTO t VALUES (1,STRING_TO_VECTOR('[1,2,3]'));
