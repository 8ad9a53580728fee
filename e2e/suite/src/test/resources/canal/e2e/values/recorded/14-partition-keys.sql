-- Keys of many shapes.
CREATE DATABASE rec_part;
CREATE DATABASE shop;
CREATE TABLE rec_part.orders (id BIGINT PRIMARY KEY, user_id INT, region VARCHAR(10));
CREATE TABLE shop.orders (id BIGINT PRIMARY KEY, user_id INT, region VARCHAR(10));
CREATE TABLE rec_part.names (name VARCHAR(40) PRIMARY KEY, v INT);
CREATE TABLE rec_part.pairs (a INT, b VARCHAR(10), v INT, PRIMARY KEY (a,b));
CREATE TABLE rec_part.nokey (id INT, v INT);
INSERT INTO rec_part.orders VALUES (0,1,'cn'),(1,1,'cn'),(2,2,'us'),(3,NULL,NULL),(10,10,''),(99,7,'华东'),(1000,8,'eu'),(123456789,9,'eu'),(-1,-1,'x'),(9223372036854775807,2147483647,'max');
INSERT INTO shop.orders VALUES (1,1,'cn'),(2,2,'us'),(1000,8,'eu'),(123456789,9,'eu');
INSERT INTO rec_part.names VALUES ('',0),('a',1),('Alice',2),('中文',3),('😀',4),('polygenelubricants',5),('550e8400-e29b-41d4-a716-446655440000',6);
INSERT INTO rec_part.pairs VALUES (1,'1',0),(1,'2',0),(2,'1',0),(77,'abc',0);
INSERT INTO rec_part.nokey VALUES (1,1),(2,2);
UPDATE rec_part.orders SET id=5, user_id=6 WHERE id=1;
DELETE FROM rec_part.orders WHERE id=2;
