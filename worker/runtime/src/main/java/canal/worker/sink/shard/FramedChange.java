package canal.worker.sink.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One change as {@link ShardEncoder} wrote it: a frame for each run of rows that a row filter has left, or for a statement.
 *
 * @param own the bytes of the sink's encoder, which may be none
 * @param keys those of {@link RowKeys}, for each run
 */
record FramedChange(
        ByteBuffer own, List<ByteBuffer> keys, @Nullable ShardStatement statement) {
    private static final int HEADER_BYTES = 2 * Integer.BYTES + 1;

    static int begin(ByteWriter out) {
        return out.extend(HEADER_BYTES);
    }

    /** @param extra where the sink's own bytes end */
    static void end(int frame, int extra, boolean statement, ByteWriter out) {
        if (out.length() == frame + HEADER_BYTES) {
            out.truncate(frame);
        } else {
            ByteBuffer.wrap(out.array(), frame, HEADER_BYTES)
                    .putInt(extra - frame - HEADER_BYTES)
                    .putInt(out.length() - extra)
                    .put((byte) (statement ? 1 : 0));
        }
    }

    static FramedChange read(ByteBuffer in) {
        var own = new ArrayList<ByteBuffer>(1);
        var keys = new ArrayList<ByteBuffer>(1);
        ShardStatement statement = null;
        while (in.hasRemaining()) {
            int ownBytes = in.getInt();
            int extraBytes = in.getInt();
            boolean isStatement = in.get() != 0;
            own.add(take(ownBytes, in));
            ByteBuffer extra = take(extraBytes, in);
            if (extraBytes > 0 && isStatement) {
                statement = ShardJson.read(UTF_8.decode(extra).toString(), ShardStatement.class);
            } else if (extraBytes > 0) {
                keys.add(extra);
            }
        }
        return new FramedChange(own.size() == 1 ? own.getFirst() : joined(own), keys, statement);
    }

    private static ByteBuffer take(int bytes, ByteBuffer in) {
        ByteBuffer part = in.slice(in.position(), bytes);
        in.position(in.position() + bytes);
        return part;
    }

    private static ByteBuffer joined(List<ByteBuffer> parts) {
        var all = ByteBuffer.allocate(
                parts.stream().mapToInt(ByteBuffer::remaining).sum());
        parts.forEach(all::put);
        return all.flip();
    }
}
