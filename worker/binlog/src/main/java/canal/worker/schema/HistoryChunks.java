package canal.worker.schema;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * Cuts a zlib stream into chunks, and joins them again.
 *
 * <p>Each chunk starts with two bytes: the version of the format, and 1 if the stream goes on in the next chunk.
 */
final class HistoryChunks {
    /** What a state store takes in one piece. */
    private static final int MAX_CHUNK_BYTES = 512 * 1024;

    private static final byte VERSION = 3;
    private static final int HEADER_BYTES = 2;

    private HistoryChunks() {}

    interface Encoding {
        void writeTo(DataOutputStream out) throws IOException;
    }

    interface Decoding<T> {
        T readFrom(HistoryDecoder decoder) throws IOException;
    }

    static List<String> write(Encoding content, Function<byte[], String> put) {
        var compressed = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(compressed)))) {
            content.writeTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        byte[] bytes = compressed.toByteArray();
        var names = new ArrayList<String>();
        for (int from = 0; from < bytes.length; ) {
            int length = Math.min(bytes.length - from, MAX_CHUNK_BYTES - HEADER_BYTES);
            names.add(put.apply(ByteBuffer.allocate(HEADER_BYTES + length)
                    .put(VERSION)
                    .put((byte) (from + length < bytes.length ? 1 : 0))
                    .put(bytes, from, length)
                    .array()));
            from += length;
        }
        return names;
    }

    /** Reads streams that follow one another in a list of chunks. */
    static final class Reader {
        private final List<String> names;
        private final Function<String, byte[]> get;
        private int start;
        private int end;
        private int version;

        Reader(List<String> names, Function<String, byte[]> get) {
            this.names = names;
            this.get = get;
        }

        boolean hasNext() {
            return end < names.size();
        }

        <T> T next(Decoding<T> content) throws IOException {
            try (var in = new DataInputStream(
                    new BufferedInputStream(new InflaterInputStream(new ByteArrayInputStream(joined()))))) {
                T value = content.readFrom(new HistoryDecoder(in, version));
                if (in.read() >= 0) { // Reading to the end also checks the stream's checksum.
                    throw new IOException("bytes follow the content");
                }
                return value;
            }
        }

        /** The chunks of the stream that was read last. */
        List<String> lastNames() {
            return List.copyOf(names.subList(start, end));
        }

        private byte[] joined() throws IOException {
            var joined = new ByteArrayOutputStream();
            start = end;
            byte[] chunk;
            do {
                chunk = hasNext() ? get.apply(names.get(end++)) : new byte[0];
                if (chunk.length < HEADER_BYTES) {
                    throw new IOException("a chunk is missing or empty");
                }
                version = chunk[0];
                if (version < 1 || version > VERSION) {
                    throw new Problem(
                            Reason.STATE_DAMAGED,
                            "The stored schema history has format %d, and this worker reads formats up to %d. "
                                            .formatted(chunk[0], VERSION)
                                    + "Run the version that wrote it, or a later one.");
                }
                joined.write(chunk, HEADER_BYTES, chunk.length - HEADER_BYTES);
            } while (chunk[1] != 0);
            return joined.toByteArray();
        }
    }
}
