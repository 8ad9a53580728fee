package canal.worker.binlog;

import canal.worker.bytes.ByteReader;

/** Reads the events that carry GTIDs, in MySQL's three forms and MariaDB's. For one thread. */
public final class GtidEventParser {
    private static final int UUID_BYTES = 16;
    private static final int LOGICAL_CLOCK_BYTES = 17;
    private static final int COMMIT_TIME_BYTES = 7;
    /** The highest bit says whether the time on the original server follows. */
    private static final long COMMIT_TIME_MASK = (1L << 55) - 1;

    private static final int MARIADB_STANDALONE_FLAG = 1;
    private static final long MARIADB_COUNT_MASK = (1 << 28) - 1;

    // Nearly every transaction has the origin of the one before, so its text is made once.
    private byte[] lastUuid = new byte[UUID_BYTES];
    private String lastOrigin = MysqlGtidSet.origin(lastUuid, "");

    private long lastDomain = -1;
    private long lastServerId;
    private String lastMariaDbOrigin = "";

    public GtidEvent read(EventReader event) {
        ByteReader body = event.head();
        return switch (event.type()) {
            case EventType.TAGGED_GTID -> tagged(body);
            case EventType.MARIADB_GTID -> mariaDb(body, event.serverId());
            default -> plain(body, event.type() == EventType.ANONYMOUS_GTID);
        };
    }

    /** Adds what the event at the start of a file says of the files before it. */
    public static GtidSet addPrevious(GtidSet known, EventReader event) {
        if (known instanceof MysqlGtidSet != (event.type() == EventType.PREVIOUS_GTIDS)) {
            throw ByteReader.damaged("it mixes the GTIDs of MySQL and MariaDB");
        }
        var body = new ByteReader(event.body());
        if (known instanceof MysqlGtidSet) {
            return known.union(MysqlGtidSet.decode(body));
        }
        // Each domain's latest comes last.
        GtidSet state = known;
        for (long left = body.u32() & MARIADB_COUNT_MASK; left > 0; left--) {
            state = state.with(new Gtid(body.u32() + "-" + body.u32(), body.i64()));
        }
        return state;
    }

    private GtidEvent plain(ByteReader body, boolean anonymous) {
        body.skip(1);
        if (body.startsWith(lastUuid)) {
            body.skip(UUID_BYTES);
        } else {
            lastUuid = body.bytes(UUID_BYTES);
            lastOrigin = MysqlGtidSet.origin(lastUuid, "");
        }
        long number = body.i64();
        Gtid gtid = anonymous ? null : new Gtid(lastOrigin, MysqlGtidSet.logged(number, 1));
        if (body.remaining() < LOGICAL_CLOCK_BYTES) {
            return new GtidEvent(gtid, 0, 0, false, 0);
        }
        body.skip(1);
        long lastCommitted = body.i64();
        long sequenceNumber = body.i64();
        long micros = body.remaining() < COMMIT_TIME_BYTES ? 0 : body.unsigned(COMMIT_TIME_BYTES) & COMMIT_TIME_MASK;
        return new GtidEvent(gtid, lastCommitted, sequenceNumber, false, micros);
    }

    private GtidEvent mariaDb(ByteReader body, long serverId) {
        long number = body.i64();
        long domain = body.u32();
        if (domain != lastDomain || serverId != lastServerId) {
            lastDomain = domain;
            lastServerId = serverId;
            lastMariaDbOrigin = domain + "-" + serverId;
        }
        var gtid = new Gtid(lastMariaDbOrigin, number);
        return new GtidEvent(gtid, 0, 0, (body.u8() & MARIADB_STANDALONE_FLAG) == 0, 0);
    }

    /** MySQL's serialization format: version, size and last required field, then each field after its number. */
    private static GtidEvent tagged(ByteReader body) {
        for (int i = 0; i < 3; i++) {
            varying(body);
        }
        varying(field(body, 0));
        field(body, 1);
        byte[] uuid = new byte[UUID_BYTES];
        for (int i = 0; i < uuid.length; i++) {
            uuid[i] = (byte) varying(body);
        }
        long number = MysqlGtidSet.logged(signed(field(body, 2)), 1);
        String tag = body.utf8(varying(field(body, 3)));
        var gtid = new Gtid(MysqlGtidSet.origin(uuid, tag), number);
        return new GtidEvent(gtid, signed(field(body, 4)), signed(field(body, 5)), false, varying(field(body, 6)));
    }

    private static ByteReader field(ByteReader body, int number) {
        if (varying(body) != number) {
            throw ByteReader.damaged("a tagged GTID lacks its field " + number);
        }
        return body;
    }

    /** The first byte's trailing ones count the bytes that follow it. */
    private static long varying(ByteReader body) {
        int first = body.u8();
        int more = Integer.numberOfTrailingZeros(~first);
        return more == 8 ? body.i64() : (body.unsigned(more) << 8 | first) >>> (more + 1);
    }

    private static long signed(ByteReader body) {
        long zigzag = varying(body);
        return zigzag >>> 1 ^ -(zigzag & 1);
    }
}
