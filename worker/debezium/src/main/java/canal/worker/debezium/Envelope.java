package canal.worker.debezium;

import canal.worker.binlog.Gtid;
import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.DecimalDigits;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.StreamMark;
import canal.worker.debezium.connect.ConnectField;
import canal.worker.debezium.connect.ConnectSchema;
import canal.worker.debezium.connect.DatumWriter;
import canal.worker.format.Utf8Cache;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the message that is being written says beside its rows. Most of that is the same for all rows of an event, and is
 * encoded once. It belongs to one thread.
 */
final class Envelope {
    /** The release whose messages these are. Consumers may choose how to read them by it. */
    private static final byte[] VERSION = utf8("3.7.1.Final");

    private static final byte[] CONNECTOR = utf8("mysql");
    private static final EnvelopeField[] SOURCE = fields(EnvelopeField.Block.SOURCE);
    private static final EnvelopeField[] TRANSACTION = fields(EnvelopeField.Block.TRANSACTION);
    private static final ChangeOrigin NOWHERE = new ChangeOrigin("", 0, 0, 0, 0, null);

    enum SnapshotMark {
        FALSE,
        TRUE,
        FIRST,
        FIRST_IN_DATA_COLLECTION,
        LAST_IN_DATA_COLLECTION,
        LAST,
        INCREMENTAL;

        @SuppressWarnings("ImmutableEnumChecker") // Never written.
        private final byte[] text = utf8(name().toLowerCase(Locale.ROOT));
    }

    private final DatumWriter datum;
    private final byte[] name;
    private final Utf8Cache file = new Utf8Cache();
    private final Utf8Cache gtidOrigin = new Utf8Cache();
    private final Utf8Cache transactionId = new Utf8Cache();

    /** The source block without the row's number, which belongs at {@link #rowAt}. Empty until it is needed. */
    private final ByteWriter source = new ByteWriter();

    private final ByteWriter clock = new ByteWriter();
    private int rowAt;

    private ChangeOrigin origin = NOWHERE;
    private byte[] database = {};
    private byte @Nullable [] table;
    private long sourceMicros;
    private final WallClock wallClock = new WallClock();
    private long nowNanos;
    private SnapshotMark snapshot = SnapshotMark.FALSE;
    private int row;
    private char operation;

    /** How many messages of this event have been begun. */
    private int messages;

    Envelope(DatumWriter datum, String name) {
        this.datum = datum;
        this.name = utf8(name);
    }

    /** As in Debezium, it has microseconds only if the server logs them and GTIDs are on. */
    static long microsOf(ChangeOrigin origin) {
        return origin.ownGtid() != null && origin.commitMicros() != 0
                ? origin.commitMicros()
                : origin.epochSeconds() * 1_000_000;
    }

    /** Debezium cuts a statement's time to milliseconds. */
    static long statementMicrosOf(ChangeOrigin origin) {
        return microsOf(origin) / 1000 * 1000;
    }

    void beginEvent(ChangeOrigin from, long micros, byte[] inDatabase, byte @Nullable [] inTable) {
        origin = from;
        sourceMicros = micros;
        database = inDatabase;
        table = inTable;
        nowNanos = wallClock.nanos();
        snapshot = SnapshotMark.FALSE;
        row = 0;
        messages = 0;
        source.reset();
        clock.reset();
    }

    void beginRow(int number, SnapshotMark mark) {
        row = number;
        if (mark != snapshot) {
            snapshot = mark;
            source.reset();
        }
    }

    void beginMessage(char op) {
        operation = op;
        messages++;
    }

    long nowMillis() {
        return nowNanos / 1_000_000;
    }

    void writeSource(ByteWriter out) {
        if (source.length() == 0) {
            encodeSource();
        }
        datum.present(EnvelopeField.SOURCE, out);
        out.put(source.array(), 0, rowAt);
        datum.integer(row, out);
        out.put(source.array(), rowAt, source.length());
    }

    /** All fields that follow the two rows. */
    void writeRest(ByteWriter out) {
        writeSource(out);
        if (origin.mark() instanceof StreamMark.InTransaction) {
            datum.present(EnvelopeField.TRANSACTION, out);
            datum.beginStruct(out);
            for (EnvelopeField field : TRANSACTION) {
                write(field, field.field(), out);
            }
            datum.endStruct(out);
        } else {
            datum.absent(EnvelopeField.TRANSACTION, out);
        }
        write(EnvelopeField.OP, EnvelopeField.OP.field(), out);
        if (clock.length() == 0) {
            write(EnvelopeField.MILLIS, EnvelopeField.MILLIS.field(), clock);
            write(EnvelopeField.MICROS, EnvelopeField.MICROS.field(), clock);
            write(EnvelopeField.NANOS, EnvelopeField.NANOS.field(), clock);
        }
        out.put(clock.array(), 0, clock.length());
    }

    /** Whether a flattened row gets a value for it. Debezium leaves a field that is at its default unset. */
    boolean isSet(EnvelopeField field) {
        return has(field) && !(field == EnvelopeField.SNAPSHOT && snapshot == SnapshotMark.FALSE);
    }

    /** Writes one field's value as another field. */
    void write(EnvelopeField field, ConnectField as, ByteWriter out) {
        if (!has(field)) {
            datum.absent(as, out);
        } else if (field.field().schema().type() == ConnectSchema.Type.STRING) {
            datum.present(as, out);
            int start = datum.beginString(out);
            writeText(field, out);
            datum.endText(start, out);
        } else {
            datum.integer(as, number(field), out);
        }
    }

    /** The bare value of a field that is set. */
    void writeText(EnvelopeField field, ByteWriter out) {
        switch (field) {
            case VERSION -> out.put(VERSION);
            case CONNECTOR -> out.put(CONNECTOR);
            case NAME -> out.put(name);
            case SNAPSHOT -> out.put(snapshot.text);
            case DB -> out.put(database);
            case TABLE -> out.put(Objects.requireNonNull(table));
            case GTID -> {
                Gtid gtid = Objects.requireNonNull(origin.ownGtid());
                out.put(gtidOrigin.of(gtid.origin()));
                out.put(gtid.separator());
                DecimalDigits.unsigned(gtid.number(), out);
            }
            case FILE -> out.put(file.of(origin.file()));
            case ID -> out.put(transactionId.of(transaction().id()));
            case OP -> out.put(operation);
            default -> DecimalDigits.signed(number(field), out);
        }
    }

    private boolean has(EnvelopeField field) {
        return switch (field) {
            case SEQUENCE, QUERY -> false;
            case TABLE -> table != null;
            case GTID -> origin.ownGtid() != null;
            case THREAD -> origin.threadId() != 0;
            case ID, TOTAL_ORDER, TABLE_ORDER -> origin.mark() instanceof StreamMark.InTransaction;
            default -> true;
        };
    }

    private long number(EnvelopeField field) {
        return switch (field) {
            case SOURCE_MILLIS -> sourceMicros / 1000;
            case SOURCE_MICROS -> sourceMicros;
            case SOURCE_NANOS -> sourceMicros * 1000;
            case SERVER_ID -> snapshot == SnapshotMark.FALSE ? origin.serverId() : 0;
            case POS -> origin.offset();
            case ROW -> row;
            case THREAD -> origin.threadId();
            case TOTAL_ORDER -> transaction().before() + messages;
            case TABLE_ORDER -> transaction().beforeInTable() + messages;
            case MILLIS -> nowMillis();
            case MICROS -> nowNanos / 1000;
            case NANOS -> nowNanos;
            default -> throw new IllegalArgumentException(field + " is no number");
        };
    }

    private StreamMark.InTransaction transaction() {
        return (StreamMark.InTransaction) Objects.requireNonNull(origin.mark());
    }

    private void encodeSource() {
        datum.beginStruct(source);
        for (EnvelopeField field : SOURCE) {
            if (field == EnvelopeField.ROW) {
                datum.present(field.field(), source);
                rowAt = source.length();
            } else {
                write(field, field.field(), source);
            }
        }
        datum.endStruct(source);
    }

    private static EnvelopeField[] fields(EnvelopeField.Block block) {
        return EnvelopeField.in(block).toArray(EnvelopeField[]::new);
    }

    static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
