package canal.worker.snapshot;

import canal.worker.binlog.CopyProgress.Table;
import canal.worker.mysql.Literals;
import canal.worker.schema.TableName;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Finds the tables that a request wants. */
record TableListing(Request request, UnaryOperator<TableName> storedName) implements Job {
    private static final String QUERY = """
            SELECT TABLE_SCHEMA, TABLE_NAME, %s FROM information_schema.TABLES
            WHERE TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED') AND %s""";

    @Override
    public Findings next(Session session) {
        var rows = new TreeMap<Table, Long>();
        list(session, "0", "TABLE_SCHEMA NOT IN ('information_schema', 'performance_schema')", rows);
        // To give a size the server opens the table, so other schemas are left alone.
        for (String schema :
                rows.keySet().stream().map(Table::schema).distinct().toList()) {
            list(session, "COALESCE(TABLE_ROWS, 0)", "TABLE_SCHEMA = " + Literals.text(schema), rows);
        }
        return new Findings.Tables(rows);
    }

    private void list(Session session, String size, String condition, Map<Table, Long> into) {
        session.connection().forEachRow(QUERY.formatted(size, condition), row -> {
            TableName name = storedName.apply(new TableName(Session.cell(row, 0), Session.cell(row, 1)));
            if (request.tables().test(name)) {
                into.put(new Table(name.schema(), name.table()), Long.parseLong(Session.cell(row, 2)));
            }
        });
    }
}
