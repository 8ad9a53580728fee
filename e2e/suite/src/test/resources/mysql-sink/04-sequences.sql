-- databases: sink_sequences
-- servers: mariadb-10.11
-- settings: baseline
--
-- A sequence is a table of one row, and each refill of its cache is logged as an insert.

CREATE DATABASE sink_sequences;
USE sink_sequences;
CREATE SEQUENCE counter NOCACHE;
CREATE TABLE numbered (id INT PRIMARY KEY DEFAULT NEXT VALUE FOR sink_sequences.counter, n INT DEFAULT NEXTVAL(counter));
INSERT INTO numbered () VALUES (), (), ();
