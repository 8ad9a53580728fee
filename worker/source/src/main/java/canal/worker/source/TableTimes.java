package canal.worker.source;

import canal.worker.schema.ForeignKey;
import canal.worker.schema.ProvisionalCatalog;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * When each table was last altered, by its {@code CREATE_TIME}, which outlasts a restart.
 *
 * <p>For an InnoDB table on MariaDB and MySQL 5.7, that is when the inode of its {@code .frm} file changed, as it does
 * with every ALTER and RENAME. MySQL 8 keeps the time through a RENAME, and takes it from the session's {@code SET
 * TIMESTAMP}. So there it counts only together with FULL row metadata, against which each definition is then checked.
 */
final class TableTimes {
    /** The times are in whole seconds, and a statement is logged just after its file is written. */
    private static final long MARGIN_SECONDS = 2;

    private static final String TIMES = """
            SELECT TABLE_SCHEMA, TABLE_NAME, FLOOR(UNIX_TIMESTAMP(CREATE_TIME)) FROM information_schema.TABLES
            WHERE TABLE_SCHEMA NOT IN ('information_schema', 'performance_schema') AND CREATE_TIME IS NOT NULL""";

    private final Map<TableName, Long> altered;

    /** From this time on, none of the tables that the first changes depend on was altered. */
    private final double neededSeconds;

    private TableTimes(Map<TableName, Long> altered, Stream<TableName> needed) {
        this.altered = altered;
        this.neededSeconds = needed.mapToDouble(this::unchangedSince).max().orElse(0);
    }

    /** @param present read before this call, so that the answer covers the time in which it was read */
    static Optional<TableTimes> read(
            SourceConnection connection, SchemaCatalog present, Predicate<TableName> captured) {
        Set<TableName> cascading = present.foreignKeys().stream()
                .filter(ForeignKey::cascades)
                .flatMap(key -> Stream.of(key.table(), key.parent()))
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
        boolean ofFiles = ProvisionalCatalog.isVouchedForByFiles(present);
        // On Windows a file has its time of creation in that place. Rows do not show who their children are.
        String condition = ofFiles ? "@@version_compile_os LIKE '%linux%'" : "@@binlog_row_metadata = 'FULL'";
        if ((!ofFiles && !cascading.isEmpty())
                || connection.rows("SELECT 1 FROM DUAL WHERE " + condition).isEmpty()) {
            return Optional.empty();
        }
        var altered = new HashMap<TableName, Long>();
        connection.execute("SET time_zone = '+00:00'");
        connection.forEachRow(
                TIMES + (ofFiles ? " AND ENGINE = 'InnoDB'" : ""),
                row -> altered.put(
                        present.storedName(new TableName(cell(row, 0), cell(row, 1))), Long.parseLong(cell(row, 2))));
        // Whether a table with such a name belongs to an online schema change depends on when it was made.
        return Optional.of(new TableTimes(
                altered,
                present.tableNames().stream()
                        .filter(table -> captured.test(table)
                                || cascading.contains(table)
                                || table.table().startsWith("_"))));
    }

    boolean sufficeAt(LogClock.Reading time) {
        return neededSeconds <= time.begun();
    }

    boolean isUnchangedAfter(TableName table, LogClock.Reading time) {
        return unchangedSince(table) <= time.begun();
    }

    private double unchangedSince(TableName table) {
        long seconds = altered.getOrDefault(table, 0L);
        return seconds == 0 ? Double.POSITIVE_INFINITY : seconds + MARGIN_SECONDS;
    }

    private static String cell(List<@Nullable String> row, int column) {
        return Objects.requireNonNullElse(row.get(column), "0");
    }
}
