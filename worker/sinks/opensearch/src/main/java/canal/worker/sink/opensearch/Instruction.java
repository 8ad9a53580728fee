package canal.worker.sink.opensearch;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.CascadePlan;
import canal.worker.row.RowOperation;
import canal.worker.schema.TableName;
import canal.worker.sink.LetterDraft;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the encoder hands to the writer. One change may be several. Their bytes never leave the process. */
sealed interface Instruction {
    byte ROWS = 1;
    byte DDL = 2;

    String position();

    /**
     * The rows of one event.
     *
     * @param shape null if the table is not captured, and its rows come only for their cascades
     * @param position of the event
     */
    record Rows(
            RowOperation operation,
            boolean inDoubt,
            String position,
            @Nullable Shape shape,
            @Nullable CascadePlan cascade,
            List<RowChange> rows)
            implements Instruction {}

    /**
     * One row. Each buffer holds a JSON object, or nothing.
     *
     * @param oldKey empty for an insert
     * @param before all that the log has, if the table has no key or is part of a view
     * @param key afterwards, if {@code after} is whole
     * @param after all that the log has
     * @param edits by field, the Base64 of partial updates to JSON whose earlier document is not logged
     * @param referenced by column in lower case, the values before that foreign keys refer to
     * @param moved those of them that the update sets
     */
    record RowChange(
            Row oldKey,
            ByteBuffer before,
            Row key,
            ByteBuffer after,
            boolean whole,
            ByteBuffer edits,
            ByteBuffer referenced,
            ByteBuffer moved,
            @Nullable LetterDraft draft) {}

    /**
     * What one statement does to captured tables.
     *
     * @param summary its beginning, with no value in it
     * @param dropped a whole database has an empty table
     * @param thinned tables that have lost or changed rows, and the log does not say which
     * @param created tables that have no rows yet
     */
    record Ddl(
            String position,
            String summary,
            List<TableName> emptied,
            List<TableName> dropped,
            List<TableName> thinned,
            List<Move> moves,
            List<Shape> created)
            implements Instruction {}

    /** A table's rows get another shape, another name or both. All of a statement's moves happen at once. */
    record Move(TableName from, Shape to, Alteration alteration) {}

    static int begin(ByteWriter out) {
        return out.extend(Integer.BYTES);
    }

    /** Puts the length before what has been written since {@link #begin}. */
    static void end(int begun, ByteWriter out) {
        ByteBuffer.wrap(out.array()).putInt(begun, out.length() - begun - Integer.BYTES);
    }

    static void put(byte[] bytes, ByteWriter out) {
        out.putBigEndian(bytes.length, Integer.BYTES);
        out.put(bytes);
    }
}
