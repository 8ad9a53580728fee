package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import canal.worker.schema.sql.QualifiedName;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What {@link LabellingEncoder} puts before a change's instructions, for {@link LoopBreaker}. It is never stored.
 *
 * @param provenance the names of the source's server, a line break, and the mark of the change's transaction
 * @param thread that ran a statement
 * @param seconds the time of a statement or a mark
 * @param children the tables that rows may cascade to
 */
@SuppressWarnings("EnumOrdinal") // The bytes never leave the process.
record Label(Kind kind, ByteBuffer provenance, long thread, long seconds, List<QualifiedName> children) {
    private static final Kind[] KINDS = Kind.values();

    enum Kind {
        ROWS,
        ROWS_IN_DOUBT,
        COPIED_ROWS,

        /** A snapshot empties a table. */
        REFILL,

        /** A snapshot begins to read a table. */
        ANNOUNCEMENT,
        STATEMENT,

        /** In place of instructions it has the mark's text. */
        MARK,
        COMMIT;

        boolean isTimed() {
            return this == STATEMENT || this == MARK;
        }
    }

    static void write(
            Kind kind, byte[] provenance, long thread, long seconds, List<QualifiedName> children, ByteWriter out) {
        out.put(kind.ordinal());
        put(provenance, out);
        if (kind.isTimed()) {
            out.putBigEndian(thread, Long.BYTES);
            out.putBigEndian(seconds, Long.BYTES);
        }
        out.putBigEndian(children.size(), Integer.BYTES);
        for (QualifiedName child : children) {
            put(child.schema().getBytes(UTF_8), out);
            put(child.table().getBytes(UTF_8), out);
        }
    }

    /** Moves the buffer past it. */
    static Label read(ByteBuffer in) {
        Kind kind = KINDS[in.get()];
        ByteBuffer provenance = sized(in);
        long thread = kind.isTimed() ? in.getLong() : 0;
        long seconds = kind.isTimed() ? in.getLong() : 0;
        int count = in.getInt();
        List<QualifiedName> children = count == 0 ? List.of() : new ArrayList<>();
        for (int i = 0; i < count; i++) {
            children.add(new QualifiedName(text(sized(in)), text(sized(in))));
        }
        return new Label(kind, provenance, thread, seconds, children);
    }

    static String text(ByteBuffer bytes) {
        return UTF_8.decode(bytes.duplicate()).toString();
    }

    private static void put(byte[] bytes, ByteWriter out) {
        out.putBigEndian(bytes.length, Integer.BYTES);
        out.put(bytes);
    }

    private static ByteBuffer sized(ByteBuffer in) {
        int size = in.getInt();
        ByteBuffer part = in.slice(in.position(), size);
        in.position(in.position() + size);
        return part;
    }
}
