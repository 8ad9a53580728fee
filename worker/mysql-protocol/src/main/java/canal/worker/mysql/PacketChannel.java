package canal.worker.mysql;

import canal.worker.bytes.HeapGuard;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;

/** Frames messages: three bytes of length and a sequence number, and a full packet continues in the next. */
final class PacketChannel {
    static final int FULL = 0xFF_FFFF;
    static final int MAX_MESSAGE = 32 << 20;

    private final MysqlSocket link;
    private final Duration silence;
    private byte sequence;

    PacketChannel(MysqlSocket link, Duration silence) {
        this.link = link;
        this.silence = silence;
    }

    /** Starts a new exchange. */
    void command(PacketBuilder message) {
        sequence = 0;
        write(message.toBytes());
    }

    /** Starts a new exchange with a message that may be huge, and so is not copied. */
    void command(int kind, List<ByteBuffer> body) {
        sequence = 0;
        var parts = new ArrayDeque<ByteBuffer>(List.of(ByteBuffer.wrap(new byte[] {(byte) kind})));
        body.forEach(part -> parts.add(part.slice()));
        long left = parts.stream().mapToLong(ByteBuffer::remaining).sum();
        int length;
        do {
            length = (int) Math.min(left, FULL);
            left -= length;
            link.write(new PacketBuilder()
                    .integer(3, length)
                    .integer(1, sequence++)
                    .toBytes());
            for (int room = length; room > 0; ) {
                ByteBuffer part = parts.removeFirst();
                int count = Math.min(room, part.remaining());
                link.writeFully(part.slice(0, count), silence);
                if (count < part.remaining()) {
                    parts.addFirst(part.slice(count, part.remaining() - count));
                }
                room -= count;
            }
        } while (length == FULL);
    }

    void write(byte[] message) {
        int done = 0;
        int length;
        do {
            length = Math.min(message.length - done, FULL);
            byte[] header = new PacketBuilder()
                    .integer(3, length)
                    .integer(1, sequence++)
                    .toBytes();
            link.write(header, Arrays.copyOfRange(message, done, done + length));
            done += length;
        } while (length == FULL);
    }

    PacketReader read() {
        return read(MAX_MESSAGE);
    }

    /**
     * Copies the next message if it is a row that has arrived whole and fits, as most of a large answer do. That needs no
     * allocation and no clock. Returns its length, or 0 if it has been left for {@link #read}.
     */
    int readArrivedRow(byte[] into) {
        ByteBuf bytes = link.arrived();
        if (bytes == null || bytes.readableBytes() <= Integer.BYTES) {
            return 0;
        }
        int start = bytes.readerIndex() + Integer.BYTES;
        int header = bytes.getIntLE(start - Integer.BYTES);
        int length = header & FULL;
        if ((byte) (header >>> 24) != sequence
                || length == 0
                || length > Math.min(into.length, bytes.writerIndex() - start)
                || bytes.getUnsignedByte(start) >= PacketReader.EOF) {
            return 0;
        }
        sequence++;
        bytes.getBytes(start, into, 0, length).readerIndex(start + length);
        return length;
    }

    PacketReader read(int maxBytes) {
        byte[] message = new byte[0];
        int length;
        do {
            PacketReader header = readExactly(4);
            length = header.integer(3);
            byte number = (byte) header.integer(1);
            // A server that drops an idle connection sends its error unasked, with sequence number 0 or 1.
            if (number != sequence && number != 0 && number != 1) {
                throw PacketReader.notMysql(link.endpoint());
            }
            sequence = (byte) (number + 1);
            int start = message.length;
            if (start + length > maxBytes) {
                throw new Problem(
                        Reason.SOURCE_ERROR,
                        "%s answered a query with a row of more than %d MiB, which is our limit. For a table's rows, a higher memory limit raises it."
                                .formatted(link.endpoint().address(), maxBytes >> 20));
            }
            byte[] longer = HeapGuard.allocate(start + length);
            System.arraycopy(message, 0, longer, 0, start);
            message = longer;
            link.readFully(message, start, length, silence);
        } while (length == FULL);
        return new PacketReader(link.endpoint(), message);
    }

    /** Bytes whose framing the caller has read. */
    PacketReader readExactly(int length) {
        byte[] bytes = new byte[length];
        link.readFully(bytes, 0, length, silence);
        return new PacketReader(link.endpoint(), bytes);
    }
}
