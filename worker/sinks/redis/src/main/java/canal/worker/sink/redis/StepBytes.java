package canal.worker.sink.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.CascadePlan;
import canal.worker.row.RowOperation;
import canal.worker.sink.LetterDraft;
import canal.worker.sink.redis.client.Commands;
import canal.worker.sink.redis.client.Raw;
import canal.worker.sink.redis.key.TableShape;
import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@link Step}s as they lie in the change buffer. These bytes never leave the process. */
@SuppressWarnings("EnumOrdinal")
final class StepBytes {
    private static final int TABLE = 0;
    private static final int WRITE = 1;
    private static final int APPEND = 2;
    private static final int EDIT = 3;
    private static final int SWEEP = 4;
    private static final int PLAN = 5;
    private static final int CASCADE = 6;
    private static final int STATEMENT = 7;

    /** It may follow an append or an edit. */
    private static final int DRAFT = 8;

    private static final int NULL = -1;

    private StepBytes() {}

    /** The part of a {@link Step.Table} that is the same for all changes of a layout. */
    static byte[] describe(TableShape shape) {
        byte[] json = Json.write(shape);
        var out = new ByteWriter();
        out.putBigEndian(Hashing.farmHashFingerprint64().hashBytes(json).asLong(), Long.BYTES);
        sized(json, out);
        return out.toByteArray();
    }

    static void table(byte[] described, boolean snapshot, ByteWriter out) {
        out.put(TABLE);
        out.put(described);
        out.put(snapshot ? 1 : 0);
    }

    /** Append commands, and give the result to {@link #endCommands}. */
    static int beginWrite(ByteWriter out) {
        out.put(WRITE);
        return out.extend(2L * Integer.BYTES);
    }

    static int beginAppend(ByteWriter out) {
        out.put(APPEND);
        return out.extend(2L * Integer.BYTES);
    }

    /** With no commands there is no step. */
    static void endCommands(int begun, int count, ByteWriter out) {
        int length = out.length() - begun - 2 * Integer.BYTES;
        int end = out.length();
        out.truncate(begun);
        out.putBigEndian(count, Integer.BYTES);
        out.putBigEndian(length, Integer.BYTES);
        out.truncate(count == 0 ? begun - 1 : end);
    }

    static void edit(
            int space,
            RowOperation operation,
            Map<String, @Nullable String> before,
            Map<String, @Nullable String> after,
            Step.Extent extent,
            ByteWriter out) {
        out.put(EDIT);
        out.put(space);
        out.put(operation.ordinal());
        values(before, out);
        values(after, out);
        out.put(extent.ordinal());
    }

    /** Append the draft next. */
    static void beginDraft(ByteWriter out) {
        out.put(DRAFT);
    }

    static void sweep(int space, Map<String, @Nullable String> known, ByteWriter out) {
        out.put(SWEEP);
        out.put(space);
        values(known, out);
    }

    /** For the cascades that follow. */
    static void plan(CascadePlan plan, ByteWriter out) {
        out.put(PLAN);
        sized(Json.write(plan), out);
    }

    static void cascade(
            Map<String, @Nullable String> before, @Nullable Map<String, @Nullable String> changed, ByteWriter out) {
        out.put(CASCADE);
        values(before, out);
        out.put(changed == null ? 0 : 1);
        if (changed != null) {
            values(changed, out);
        }
    }

    static void statement(Step.Statement statement, ByteWriter out) {
        out.put(STATEMENT);
        sized(Json.write(statement), out);
    }

    /** The steps of one change. They are valid for as long as its batch is. */
    static List<Step> read(ByteBuffer in, Function<Step.Table, TableShape> shapes) {
        var steps = new ArrayList<Step>(2);
        Step.Table table = null;
        CascadePlan plan = null;
        while (in.hasRemaining()) {
            int tag = in.get();
            switch (tag) {
                case TABLE -> {
                    table = new Step.Table(in.getLong(), sized(in), in.get() != 0);
                    steps.add(table);
                }
                case WRITE -> steps.add(new Step.Write(commands(in)));
                case APPEND -> steps.add(new Step.Append(commands(in), draft(in)));
                case EDIT -> steps.add(edit(in, shapes.apply(requireNonNull(table))));
                case SWEEP ->
                    steps.add(new Step.Sweep(
                            shapes.apply(requireNonNull(table)).spaces().get(in.get()), values(in)));
                case PLAN -> plan = Json.read(sized(in), CascadePlan.class);
                case CASCADE ->
                    steps.add(new Step.Cascade(requireNonNull(plan), values(in), in.get() == 0 ? null : values(in)));
                case STATEMENT -> steps.add(Json.read(sized(in), Step.Statement.class));
                default -> throw new IllegalStateException("No step has the tag " + tag);
            }
        }
        return steps;
    }

    private static Step edit(ByteBuffer in, TableShape shape) {
        return new Step.Edit(
                shape,
                shape.spaces().get(in.get()),
                RowOperation.values()[in.get()],
                values(in),
                values(in),
                Step.Extent.values()[in.get()],
                draft(in));
    }

    private static Commands commands(ByteBuffer in) {
        int count = in.getInt();
        int length = in.getInt();
        int from = in.arrayOffset() + in.position();
        in.position(in.position() + length);
        return new Commands(in.array(), from, from + length, count);
    }

    private static @Nullable LetterDraft draft(ByteBuffer in) {
        if (!in.hasRemaining() || in.get(in.position()) != DRAFT) {
            return null;
        }
        in.get();
        return LetterDraft.read(in);
    }

    private static void values(Map<String, @Nullable String> values, ByteWriter out) {
        out.putBigEndian(values.size(), Integer.BYTES);
        values.forEach((name, value) -> {
            sized(Raw.bytes(Raw.of(name)), out);
            if (value == null) {
                out.putBigEndian(NULL, Integer.BYTES);
            } else {
                sized(Raw.bytes(value), out);
            }
        });
    }

    private static Map<String, @Nullable String> values(ByteBuffer in) {
        var values = new HashMap<String, @Nullable String>();
        for (int left = in.getInt(); left > 0; left--) {
            String name = Raw.text(raw(in, in.getInt()));
            int length = in.getInt();
            values.put(name, length == NULL ? null : raw(in, length));
        }
        return values;
    }

    private static String raw(ByteBuffer in, int length) {
        var raw = new String(in.array(), in.arrayOffset() + in.position(), length, ISO_8859_1);
        in.position(in.position() + length);
        return raw;
    }

    private static void sized(byte[] bytes, ByteWriter out) {
        out.putBigEndian(bytes.length, Integer.BYTES);
        out.put(bytes);
    }

    private static ByteBuffer sized(ByteBuffer in) {
        int length = in.getInt();
        ByteBuffer slice = in.slice(in.position(), length);
        in.position(in.position() + length);
        return slice;
    }
}
