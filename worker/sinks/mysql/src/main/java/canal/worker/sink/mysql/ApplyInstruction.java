package canal.worker.sink.mysql;

import canal.worker.bytes.ByteWriter;
import canal.worker.problem.Reason;
import canal.worker.row.RowOperation;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.SqlStatement;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an encoder tells the applier, and its bytes in the change buffer between them. They are never stored. */
@SuppressWarnings("EnumOrdinal") // The bytes never leave the process.
sealed interface ApplyInstruction {
    ObjectMapper JSON = new ObjectMapper();
    byte COMMIT = 0;
    byte ROWS = 1;
    byte DDL = 2;
    byte BLOCKED = 3;
    byte ANNOUNCEMENT = 4;
    byte OUTLINE = 5;
    long SNAPSHOT = -1;

    /** A source transaction ends here. */
    record Commit() implements ApplyInstruction {}

    /**
     * The rows of one event.
     *
     * @param offset of the event in the source's log, or {@link #SNAPSHOT}
     * @param inDoubt if so, each update ends with one more image: a whole row to put in the old one's place first, or nothing
     * @param shape a {@link TableShape}'s bytes, or none if the table is not captured
     * @param cascade a {@link CascadeShape} as JSON, or nothing
     * @param rows each is its images, which {@link SqlRowValues} reads. What finds an old row is followed by a byte, and if
     *     that is not 0, by the whole before-image. With dead letters, the draft of one comes first
     *     unless it is a delete, and an update that is not in doubt ends with the whole new row, or nothing
     */
    record Rows(
            RowOperation operation, long offset, boolean inDoubt, ByteBuffer shape, ByteBuffer cascade, ByteBuffer rows)
            implements ApplyInstruction {}

    /** A snapshot begins to read this table. */
    record Announcement(TableShape shape) implements ApplyInstruction {}

    /**
     * Which tables the statement that follows makes or takes away.
     *
     * @param like the target's table that a CREATE copies
     * @param moves in the target's names
     * @param arrivals the source's names for the tables that it gives a name
     * @param departures the target's tables or schemas that it may leave with no successor
     */
    record Outline(
            Verb verb,
            @Nullable QualifiedName like,
            List<SqlStatement.Move> moves,
            List<QualifiedName> arrivals,
            List<QualifiedName> departures,
            boolean fromMariaDb)
            implements ApplyInstruction {
        enum Verb {
            CREATE,
            CHANGE,
            RENAME,
            DROP
        }
    }

    /**
     * A statement that commits by itself, in the target's names.
     *
     * @param position in the binlog, as {@code file:offset}
     * @param ifDenied a statement with the same effect, for an account that may not run this one; or empty
     * @param subjects what it changes
     * @param swaps whether it may leave every definition as it was, and yet be undone by running again
     */
    record Ddl(
            String position,
            String sql,
            String ifDenied,
            List<QualifiedName> subjects,
            boolean swaps,
            DdlSession session)
            implements ApplyInstruction {}

    /**
     * A statement that can be neither applied nor left out, unless the user says so.
     *
     * @param why the cause, and any remedy other than skipping it
     * @param affectedTables the target's tables or schemas. If there are some and all are empty, the stream does not stop
     * @param otherwise what to run in that case
     */
    record BlockedStatement(
            String position,
            Reason reason,
            String why,
            List<QualifiedName> affectedTables,
            @Nullable Ddl otherwise) implements ApplyInstruction {}

    /** Those of one change. A row filter may have made several runs of rows out of one event. */
    static List<ApplyInstruction> readAll(ByteBuffer in) {
        var all = new ArrayList<ApplyInstruction>(1);
        do {
            all.add(read(in));
        } while ((all.getLast() instanceof Rows || all.getLast() instanceof Outline) && in.hasRemaining());
        return all;
    }

    static ApplyInstruction read(ByteBuffer in) {
        return switch (in.get()) {
            case COMMIT -> new Commit();
            case ROWS ->
                new Rows(RowOperation.values()[in.get()], in.getLong(), in.get() != 0, sized(in), sized(in), sized(in));
            case ANNOUNCEMENT -> new Announcement(TableShape.read(in));
            case OUTLINE -> fromJson(sized(in), Outline.class);
            case DDL -> fromJson(in, Ddl.class);
            case BLOCKED -> fromJson(in, BlockedStatement.class);
            default -> throw new IllegalStateException("These bytes are no instruction");
        };
    }

    /** The row images follow this header, and then {@link #endRows} with what this returns. */
    static int writeRowsHeader(
            RowOperation operation, long offset, boolean inDoubt, byte[] shape, byte[] cascade, ByteWriter out) {
        out.put(ROWS);
        out.put(operation.ordinal());
        out.putBigEndian(offset, Long.BYTES);
        out.put(inDoubt ? 1 : 0);
        out.putBigEndian(shape.length, Integer.BYTES);
        out.put(shape);
        out.putBigEndian(cascade.length, Integer.BYTES);
        out.put(cascade);
        return out.extend(Integer.BYTES);
    }

    static void endRows(int begun, ByteWriter out) {
        ByteBuffer.wrap(out.array()).putInt(begun, out.length() - begun - Integer.BYTES);
    }

    static void writeStatement(Outline outline, ApplyInstruction ddlOrBlocked, ByteWriter out) {
        byte[] json = toJson(outline);
        out.put(OUTLINE);
        out.putBigEndian(json.length, Integer.BYTES);
        out.put(json);
        out.put(ddlOrBlocked instanceof Ddl ? DDL : BLOCKED);
        out.put(toJson(ddlOrBlocked));
    }

    static byte[] toJson(Object value) {
        try {
            return JSON.writeValueAsBytes(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ByteBuffer sized(ByteBuffer in) {
        int size = in.getInt();
        ByteBuffer part = in.slice(in.position(), size);
        in.position(in.position() + size);
        return part;
    }

    static <T> T fromJson(ByteBuffer in, Class<T> type) {
        try {
            return JSON.readValue(in.array(), in.arrayOffset() + in.position(), in.remaining(), type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
