-- Canal fails at the INSERT with "not found [schema.table] in db".
CREATE DATABASE rec_gipk;
USE rec_gipk;
SET sql_generate_invisible_primary_key=ON;
CREATE TABLE t (v INT);
INSERT INTO t VALUES (1);
