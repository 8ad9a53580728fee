package canal.worker.debezium;

import canal.api.DebeziumSpec;
import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.StreamMark;
import canal.worker.debezium.connect.ConnectField;
import canal.worker.debezium.connect.ConnectSchema;
import canal.worker.debezium.connect.Converter;
import canal.worker.debezium.connect.DatumWriter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import canal.worker.schema.TableTraits;
import canal.worker.sink.route.MessageHeaders;
import canal.worker.sink.route.MessageOutput;
import canal.worker.sink.route.MessageRoute;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Writes the messages of a table's topic: a row's envelope or its flattened form, tombstones and truncates. */
final class RowMessages {
    private static final ConnectField BEFORE = ConnectSchema.STRING.orNull().field("before");
    private static final ConnectField AFTER = ConnectSchema.STRING.orNull().field("after");
    private static final byte[] TRUE = Envelope.utf8("true");
    private static final byte[] FALSE = Envelope.utf8("false");

    private final DebeziumFormat format;
    private final @Nullable Flattening flattening;
    private final MessageOutput output;
    private final DatumWriter datum;
    private final Envelope envelope;
    private final ValueWriter values;
    private final RowHeaders headers;
    private final RowReader rows = new RowReader(ZoneOffset.UTC);
    private final ByteWriter key = new ByteWriter();
    private final ByteWriter scratch = new ByteWriter();

    private boolean fromSnapshot;

    // A row filter passes one event on in several parts, whose messages are numbered as one run.
    private @Nullable ChangeOrigin lastOrigin;
    private int lastEnd;
    private int nextRow;

    RowMessages(DebeziumFormat format, MessageOutput output, DatumWriter datum, Envelope envelope) {
        this.format = format;
        this.flattening = format.flattening();
        this.output = output;
        this.datum = datum;
        this.envelope = envelope;
        values = new ValueWriter(datum, format.options().invalidDates());
        headers = new RowHeaders(format, envelope);
    }

    /** Returns the number of rows. */
    int write(Change.Rows change, ByteWriter out) {
        RowsEvent event = change.event();
        ChangeOrigin origin = change.origin();
        StreamMark.InSnapshot snapshot = origin.mark() instanceof StreamMark.InSnapshot mark ? mark : null;
        fromSnapshot = event.isFromSnapshot();
        TablePlan plan = plan(event.layout(), snapshot == null ? event.layout().traits() : snapshot.traits());
        if (!continuesLastEvent(origin, out)) {
            envelope.beginEvent(origin, Envelope.microsOf(origin), plan.database, plan.table);
            nextRow = 0;
        }
        lastOrigin = null;
        try {
            rows.open(event);
            requireWholeRows(plan, event.operation());
            int lastRow = snapshot != null && snapshot.lastOfTable() ? countRows() - 1 : -1;
            for (int row = 0; rows.next(); row++) {
                if (fromSnapshot) {
                    envelope.beginRow(0, markOf(snapshot, row == 0, row == lastRow));
                } else {
                    envelope.beginRow(nextRow++, Envelope.SnapshotMark.FALSE);
                }
                writeRow(plan, event.operation(), origin, out);
            }
            lastOrigin = origin;
            lastEnd = out.length();
            return rows.rowsRead();
        } finally {
            rows.release();
        }
    }

    void writeTruncate(ChangeOrigin origin, TableLayout layout, ByteWriter out) {
        TablePlan plan = plan(layout, layout.traits());
        envelope.beginEvent(origin, Envelope.statementMicrosOf(origin), plan.database, plan.table);
        envelope.beginMessage('t');
        key.reset();
        output.open(plan.route, null, format.contextHeaders(), key, out);
        writeEnvelope(plan, null, null, out);
        output.close(origin, out);
    }

    /** An event that is encoded again after a failure finds its earlier output gone. */
    @SuppressWarnings("ReferenceEquality") // The events of a compressed transaction have equal origins.
    private boolean continuesLastEvent(ChangeOrigin origin, ByteWriter out) {
        return origin == lastOrigin && out.length() == lastEnd;
    }

    private TablePlan plan(TableLayout layout, TableTraits traits) {
        AtomicReference<@Nullable TablePlan> shared = format.planOf(layout);
        TablePlan plan = shared.get();
        if (plan == null) {
            MessageRoute route = output.routeOf(layout);
            format.requireOwnTopic(layout.name(), route.topic());
            plan = new TablePlan(format, layout, traits, route);
            shared.set(plan);
        }
        return plan;
    }

    private void requireWholeRows(TablePlan plan, RowOperation operation) {
        int columns = plan.columns.length;
        if ((operation != RowOperation.INSERT && rows.before().count() < columns)
                || (operation != RowOperation.DELETE && rows.after().count() < columns)) {
            throw new Problem(
                    Reason.VALUE_DOES_NOT_FIT,
                    "The binlog has only some columns of these rows of %s, and Debezium's messages would show the others as NULL. Set binlog_row_image=FULL, pass over this transaction with skipTransaction in spec.operations, and backfill the table."
                            .formatted(plan.name));
        }
    }

    private int countRows() {
        int count = 0;
        while (rows.next()) {
            count++;
        }
        rows.rewind();
        return count;
    }

    private static Envelope.SnapshotMark markOf(StreamMark.@Nullable InSnapshot mark, boolean first, boolean last) {
        if (mark == null || !mark.initial()) {
            return Envelope.SnapshotMark.INCREMENTAL;
        }
        if (last) {
            return mark.last() ? Envelope.SnapshotMark.LAST : Envelope.SnapshotMark.LAST_IN_DATA_COLLECTION;
        }
        if (first && mark.firstOfTable()) {
            return mark.first() ? Envelope.SnapshotMark.FIRST : Envelope.SnapshotMark.FIRST_IN_DATA_COLLECTION;
        }
        return Envelope.SnapshotMark.TRUE;
    }

    private void writeRow(TablePlan plan, RowOperation operation, ChangeOrigin origin, ByteWriter out) {
        switch (operation) {
            case INSERT -> writeUpsert(plan, fromSnapshot ? 'r' : 'c', null, null, origin, out);
            case DELETE -> writeDelete(plan, null, origin, out);
            case UPDATE -> {
                if (MessageKeys.hasChanged(plan.keyColumns, rows, scratch)) {
                    writeDelete(plan, rows.after(), origin, out);
                    writeUpsert(plan, 'c', null, rows.before(), origin, out);
                } else {
                    writeUpsert(plan, 'u', rows.before(), null, origin, out);
                }
            }
        }
    }

    private void writeUpsert(
            TablePlan plan,
            char op,
            @Nullable RowImage before,
            @Nullable RowImage oldKey,
            ChangeOrigin origin,
            ByteWriter out) {
        RowImage after = rows.after();
        envelope.beginMessage(op);
        encodeKey(plan, after);
        open(plan, after, headers.of(plan, oldKey, false, false), out);
        if (flattening == null) {
            writeEnvelope(plan, before, after, out);
        } else {
            writeFlattened(plan, flattening, after, FALSE, out);
        }
        output.close(origin, out);
    }

    private void writeDelete(TablePlan plan, @Nullable RowImage newKey, ChangeOrigin origin, ByteWriter out) {
        RowImage before = rows.before();
        envelope.beginMessage('d');
        if (flattening != null && flattening.deletes() == DebeziumSpec.Deletes.DROP) {
            return;
        }
        encodeKey(plan, before);
        open(plan, before, headers.of(plan, newKey, true, false), out);
        if (flattening == null) {
            writeEnvelope(plan, before, null, out);
        } else if (flattening.rewrites()) {
            writeFlattened(plan, flattening, before, TRUE, out);
        } else if (flattening.deletes() == DebeziumSpec.Deletes.TOMBSTONE) {
            plan.deletedRow().writeNull(out);
        }
        output.close(origin, out);
        if (format.sendsTombstones()) {
            open(plan, before, headers.of(plan, newKey, true, true), out);
            output.close(origin, out);
        }
    }

    private void encodeKey(TablePlan plan, RowImage image) {
        key.reset();
        Converter.Wrapping wrapping = plan.keyWrapping;
        if (wrapping != null) {
            wrapping.open(key);
            datum.beginStruct(key);
            values.write(plan.name, plan.key, image, fromSnapshot, key);
            datum.endStruct(key);
            wrapping.close(key);
        }
    }

    private void writeEnvelope(TablePlan plan, @Nullable RowImage before, @Nullable RowImage after, ByteWriter out) {
        Converter.Wrapping wrapping = plan.value(showsNull(plan, before) || showsNull(plan, after));
        wrapping.open(out);
        datum.beginStruct(out);
        writeImage(BEFORE, plan, before, out);
        writeImage(AFTER, plan, after, out);
        envelope.writeRest(out);
        datum.endStruct(out);
        wrapping.close(out);
    }

    /** @param field has the name, and is optional. Its type plays no part */
    private void writeImage(ConnectField field, TablePlan plan, @Nullable RowImage image, ByteWriter out) {
        if (image == null) {
            datum.absent(field, out);
        } else {
            datum.present(field, out);
            datum.beginStruct(out);
            values.write(plan.name, plan.columns, image, fromSnapshot, out);
            datum.endStruct(out);
        }
    }

    private void writeFlattened(TablePlan plan, Flattening flat, RowImage image, byte[] deleted, ByteWriter out) {
        Converter.Wrapping wrapping = plan.value(showsNull(plan, image));
        wrapping.open(out);
        datum.beginStruct(out);
        values.write(plan.name, plan.columns, image, fromSnapshot, out);
        if (flat.rewrites()) {
            datum.present(Flattening.DELETED, out);
            datum.text(deleted, out);
        }
        for (int i = 0; i < flat.fields().size(); i++) {
            Flattening.Added added = flat.fields().get(i);
            if (envelope.isSet(added.from())) {
                envelope.write(added.from(), added.as(), out);
            } else {
                datum.absent(added.as(), out);
            }
        }
        datum.endStruct(out);
        wrapping.close(out);
    }

    private boolean showsNull(TablePlan plan, @Nullable RowImage image) {
        for (int i = 0; image != null && i < plan.hidingNull.length; i++) {
            if (values.becomesNull(plan.hidingNull[i], image)) {
                return true;
            }
        }
        return false;
    }

    private void open(TablePlan plan, RowImage row, @Nullable MessageHeaders own, ByteWriter out) {
        if (own == null) {
            output.open(plan.route, row, format.contextHeaders(), key, out);
        } else {
            output.open(plan.route, row, own, key, out);
        }
    }
}
