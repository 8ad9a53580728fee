package canal.worker.mysql;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Strips the framing from a binlog dump.
 *
 * <p>Each event is one message: a status byte, then the event. Nothing is assembled here, so an event's size costs no
 * memory.
 */
final class BinlogDumpStream implements EventBytes {
    private static final int PACKET_HEADER = 4;
    private static final int SEMI_SYNC_HEADER = 2;

    private final MysqlSocket link;
    private final PacketChannel packets;
    private final String account;
    private final boolean stopAtEnd;
    private final @Nullable SemiSyncAcknowledger semiSync;
    private boolean acknowledging;
    private int leftInSemiSyncHeader;

    /** The framing read so far, lowest byte first: length, sequence number, and at a message's start its status. */
    private long framing;

    private int framingBytes;
    private int leftInPacket;
    private boolean messageContinues;
    private int status = PacketReader.OK;

    BinlogDumpStream(
            MysqlSocket link,
            PacketChannel packets,
            String account,
            boolean stopAtEnd,
            @Nullable SemiSyncAcknowledger semiSync) {
        this.semiSync = semiSync;
        this.link = link;
        this.packets = packets;
        this.account = account;
        this.stopAtEnd = stopAtEnd;
    }

    @Override
    public int read(byte[] into, int offset, int length, Duration wait) {
        int copied = 0;
        while (copied < length && status == PacketReader.OK) {
            ByteBuf bytes = copied == 0 ? link.next(wait) : link.arrived();
            if (bytes == null) {
                break;
            }
            copied += copy(bytes, into, offset + copied, length - copied);
        }
        // Events that arrived before the end of the dump, or before an error, are returned first.
        return copied == 0 && status != PacketReader.OK ? ending() : copied;
    }

    /** Copies in one piece and then closes the gaps, since a copy from the socket's buffer for each event is slow. */
    private int copy(ByteBuf bytes, byte[] into, int offset, int length) {
        int end = offset + Math.min(length, bytes.readableBytes());
        bytes.getBytes(bytes.readerIndex(), into, offset, end - offset);
        int from = offset;
        int to = offset;
        while (from < end && status == PacketReader.OK) {
            if (leftInPacket == 0) {
                from = readFraming(into, from, end);
            } else if (leftInSemiSyncHeader > 0) {
                readSemiSyncHeader(into[from++] & 0xFF);
            } else {
                int count = Math.min(leftInPacket, end - from);
                System.arraycopy(into, from, into, to, count);
                leftInPacket -= count;
                from += count;
                to += count;
            }
        }
        bytes.skipBytes(from - offset);
        return to - offset;
    }

    /** Returns the offset after what it has read, which is all that there is if the framing goes on later. */
    private int readFraming(byte[] bytes, int from, int end) {
        int needed = messageContinues ? PACKET_HEADER : PACKET_HEADER + 1;
        int at = from;
        while (framingBytes < needed && at < end) {
            framing |= (bytes[at++] & 0xFFL) << (Byte.SIZE * framingBytes++);
        }
        if (framingBytes == needed) {
            beginPacket(needed);
        }
        return at;
    }

    private void beginPacket(int needed) {
        int packetLength = (int) framing & PacketChannel.FULL;
        leftInPacket = packetLength - (needed - PACKET_HEADER);
        if (leftInPacket < 0) {
            throw PacketReader.notMysql(link.endpoint());
        }
        if (!messageContinues) {
            status = (int) (framing >>> 32) & 0xFF;
            leftInSemiSyncHeader = semiSync == null ? 0 : SEMI_SYNC_HEADER;
        }
        messageContinues = packetLength == PacketChannel.FULL;
        framing = 0;
        framingBytes = 0;
    }

    /** Its second byte asks for an acknowledgement. We send ours when the sink confirms, asked or not. */
    private void readSemiSyncHeader(int value) {
        leftInPacket--;
        if (leftInSemiSyncHeader-- == SEMI_SYNC_HEADER && value != SemiSyncAcknowledger.MAGIC) {
            throw PacketReader.notMysql(link.endpoint());
        }
        if (!acknowledging && semiSync != null) {
            acknowledging = true;
            semiSync.attach(link);
        }
    }

    private int ending() {
        Endpoint endpoint = link.endpoint();
        if (status == PacketReader.EOF && stopAtEnd) {
            return END;
        }
        throw switch (status) {
            case PacketReader.ERROR ->
                ServerError.read(packets.readExactly(leftInPacket)).afterLogin(endpoint, account);
            case PacketReader.EOF ->
                new Problem(
                        Reason.SOURCE_UNREACHABLE,
                        "%s stopped sending its binlog. Check whether it is shutting down."
                                .formatted(endpoint.address()));
            default -> PacketReader.notMysql(endpoint);
        };
    }

    @Override
    public void close() {
        if (semiSync != null) {
            semiSync.attach(null);
        }
        link.close();
    }
}
