package canal.worker.snapshot;

import canal.worker.row.TableRules;
import static java.util.stream.Collectors.joining;

import canal.worker.binlog.SnapshotProgress.TableProgress;
import canal.worker.row.Column;
import canal.worker.schema.TableName;
import canal.worker.source.SourceConnection;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads one table in key order from where its snapshot stands. It adjusts the number of rows in a chunk to reach the
 * target size in bytes.
 */
final class TableScan implements FetchJob {
    private static final int FIRST_ROWS = 32;

    private static final int MAX_GROWTH = 8;

    private final TableProgress start;
    private final TableName name;
    private final boolean positionedAtStart;
    private final TableRules rules;
    private final SnapshotSettings settings;
    private final int maxRows;
    private int limit;
    private boolean mixesUuids;

    /** Set once a chunk has been read. */
    private @Nullable Range left;

    /**
     * The rows that are still to be read.
     *
     * @param from the table, as a query names it
     * @param after empty at the table's start
     * @param until the last key when the scan began. Later keys arrive through the binlog, and a scan that followed
     *     them might never end
     */
    private record Range(ScanKey key, String from, List<String> after, List<String> until) {}

    /**
     * @param positionedAtStart whether a chunk takes the binlog position at which its transaction began, which is right only
     *     for a transactional engine
     */
    TableScan(TableProgress start, TableRules rules, SnapshotSettings settings, boolean positionedAtStart) {
        this.start = start;
        this.name = new TableName(start.table().schema(), start.table().name());
        this.positionedAtStart = positionedAtStart;
        this.rules = rules;
        this.settings = settings;
        this.maxRows = settings.chunkRows();
        this.limit = Math.min(FIRST_ROWS, maxRows);
    }

    @Override
    public FetchFindings next(SnapshotSession session) {
        if (positionedAtStart || left == null) {
            session.hold(name);
        }
        if (positionedAtStart) {
            session.fixPosition();
        }
        Range range = left != null ? left : findRange(session);
        if (range == null) {
            return new FetchFindings.NoKey();
        }
        boolean first = range.after().isEmpty();
        if (range.until().isEmpty()) {
            return new FetchFindings.Chunk(range.key(), List.of(), first, true);
        }
        var chunk = new ChunkBuilder(range.key(), session.doublesHaveFractions());
        session.connection().forEachRawRow(query(range), settings.maxRowBytes(), row -> {
            if (chunk.rows() > 0 && chunk.bytes() + row.length > 2L * settings.chunkBytes()) {
                limit = chunk.rows();
                throw new TooMuchException();
            }
            chunk.add(row);
        });
        List<ChunkEvent> parts = chunk.finish(session.connection(), range.from());
        boolean last = chunk.rows() < limit;
        if (!last) {
            List<String> after = parts.getLast().lastKey();
            boolean startsOver = range.key().comparesUnlikeUuids(after, range.until());
            mixesUuids |= startsOver;
            left = startsOver ? null : new Range(range.key(), range.from(), after, range.until());
            long fitting = (long) settings.chunkBytes() * chunk.rows() / chunk.bytes();
            limit = Math.clamp(Math.min(fitting, (long) MAX_GROWTH * limit), 1, maxRows);
        }
        return new FetchFindings.Chunk(range.key(), parts, first, last);
    }

    /** Null if the table has no usable key. */
    private @Nullable Range findRange(SnapshotSession session) {
        SourceConnection connection = session.connection();
        SourceTable table = SourceTable.read(connection, name, rules);
        ScanKey key = ScanKey.read(connection, SourceTable.quoted(name), table.layout())
                .map(found -> found.adjustedForUuids(connection, table.from(), mixesUuids))
                .orElse(null);
        // A consumer can upsert only by a key that it gets, and the cursor stores the last key as it is.
        if (key == null || !key.columns().stream().allMatch(table.layout()::reveals)) {
            return null;
        }
        String from = table.from() + key.hint();
        var end = new ChunkBuilder(key, true);
        connection.forEachRawRow(
                "SELECT %s FROM %s ORDER BY %s LIMIT 1"
                        .formatted(selectList(key, _ -> false), from, key.orderBy(false)),
                settings.maxRowBytes(),
                end::add);
        List<String> until = end.finish(connection, from).stream()
                .findFirst()
                .map(ChunkEvent::lastKey)
                .orElse(List.of());
        List<String> after = canResume(key) && !mixesUuids ? start.lastKey() : List.of();
        if (key.comparesUnlikeUuids(after, until)) {
            mixesUuids = true;
            return findRange(session);
        }
        return new Range(key, from, after, until);
    }

    private boolean canResume(ScanKey key) {
        return start.keyColumns().equals(key.names())
                && start.keyOrder().equals(key.order())
                && start.lastKey().size() == key.parts().size()
                && KeyValues.areLiterals(start.lastKey());
    }

    private String query(Range range) {
        ScanKey key = range.key();
        return "SELECT %s FROM %s WHERE (%s) AND (%s OR %s) ORDER BY %s LIMIT %d"
                .formatted(
                        selectList(key, Column::delivered),
                        range.from(),
                        range.after().isEmpty() ? "TRUE" : key.isBeyond(range.after(), true),
                        key.isBeyond(range.until(), false),
                        key.isAt(range.until()),
                        key.orderBy(true),
                        limit);
    }

    private static String selectList(ScanKey key, Predicate<Column> wanted) {
        Predicate<Column> selected = wanted.or(key.columns()::contains);
        return key.layout().columns().stream()
                .map(column -> SourceTable.selected(column, selected.test(column)))
                .collect(joining(", "));
    }
}
