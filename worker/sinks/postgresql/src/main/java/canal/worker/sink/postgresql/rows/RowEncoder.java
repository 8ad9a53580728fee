package canal.worker.sink.postgresql.rows;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.CascadePlan;
import canal.worker.change.Change;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.LayoutCache;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.LetterDraft;
import canal.worker.sink.postgresql.mapping.DefaultValues;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.RecordJson;
import canal.worker.sink.postgresql.mapping.SourceType;
import canal.worker.sink.postgresql.mapping.TableShape;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes {@link EncodedRows}. It belongs to one thread. */
@SuppressWarnings("EnumOrdinal")
public final class RowEncoder {
    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final byte[] NO_CASCADE = new byte[2 * Integer.BYTES];

    private record Field(Column column, SourceType type, boolean key) {}

    /** What is the same for all rows of a layout. */
    private static final class Table {
        final byte[] shape;
        final int shapeHash;
        final List<Field> fields;
        final List<Column> key;
        final boolean holdsBookmarks;

        /** Foreign keys can change while a layout stays. */
        @Nullable
        Cascade cascade;

        Table(TableLayout layout, boolean holdsBookmarks) {
            TableShape described = TableShape.of(layout);
            List<Column> columns =
                    layout.columns().stream().filter(Column::delivered).toList();
            this.shape = described.toBytes();
            this.shapeHash = Arrays.hashCode(shape);
            this.fields = IntStream.range(0, columns.size())
                    .mapToObj(i -> new Field(
                            columns.get(i),
                            described.fields().get(i).type(),
                            described.key().contains(i)))
                    .toList();
            this.key = described.key().stream().map(columns::get).toList();
            this.holdsBookmarks = holdsBookmarks;
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Cascade(CascadePlan plan, byte[] shape, List<Field> referenced) {}

    private final Mapping mapping;
    private final QualifiedName bookmarkTable;
    private final LetterDraft.@Nullable Writer drafts;
    private final LayoutCache<Table> tables = new LayoutCache<>(this::prepare);
    private final RowReader reader = new RowReader(ZoneOffset.UTC);
    private final CellWriter cells = new CellWriter();
    private boolean incomplete;

    public RowEncoder(Mapping mapping, QualifiedName bookmarkTable, boolean deadLetters) {
        this.mapping = mapping;
        this.bookmarkTable = bookmarkTable;
        this.drafts = deadLetters ? new LetterDraft.Writer() : null;
    }

    /** The source has a table of bookmarks if it is itself a sink's target. Its rows are not applied. */
    public boolean applies(Change.Rows change) {
        return !tables.get(change.event().layout()).holdsBookmarks;
    }

    /** Returns the number of rows. */
    public int encode(Change.Rows change, ByteWriter out) {
        RowsEvent event = change.event();
        Table table = tables.get(event.layout());
        CascadePlan plan = change.cascade();
        boolean captured = plan == null || plan.captured();
        ChangeOrigin origin = change.origin();
        int head = out.extend(EncodedRows.HEAD_BYTES);
        long micros = origin.commitMicros() != 0 ? origin.commitMicros() : origin.epochSeconds() * MICROS_PER_SECOND;
        out.array()[head] = (byte) event.operation().ordinal();
        setLong(origin.offset(), out.array(), head + EncodedRows.OFFSET);
        setLong(micros, out.array(), head + EncodedRows.MICROS);
        setInt(table.shapeHash, out.array(), head + EncodedRows.SHAPE_HASH);
        putSized(table.shape, out);
        incomplete = false;
        try {
            reader.open(event);
            int lines = out.extend(Integer.BYTES);
            while (captured && reader.next()) {
                row(change, table, out);
            }
            int rows = reader.rowsRead();
            endSized(lines, out);
            writeCascade(
                    plan == null ? null : cascadeOf(plan, table, event.layout()),
                    event.operation() == RowOperation.DELETE,
                    out);
            writeDrafts(change, captured, out);
            out.array()[head + EncodedRows.FLAGS] = (byte) (cells.takeOddities()
                    | (change.inDoubt() ? EncodedRows.IN_DOUBT : 0)
                    | (event.isFromSnapshot() ? EncodedRows.SNAPSHOT : 0)
                    | (incomplete ? EncodedRows.INCOMPLETE : 0)
                    | (captured ? 0 : EncodedRows.UNCAPTURED));
            return rows;
        } finally {
            reader.release();
        }
    }

    private void row(Change.Rows change, Table table, ByteWriter out) {
        RowOperation operation = change.event().operation();
        if (operation == RowOperation.INSERT) {
            inserted(table, out);
            return;
        }
        boolean byKey = identity(change.event().layout(), table, out);
        if (operation == RowOperation.UPDATE) {
            // Otherwise the row stays where it is, and only its key and what has changed must travel.
            updated(table, !byKey || change.inDoubt() || drafts != null || keyChanges(table), out);
        }
    }

    /** A MINIMAL or NOBLOB image leaves out columns that have got their defaults. */
    private void inserted(Table table, ByteWriter out) {
        RowImage after = reader.after();
        for (int i = 0; i < table.fields.size(); i++) {
            Field field = table.fields.get(i);
            Column column = field.column();
            if (after.has(column)) {
                cells.write(after, column, field.type(), out);
            } else {
                Optional<DefaultValues.Value> given =
                        DefaultValues.of(column.spelling(), column.defaultValue(), column.nullable());
                given.ifPresentOrElse(
                        value -> cells.write(value.text(), field.type(), out), () -> CopyText.mark(Row.ABSENT, out));
                incomplete |= given.isEmpty();
            }
            out.put('\t');
        }
        endLine(out);
    }

    /** Writes the key or else all that was logged, and returns whether it was the key. */
    private boolean identity(TableLayout layout, Table table, ByteWriter out) {
        RowImage before = reader.before();
        boolean byKey = !table.key.isEmpty();
        for (int i = 0; i < table.key.size(); i++) {
            byKey &= before.has(table.key.get(i));
        }
        if (!byKey && !before.isComplete()) {
            requireAllDelivered(layout, before);
        }
        for (int i = 0; i < table.fields.size(); i++) {
            Field field = table.fields.get(i);
            cell(before, field, before.has(field.column()) && (field.key() || !byKey), out);
        }
        endLine(out);
        return byKey;
    }

    private static void requireAllDelivered(TableLayout layout, RowImage before) {
        if (layout.columns().stream()
                .anyMatch(column -> before.has(column)
                        && !column.delivered()
                        && !column.name().isEmpty())) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "spec.tables.columns leaves out columns that are needed to find a row of %s in the target. Deliver its whole key."
                            .formatted(layout.name()));
        }
    }

    private void updated(Table table, boolean whole, ByteWriter out) {
        RowImage after = reader.after();
        for (int i = 0; i < table.fields.size(); i++) {
            Field field = table.fields.get(i);
            if (after.has(field.column())) {
                cell(after, field, whole || field.key() || differs(field.column()), out);
            } else {
                cell(
                        reader.before(),
                        field,
                        (whole || field.key()) && reader.before().has(field.column()),
                        out);
            }
        }
        endLine(out);
    }

    private boolean keyChanges(Table table) {
        for (int i = 0; i < table.key.size(); i++) {
            if (reader.after().has(table.key.get(i)) && differs(table.key.get(i))) {
                return true;
            }
        }
        return false;
    }

    private boolean differs(Column column) {
        RowImage before = reader.before();
        RowImage after = reader.after();
        return !before.has(column)
                || (after.isNull(column) ? !before.isNull(column) : !after.hasSameBytes(column, before));
    }

    private void writeCascade(@Nullable Cascade cascade, boolean deleted, ByteWriter out) {
        if (cascade == null) {
            out.put(NO_CASCADE);
            return;
        }
        int start = out.length();
        putSized(cascade.shape(), out);
        int parents = out.extend(Integer.BYTES);
        boolean mayCascade = deleted;
        for (reader.rewind(); reader.next(); ) {
            RowImage before = reader.before();
            RowImage after = reader.after();
            for (Field field : cascade.referenced()) {
                cell(before, field, before.has(field.column()), out);
            }
            endLine(out);
            for (Field field : cascade.referenced()) {
                boolean changed = after.has(field.column()) && differs(field.column());
                cell(after, field, changed, out);
                mayCascade |= changed;
            }
            endLine(out);
        }
        endSized(parents, out);
        if (!mayCascade) {
            // Most updates of a parent leave its key alone.
            out.truncate(start);
            writeCascade(null, false, out);
        }
    }

    private void writeDrafts(Change.Rows change, boolean captured, ByteWriter out) {
        int begun = out.extend(Integer.BYTES);
        if (drafts != null && captured) {
            for (reader.rewind(); reader.next(); ) {
                drafts.write(change, reader, out);
            }
        }
        endSized(begun, out);
    }

    private void cell(RowImage image, Field field, boolean wanted, ByteWriter out) {
        if (wanted) {
            cells.write(image, field.column(), field.type(), out);
        } else {
            CopyText.mark(Row.ABSENT, out);
        }
        out.put('\t');
    }

    private static void endLine(ByteWriter out) {
        out.array()[out.length() - 1] = '\n';
    }

    private static void putSized(byte[] bytes, ByteWriter out) {
        int begun = out.extend(Integer.BYTES);
        out.put(bytes);
        endSized(begun, out);
    }

    private static void endSized(int begun, ByteWriter out) {
        setInt(out.length() - begun - Integer.BYTES, out.array(), begun);
    }

    private static void setLong(long value, byte[] bytes, int at) {
        setInt((int) value, bytes, at);
        setInt((int) (value >>> Integer.SIZE), bytes, at + Integer.BYTES);
    }

    private static void setInt(int value, byte[] bytes, int at) {
        bytes[at] = (byte) value;
        bytes[at + 1] = (byte) (value >> 8);
        bytes[at + 2] = (byte) (value >> 16);
        bytes[at + 3] = (byte) (value >> 24);
    }

    private static Cascade cascadeOf(CascadePlan plan, Table table, TableLayout layout) {
        if (table.cascade == null || !table.cascade.plan().equals(plan)) {
            List<Field> referenced = layout.columns().stream()
                    .filter(column -> plan.referencedColumns().contains(folded(column)))
                    .map(column -> new Field(column, SourceType.of(column), false))
                    .toList();
            var shape = new CascadeShape(
                    plan,
                    referenced.stream()
                            .map(field -> new TableShape.Field(folded(field.column()), field.type()))
                            .toList());
            table.cascade = new Cascade(plan, RecordJson.write(shape), referenced);
        }
        return table.cascade;
    }

    private Table prepare(TableLayout layout) {
        for (Column column : layout.columns()) {
            if (column.delivered() && !column.labels().exact()) {
                mapping.notices()
                        .valueChanged(
                                "The source lists the labels of %s.%s with ? for a character such as an emoji. If they have one, set binlog_row_metadata=FULL there."
                                        .formatted(layout.name(), column.name()));
            }
        }
        return new Table(layout, mapping.names().table(layout.name()).equals(bookmarkTable));
    }

    private static String folded(Column column) {
        return column.name().toLowerCase(Locale.ROOT);
    }
}
