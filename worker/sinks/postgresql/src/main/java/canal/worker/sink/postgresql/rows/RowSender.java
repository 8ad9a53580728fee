package canal.worker.sink.postgresql.rows;

import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.server.TargetConnection;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Turns folded rows into statements, which it queues on a connection. */
final class RowSender {
    static final String NO_SUCH_ROW = "it has no such row";

    /** An edit takes a hundred bytes of heap, however short its row, and the driver copies all values. */
    private static final int MAX_EDITS = 20_000;

    private static final int MAX_BYTES = 2 * 1024 * 1024;

    private final FoldedRows rows;
    private final BoundTable table;
    private final TargetConnection target;
    private final TableWriter writer;

    RowSender(FoldedRows rows, TargetConnection target) {
        this.rows = rows;
        this.table = rows.table;
        this.target = target;
        this.writer = table.writer.on(target);
    }

    /** What checks that a statement has found the rows of these edits. */
    static LongConsumer expecting(List<Edit> edits) {
        long sum = 0;
        for (Edit edit : edits) {
            sum += edit.count();
        }
        long wanted = sum;
        return found -> {
            if (found != wanted) {
                throw Refusal.ofRow(found < wanted ? NO_SUCH_ROW : "it has several such rows");
            }
        };
    }

    /** Sends every entry but these. */
    @SuppressWarnings("EnumOrdinal")
    void sendExcept(BitSet left) {
        var byEffect = new BitSet[Effect.ALL.length];
        for (int i = 0; i < byEffect.length; i++) {
            byEffect[i] = new BitSet();
        }
        for (int entry = left.nextClearBit(0); entry < rows.size(); entry = left.nextClearBit(entry + 1)) {
            if (rows.count(entry) > 0) {
                byEffect[rows.effect(entry).ordinal()].set(entry);
            }
        }
        for (Effect effect : Effect.ALL) {
            if (!byEffect[effect.ordinal()].isEmpty()) {
                send(effect, byEffect[effect.ordinal()]);
            }
        }
    }

    private void send(Effect effect, BitSet entries) {
        Match match = table.byIdentity;
        switch (effect) {
            case DELETE -> inSlices(entries, edits -> writer.delete(match, edits, expecting(edits)));
            case DELETE_IF_PRESENT -> inSlices(entries, edits -> writer.delete(match, edits, TargetConnection.ANY));
            case UPDATE -> inSlices(entries, edits -> writer.update(match, edits, match.columns(), expecting(edits)));
            case UPDATE_IF_PRESENT ->
                inSlices(entries, edits -> writer.update(match, edits, match.columns(), TargetConnection.ANY));
            case UPSERT -> inSlices(entries, edits -> writer.upsert(match, edits, TargetConnection.ANY));
            case COPY -> copy(entries);
            case INSERT -> insert(entries);
        }
    }

    /** COPY is much faster than an upsert, so it is tried first. */
    private void copy(BitSet entries) {
        if (!table.enforcesKey
                || table.metRows
                || !repaysCopy(entries)
                || target.attempt(() -> writer.copy(rows.lines(entries))).isPresent()) {
            inSlices(entries, edits -> writer.upsert(table.byIdentity, edits, found -> table.metRows = found > 0));
        }
    }

    private void insert(BitSet entries) {
        if (table.key.length > 0 && writer.keepsDeletedRows()) {
            inSlices(entries, edits -> writer.purge(table.byIdentity, edits));
        }
        if (repaysCopy(entries)) {
            writer.copy(rows.lines(entries));
        } else {
            inSlices(entries, writer::insert);
        }
    }

    private boolean repaysCopy(BitSet entries) {
        return writer.canCopy() && rows.length(entries) >= target.leastBytesToCopy();
    }

    private void inSlices(BitSet entries, Consumer<List<Edit>> statement) {
        var edits = new ArrayList<Edit>();
        long bytes = 0;
        for (int entry = entries.nextSetBit(0); entry >= 0; entry = entries.nextSetBit(entry + 1)) {
            int length = rows.length(entry);
            for (int offset = 0; offset < length; ) {
                Row row = rows.row(entry, offset);
                edits.add(new Edit(row, row, rows.micros(entry), rows.count(entry)));
                offset += row.size();
            }
            bytes += length;
            if (edits.size() >= MAX_EDITS || bytes >= MAX_BYTES) {
                statement.accept(edits);
                edits = new ArrayList<>();
                bytes = 0;
            }
        }
        if (!edits.isEmpty()) {
            statement.accept(edits);
        }
    }
}
