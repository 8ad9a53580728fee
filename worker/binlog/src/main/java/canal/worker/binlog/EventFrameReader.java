package canal.worker.binlog;

import canal.worker.bytes.ByteReader;
import canal.worker.bytes.Bytes;
import canal.worker.bytes.HeapGuard;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a byte stream into events and verifies their checksums, in one buffer of fixed size.
 *
 * <p>An event that fits the buffer is verified before it is shown. Of a larger one only the head is at hand, and it is
 * verified as the rest is read or skipped, so an event that nobody wants never has to fit in memory.
 */
final class EventFrameReader {
    static final int HEADER_BYTES = 19;

    private static final int CHECKSUM_BYTES = 4;
    private static final int FLAGS_OFFSET = 17;
    private static final int IN_USE_FLAG = 1;
    private static final int MAX_FORMAT_BYTES = 1024;

    /** Blocks for at least one byte, and returns how many it copied, or -1 at the end. */
    @FunctionalInterface
    interface Input {
        int read(byte[] into, int offset, int length);
    }

    private final byte[] buffer;
    private final ByteReader head;
    private final CRC32 crc = new CRC32();
    private Input input;
    private boolean checksummed;
    private boolean toleratesDamage;
    /** The unread bytes lie between these two. */
    private int start;

    private int end;

    private int type;
    private long seconds;
    private long serverId;
    private long size;
    private long endOffset;
    private int flags;
    private int bodyStart;
    private long bodyLength;
    private @Nullable LargeBody largeBody;

    EventFrameReader(Input input, boolean checksummed, int bufferBytes) {
        this.input = input;
        this.checksummed = checksummed;
        this.buffer = new byte[bufferBytes];
        this.head = new ByteReader(buffer);
    }

    void tolerateDamage(boolean forgiven) {
        toleratesDamage = forgiven;
    }

    /** Reuses the buffer for another stream. */
    void restart(Input next) {
        input = next;
        start = 0;
        end = 0;
        largeBody = null;
    }

    /** Verifies the rest of the current event, after which its body is gone, and says whether another follows. */
    boolean hasNext() {
        finish();
        return fill(1);
    }

    boolean next() {
        if (!hasNext()) {
            return false;
        }
        require(HEADER_BYTES);
        seconds = Bytes.u32(buffer, start);
        type = buffer[start + 4] & 0xff;
        serverId = Bytes.u32(buffer, start + 5);
        size = Bytes.u32(buffer, start + 9);
        endOffset = Bytes.u32(buffer, start + 13);
        flags = Bytes.u16(buffer, start + FLAGS_OFFSET);
        if (type == EventType.FORMAT_DESCRIPTION) {
            readChecksumSetting();
        }
        bodyLength = size - HEADER_BYTES - (checksummed ? CHECKSUM_BYTES : 0);
        if (bodyLength < 0) {
            throw ByteReader.damaged("an event claims a size of " + size + " bytes");
        }
        require((int) Math.min(size, buffer.length));
        bodyStart = start + HEADER_BYTES;
        crc.reset();
        if (size > buffer.length) {
            crc.update(buffer, start, HEADER_BYTES);
            start = bodyStart;
            largeBody = new LargeBody();
        } else {
            consume(HEADER_BYTES + (int) bodyLength);
            verify();
        }
        return true;
    }

    void finish() {
        if (largeBody != null) {
            largeBody.discard();
            largeBody = null;
        }
    }

    int type() {
        return type;
    }

    long seconds() {
        return seconds;
    }

    long serverId() {
        return serverId;
    }

    long size() {
        return size;
    }

    /** The low 32 bits of where the event ends in its file, or 0 if the server did not say. */
    long endOffset() {
        return endOffset;
    }

    int flags() {
        return flags;
    }

    long bodyLength() {
        return bodyLength;
    }

    /** The body, or as much of it as the buffer holds. Valid until more is read, or it is asked for again. */
    ByteReader head() {
        return head.moveTo(bodyStart, (int) Math.min(bodyLength, buffer.length - bodyStart));
    }

    /** A copy of the body, which the caller has found small enough. */
    byte[] body() {
        if (largeBody == null) {
            return Arrays.copyOfRange(buffer, bodyStart, bodyStart + (int) bodyLength);
        }
        byte[] body = HeapGuard.allocate((int) bodyLength);
        for (int read = 0; read < body.length; ) {
            read += largeBody.read(body, read, body.length - read);
        }
        return body;
    }

    InputStream bodyStream() {
        return largeBody != null ? largeBody : new ByteArrayInputStream(buffer, bodyStart, (int) bodyLength);
    }

    /** A format description says whether it and the events after it end in a checksum. */
    private void readChecksumSetting() {
        if (size < HEADER_BYTES + CHECKSUM_BYTES + 1 || size > MAX_FORMAT_BYTES) {
            throw ByteReader.damaged("a format description claims a size of " + size + " bytes");
        }
        require((int) size);
        checksummed = buffer[start + (int) size - CHECKSUM_BYTES - 1] != 0;
        // The server sets this flag after it has computed the checksum.
        buffer[start + FLAGS_OFFSET] &= (byte) ~IN_USE_FLAG;
    }

    private void consume(int length) {
        if (checksummed) {
            crc.update(buffer, start, length);
        }
        start += length;
    }

    private void verify() {
        if (checksummed) {
            require(CHECKSUM_BYTES);
            if (Bytes.u32(buffer, start) != crc.getValue() && !(toleratesDamage && EventType.concernsOnlyRows(type))) {
                throw ByteReader.damaged("an event does not match its checksum");
            }
            start += CHECKSUM_BYTES;
        }
    }

    private void require(int length) {
        if (!fill(length)) {
            throw ByteReader.damaged("it ends in the middle of an event");
        }
    }

    private boolean fill(int length) {
        if (end - start >= length) {
            return true;
        }
        System.arraycopy(buffer, start, buffer, 0, end - start);
        end -= start;
        start = 0;
        while (end < length) {
            int read = input.read(buffer, end, buffer.length - end);
            if (read < 0) {
                return false;
            }
            end += read;
        }
        return true;
    }

    private final class LargeBody extends InputStream {
        private long left = bodyLength;

        @Override
        public int read() {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] into, int offset, int length) {
            if (left == 0) {
                return -1;
            }
            int count = Math.min(length, buffered());
            System.arraycopy(buffer, start, into, offset, count);
            pass(count);
            return count;
        }

        void discard() {
            while (left > 0) {
                pass(buffered());
            }
        }

        private int buffered() {
            require(1);
            return (int) Math.min(left, end - start);
        }

        private void pass(int count) {
            consume(count);
            left -= count;
            if (left == 0) {
                verify();
            }
        }
    }
}
