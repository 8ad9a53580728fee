-- databases: sink_values
-- servers: mysql-5.7 mysql-8.0 mysql-8.4 mysql-9.6 mariadb-10.11
-- settings: baseline
--
-- Values that SQL can spell wrongly, in a table with no key, so that each must also find its row again.

CREATE DATABASE sink_values CHARACTER SET utf8mb4;
USE sink_values;
SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES', time_zone = '-08:00';
CREATE TABLE `odd``; name` (
  n INT, `it's` VARCHAR(40), c CHAR(5), gb VARCHAR(9) CHARACTER SET gbk, jp TEXT CHARACTER SET cp932,
  u2 VARCHAR(9) CHARACTER SET ucs2, u3 VARCHAR(9) CHARACTER SET utf8, raw BLOB, fixed BINARY(3),
  f FLOAT, f2 FLOAT(7,3), g DOUBLE, e ENUM('1','0'), s SET('a','b'), b BIT(64), y YEAR,
  d DATE, dt DATETIME(6), ts TIMESTAMP(3) NULL, t TIME(1), p POINT
);
INSERT INTO `odd``; name` VALUES
  (0, '\\''); DROP TABLE t; -- ', 'a', X'BF5C27', X'ED40FA5C', '''é', '\\é', X'00275C225C5C271A0A0DFFBF27', X'27',
   3.4028234e38, 1.001, 4.9e-324, 'no member', 'a,b', X'FFFFFFFFFFFFFFFF', 0,
   '2023-02-31', '0000-00-00', '0000-00-00', '-838:59:59', POINT(1.5, -39)),
  (0, '?', '', '', '', '', '', '', '',
   16777217, -0.1, -0e0, '0', '', 0, 2000, '0000-00-00', '2024-03-10 02:30:00.5', '2024-11-03 01:30:00.123', '0', POINT(0, 0)),
  (0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
   1.1754944e-38, NULL, 0.30000000000000004, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
UPDATE `odd``; name` SET n = 1;
UPDATE `odd``; name` SET e = 'no member' WHERE e IS NULL;
INSERT INTO `odd``; name` SELECT * FROM `odd``; name`;
DELETE FROM `odd``; name` WHERE c = 'a' LIMIT 1;

-- A collation takes these four for one.
CREATE TABLE alike (word VARCHAR(9) COLLATE utf8mb4_general_ci, KEY (word));
INSERT INTO alike VALUES ('a'), ('A'), ('á'), ('a ');
DELETE FROM alike WHERE HEX(word) IN ('41', '6120');

CREATE TABLE counted (
  id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY, n INT DEFAULT 7, stamp TIMESTAMP(6) NOT NULL DEFAULT NOW(6) ON UPDATE NOW(6),
  twice INT AS (n * 2) VIRTUAL, thrice INT AS (n * 3) STORED
);
INSERT INTO counted (id) VALUES (0), (NULL), (18446744073709551000);
UPDATE counted SET n = 8, stamp = stamp WHERE id = 0;
UPDATE counted SET n = 9 WHERE id = 1;
SET timestamp = 1700000000.25;
ALTER TABLE counted ADD born DATETIME(6) DEFAULT NOW(6);
SET timestamp = DEFAULT;

SET binlog_row_image = MINIMAL;
CREATE TABLE sparse (u INT NOT NULL DEFAULT 1, v INT DEFAULT 2, w TEXT, UNIQUE (u));
INSERT INTO sparse () VALUES ();
INSERT INTO sparse (u) VALUES (2), (3);
INSERT INTO sparse (u, w) VALUES (4, 'w');
UPDATE sparse SET v = NULL WHERE u = 2;
UPDATE sparse SET u = 5 WHERE u = 4;
DELETE FROM sparse WHERE u = 3;
