package canal.e2e.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.OpenSearchServer;
import canal.testbed.PostgresqlServer;
import canal.testbed.Scratch;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A worker takes over three targets as Canal's adapter would have left them. */
@Tag("server")
@Tag("slow")
class ImportAdapterTest {
    private static final YAMLMapper YAML = new YAMLMapper();
    private static final String HEADER = "dataSourceKey: main\ndestination: shop\ngroupId: g1\nouterAdapterKey: ";

    private final MysqlServer mysql = MysqlServer.shared(Flavor.MYSQL_8_4);
    private final OpenSearchServer search = OpenSearchServer.shared();

    @AutoClose
    private final PostgresqlServer postgresql = new PostgresqlServer();

    @AutoClose
    private final Scratch folder = new Scratch("adapter");

    @Test
    void theTargetsGoOnFromCanalsCursorWithOnlyWhatWasMapped() throws IOException {
        mysql.execute(
                "CREATE DATABASE adapted",
                "CREATE DATABASE adapted_copy",
                "CREATE TABLE adapted.orders (id INT PRIMARY KEY, buyer INT, state VARCHAR(9), card TEXT, gone INT)",
                "CREATE TABLE adapted.buyers (id INT PRIMARY KEY, name TEXT, card TEXT)",
                "CREATE TABLE adapted.tags (id INT PRIMARY KEY, order_id INT, label TEXT, card TEXT)",
                "INSERT INTO adapted.buyers VALUES (7, 'Ann', 'withheld')",
                "INSERT INTO adapted.tags VALUES (1, 1, 'gift', 'withheld')",
                "INSERT INTO adapted.orders VALUES (1, 7, 'new', 'withheld', 0), (2, 7, 'new', 'withheld', 0)");
        // The adapter has applied the transaction at the cursor, and never loaded the first order.
        MysqlServer.Position cursor = mysql.position();
        mysql.execute(
                "INSERT INTO adapted.orders VALUES (3, 8, 'new', 'withheld', 0)",
                "CREATE TABLE adapted_copy.sales (id INT PRIMARY KEY, state VARCHAR(9))",
                "INSERT INTO adapted_copy.sales VALUES (2, 'new'), (3, 'new')");
        postgresql.executeIn(
                PostgresqlServer.DATABASE,
                "SET ROLE " + PostgresqlServer.USER,
                "CREATE TABLE sales (sale_id int PRIMARY KEY, status text)",
                "INSERT INTO sales VALUES (2, 'new'), (3, 'new')");
        for (int id : List.of(2, 3, 3)) {
            search.request("PUT", "/adapted/_doc/" + id, "{\"status\":\"new\"}");
        }
        mysql.execute("DELETE FROM adapted.orders WHERE id = 2");
        writeCanal(cursor);
        writeAdapter();

        Cli.Result imported = Cli.run("import", folder.resolve("canal"), folder.resolve("adapter"));
        assertThat(imported.code()).as(imported.err()).isZero();
        assertThat(imported.err()).doesNotContain(MysqlServer.ADMIN_PASSWORD, PostgresqlServer.PASSWORD);

        try (var worker = new Cli(
                "run", "-f", folder.write("shop.yaml", imported.out()), "--state-dir", folder.resolve("state"))) {
            awaitTargets(worker, "[[1, new], [3, new]]", """
                    {'1': {status: new, who: Ann, labels: [gift]}, '3': {status: new, who: null, labels: []}}""");
            mysql.execute(
                    "UPDATE adapted.orders SET state = 'paid' WHERE id = 1",
                    "UPDATE adapted.orders SET gone = 1 WHERE id = 3",
                    "UPDATE adapted.buyers SET name = 'Bea'",
                    "INSERT INTO adapted.tags VALUES (2, 1, 'late', 'withheld')");
            awaitTargets(worker, "[[1, paid], [3, new]]", "{'1': {status: paid, who: Bea, labels: [gift, late]}}");
        }
        search.request("POST", "/*/_refresh?expand_wildcards=all", "");
        assertThat(search.request("GET", "/*/_search?expand_wildcards=all&size=10000", ""))
                .contains("Bea")
                .doesNotContain("withheld");
    }

    private void awaitTargets(Cli worker, String rows, String documents) {
        await().atMost(Duration.ofMinutes(2)).pollInSameThread().untilAsserted(() -> {
            assertThat(mysql.rows("SELECT * FROM adapted_copy.sales ORDER BY 1"))
                    .as(worker::err)
                    .hasToString(rows);
            assertThat(postgresql.rowsIn(PostgresqlServer.DATABASE, "SELECT * FROM sales ORDER BY 1"))
                    .as(worker::err)
                    .hasToString(rows);
            assertThat(documents()).as(worker::err).isEqualTo(YAML.readTree(documents));
        });
    }

    private JsonNode documents() throws IOException {
        search.request("POST", "/adapted/_refresh", "");
        var documents = YAML.createObjectNode();
        YAML.readTree(search.request("GET", "/adapted/_search", ""))
                .at("/hits/hits")
                .forEach(hit -> documents.set(hit.path("_id").asText(), hit.path("_source")));
        return documents;
    }

    private void writeCanal(MysqlServer.Position cursor) throws IOException {
        Files.createDirectories(folder.resolve("canal/shop"));
        folder.write("canal/canal.properties", "canal.serverMode=tcp");
        folder.write("canal/shop/instance.properties", """
                canal.instance.master.address=127.0.0.1:%d
                canal.instance.dbUsername=%s
                canal.instance.dbPassword=%s
                """.formatted(
                        mysql.port(), MysqlServer.CAPTURE_USER, MysqlServer.CAPTURE_PASSWORD));
        folder.write("canal/shop/meta.dat", """
                {"clientDatas":[{"clientIdentity":{"clientId":1001,"filter":""},"cursor":{\
                "identity":{"sourceAddress":{"address":"127.0.0.1","port":%d}},\
                "postion":{"journalName":"%s","position":%d,"serverId":1,"timestamp":1}}}]}""".formatted(mysql.port(), cursor.file(), cursor.offset()));
    }

    private void writeAdapter() throws IOException {
        Files.createDirectories(folder.resolve("adapter/rdb"));
        Files.createDirectories(folder.resolve("adapter/es7"));
        folder.write("adapter/application.yml", """
                canal.conf:
                  srcDataSources:
                    main: {url: 'jdbc:mysql://127.0.0.1:%1$d/adapted'}
                  canalAdapters:
                  - instance: shop
                    groups:
                    - groupId: g1
                      outerAdapters:
                      - name: rdb
                        key: copy
                        properties: {jdbc.url: 'jdbc:mysql://127.0.0.1:%1$d/adapted_copy', jdbc.username: %2$s, jdbc.password: %3$s}
                      - name: rdb
                        key: reports
                        properties: {jdbc.url: '%4$s', jdbc.username: %5$s, jdbc.password: %6$s}
                      - {name: es7, key: search, hosts: '%7$s', properties: {mode: rest}}
                """.formatted(
                        mysql.port(),
                        MysqlServer.ADMIN_USER,
                        MysqlServer.ADMIN_PASSWORD,
                        postgresql.jdbcUrl(PostgresqlServer.DATABASE),
                        PostgresqlServer.USER,
                        PostgresqlServer.PASSWORD,
                        search.url()));
        String orders = "\ndbMapping: {database: adapted, table: orders, targetTable: sales, ";
        folder.write("adapter/rdb/copy.yml", HEADER + "copy" + orders + "targetColumns: {id: , state: }}");
        folder.write(
                "adapter/rdb/reports.yml",
                HEADER + "reports" + orders + "targetColumns: {sale_id: id, status: state}}");
        folder.write("adapter/es7/orders.yml", HEADER + """
                search
                esMapping:
                  _index: adapted
                  _id: _id
                  sql: "select o.id as _id, o.state as status, o.card, b.name as who, t.labels from orders o
                        left join buyers b on b.id = o.buyer
                        left join (select order_id, group_concat(label separator ';') as labels from tags
                        group by order_id) t on t.order_id = o.id where o.gone = 0"
                  objFields:
                    labels: array:;
                  skips: [card]
                """);
    }
}
