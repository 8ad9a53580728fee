package canal.e2e.sink.mysql;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import canal.e2e.Manifest;
import canal.e2e.sink.ColumnSample;
import canal.e2e.sink.OrderedTarget;
import canal.e2e.sink.SinkContract;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

class MysqlContractTest extends SinkContract {
    @Override
    protected boolean repeatsNothing() {
        return true;
    }

    @Override
    protected Target startTarget(String schema) {
        MysqlServer server = MysqlServer.start(Flavor.MARIADB_10_11);
        // With no key on id, a repeat would be stored and seen.
        server.execute(
                "CREATE DATABASE " + schema,
                "CREATE TABLE " + schema + ".events (arrival INT AUTO_INCREMENT PRIMARY KEY, id INT)");
        return new OrderedTarget() {
            @Override
            public Manifest addressedBy(Manifest manifest) {
                return Targets.into(server, manifest).with("sink/mysql/ddl", "Apply");
            }

            @Override
            public List<Integer> arrived() {
                return Targets.rows(server, "SELECT id FROM " + schema + ".events ORDER BY arrival").stream()
                        .map(Integer::valueOf)
                        .toList();
            }

            @Override
            public List<Map<String, String>> samples() {
                var columns = new LinkedHashMap<>(Map.of("id", "id", "added", "added"));
                ColumnSample.ALL.forEach(
                        column -> columns.put(column.name(), column.asText().formatted(column.name())));
                List<String> names = List.copyOf(columns.keySet());
                // As CHAR, so that the driver has no say in the spelling.
                String cells = columns.values().stream()
                        .map("CAST(%s AS CHAR CHARACTER SET utf8mb4)"::formatted)
                        .collect(joining(", "));
                return server.rows("SELECT %s FROM %s.samples ORDER BY id".formatted(cells, schema)).stream()
                        .map(row -> IntStream.range(0, names.size())
                                .filter(i -> row.get(i) != null)
                                .boxed()
                                .collect(toMap(names::get, row::get)))
                        .toList();
            }

            @Override
            public void stop() {
                server.kill();
            }

            @Override
            public void restart() {
                server.restart();
            }

            @Override
            public void close() {
                server.close();
            }
        };
    }
}
