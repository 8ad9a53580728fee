package canal.worker.sink.mysql;

import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.mysql.RowStatementWriter.Row;
import canal.worker.sink.parallel.Lanes;
import canal.worker.sink.parallel.Wave;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the runs of whole transactions in a batch that several connections can write, and has them written. Whatever needs
 * the target's answers or a strict order ends such a run: DDL, cascades, triggers, dead letters, copies, and a table's
 * first rows.
 */
final class Waves implements AutoCloseable {
    /** A smaller batch cannot hold two groups. */
    private static final int MIN_BATCH_BYTES = 16 * 1024;

    private final int connections;
    private final Supplier<Lanes<Row>> starting;
    private final MysqlLane own;
    private final TargetTables tables;
    private final RowStatementWriter rows;
    private final CascadeRunner cascades;

    /** The tables that the main connection has made ready since the last DDL. */
    private final Set<QualifiedName> ready = new HashSet<>();

    private @Nullable Lanes<Row> lanes;

    /** No wave begins before this change of the batch, so that no row is looked at again and again. */
    private int serialUntil;

    Waves(
            MysqlSettings settings,
            SinkTerm term,
            TargetConnection target,
            StatementBatch statements,
            BookmarkRow bookmark,
            TargetTables tables,
            RowStatementWriter rows,
            CascadeRunner cascades) {
        String streamId = term.streamId();
        this.connections = settings.connections();
        this.starting = () -> new Lanes<>(
                term.threads(),
                connections,
                target.roundTrip(),
                number -> MysqlLane.open(settings, streamId, number, bookmark));
        this.own = new MysqlLane(target, statements, bookmark);
        this.tables = tables;
        this.rows = rows;
        this.cascades = cascades;
    }

    /** Call it before each batch. */
    void begin(SinkBatch batch) {
        boolean serial = connections == 1 || batch.isRowByRow() || batch.length() < MIN_BATCH_BYTES;
        serialUntil = serial ? Integer.MAX_VALUE : 0;
    }

    void onReady(QualifiedName table) {
        ready.add(table);
    }

    /** Call it when the stream passes DDL. */
    void forget() {
        ready.clear();
    }

    /**
     * The groups of a wave that begins with this change, or none. It leaves the events unread.
     *
     * @param from the first change of a source transaction
     * @param lastCommit the last change that a wave may hold
     */
    List<Wave.Group<Row>> plan(List<List<ApplyInstruction>> instructions, int from, int lastCommit) {
        if (from < serialUntil || lanes().width(PendingRows.MAX_ROWS) == 1) {
            return List.of();
        }
        var transactions = new ArrayList<Wave.Transaction<Row>>();
        var seen = new HashMap<QualifiedName, TargetTable>();
        var changes = new ArrayList<Row>();
        int total = 0;
        int next = from;
        for (; next <= lastCommit && total + changes.size() < PendingRows.MAX_ROWS; next++) {
            if (instructions.get(next).getFirst() instanceof ApplyInstruction.Commit) {
                transactions.add(new Wave.Transaction<>(changes, next));
                total += changes.size();
                changes = new ArrayList<>();
            } else if (!read(instructions.get(next), seen, changes)) {
                break;
            }
        }
        int width = lanes().width(total);
        List<Wave.Group<Row>> groups = width == 1
                ? List.of()
                : Wave.plan(
                        transactions,
                        width,
                        (row, footprint) -> row.table().keys().trace(row, footprint));
        if (groups.isEmpty()) {
            serialUntil = next + 1;
        }
        return groups;
    }

    /** No transaction may be open. Returns the first change that has not been committed. */
    int apply(SinkBatch batch, List<Wave.Group<Row>> groups, int from) throws InterruptedException {
        int committed = lanes().apply(batch, own, groups);
        serialUntil = groups.getLast().commit() + 1;
        return committed == 0 ? from : groups.get(committed - 1).commit() + 1;
    }

    @Override
    public void close() {
        if (lanes != null) {
            lanes.close();
        }
    }

    private Lanes<Row> lanes() {
        if (lanes == null) {
            lanes = starting.get();
        }
        return lanes;
    }

    /** Returns false at what only the main connection can write. */
    private boolean read(List<ApplyInstruction> change, Map<QualifiedName, TargetTable> seen, List<Row> into) {
        for (ApplyInstruction instruction : change) {
            if (!(instruction instanceof ApplyInstruction.Rows event)
                    || !event.shape().hasRemaining()
                    || !ready.contains(TableShape.nameIn(event.shape()))) {
                return false;
            }
            TargetTable table = tables.of(event.shape());
            // Under another shape the same row may have another hash.
            if (table.triggers() != TargetTable.Triggers.NONE
                    || !seen.computeIfAbsent(table.name(), _ -> table).isLike(table)) {
                return false;
            }
            for (ByteBuffer in = event.rows().duplicate(); in.hasRemaining(); ) {
                if (into.size() >= PendingRows.MAX_ROWS
                        || (event.cascade().hasRemaining() && !cascades.skipIfIdle(event, in))) {
                    return false;
                }
                Row row = rows.read(event, in, table, (_, why) -> MysqlLane.refusal(why));
                if (!PendingRows.takes(row) || rows.mayLack(row)) {
                    return false;
                }
                into.add(row);
            }
        }
        return true;
    }
}
