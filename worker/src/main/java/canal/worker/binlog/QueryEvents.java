package canal.worker.binlog;

import static java.nio.charset.StandardCharsets.US_ASCII;

import canal.worker.bytes.ByteReader;
import canal.worker.bytes.Zlib;
import java.util.Optional;

/** Reads the events that hold a statement. */
public final class QueryEvents {
    private static final byte[] BEGIN = "BEGIN".getBytes(US_ASCII);
    private static final int LOAD_DATA_FIELDS_BYTES = 13;
    private static final int TOO_MANY_DATABASES = 254;

    private static final int OPTIONS = 0;
    private static final int SQL_MODE = 1;
    private static final int CHARSETS = 4;
    private static final int TIME_ZONE = 5;
    private static final int UPDATED_DATABASES = 12;
    private static final int MICROSECONDS = 13;
    private static final int EXPLICIT_TIMESTAMP_DEFAULTS = 16;
    private static final int MARIADB_MICROSECONDS = 128;
    private static final int MARIADB_GTID_FLAGS = 130;
    /** MariaDB can log an ALTER twice: as it starts, and as it commits or rolls back. Only the commit counts. */
    private static final int ALTER_NOT_COMMITTED = 0x02 | 0x08;

    private static final long NO_FOREIGN_KEY_CHECKS = 1 << 26;

    private QueryEvents() {}

    /** Tells the commonest statement of all without copying anything. */
    public static boolean isBegin(EventReader event) {
        ByteReader body = event.head();
        body.skip(8);
        int databaseLength = body.u8();
        body.skip(2);
        body.skip(body.u16() + databaseLength + 1L);
        return body.holds(BEGIN);
    }

    public static long threadId(EventReader event) {
        return event.head().u32();
    }

    /** Empty for a statement that only announces itself. */
    public static Optional<QueryEvent> read(EventReader event) {
        var body = new ByteReader(event.body());
        long threadId = body.u32();
        body.skip(4);
        int databaseLength = body.u8();
        int errorCode = body.u16();
        int variablesLength = body.u16();
        body.skip(event.type() == EventType.EXECUTE_LOAD_QUERY ? LOAD_DATA_FIELDS_BYTES : 0);
        ByteReader variables = body.slice(variablesLength);
        String database = body.utf8(databaseLength);
        body.skip(1);
        byte[] sql = body.bytes(body.remaining());
        if (event.type() == EventType.MARIADB_COMPRESSED_QUERY) {
            sql = Zlib.inflate(sql, 0, sql.length);
        }

        long sqlMode = 0;
        int clientCollation = 0;
        int serverCollation = 0;
        boolean foreignKeyChecks = true;
        String timeZone = "";
        int microseconds = 0;
        Boolean explicitDefaults = null;
        while (variables.remaining() > 0) {
            int code = variables.u8();
            if (code == SQL_MODE) {
                sqlMode = variables.i64();
            } else if (code == CHARSETS) {
                clientCollation = variables.u16();
                variables.skip(2);
                serverCollation = variables.u16();
            } else if (code == OPTIONS) {
                foreignKeyChecks = (variables.u32() & NO_FOREIGN_KEY_CHECKS) == 0;
            } else if (code == TIME_ZONE) {
                timeZone = variables.utf8(variables.u8());
            } else if (code == MICROSECONDS || code == MARIADB_MICROSECONDS) {
                microseconds = (int) variables.unsigned(3);
            } else if (code == EXPLICIT_TIMESTAMP_DEFAULTS) {
                explicitDefaults = variables.u8() != 0;
            } else if (code == MARIADB_GTID_FLAGS) {
                if ((variables.u8() & ALTER_NOT_COMMITTED) != 0) {
                    return Optional.empty();
                }
                break;
            } else {
                skipVariable(code, variables);
            }
        }
        return Optional.of(new QueryEvent(
                event.server(),
                threadId,
                database,
                sql,
                sqlMode,
                clientCollation,
                serverCollation,
                errorCode,
                event.isThreadSpecific(),
                new QueryEvent.Session(foreignKeyChecks, timeZone, microseconds, explicitDefaults)));
    }

    /** Variables carry no length. Those that we need come before any that is newer than this table. */
    private static void skipVariable(int code, ByteReader variables) {
        switch (code) {
            case 19, 20 -> variables.skip(1);
            case 7, 8, 18 -> variables.skip(2);
            case 3, 10 -> variables.skip(4);
            case 9, 17, 129 -> variables.skip(8);
            case 2 -> variables.skip(variables.u8() + 1L);
            case 6 -> variables.skip(variables.u8());
            case 11 -> {
                variables.skip(variables.u8());
                variables.skip(variables.u8());
            }
            case UPDATED_DATABASES -> {
                int count = variables.u8();
                for (int names = count == TOO_MANY_DATABASES ? 0 : count; names > 0; ) {
                    names -= variables.u8() == 0 ? 1 : 0;
                }
            }
            default -> variables.skip(variables.remaining());
        }
    }
}
