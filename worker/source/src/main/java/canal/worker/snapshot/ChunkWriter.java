package canal.worker.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.binlog.QueryEvent;
import canal.worker.change.Change;
import canal.worker.change.ChangeKind;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.GtidFields;
import canal.worker.filter.ChangeSelection;
import canal.worker.row.TableLayout;
import canal.worker.schema.LoggedStatement;
import canal.worker.schema.TableName;
import java.util.List;

/** Emits each chunk as a transaction of inserts, with cursors that record the snapshot's progress. */
final class ChunkWriter {
    /** The id of one of its collations. */
    private static final int UTF8MB4 = 45;

    private final SnapshotPlan snapshotPlan;
    private final SnapshotContext snapshotContext;
    private final ChangeSelection selection;
    private final SnapshotCoordinator.Output out;

    ChunkWriter(
            SnapshotPlan snapshotPlan,
            SnapshotContext snapshotContext,
            ChangeSelection selection,
            SnapshotCoordinator.Output out) {
        this.snapshotPlan = snapshotPlan;
        this.snapshotContext = snapshotContext;
        this.selection = selection;
        this.out = out;
    }

    /** @param parts the chunk's events, brought up to date for that position */
    void write(FetchFindings.Chunk chunk, List<ChunkEvent> parts, FetchResult.Fetched result, BinlogPosition at) {
        long seconds = result.epochSeconds();
        ChangeOrigin origin = origin(result, at);
        boolean markers = selection.has(ChangeSelection.Kind.TRANSACTION_MARKERS);
        List<TableName> table = List.of(chunk.key().layout().name());
        List<String> keyColumns = chunk.key().names();
        String keyOrder = chunk.key().order();

        if (chunk.first()) {
            snapshotPlan.restartTable();
            announce(chunk.key().layout(), result, at);
        }
        out.accept(
                ChangeKind.BEGIN,
                List.of(),
                nextCursorAt(at),
                seconds,
                markers ? new Change.Begin(origin, 0) : null,
                0);
        for (ChunkEvent part : parts) {
            snapshotPlan.onRowsRead(keyColumns, keyOrder, part.lastKey(), part.rows());
            if (part.rows() > 0) {
                out.accept(
                        ChangeKind.DATA,
                        table,
                        nextCursorAt(at),
                        seconds,
                        new Change.Rows(origin, part.event(), true),
                        part.size());
            }
        }
        if (chunk.last()) {
            snapshotPlan.finishTable();
        }
        out.accept(
                ChangeKind.COMMIT,
                List.of(),
                nextCursorAt(at),
                seconds,
                markers ? new Change.Commit(origin, 0) : null,
                0);
    }

    /** Emits a TRUNCATE, so that consumers empty the table before all of its rows are sent. */
    void writeTruncate(TableLayout layout, FetchResult.Fetched result, BinlogPosition at) {
        TableName name = layout.name();
        String sql = "TRUNCATE TABLE " + SourceTable.quoted(name);
        var statement = new LoggedStatement(LoggedStatement.Kind.TRUNCATE, sql, name.schema(), name, List.of(name));
        var event = new QueryEvent(result.server(), 0, name.schema(), sql.getBytes(UTF_8), 0, UTF8MB4, 0, 0);
        snapshotPlan.restartTable();
        announce(layout, result, at);
        out.accept(
                ChangeKind.TABLE_DDL,
                List.of(name),
                nextCursorAt(at),
                result.epochSeconds(),
                new Change.Sql(origin(result, at), statement, event, layout),
                event.sql().length);
    }

    /** Whether the sink will get any row of the table is not known yet, since a row filter may leave out all. */
    private void announce(TableLayout layout, FetchResult.Fetched result, BinlogPosition at) {
        if (selection.has(ChangeSelection.Kind.EMPTY_TABLES)) {
            TableName name = layout.name();
            var statement = new LoggedStatement(LoggedStatement.Kind.OTHER, "", name.schema(), name, List.of(name));
            var change = new Change.Sql(origin(result, at), statement, null, layout, null);
            out.accept(ChangeKind.TABLE_DDL, List.of(name), nextCursorAt(at), result.epochSeconds(), change, 0);
        }
    }

    /** Emits a cursor with no rows. */
    void writeProgress(BinlogPosition at) {
        out.accept(ChangeKind.PROGRESS, List.of(), nextCursorAt(at), at.epochSeconds(), null, 0);
    }

    private Cursor nextCursorAt(BinlogPosition at) {
        return new Cursor(at, 0, snapshotContext.nextStep(), snapshotPlan.progress());
    }

    private ChangeOrigin origin(FetchResult.Fetched result, BinlogPosition at) {
        boolean showsGtids =
                selection.has(ChangeSelection.Kind.GTID_FIELDS) && !at.gtids().isEmpty();
        GtidFields gtids = showsGtids ? new GtidFields(at.gtids().toString(), null, 0, 0) : null;
        return new ChangeOrigin(at.file().name(), at.offset(), 0, result.serverId(), result.epochSeconds(), gtids);
    }
}
