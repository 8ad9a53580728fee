package canal.worker.sink.mysql;

import canal.worker.bytes.ByteWriter;
import canal.worker.delivery.Entry;
import canal.worker.problem.Reason;
import canal.worker.row.Operation;
import canal.worker.schema.sql.Name;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;

/** What an encoder tells the applier, and its bytes in the ring between them. They are never stored. */
@SuppressWarnings("EnumOrdinal") // The bytes never leave the process.
sealed interface Instruction {
    ObjectMapper JSON = new ObjectMapper();
    byte COMMIT = 0;
    byte ROWS = 1;
    byte DDL = 2;
    byte OBSTACLE = 3;

    /** A source transaction ends here. */
    record Commit() implements Instruction {}

    /**
     * The rows of one event.
     *
     * @param shape a {@link TableShape}'s bytes
     * @param duringCopy if so, each update or delete begins with one more image: the whole row as it was, or nothing
     * @param rows each is its images, which {@link Cells} reads
     */
    record Rows(Operation operation, boolean foreignKeyChecks, boolean duringCopy, ByteBuffer shape, ByteBuffer rows)
            implements Instruction {}

    /**
     * A statement that commits by itself, in the target's names.
     *
     * @param place in the source's log, as {@code file:offset}
     * @param subjects what it changes
     * @param swaps whether it may leave every definition as it was, and yet be undone by running again
     * @param settings assignments for SET that its effect depends on
     * @param preparations statements to run before it, which a target of another kind or release may refuse
     */
    record Ddl(
            String place,
            String sql,
            List<Name> subjects,
            boolean swaps,
            boolean fromMariaDb,
            long sqlMode,
            String settings,
            List<String> preparations)
            implements Instruction {}

    /** A statement that can be neither applied nor left out, unless the user says so. */
    record Obstacle(String place, Reason reason, String why) implements Instruction {}

    static Instruction read(Entry entry) {
        ByteBuffer in = ByteBuffer.wrap(entry.array(), entry.offset(), entry.length());
        return switch (in.get()) {
            case COMMIT -> new Commit();
            case ROWS -> new Rows(Operation.values()[in.get()], in.get() != 0, in.get() != 0, sized(in), in);
            case DDL -> fromJson(in, Ddl.class);
            case OBSTACLE -> fromJson(in, Obstacle.class);
            default -> throw new IllegalStateException("The entry before " + entry.after() + " is no instruction");
        };
    }

    /** The images follow. */
    static void writeRowsHeader(
            Operation operation, boolean foreignKeyChecks, boolean duringCopy, byte[] shape, ByteWriter out) {
        out.put(ROWS);
        out.put(operation.ordinal());
        out.put(foreignKeyChecks ? 1 : 0);
        out.put(duringCopy ? 1 : 0);
        int size = Cells.begin(out);
        out.put(shape);
        Cells.end(size, out);
    }

    static void writeStatement(Instruction ddlOrObstacle, ByteWriter out) {
        out.put(ddlOrObstacle instanceof Ddl ? DDL : OBSTACLE);
        try {
            out.put(JSON.writeValueAsBytes(ddlOrObstacle));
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

    private static <T> T fromJson(ByteBuffer in, Class<T> type) {
        try {
            return JSON.readValue(in.array(), in.arrayOffset() + in.position(), in.remaining(), type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
