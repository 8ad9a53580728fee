package canal.worker.binlog;

import canal.worker.bytes.ByteReader;
import canal.worker.bytes.HeapGuard;
import canal.worker.mysql.ServerVersion;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import org.jspecify.annotations.Nullable;

/**
 * Steps through a log's events and knows where each lies. It opens compressed transactions, whose events all lie where
 * the compressed event does, and handles rotate and heartbeat events without returning them.
 */
public final class EventReader implements AutoCloseable {
    private static final int BUFFER_BYTES = 256 * 1024;
    private static final int ARTIFICIAL_FLAG = 0x20;
    private static final int THREAD_SPECIFIC_FLAG = 0x04;
    private static final int IGNORABLE_FLAG = 0x80;
    private static final int VERSION_BYTES = 50;

    private final DumpInput input;
    private final long maxEventBytes;
    private final EventFrameReader outer;
    private final ContinuityCheck continuity = new ContinuityCheck();
    private @Nullable EventFrameReader inner;
    private @Nullable CompressedTransaction payload;
    private EventFrameReader current;

    private ServerVersion server = new ServerVersion(false, 0);
    private long offset;
    /** Whether the file's own events have begun. Before them, a dump repeats those that open the file. */
    private boolean begun;

    private long passOverUntil;

    /**
     * Reads from the input, and closes it in the end.
     *
     * @param checksummed whether the events before the first format description end in a checksum
     * @param maxEventBytes the largest body that may be held in memory
     */
    public EventReader(DumpInput input, boolean checksummed, long maxEventBytes) {
        this.input = input;
        this.maxEventBytes = maxEventBytes;
        this.outer = new EventFrameReader(input, checksummed, BUFFER_BYTES);
        this.current = outer;
    }

    /** Says where the events must begin. Call it before the first is read. */
    public void startAt(String name, long firstOffset) {
        continuity.startAt(name, firstOffset);
    }

    /** For a dump that had to start earlier in the file than the wanted position. */
    public void passOverUntil(long wantedOffset) {
        passOverUntil = wantedOffset > end() ? wantedOffset : 0;
    }

    /** Moves to the next event, or returns false at the end of a finite log. */
    public boolean next() {
        while (!(payload != null && current.next())) {
            closePayload();
            outer.finish();
            offset = end();
            if (!outer.next()) {
                return false;
            }
            int type = outer.type();
            if (type == EventType.HEARTBEAT || type == EventType.HEARTBEAT_V2) {
                continue;
            }
            locate();
            if (type == EventType.ROTATE) {
                rotate(outer.head());
            } else if (passOverUntil > 0) {
                passOver();
            } else if (type == EventType.TRANSACTION_PAYLOAD) {
                openPayload();
            } else {
                return true;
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

    /**
     * Whether events may be missing, and whether one may fail its checksum unless a wrong byte in it could change the
     * schema or a position.
     */
    public void tolerateDamage(boolean forgiven) {
        outer.tolerateDamage(forgiven);
        continuity.allowGaps(forgiven);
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
        return continuity.file();
    }

    public long offset() {
        return offset;
    }

    /** Equals the offset for an event that the server made up for this dump, or sent out of order. */
    public long end() {
        return continuity.end();
    }

    /** The body of an ordinary event, or the start of a very large one. Valid until the next call of this, or of one that reads. */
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
                    "An event has %d MiB, but this worker's memory allows %d MiB. %s"
                            .formatted(
                                    Math.ceilDiv(current.bodyLength(), 1 << 20),
                                    maxEventBytes >> 20,
                                    HeapGuard.remedy(current.bodyLength())));
        }
        return current.body();
    }

    @Override
    public void close() {
        try (input) {
            closePayload();
        }
    }

    private void passOver() {
        if (end() >= passOverUntil) {
            continuity.requireAt(passOverUntil);
            passOverUntil = 0;
        }
    }

    private void rotate(ByteReader body) {
        long firstOffset = body.i64();
        String name = body.utf8(body.remaining());
        if (passOverUntil > 0 && !name.equals(file())) {
            throw ContinuityCheck.discontinuity("%s ends before offset %d".formatted(file(), passOverUntil));
        }
        continuity.onRotation(name, firstOffset);
    }

    private void locate() {
        int type = outer.type();
        if (type == EventType.FORMAT_DESCRIPTION) {
            ByteReader body = outer.head();
            body.skip(2);
            server = ServerVersion.parse(body.utf8(VERSION_BYTES));
        }
        boolean opensFile = type == EventType.FORMAT_DESCRIPTION || type == EventType.MARIADB_START_ENCRYPTION;
        boolean sentAhead = opensFile && !begun && end() > LogFile.FIRST_OFFSET;
        if (!sentAhead && (outer.flags() & ARTIFICIAL_FLAG) == 0) {
            begun = true;
            continuity.onEvent(outer.size(), outer.endOffset());
            offset = end() - outer.size();
        }
    }

    private void openPayload() {
        payload = new CompressedTransaction(outer);
        if (inner == null) {
            inner = new EventFrameReader(payload, false, BUFFER_BYTES);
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
