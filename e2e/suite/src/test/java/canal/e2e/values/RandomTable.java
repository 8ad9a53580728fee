package canal.e2e.values;

import static java.util.stream.Collectors.joining;

import canal.e2e.values.RandomColumns.Kind;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A table of random columns, the SQL that changes it, and what SELECT finds in it. */
final class RandomTable {
    private static final int ROWS = 8;

    private final String name;
    private final Dice dice;
    private final MysqlServer server;
    private final Map<String, Kind> columns = new LinkedHashMap<>();

    RandomTable(String name, Dice dice, RandomColumns kinds, MysqlServer server) {
        this.name = name;
        this.dice = dice;
        this.server = server;
        for (int i = dice.between(1, 20); i > 0; i--) {
            columns.put("c" + i, kinds.next());
        }
    }

    String name() {
        return "random." + name;
    }

    String create() {
        return columns.entrySet().stream()
                .map(column -> column.getKey() + " " + column.getValue().type() + " NULL")
                .collect(joining(", ", "CREATE TABLE " + name() + " (id INT PRIMARY KEY, ", ")"));
    }

    List<String> inserts() {
        return List.of(IntStream.range(0, ROWS)
                .mapToObj(id -> columns.values().stream().map(this::value).collect(joining(", ", "(" + id + ", ", ")")))
                .collect(joining(", ", "INSERT INTO " + name() + " VALUES ", "")));
    }

    /** Each row is touched once. The later statements touch several, so that their events hold several. */
    List<String> updates() {
        List<String> updates = new ArrayList<>();
        for (String rows : List.of("= 0", "= 1", "IN (2, 3)", "> 3")) {
            String assignments = columns.keySet().stream()
                    .filter(column -> dice.oneIn(2))
                    .map(column -> ", " + column + " = " + newValue(column))
                    .collect(joining());
            updates.add("UPDATE " + name() + " SET id = id" + assignments + " WHERE id " + rows);
        }
        return updates;
    }

    List<String> deletes() {
        return List.of("DELETE FROM " + name());
    }

    /** Comparable values by id and column. */
    Map<String, Map<String, String>> select() {
        List<String> names = List.copyOf(columns.keySet());
        String list =
                names.stream().map(column -> reading(column).select(column)).collect(joining(", "));
        Map<String, Map<String, String>> rows = new LinkedHashMap<>();
        for (List<String> cells : server.rows("SELECT id, " + list + " FROM " + name())) {
            Map<String, String> row = new LinkedHashMap<>(Map.of("id", cells.getFirst()));
            for (int i = 0; i < names.size(); i++) {
                String cell = cells.get(i + 1);
                row.put(
                        names.get(i),
                        cell == null ? null : reading(names.get(i)).ofSelected(cell));
            }
            rows.put(cells.getFirst(), row);
        }
        return rows;
    }

    Map<String, String> comparable(Map<String, String> delivered) {
        Map<String, String> row = new LinkedHashMap<>();
        delivered.forEach((column, text) ->
                row.put(column, text == null ? null : reading(column).ofDelivered(text)));
        return row;
    }

    /** By column, without the comments that MariaDB appends. */
    Map<String, String> typesOnServer() {
        Map<String, String> types = new LinkedHashMap<>();
        server.rows("SELECT column_name, column_type FROM information_schema.columns"
                        + " WHERE table_schema = 'random' AND table_name = '" + name + "'")
                .forEach(row -> types.put(row.getFirst(), row.getLast().replaceAll(" /\\*.*\\*/$", "")));
        return types;
    }

    private Reading reading(String column) {
        return column.equals("id") ? Reading.NUMBER : columns.get(column).reading();
    }

    private String newValue(String column) {
        return reading(column) == Reading.JSON && !dice.oneIn(5)
                ? new RandomJson(dice).update(column, server.flavor() != Flavor.MYSQL_5_7)
                : value(columns.get(column));
    }

    private String value(Kind kind) {
        return dice.oneIn(8) ? "NULL" : kind.value().get();
    }
}
