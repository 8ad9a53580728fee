package canal.worker.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.change.CascadePlan;
import canal.worker.row.RowOperation;
import canal.worker.sink.LetterDraft;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads what {@link DocumentEncoder} has written. The results are views of the batch's bytes. */
final class InstructionReader {
    private static final int MAX_KNOWN = 512;
    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    /** A buffer's own hash goes byte by byte, which takes longer than the rest of a small event. */
    private record Key(ByteBuffer bytes) {
        @Override
        public int hashCode() {
            var hash = new CRC32C();
            hash.update(bytes.duplicate());
            return (int) hash.getValue();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Key(ByteBuffer theirs) && bytes.equals(theirs);
        }
    }

    private final boolean hasDrafts;
    private final Map<Key, Object> known = new HashMap<>();

    InstructionReader(boolean hasDrafts) {
        this.hasDrafts = hasDrafts;
    }

    List<Instruction> read(ByteBuffer in) {
        var instructions = new ArrayList<Instruction>(1);
        while (in.hasRemaining()) {
            instructions.add(in.get() == Instruction.DDL ? Json.read(part(in), Instruction.Ddl.class) : rows(in));
        }
        return instructions;
    }

    @SuppressWarnings("EnumOrdinal") // Written by the same process.
    private Instruction.Rows rows(ByteBuffer in) {
        RowOperation operation = RowOperation.values()[in.get()];
        boolean inDoubt = in.get() != 0;
        String position = text(in);
        Shape shape = shared(part(in), Shape.class);
        CascadePlan cascade = shared(part(in), CascadePlan.class);
        var rows = new ArrayList<Instruction.RowChange>();
        for (ByteBuffer all = part(in); all.hasRemaining(); ) {
            rows.add(new Instruction.RowChange(
                    key(all, shape),
                    part(all),
                    key(all, shape),
                    part(all),
                    all.get() != 0,
                    part(all),
                    part(all),
                    part(all),
                    hasDrafts && shape != null ? LetterDraft.read(all) : null));
        }
        return new Instruction.Rows(operation, inDoubt, position, shape, cascade, rows);
    }

    /** Every event of a table repeats these. */
    private <T> @Nullable T shared(ByteBuffer bytes, Class<T> type) {
        if (!bytes.hasRemaining()) {
            return null;
        }
        Object value = known.get(new Key(bytes));
        if (value == null) {
            if (known.size() >= MAX_KNOWN) {
                known.clear();
            }
            value = Json.read(bytes, type);
            known.put(new Key(ByteBuffer.allocate(bytes.remaining()).put(bytes).flip()), value);
        }
        return type.cast(value);
    }

    /** Every row has one, so it is read with no parser. */
    private static Row key(ByteBuffer in, @Nullable Shape shape) {
        if (in.get() == 0) {
            return Row.EMPTY;
        }
        List<String> names = Objects.requireNonNull(shape).key();
        if (names.size() == 1) {
            return new Row(Map.of(names.getFirst(), text(in)));
        }
        var values = new HashMap<String, String>();
        names.forEach(name -> values.put(name, text(in)));
        return new Row(values);
    }

    private static String text(ByteBuffer in) {
        int length = in.getInt();
        var text = new String(in.array(), in.arrayOffset() + in.position(), length, UTF_8);
        in.position(in.position() + length);
        return text;
    }

    private static ByteBuffer part(ByteBuffer in) {
        int length = in.getInt();
        if (length == 0) {
            return NOTHING;
        }
        ByteBuffer part = in.slice(in.position(), length);
        in.position(in.position() + length);
        return part;
    }
}
