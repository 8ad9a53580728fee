package canal.e2e.capture;

import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.time.Duration;
import java.util.List;

/** The servers that a test runs on, and the table that most tests write to. */
final class Servers {
    static final String SHARE = "canal.e2e.capture.Servers#share";

    private Servers() {}

    static List<Flavor> share() {
        return "full".equals(System.getProperty("canal.matrix"))
                ? List.of(Flavor.values())
                : List.of(Flavor.MYSQL_8_4, Flavor.MARIADB_10_11);
    }

    /** Makes the schema with a table {@code t}, and a manifest that captures that schema. */
    static Manifest schema(MysqlServer server, String name) {
        server.execute(
                "DROP DATABASE IF EXISTS " + name,
                "CREATE DATABASE " + name,
                "CREATE TABLE " + name + ".t (id INT PRIMARY KEY, pad LONGTEXT)");
        return Manifest.of("orders", server).including(name + "\\..*");
    }

    static void insert(MysqlServer server, String schema, int id) {
        server.execute("INSERT INTO " + schema + ".t (id) VALUES (" + id + ")");
    }

    static void purgeAllButNewest(MysqlServer server) {
        // MariaDB keeps a file until its engines have flushed, and MySQL while a dump still reads it.
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            server.execute(
                    "FLUSH NO_WRITE_TO_BINLOG ENGINE LOGS",
                    "PURGE BINARY LOGS TO '" + server.position().file() + "'");
            return server.rows("SHOW BINARY LOGS").size() == 1;
        });
    }
}
