package canal.worker.snapshot;

import static java.util.Objects.requireNonNull;

import canal.worker.binlog.SnapshotProgress.TableProgress;
import canal.worker.schema.TableName;
import canal.worker.schema.UniqueIndex;
import canal.worker.source.SourceConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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
        statements.addAll(range == null ? definitionQueries(session) : lastStatements(session, range));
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
        return readRows(session, asked, maxChunkBytes()).finish();
    }

    /** Rows that have been read, of which a JSON column may still call for further queries in the same transaction. */
    interface Rows {
        long bytes();

        FetchFindings.Chunk finish();
    }

    /** A table's definition, and the key in whose order it is read. */
    record Definition(SourceTable table, ScanKey key) {}

    TableName table() {
        return target.name();
    }

    /** Past this a chunk is given up. */
    long maxChunkBytes() {
        return 2L * target.settings().chunkBytes();
    }

    /** What {@link #readDefinition} runs. */
    List<String> definitionQueries(SnapshotSession session) {
        var queries = new ArrayList<>(UniqueIndex.queries(SourceTable.quoted(target.name())));
        queries.addAll(session.definitions().queries(target.name()));
        return queries;
    }

    /** Empty if the table has no usable key. */
    Optional<Definition> readDefinition(SnapshotSession session) {
        SourceConnection connection = session.connection();
        List<UniqueIndex> indexes = UniqueIndex.readAll(connection, SourceTable.quoted(target.name()));
        SourceTable table = SourceTable.read(session, target.name(), target.rules());
        return ScanKey.among(indexes, table.layout(), connection.version())
                // A consumer can upsert only by a key that it gets, and the cursor stores the last key as it is.
                .filter(key -> key.columns().stream().allMatch(table.layout()::reveals))
                .filter(_ -> !target.rows().equals(ChosenRows.REFILL))
                .map(key -> new Definition(table, key));
    }

    /** It may run a query. */
    KeyRange wholeTable(SnapshotSession session, Definition definition, boolean knownToMix) {
        String from = definition.table().from();
        ScanKey key = definition.key().adjustedForUuids(session.connection(), from, knownToMix);
        return new KeyRange(key, from + key.hint(), target.rows().condition(key), List.of(), List.of());
    }

    void readLastKey(SnapshotSession session, KeyRange whole) {
        until = whole.readKey(session, whole.lastKeyQuery(), maxRowBytes);
    }

    Rows readRows(SnapshotSession session, KeyRange asked, long maxBytes) {
        KeyRange covered = opens ? asked.endingAt(until) : asked;
        range = covered;
        ChunkPages pages = new ChunkPages(session.pagePool());
        var chunk = new ChunkBuilder(asked.key(), session.doublesHaveFractions(), pages);
        session.connection().forEachRawRow(asked.rowsQuery(limit), maxRowBytes, (row, length) -> {
            if (rows > 0 && chunk.bytes() + length > maxBytes) {
                throw new TooMuchException();
            }
            chunk.add(row, length);
            rows++;
        });
        return new Rows() {
            @Override
            public long bytes() {
                return chunk.bytes();
            }

            @Override
            public FetchFindings.Chunk finish() {
                List<ChunkEvent> parts = chunk.finish(session.connection(), asked.from());
                boolean last = until.isEmpty() || (covered.upTo().equals(until) && !isCutShort(parts));
                return new FetchFindings.Chunk(
                        asked.key(), parts, pages, asked.after().isEmpty(), last);
            }
        };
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
        return readDefinition(session)
                .map(found -> open(session, found, mixesUuids))
                .orElse(null);
    }

    private KeyRange open(SnapshotSession session, Definition definition, boolean knownToMix) {
        KeyRange whole = wholeTable(session, definition, knownToMix);
        ScanKey key = whole.key();
        if (knownToMix || !canResume(key)) {
            // From the table's start a chunk needs no upper bound, which saves a small table one round trip of three.
            var statements = new ArrayList<>(List.of(whole.lastKeyQuery()));
            statements.addAll(lastStatements(session, whole));
            session.sendAhead(statements);
            readLastKey(session, whole);
            return whole;
        }
        readLastKey(session, whole);
        if (key.comparesUnlikeUuids(target.start().lastKey(), until)) {
            foundMixedUuids = true;
            return open(session, definition, true);
        }
        KeyRange rest = whole.startingAfter(target.start().lastKey()).endingAt(until);
        session.sendAhead(lastStatements(session, rest));
        return rest;
    }

    private List<String> lastStatements(SnapshotSession session, KeyRange asked) {
        var statements = new ArrayList<>(List.of(asked.rowsQuery(limit)));
        if (!asked.hasJson()) {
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
