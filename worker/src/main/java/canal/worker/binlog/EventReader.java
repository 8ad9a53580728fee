package canal.worker.binlog;

import canal.worker.bytes.ByteReader;
import canal.worker.mysql.ServerVersion;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import org.jspecify.annotations.Nullable;

/**
 * Steps through a log's events and knows where each lies. It opens compressed transactions, whose events all lie where
 * the compressed event does, and keeps rotations and heartbeats to itself.
 */
public final class EventReader implements AutoCloseable {
    private static final int BUFFER_BYTES = 256 * 1024;
    private static final int ARTIFICIAL_FLAG = 0x20;
    private static final int THREAD_SPECIFIC_FLAG = 0x04;
    private static final int IGNORABLE_FLAG = 0x80;
    private static final int VERSION_BYTES = 50;

    private final Feed feed;
    private final long maxEventBytes;
    private final Frames outer;
    private @Nullable Frames inner;
    private @Nullable Payload payload;
    private Frames current;

    private ServerVersion server = new ServerVersion(false, 0);
    private String file = "";
    private long offset;
    private long end;

    /**
     * Reads from the feed, and closes it in the end.
     *
     * @param checksummed whether the events before the first format description end in a checksum
     * @param maxEventBytes the largest body that may be held in memory
     */
    public EventReader(Feed feed, boolean checksummed, long maxEventBytes) {
        this.feed = feed;
        this.maxEventBytes = maxEventBytes;
        this.outer = new Frames(feed, checksummed, BUFFER_BYTES);
        this.current = outer;
    }

    /** Says where the events lie, for a feed that opens with no rotation. Call it before the first is read. */
    public void startAt(String name, long firstOffset) {
        file = name;
        end = firstOffset;
    }

    /** Moves to the next event, or returns false at the end of a finite log. */
    public boolean next() {
        while (!(payload != null && current.next())) {
            closePayload();
            outer.finish();
            offset = end;
            if (!outer.next()) {
                return false;
            }
            switch (outer.type()) {
                case EventType.HEARTBEAT, EventType.HEARTBEAT_V2 -> {}
                case EventType.ROTATE -> rotate(outer.head());
                case EventType.TRANSACTION_PAYLOAD -> openPayload();
                default -> {
                    locate();
                    return true;
                }
            }
        }
        return true;
    }

    /** Verifies all that is left of a transaction's last event, and of the compressed event around it. */
    public void finishTransaction() {
        if (payload != null && current.hasNext()) {
            throw ByteReader.damaged("a compressed transaction goes on after its end");
        }
        closePayload();
        outer.finish();
    }

    /** Whether an event may fail its checksum, unless a wrong byte in it could change the schema or a position. */
    public void forgiveDamage(boolean forgiven) {
        outer.forgiveDamage(forgiven);
    }

    public int type() {
        return current.type();
    }

    public long epochSeconds() {
        return current.seconds();
    }

    public long serverId() {
        return current.serverId();
    }

    /** Whether the server says that a reader who does not know this event may pass over it. */
    public boolean isIgnorable() {
        return (current.flags() & IGNORABLE_FLAG) != 0;
    }

    /** Whether the statement depended on its connection, as one does that uses a temporary table. */
    boolean isThreadSpecific() {
        return (current.flags() & THREAD_SPECIFIC_FLAG) != 0;
    }

    /** The server that wrote the current file. */
    public ServerVersion server() {
        return server;
    }

    public String file() {
        return file;
    }

    public long offset() {
        return offset;
    }

    /** Equals the offset for an event that the server made up for this dump, or sent out of its place. */
    public long end() {
        return end;
    }

    /** The body of an ordinary event, or the start of a very large one. Valid until the next call that reads. */
    public ByteReader head() {
        return current.head();
    }

    public boolean fitsInMemory() {
        return current.bodyLength() <= maxEventBytes;
    }

    /** A copy of the whole body, without header and checksum. Ask at most once for each event. */
    public byte[] body() {
        if (!fitsInMemory()) {
            throw new Problem(
                    Reason.EVENT_TOO_LARGE,
                    "An event has %d MiB, but this worker's memory allows %d MiB. Raise the memory limit to 12 times the event's size, or exclude the table."
                            .formatted(Math.ceilDiv(current.bodyLength(), 1 << 20), maxEventBytes >> 20));
        }
        return current.body();
    }

    @Override
    public void close() {
        try (feed) {
            closePayload();
        }
    }

    private void rotate(ByteReader body) {
        end = body.i64();
        file = body.utf8(body.remaining());
    }

    private void locate() {
        if (outer.type() == EventType.FORMAT_DESCRIPTION) {
            ByteReader body = outer.head();
            body.skip(2);
            server = ServerVersion.parse(body.utf8(VERSION_BYTES));
            if (end > LogFile.FIRST_OFFSET) {
                // Sent ahead of a dump that starts further on.
                return;
            }
        }
        if ((outer.flags() & ARTIFICIAL_FLAG) != 0) {
            return;
        }
        end += outer.size();
        if (outer.endOffset() != 0) {
            // The header has 32 bits for the end. It differs from our count where the server has left events out.
            end += Integer.toUnsignedLong((int) (outer.endOffset() - end));
        }
        offset = end - outer.size();
    }

    private void openPayload() {
        locate();
        payload = new Payload(outer);
        if (inner == null) {
            inner = new Frames(payload, false, BUFFER_BYTES);
        }
        inner.restart(payload);
        current = inner;
    }

    private void closePayload() {
        if (payload != null) {
            payload.close();
            payload = null;
            current = outer;
        }
    }
}
