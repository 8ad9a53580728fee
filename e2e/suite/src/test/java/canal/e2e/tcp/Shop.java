package canal.e2e.tcp;

import canal.e2e.Manifest;
import canal.e2e.Received;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import java.util.List;
import java.util.UUID;

/** A schema of one test's own on the shared server, with two tables. */
final class Shop {
    final MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
    final String schema = "shop" + UUID.randomUUID().toString().substring(0, 8);

    Shop() {
        server.execute(
                "CREATE DATABASE " + schema,
                "USE " + schema,
                "CREATE TABLE orders (id int PRIMARY KEY, note text)",
                "CREATE TABLE refunds LIKE orders");
    }

    static List<Integer> ids(List<Received.Row> rows) {
        return rows.stream().map(row -> Integer.valueOf(row.get("id"))).toList();
    }

    Manifest manifest() {
        return Manifest.of("shop", server).including(schema + "\\..*").withTcp(Ports.free());
    }

    void run(String sql) {
        server.execute("USE " + schema, sql);
    }

    /** A transaction for each id, whose row is larger than a batch of size 1. */
    void insert(String table, int... ids) {
        for (int id : ids) {
            run("INSERT INTO %s VALUES (%d, REPEAT('x', 1100))".formatted(table, id));
        }
    }

    String filter(String table) {
        return schema + "\\." + table;
    }
}
