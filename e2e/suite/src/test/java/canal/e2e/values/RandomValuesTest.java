package canal.e2e.values;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Received;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import com.alibaba.otter.canal.protocol.CanalEntry.Column;
import com.alibaba.otter.canal.protocol.CanalEntry.EventType;
import com.alibaba.otter.canal.protocol.CanalEntry.RowData;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random tables and values, compared with SELECT. {@code canal.seed} and {@code canal.rounds} vary and extend it. */
@Tag("server")
@Tag("slow")
class RandomValuesTest {
    private static final long SEED = Long.getLong("canal.seed", 1);
    private static final int ROUNDS = Integer.getInteger("canal.rounds", 4);
    private static final int TABLES_PER_ROUND = 6;

    static List<Flavor> flavors() {
        return "full".equals(System.getProperty("canal.matrix"))
                ? List.of(Flavor.values())
                : List.of(Flavor.MYSQL_5_7, Flavor.MYSQL_9_6, Flavor.MARIADB_10_11);
    }

    @ParameterizedTest
    @MethodSource("flavors")
    void everyImageOfEveryRowEqualsSelectInBothFormats(Flavor flavor) {
        var options = MysqlOptions.of(flavor).withFlags("--default-time-zone=+05:30", "--innodb-strict-mode=0");
        try (var server = MysqlServer.start(options)) {
            server.execute("CREATE DATABASE random");
            var dice = new Dice(SEED * 31 + flavor.label().hashCode());
            var kinds = new RandomColumns(dice, server);
            // The worker learns the first tables from the server, and the later ones from their DDL.
            List<RandomTable> tables = createTables(0, dice, kinds, server);
            try (var consumers =
                    new Consumers(server, Manifest.of("random", server).with("timeZone", "Asia/Kolkata"))) {
                for (int round = 0; round < ROUNDS; round++) {
                    configure(server, round);
                    String image = round % 4 == 3 ? dice.pick("MINIMAL", "NOBLOB") : "FULL";
                    var step = new Step(server, consumers, tables, image);
                    step.check(RandomTable::inserts);
                    step.check(RandomTable::updates);
                    step.check(RandomTable::updates);
                    step.check(RandomTable::deletes);
                    tables = createTables(round + 1, dice, kinds, server);
                }
            }
        }
    }

    private static void configure(MysqlServer server, int round) {
        if (server.flavor() != Flavor.MYSQL_5_7) {
            List<String> levels = List.of(server.flavor().isMariaDb() ? "NO_LOG" : "MINIMAL", "FULL", "MINIMAL");
            server.execute("SET GLOBAL binlog_row_metadata = " + levels.get(round % 3));
        }
        if (server.flavor().isMariaDb()) {
            server.execute(
                    "SET GLOBAL log_bin_compress = %d, GLOBAL log_bin_compress_min_len = 10".formatted(round / 2 % 2),
                    "SET GLOBAL column_compression_zlib_wrap = %d, GLOBAL column_compression_threshold = 20"
                            .formatted(round % 2),
                    "SET GLOBAL mysql56_temporal_format = " + round % 2);
        }
    }

    private static List<RandomTable> createTables(int round, Dice dice, RandomColumns kinds, MysqlServer server) {
        List<RandomTable> tables = IntStream.range(0, TABLES_PER_ROUND)
                .mapToObj(n -> new RandomTable("t" + round + "_" + n, dice, kinds, server))
                .toList();
        server.execute(tables.stream().map(RandomTable::create).toArray(String[]::new));
        return tables;
    }

    private record Step(MysqlServer server, Consumers consumers, List<RandomTable> tables, String image) {
        void check(Function<RandomTable, List<String>> statements) {
            var before = tables.stream().map(RandomTable::select).toList();
            List<String> sql =
                    new ArrayList<>(List.of("SET sql_mode = ALLOW_INVALID_DATES, binlog_row_image = " + image));
            if (image.equals("FULL")
                    && server.flavor() != Flavor.MYSQL_5_7
                    && !server.flavor().isMariaDb()) {
                sql.add("SET binlog_row_value_options = PARTIAL_JSON");
            }
            tables.forEach(table -> sql.addAll(statements.apply(table)));
            server.execute(sql.toArray(String[]::new));

            Consumers.Delivery delivery = consumers.take();
            List<Received> events = delivery.entries().stream()
                    .filter(entry -> !entry.rows().isEmpty())
                    .toList();
            for (int i = 0; i < tables.size(); i++) {
                RandomTable table = tables.get(i);
                List<Received> own = events.stream()
                        .filter(event -> event.table().equals(table.name()))
                        .toList();
                checkRows(table, before.get(i), Received.rowsOf(own));
                checkLabels(table, own);
            }
            List<? extends JsonNode> messages = delivery.lines().stream()
                    .map(Recordings::parse)
                    .filter(message -> !message.get("isDdl").asBoolean()
                            && !message.get("data").isNull())
                    .toList();
            assertThat(messages).hasSameSizeAs(events);
            IntStream.range(0, events.size()).forEach(i -> checkFlat(messages.get(i), events.get(i)));
        }

        /** Each image must match the table, and replaying them must leave nothing out. */
        private void checkRows(RandomTable table, Map<String, Map<String, String>> earlier, List<Received.Row> rows) {
            Map<String, Map<String, String>> replayed = new LinkedHashMap<>(earlier);
            for (Received.Row row : rows) {
                String id = (row.type() == EventType.INSERT ? row.after() : row.before()).get("id");
                Map<String, String> values = new LinkedHashMap<>(replayed.getOrDefault(id, Map.of()));
                Map<String, String> before = table.comparable(row.before());
                before.forEach((column, text) -> assertThat(text)
                        .as("%s before, in row %s of %s", column, id, table.create())
                        .isEqualTo(values.get(column)));
                if (image.equals("FULL")) {
                    assertThat(before).containsOnlyKeys(values.keySet());
                }
                values.putAll(table.comparable(row.after()));
                replayed.compute(id, (_, _) -> row.type() == EventType.DELETE ? null : values);
            }
            Map<String, Map<String, String>> selected = table.select();
            assertThat(replayed.keySet()).isEqualTo(selected.keySet());
            selected.forEach((id, row) -> row.forEach((column, text) -> assertThat(replayed.get(id))
                    .as("%s in row %s of %s", column, id, table.create())
                    .extractingByKey(column)
                    .isEqualTo(text)));
        }

        private static void checkLabels(RandomTable table, List<Received> events) {
            Map<String, String> types = table.typesOnServer();
            for (Received event : events) {
                for (int i = 0; i < event.change().getRowDatasCount(); i++) {
                    RowData data = event.change().getRowDatas(i);
                    Received.Row row = event.rows().get(i);
                    for (Column column : data.getAfterColumnsList()) {
                        assertThat(column.getMysqlType()).isEqualTo(types.get(column.getName()));
                        assertThat(column.getIsKey()).isEqualTo(column.getName().equals("id"));
                        assertThat(column.getUpdated())
                                .as("updated flag of %s in %s", column.getName(), table.create())
                                .isEqualTo(changed(row).contains(column.getName()));
                    }
                }
            }
        }

        private static void checkFlat(JsonNode message, Received event) {
            List<Received.Row> rows = event.rows();
            Set<String> changedInAny = new HashSet<>();
            rows.forEach(row -> changedInAny.addAll(changed(row)));
            assertThat(message.get("data")).hasSameSizeAs(rows);
            for (int i = 0; i < rows.size(); i++) {
                Received.Row row = rows.get(i);
                Map<String, String> old = new LinkedHashMap<>(row.before());
                old.keySet().retainAll(changedInAny);
                assertThat(values(message.get("data").get(i)))
                        .containsExactlyEntriesOf(row.type() == EventType.DELETE ? row.before() : row.after());
                assertThat(values(message.get("old").path(i))).isEqualTo(old);
            }
        }

        private static List<String> changed(Received.Row row) {
            return row.after().keySet().stream()
                    .filter(column -> !row.before().containsKey(column)
                            || !Objects.equals(
                                    row.before().get(column), row.after().get(column)))
                    .toList();
        }

        private static Map<String, String> values(JsonNode object) {
            Map<String, String> values = new LinkedHashMap<>();
            object.forEachEntry((column, value) -> values.put(column, value.textValue()));
            return values;
        }
    }
}
