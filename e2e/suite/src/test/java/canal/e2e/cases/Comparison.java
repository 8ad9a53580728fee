package canal.e2e.cases;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.sink.SourceTable;
import canal.e2e.sink.TableCopy;
import canal.testbed.MysqlServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;

/** Compares what a sink's target holds with what SELECT returns on the source. */
public final class Comparison {
    private static final Set<String> WITH_FRACTIONS = Set.of("time", "datetime", "timestamp");
    private static final Pattern TRAILING_ZEROS = Pattern.compile("\\.0+$|(?<=\\.\\d{0,5}[1-9])0+$");
    private static final int SHOWN = 6;

    private Comparison() {}

    public static void assertEqual(MysqlServer source, String database, TableCopy copy) {
        List<Snapshot> tables = Snapshot.of(source, database, copy.hasLabels());
        assertThat(tables).as("the tables of " + database).isNotEmpty();
        tables.forEach(table -> assertEqual(table, copy));
    }

    static List<Map<String, String>> held(Snapshot table, TableCopy copy) {
        return copy.rows(new SourceTable(table.database(), table.table(), table.types(), table.key()));
    }

    /** As multisets. A failure shows a few rows that are missing from the target, and a few that it has too many. */
    static void assertEqual(Snapshot table, TableCopy copy) {
        var surplus = new HashMap<String, Integer>();
        table.rows().forEach(row -> surplus.merge(spelled(table, row, copy::expected), -1, Integer::sum));
        held(table, copy)
                .forEach(row ->
                        surplus.merge(spelled(table, table.comparable(row), (_, value) -> value), 1, Integer::sum));
        assertThat(surplus.entrySet().stream()
                        .filter(row -> row.getValue() != 0)
                        .sorted(Map.Entry.comparingByKey())
                        .limit(SHOWN)
                        .map(row -> "\n" + (row.getValue() < 0 ? "only in the source: " : "only in the target: ")
                                + row.getKey()))
                .as("%s.%s", table.database(), table.table())
                .isEmpty();
    }

    private static String spelled(Snapshot table, Map<String, String> row, BinaryOperator<String> rule) {
        var values = new TreeMap<String, String>();
        table.types().forEach((column, type) -> {
            String value = row.get(column) == null ? null : rule.apply(type, row.get(column));
            if (value != null) {
                boolean fraction = WITH_FRACTIONS.contains(type);
                values.put(
                        column, "'" + (fraction ? TRAILING_ZEROS.matcher(value).replaceFirst("") : value) + "'");
            }
        });
        return values.toString();
    }
}
