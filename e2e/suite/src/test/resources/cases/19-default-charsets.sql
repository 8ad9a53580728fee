-- case: 19-default-charsets
-- databases: case_defaults
-- servers: mysql-5.7 mysql-8.0 mysql-8.4 mysql-9.6 mariadb-10.11
-- settings: baseline
-- check: replay
--
-- Columns that take their character set from the table or the database, while those defaults change.
--
-- Right result: four inserts, and every text value is 'é'.

CREATE DATABASE case_defaults CHARACTER SET latin1;
USE case_defaults;

CREATE TABLE early (id INT PRIMARY KEY, a TEXT);
ALTER DATABASE CHARACTER SET utf16;
CREATE TABLE late (id INT PRIMARY KEY, a TEXT);
CREATE TABLE copy LIKE early;
ALTER TABLE early ADD b TEXT;
ALTER TABLE late ADD b TEXT, DEFAULT CHARSET gbk;
INSERT INTO early VALUES (1, 'é', 'é');
INSERT INTO late VALUES (1, 'é', 'é');
INSERT INTO copy VALUES (1, 'é');
ALTER TABLE copy CONVERT TO CHARACTER SET utf8mb4;
INSERT INTO copy VALUES (2, 'é');
