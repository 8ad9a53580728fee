package canal.worker.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import canal.worker.format.JsonStrings;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;

/** The lines of a bulk request. Documents go from where they lie to the socket, through one small buffer. */
final class BulkBody implements SearchServer.Lines {
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final byte[] INDEX = "{\"index\":{\"_id\":".getBytes(UTF_8);
    private static final byte[] DELETE = "{\"delete\":{\"_id\":".getBytes(UTF_8);

    private final List<Write> writes;
    private final byte[] versioned;
    private final boolean named;
    private final ByteWriter buffer = new ByteWriter();

    /** @param named whether each action names its index */
    BulkBody(List<Write> writes, long version, boolean named) {
        this.writes = writes;
        this.versioned = (",\"version\":" + version + ",\"version_type\":\"external\"}}\n").getBytes(UTF_8);
        this.named = named;
    }

    @Override
    public long length() {
        long length = 0;
        for (Write write : writes) {
            buffer.reset();
            action(write);
            ByteBuffer document = write.document();
            length += buffer.length() + (document == null ? 0 : document.remaining() + 1);
        }
        return length;
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
        buffer.reset();
        for (Write write : writes) {
            action(write);
            ByteBuffer document = write.document();
            if (document != null) {
                int from = document.arrayOffset() + document.position();
                if (document.remaining() < BUFFER_BYTES) {
                    buffer.put(document.array(), from, from + document.remaining());
                } else {
                    flush(out);
                    out.write(document.array(), from, document.remaining());
                }
                buffer.put('\n');
            }
            if (buffer.length() >= BUFFER_BYTES) {
                flush(out);
            }
        }
        flush(out);
    }

    private void action(Write write) {
        buffer.put(write.document() == null ? DELETE : INDEX);
        JsonStrings.write(write.id(), buffer);
        if (named) {
            buffer.putUtf8(",\"_index\":\"" + write.index().fence() + '"');
        }
        buffer.put(versioned);
    }

    private void flush(OutputStream out) throws IOException {
        out.write(buffer.array(), 0, buffer.length());
        buffer.reset();
    }
}
