package canal.worker.snapshot;

import static java.util.Objects.requireNonNull;

import canal.worker.binlog.SnapshotProgress.TableProgress;
import canal.worker.row.value.StorageType;
import canal.worker.schema.UniqueIndex;
import canal.worker.source.SourceConnection;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one chunk. The first read of a scan also finds the table's definition, its key and its last row. */
final class ChunkRead implements FetchJob, ScanStep {
    private final TableScan.Target target;
    private final boolean opens;
    private final boolean mixesUuids;
    private final int limit;
    private final int maxRowBytes;

    /** The table's last key, and empty until the table is opened. */
    private List<String> until;

    /** Null until the table is opened, and for good if it has no usable key. */
    private @Nullable KeyRange range;

    private boolean foundMixedUuids;
    private int rows;

    /**
     * @param range null to open the table
     * @param mixesUuids whether two keys with UUIDs of different kinds have been seen
     */
    ChunkRead(
            TableScan.Target target,
            @Nullable KeyRange range,
            List<String> until,
            boolean mixesUuids,
            int limit,
            int maxRowBytes) {
        this.target = target;
        this.opens = range == null;
        this.range = range;
        this.until = until;
        this.mixesUuids = mixesUuids;
        this.limit = limit;
        this.maxRowBytes = maxRowBytes;
    }

    @Override
    public List<String> firstStatements(SnapshotSession session) {
        var statements = new ArrayList<String>();
        if (opens || target.positionedAtStart()) {
            statements.add(SnapshotSession.holdStatement(target.name()));
        }
        if (target.positionedAtStart()) {
            statements.add(session.fixPositionStatement());
        }
        if (range == null) {
            statements.addAll(UniqueIndex.queries(SourceTable.quoted(target.name())));
            statements.addAll(session.definitions().queries(target.name()));
        } else {
            statements.addAll(lastStatements(session, range));
        }
        return statements;
    }

    @Override
    public FetchFindings run(SnapshotSession session) {
        if (opens || target.positionedAtStart()) {
            session.hold(target.name());
        }
        if (target.positionedAtStart()) {
            session.fixPosition();
        }
        KeyRange asked = range != null ? range : open(session);
        if (asked == null) {
            return new FetchFindings.NoKey();
        }
        range = opens ? asked.endingAt(until) : asked;
        ChunkPages pages = new ChunkPages(session.pagePool());
        var chunk = new ChunkBuilder(asked.key(), session.doublesHaveFractions(), pages);
        long maxBytes = 2L * target.settings().chunkBytes();
        session.connection().forEachRawRow(asked.rowsQuery(limit), maxRowBytes, (row, length) -> {
            if (rows > 0 && chunk.bytes() + length > maxBytes) {
                throw new TooMuchException();
            }
            chunk.add(row, length);
            rows++;
        });
        List<ChunkEvent> parts = chunk.finish(session.connection(), asked.from());
        boolean last = until.isEmpty() || (range.upTo().equals(until) && !isCutShort(parts));
        return new FetchFindings.Chunk(asked.key(), parts, pages, asked.after().isEmpty(), last);
    }

    /** Whether its range may have more rows than these, which it has read. */
    boolean isCutShort(List<ChunkEvent> parts) {
        return rows == limit
                && !parts.getLast().lastKey().equals(requireNonNull(range).upTo());
    }

    int limit() {
        return limit;
    }

    boolean opens() {
        return opens;
    }

    @Nullable
    KeyRange range() {
        return range;
    }

    boolean foundMixedUuids() {
        return foundMixedUuids;
    }

    /** How many it has read, or had read when it gave up. */
    int rows() {
        return rows;
    }

    /** Whether it may hold a row that is larger than a chunk. Two such reads would not fit in memory together. */
    boolean takesHugeRows() {
        return maxRowBytes >= target.settings().maxRowBytes();
    }

    /** Finds the rest of the table, and sends the query for it ahead. Null if the table has no usable key. */
    private @Nullable KeyRange open(SnapshotSession session) {
        SourceConnection connection = session.connection();
        List<UniqueIndex> indexes = UniqueIndex.readAll(connection, SourceTable.quoted(target.name()));
        SourceTable table = SourceTable.read(session, target.name(), target.rules());
        return ScanKey.among(indexes, table.layout(), connection.version())
                // A consumer can upsert only by a key that it gets, and the cursor stores the last key as it is.
                .filter(key -> key.columns().stream().allMatch(table.layout()::reveals))
                .filter(_ -> !target.rows().equals(ChosenRows.REFILL))
                .map(key -> open(session, table, key, mixesUuids))
                .orElse(null);
    }

    private KeyRange open(SnapshotSession session, SourceTable table, ScanKey declared, boolean knownToMix) {
        ScanKey key = declared.adjustedForUuids(session.connection(), table.from(), knownToMix);
        var whole = new KeyRange(key, table.from() + key.hint(), target.rows().condition(key), List.of(), List.of());
        if (knownToMix || !canResume(key)) {
            // From the table's start a chunk needs no upper bound, which saves a small table one round trip of three.
            var statements = new ArrayList<>(List.of(whole.lastKeyQuery()));
            statements.addAll(lastStatements(session, whole));
            session.sendAhead(statements);
            until = whole.readKey(session, whole.lastKeyQuery(), maxRowBytes);
            return whole;
        }
        until = whole.readKey(session, whole.lastKeyQuery(), maxRowBytes);
        if (key.comparesUnlikeUuids(target.start().lastKey(), until)) {
            foundMixedUuids = true;
            return open(session, table, declared, true);
        }
        KeyRange rest = whole.startingAfter(target.start().lastKey()).endingAt(until);
        session.sendAhead(lastStatements(session, rest));
        return rest;
    }

    /** The rows of a JSON column may call for further queries, in the same transaction. */
    private List<String> lastStatements(SnapshotSession session, KeyRange asked) {
        var statements = new ArrayList<>(List.of(asked.rowsQuery(limit)));
        if (asked.key().layout().columns().stream()
                .noneMatch(column -> column.format().storage() == StorageType.JSON)) {
            statements.addAll(session.lastStatements());
        }
        return statements;
    }

    private boolean canResume(ScanKey key) {
        TableProgress start = target.start();
        return start.keyColumns().equals(key.names())
                && start.keyOrder().equals(key.order())
                && start.lastKey().size() == key.parts().size()
                && KeyValues.areLiterals(start.lastKey());
    }
}
