package canal.e2e.training;

import canal.e2e.Manifest;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;

/** Streams an everyday mix of changes, while the worker's JVM records which classes it loads and what is hot. */
final class Training {
    private static final int SMALL_TRANSACTIONS = 4000;
    private static final int BATCHES = 60;
    private static final int BATCH_ROWS = 500;

    private static final String TABLE = """
            CREATE TABLE shop.orders (
              id BIGINT PRIMARY KEY, quantity INT, code CHAR(64) DEFAULT (sha2(id, 256)), remark TEXT,
              customer VARCHAR(100) DEFAULT (concat('客户 ', id)), state ENUM('new', 'paid') DEFAULT 'new',
              total DECIMAL(12, 2) DEFAULT (id / 3), weight DOUBLE DEFAULT (id / 7e0), due DATE DEFAULT (curdate()),
              placed DATETIME(3) DEFAULT now(3), changed TIMESTAMP DEFAULT now(),
              extras JSON DEFAULT (json_object('gift', true, 'lines', json_array(id, 'a', 1.5e0))))""";

    private static final String WORK = """
            CREATE PROCEDURE shop.work() BEGIN
              DECLARE n INT DEFAULT 0;
              WHILE n < %d DO
                START TRANSACTION;
                INSERT INTO shop.orders (id, quantity) VALUES (-1, n);
                UPDATE shop.orders SET state = 'paid' WHERE id = -1;
                INSERT INTO shop.visits VALUES (n);
                DELETE FROM shop.orders WHERE id = -1;
                COMMIT;
                IF n < %d THEN
                  INSERT INTO shop.orders (id, quantity)
                  WITH RECURSIVE line (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM line WHERE i < %3$d)
                  SELECT n * %3$d + i, i FROM line;
                END IF;
                SET n = n + 1;
              END WHILE;
            END""".formatted(SMALL_TRANSACTIONS, BATCHES, BATCH_ROWS);

    private Training() {}

    /** Takes the file for the recording. */
    static void main(String[] arguments) {
        try (var kafka = new KafkaTraining();
                MysqlServer server = MysqlServer.start(Flavor.MYSQL_8_4)) {
            server.execute("CREATE DATABASE shop", TABLE, "CREATE TABLE shop.visits (id INT PRIMARY KEY)", WORK);
            Manifest manifest = Manifest.of("orders", server)
                    .including("shop\\.orders")
                    .startingAt(server.position())
                    .withTcp(Ports.free());
            server.execute("CALL shop.work()");
            String recording = "-XX:AOTMode=record -XX:AOTConfiguration=" + arguments[0];
            try (Worker worker = Worker.start(manifest, recording + " " + kafka.javaOption(manifest))) {
                worker.awaitStreaming();
                consume(worker);
                kafka.awaitConfirmed(server.position());
                server.execute("ALTER TABLE shop.orders ADD coupon INT", "INSERT INTO shop.orders (id) VALUES (0)");
                try (StockClient client = StockClient.subscribed(worker)) {
                    client.takeRows(1);
                }
                worker.terminate();
            }
        }
    }

    private static void consume(Worker worker) {
        try (StockClient client = StockClient.subscribed(worker)) {
            for (int left = 3 * SMALL_TRANSACTIONS + BATCHES * BATCH_ROWS; left > 0; ) {
                StockClient.Batch batch = client.next(200);
                client.ack(batch);
                left -= batch.entries().stream()
                        .mapToInt(entry -> entry.change().getRowDatasCount())
                        .sum();
            }
        }
    }
}
