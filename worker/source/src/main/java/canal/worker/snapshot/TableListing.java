package canal.worker.snapshot;

import canal.worker.binlog.SnapshotProgress.Table;
import canal.worker.mysql.QueryRunner;
import canal.worker.mysql.SqlLiterals;
import canal.worker.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Finds the tables that a request wants. */
public final class TableListing implements FetchJob {
    private static final String ALL = "TABLE_SCHEMA NOT IN ('information_schema', 'performance_schema')";
    private static final String QUERY = """
            SELECT TABLE_SCHEMA, TABLE_NAME, %s FROM information_schema.TABLES
            WHERE TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED') AND %s""";

    private final SnapshotRequest request;
    private final UnaryOperator<TableName> storedName;

    TableListing(SnapshotRequest request, UnaryOperator<TableName> storedName) {
        this.request = request;
        this.storedName = storedName;
    }

    /** All that the account sees, and that could be copied. */
    public static List<TableName> namesAt(QueryRunner server) {
        var names = new ArrayList<TableName>();
        server.forEachRow(
                QUERY.formatted("0", ALL),
                row -> names.add(new TableName(SnapshotSession.cell(row, 0), SnapshotSession.cell(row, 1))));
        return names;
    }

    @Override
    public FetchFindings run(SnapshotSession session) {
        new SelectGrantCheck(session.connection()).require(request);
        var rows = new TreeMap<Table, TableSize>();
        list(session, "0, 0", ALL, rows);
        // To give a size the server opens the table, so other schemas are left alone.
        for (String schema :
                rows.keySet().stream().map(Table::schema).distinct().toList()) {
            list(
                    session,
                    "COALESCE(TABLE_ROWS, 0), COALESCE(DATA_LENGTH, 0)",
                    "TABLE_SCHEMA = " + SqlLiterals.text(schema),
                    rows);
        }
        return new FetchFindings.Tables(rows);
    }

    private void list(SnapshotSession session, String size, String condition, Map<Table, TableSize> into) {
        session.connection().forEachRow(QUERY.formatted(size, condition), row -> {
            TableName name =
                    storedName.apply(new TableName(SnapshotSession.cell(row, 0), SnapshotSession.cell(row, 1)));
            if (request.tables().test(name)) {
                into.put(
                        new Table(name.schema(), name.table()),
                        new TableSize(
                                Long.parseLong(SnapshotSession.cell(row, 2)),
                                Long.parseLong(SnapshotSession.cell(row, 3))));
            }
        });
    }
}
