package canal.worker.capture;

import canal.worker.binlog.QueryEvent;
import canal.worker.bytes.ByteWriter;
import canal.worker.filter.ColumnFilter;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.schema.LoggedStatement;
import canal.worker.schema.SchemaHistory;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.SqlDialect;
import canal.worker.schema.sql.SqlParser;
import canal.worker.schema.sql.TokenReplacements;
import canal.worker.schema.sql.TokenScanner;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps excluded columns from leaking indirectly: through updates that change only such columns, and through the text
 * of statements. Not thread-safe.
 */
final class ExcludedColumnGuard {
    private final ColumnFilter columns;
    private final SchemaHistory history;
    private final RowReader reader = new RowReader(ZoneOffset.UTC);
    private final ByteWriter scratch = new ByteWriter();
    private int[] kept = new int[64];

    ExcludedColumnGuard(ColumnFilter columns, SchemaHistory history) {
        this.columns = columns;
        this.history = history;
    }

    /** The event without the updates that change no delivered column, or null if that leaves none. */
    @Nullable
    RowsEvent visiblePart(RowsEvent event) {
        if (event.operation() != RowOperation.UPDATE || columns.rules().isEmpty() || excludesNothing(event)) {
            return event;
        }
        try {
            reader.open(event);
            int count = 0;
            while (reader.next()) {
                if (changesDeliveredColumn()) {
                    kept = count < kept.length ? kept : Arrays.copyOf(kept, 2 * count);
                    kept[count++] = reader.offset();
                }
            }
            if (count == reader.rowsRead()) {
                return event;
            }
            return count == 0 ? null : reader.part(event, RowOperation.UPDATE, Arrays.copyOf(kept, count));
        } finally {
            reader.release();
        }
    }

    /** The statement with the values of excluded columns removed, or empty if it must not be shown at all. */
    Optional<LoggedStatement> redacted(LoggedStatement statement, QueryEvent event) {
        if (columns.rules().isEmpty()) {
            return Optional.of(statement);
        }
        String text = statement.sql();
        var dialect = new SqlDialect(event.server(), event.sqlMode());
        boolean holdsValues = switch (statement.kind()) {
            case INSERT, REPLACE, UPDATE, DELETE -> true;
            default -> TokenScanner.runsQuery(SqlParser.parse(text, dialect, event.database()), text, dialect);
        };
        if (holdsValues) {
            return Optional.of(statement).filter(_ -> !mayInvolveExcludedColumns(statement, dialect));
        }
        List<TableName> narrowed =
                statement.targets().stream().filter(columns::narrows).toList();
        if (narrowed.isEmpty()) {
            return Optional.of(statement);
        }
        // The default of a new column is its value in every row.
        String blanked = TokenReplacements.withoutDefaults(
                text,
                dialect,
                column -> narrowed.stream()
                        .anyMatch(table -> !columns.shownAsTheyAre(table).test(column)));
        return Optional.of(new LoggedStatement(
                statement.kind(), blanked, statement.database(), statement.named(), statement.targets()));
    }

    /**
     * Whether the statement may involve a table with excluded columns. A view or a routine may write to any table, and
     * a WHERE clause reveals values of the tables that it reads.
     */
    private boolean mayInvolveExcludedColumns(LoggedStatement statement, SqlDialect dialect) {
        return statement.targets().isEmpty()
                || !statement.targets().stream().allMatch(history.current()::hasTable)
                || TokenScanner.possibleTables(statement.sql(), dialect, statement.database()).stream()
                        .anyMatch(name -> columns.narrows(new TableName(name.schema(), name.table())));
    }

    private boolean changesDeliveredColumn() {
        RowImage after = reader.after();
        for (int i = 0; i < after.count(); i++) {
            if (reader.changed(after.column(i), scratch)) {
                return true;
            }
        }
        return false;
    }

    /** Whether no column is excluded. Hidden columns that the server adds have no name, and do not count. */
    private static boolean excludesNothing(RowsEvent event) {
        List<Column> all = event.layout().columns();
        for (int i = 0; i < all.size(); i++) {
            if (!all.get(i).delivered() && !all.get(i).name().isEmpty()) {
                return false;
            }
        }
        return true;
    }
}
