-- case: 20-session-modes
-- databases: case_modes
-- servers: mysql-5.7 mysql-8.0 mysql-8.4 mysql-9.6 mariadb-10.11
-- settings: baseline
-- check: replay
--
-- DDL that means something else in another sql_mode or client character set, and names in mixed case.
--
-- Right result: three inserts, in which every text value is its column's name.

CREATE DATABASE case_modes CHARACTER SET utf8mb4;
USE case_modes;

SET sql_mode = 'ANSI_QUOTES,REAL_AS_FLOAT';
CREATE TABLE "Quoted" (id INT PRIMARY KEY, "a, b" VARCHAR(9), r REAL);
INSERT INTO "Quoted" VALUES (1, 'a, b', 1.5);

SET sql_mode = 'NO_BACKSLASH_ESCAPES';
CREATE TABLE slash (id INT PRIMARY KEY COMMENT 'c:\', kept VARCHAR(9) COMMENT '\');
INSERT INTO slash VALUES (1, 'kept');

-- The client sends the two bytes of UTF-8, and the server takes them for two letters.
SET sql_mode = DEFAULT, character_set_client = latin1;
CREATE TABLE Garbled (id INT PRIMARY KEY, `é` VARCHAR(9));
SET NAMES utf8mb4;
ALTER TABLE Garbled ADD Mixed VARCHAR(9) AFTER `Ã©`;
INSERT INTO Garbled VALUES (1, 'Ã©', 'Mixed');
