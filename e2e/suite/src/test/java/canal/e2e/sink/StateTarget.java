package canal.e2e.sink;

import canal.e2e.cases.Comparison;
import canal.testbed.MysqlServer;
import java.util.List;
import java.util.Map;

/** A target of the contract that holds the present rows, such as a table, an index or keys, and shows no order. */
public interface StateTarget extends SinkContract.Target, TableCopy {
    @Override
    default List<Integer> arrived(String schema) {
        return rows(new SourceTable(schema, "events", Map.of("id", "int"), List.of("id"))).stream()
                .map(row -> Integer.valueOf(row.get("id")))
                .sorted()
                .toList();
    }

    @Override
    default void assertHasTheRowsOf(MysqlServer source, String schema) {
        Comparison.assertEqual(source, schema, this);
    }
}
