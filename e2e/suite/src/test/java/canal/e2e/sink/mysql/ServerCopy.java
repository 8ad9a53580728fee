package canal.e2e.sink.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import canal.e2e.Manifest;
import canal.e2e.sink.SourceTable;
import canal.e2e.sink.TableCopy;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** A second server, which gets the source's DDL too. */
record ServerCopy(MysqlServer server) implements TableCopy {
    ServerCopy(Flavor flavor, String host) {
        this(MysqlServer.start(MysqlOptions.of(flavor).withBindAddress(host)));
    }

    @Override
    public Manifest addressedBy(Manifest manifest) {
        return Targets.into(server, manifest).with("sink/mysql/ddl", "Apply");
    }

    @Override
    public List<Map<String, String>> rows(SourceTable table) {
        List<String> columns = List.copyOf(table.types().keySet());
        String cells = columns.stream()
                .map(column -> selected(table.types().get(column)).formatted(column))
                .collect(joining(", "));
        return server.rows("SELECT %s FROM `%s`.`%s`".formatted(cells, table.database(), table.name())).stream()
                .map(row -> named(table, columns, row))
                .toList();
    }

    private static Map<String, String> named(SourceTable table, List<String> columns, List<String> row) {
        var values = new HashMap<String, String>();
        for (int i = 0; i < columns.size(); i++) {
            String cell = row.get(i);
            boolean hex = cell != null && holdsBytes(table.types().get(columns.get(i)));
            values.put(columns.get(i), hex ? new String(HexFormat.of().parseHex(cell), ISO_8859_1) : cell);
        }
        return values;
    }

    private static String selected(String type) {
        if (holdsBytes(type)) {
            return "HEX(`%s`)";
        }
        return type.equals("bit") ? "CAST(`%s` AS UNSIGNED)" : "CAST(`%s` AS CHAR CHARACTER SET utf8mb4)";
    }

    private static boolean holdsBytes(String type) {
        return type.endsWith("binary") || type.endsWith("blob");
    }

    @Override
    public void close() {
        server.close();
    }
}
