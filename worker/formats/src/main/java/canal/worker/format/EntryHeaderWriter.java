package canal.worker.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.DecimalDigits;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.GtidFields;
import canal.worker.schema.TableName;
import org.jspecify.annotations.Nullable;

/** Writes the fields of Canal's {@code Header}. */
final class EntryHeaderWriter {
    static final int NO_ROWS = -1;

    private static final int VERSION = 1;
    private static final int LOGFILE_NAME = 2;
    private static final int LOGFILE_OFFSET = 3;
    private static final int SERVER_ID = 4;
    private static final int SERVER_ENCODING = 5;
    private static final int EXECUTE_TIME = 6;
    private static final int SOURCE_TYPE = 7;
    private static final int SCHEMA_NAME = 8;
    private static final int TABLE_NAME = 9;
    private static final int EVENT_LENGTH = 10;
    private static final int EVENT_TYPE = 11;
    private static final int PROPS = 12;
    private static final int GTID = 13;

    private static final int PAIR_KEY = 1;
    private static final int PAIR_VALUE = 2;

    private static final int MYSQL = 2;
    private static final byte[] ENCODING = "UTF-8".getBytes(UTF_8);
    private static final byte[] CURRENT_GTID = "curtGtid".getBytes(UTF_8);
    private static final byte[] SEQUENCE_NUMBER = "curtGtidSn".getBytes(UTF_8);
    private static final byte[] LAST_COMMITTED = "curtGtidLct".getBytes(UTF_8);
    private static final byte[] ROWS_COUNT = "rowsCount".getBytes(UTF_8);

    private static final byte[] SNAPSHOT = "snapshot".getBytes(UTF_8);
    private static final byte[] TRUE = "true".getBytes(UTF_8);

    private static final byte[] ONE_ROW = EncodedFragment.of(out -> property(ROWS_COUNT, 1, out));

    /** The fields that all changes of one file, server and second share, and where the offset's goes among them. */
    private final ByteWriter sharedFields = new ByteWriter();

    private int offsetField;
    private ChangeOrigin shared = new ChangeOrigin("", 0, 0, -1, 0, null);

    private final Utf8Cache file = new Utf8Cache();
    private final Utf8Cache executedSet = new Utf8Cache();
    private final Utf8Cache currentGtid = new Utf8Cache();

    /** The fields that name a table, for {@link #write}. */
    static byte[] names(TableName name) {
        return EncodedFragment.of(out -> {
            ProtobufWriter.string(SCHEMA_NAME, name.schema(), out);
            ProtobufWriter.string(TABLE_NAME, name.table(), out);
        });
    }

    /** @param type null for the start or end of a transaction */
    void write(ChangeOrigin origin, byte[] names, @Nullable CanalEventType type, int rows, ByteWriter out) {
        if (origin.epochSeconds() != shared.epochSeconds()
                || origin.serverId() != shared.serverId()
                || !origin.file().equals(shared.file())) {
            share(origin);
        }
        out.put(sharedFields.array(), 0, offsetField);
        ProtobufWriter.number(LOGFILE_OFFSET, origin.offset(), out);
        out.put(sharedFields.array(), offsetField, sharedFields.length());
        out.put(names);
        ProtobufWriter.number(EVENT_LENGTH, origin.length(), out);
        if (type != null) {
            ProtobufWriter.number(EVENT_TYPE, type.number(), out);
        }
        GtidFields gtid = origin.gtid();
        if (gtid != null && gtid.current() != null) {
            property(CURRENT_GTID, currentGtid.of(gtid.current()), out);
            property(SEQUENCE_NUMBER, gtid.sequenceNumber(), out);
            property(LAST_COMMITTED, gtid.lastCommitted(), out);
        }
        if (rows != NO_ROWS) {
            if (rows == 1) {
                out.put(ONE_ROW);
            } else {
                property(ROWS_COUNT, rows, out);
            }
        }
        if (gtid != null) {
            ProtobufWriter.bytes(GTID, executedSet.of(gtid.executedSet()), out);
        }
    }

    private void share(ChangeOrigin origin) {
        shared = origin;
        sharedFields.reset();
        ProtobufWriter.number(VERSION, 1, sharedFields);
        ProtobufWriter.bytes(LOGFILE_NAME, file.of(origin.file()), sharedFields);
        offsetField = sharedFields.length();
        ProtobufWriter.number(SERVER_ID, origin.serverId(), sharedFields);
        ProtobufWriter.bytes(SERVER_ENCODING, ENCODING, sharedFields);
        ProtobufWriter.number(EXECUTE_TIME, origin.epochSeconds() * 1000, sharedFields);
        ProtobufWriter.number(SOURCE_TYPE, MYSQL, sharedFields);
    }

    /** Adds the property which says that the entry is part of a snapshot. */
    static void markAsSnapshot(ByteWriter out) {
        property(SNAPSHOT, TRUE, out);
    }

    private static void property(byte[] key, byte[] value, ByteWriter out) {
        int pair = ProtobufWriter.open(PROPS, out);
        ProtobufWriter.bytes(PAIR_KEY, key, out);
        ProtobufWriter.bytes(PAIR_VALUE, value, out);
        ProtobufWriter.close(pair, out);
    }

    private static void property(byte[] key, long value, ByteWriter out) {
        int pair = ProtobufWriter.open(PROPS, out);
        ProtobufWriter.bytes(PAIR_KEY, key, out);
        int text = ProtobufWriter.open(PAIR_VALUE, out);
        DecimalDigits.signed(value, out);
        ProtobufWriter.close(text, out);
        ProtobufWriter.close(pair, out);
    }
}
