package canal.worker.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.CascadePlan;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.change.LayoutCache;
import canal.worker.format.JsonStrings;
import canal.worker.format.typed.TypedRowWriter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import canal.worker.sink.LetterDraft;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns changes into {@link Instruction}s, with each row as the document that it becomes. */
final class DocumentEncoder implements Encoder {
    private static final byte[] NOTHING = {};

    /**
     * What is the same for all rows of a layout.
     *
     * @param needsBefore whether the writer needs more of a before image than its key
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Plan(
            byte[] shape,
            TypedRowWriter writer,
            List<Column> key,
            boolean needsBefore,
            Map<CascadePlan, byte[]> cascades) {}

    private final OpenSearchSettings settings;
    private final DdlPlanner statements;
    private final LetterDraft.@Nullable Writer drafts;
    private final LayoutCache<Plan> plans = new LayoutCache<>(this::prepare);
    private final RowReader reader = new RowReader(ZoneOffset.UTC);

    DocumentEncoder(OpenSearchSettings settings) {
        this.settings = settings;
        this.statements = new DdlPlanner(settings.selection());
        this.drafts = settings.letterIndex().isPresent() ? new LetterDraft.Writer() : null;
    }

    @Override
    public int encode(Change change, long messageId, ByteWriter out) {
        switch (change) {
            case Change.Begin _, Change.Commit _ -> {}
            case Change.Sql statement ->
                statements.plan(statement).ifPresent(ddl -> {
                    out.put(Instruction.DDL);
                    Instruction.put(Json.bytes(ddl), out);
                });
            case Change.Rows rows -> {
                try {
                    return rows(rows, out);
                } finally {
                    reader.release();
                }
            }
        }
        return 0;
    }

    @SuppressWarnings("EnumOrdinal") // Read by the same process.
    private int rows(Change.Rows change, ByteWriter out) {
        RowsEvent event = change.event();
        Plan plan = plans.get(event.layout());
        CascadePlan cascade = change.cascade();
        boolean captured = cascade == null || cascade.captured();
        out.put(Instruction.ROWS);
        out.put(event.operation().ordinal());
        out.put(change.inDoubt() ? 1 : 0);
        Instruction.put((change.origin().file() + ":" + change.origin().offset()).getBytes(UTF_8), out);
        Instruction.put(captured ? plan.shape() : NOTHING, out);
        Instruction.put(cascade == null ? NOTHING : plan.cascades().computeIfAbsent(cascade, Json::bytes), out);
        List<Column> referenced = cascade == null ? List.of() : referenced(cascade, event.layout());
        int begun = Instruction.begin(out);
        reader.open(event);
        while (reader.next()) {
            before(captured && event.operation() != RowOperation.INSERT, event, plan, out);
            after(captured && event.operation() != RowOperation.DELETE, event, plan, out);
            object(referenced, reader.before(), reader.before(), true, plan, out);
            RowImage after = reader.after();
            object(event.operation() == RowOperation.UPDATE ? referenced : List.of(), after, after, true, plan, out);
            if (drafts != null && captured) {
                drafts.write(change, reader, out);
            }
        }
        Instruction.end(begun, out);
        return captured ? reader.rowsRead() : 0;
    }

    private void before(boolean wanted, RowsEvent event, Plan plan, ByteWriter out) {
        RowImage before = reader.before();
        if (!wanted) {
            key(List.of(), before, before, plan, out);
            Instruction.put(NOTHING, out);
            return;
        }
        for (Column column : plan.key().isEmpty() ? plan.writer().columns() : plan.key()) {
            if (!before.has(column)) {
                throw new Problem(
                        Reason.ROWS_NOT_LOGGED,
                        "The log lacks column %s, by which a document of %s is found. Set binlog_row_image=FULL, or deliver the table's whole key unmasked. Then pass over this transaction with skipTransaction, delete the table's index and backfill it."
                                .formatted(column.name(), event.layout().name()));
            }
        }
        key(plan.key(), before, before, plan, out);
        object(plan.needsBefore() ? plan.writer().columns() : List.of(), before, before, false, plan, out);
    }

    private void after(boolean wanted, RowsEvent event, Plan plan, ByteWriter out) {
        RowImage after = reader.after();
        boolean insert = event.operation() == RowOperation.INSERT;
        RowImage earlier = insert ? after : reader.before();
        boolean whole = wanted && plan.writer().isWhole(after, earlier);
        key(whole ? plan.key() : List.of(), after, earlier, plan, out);
        int begun = Instruction.begin(out);
        if (wanted) {
            plan.writer().writeRow(after, earlier, out);
            if (insert && !whole) {
                addDefaults(event.layout(), plan, out);
            }
        }
        Instruction.end(begun, out);
        out.put(whole ? 1 : 0);
        Instruction.put(wanted && !whole ? edits(plan) : NOTHING, out);
    }

    /** Adds them to the object that has just been written. */
    private void addDefaults(TableLayout layout, Plan plan, ByteWriter out) {
        out.truncate(out.length() - 1);
        for (Column column : plan.writer().columns()) {
            if (!reader.after().has(column)) {
                String value = ColumnDefaults.of(column)
                        .orElseThrow(() -> new Problem(
                                Reason.ROWS_NOT_LOGGED,
                                "The log leaves column %s out of an insert into %s, and its default is not known. Set binlog_row_image=FULL, pass over this transaction with skipTransaction, and backfill the table."
                                        .formatted(column.name(), layout.name())));
                member(Field.nameOf(column.name()), out.array()[out.length() - 1] == '{', out);
                out.putUtf8(value);
            }
        }
        out.put('}');
    }

    private byte[] edits(Plan plan) {
        RowImage after = reader.after();
        var edits = new HashMap<String, byte[]>();
        for (Column column : plan.writer().columns()) {
            if (after.isPartial(column) && !after.hasWholeJson(column)) {
                edits.put(Field.nameOf(column.name()), after.stored(column));
            }
        }
        return edits.isEmpty() ? NOTHING : Json.bytes(edits);
    }

    private static void key(List<Column> columns, RowImage image, RowImage earlier, Plan plan, ByteWriter out) {
        out.put(columns.isEmpty() ? 0 : 1);
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            int begun = Instruction.begin(out);
            plan.writer().writeValue(image.has(column) ? image : earlier, column, out);
            Instruction.end(begun, out);
        }
    }

    /** @param byColumn whether members are named as foreign keys name columns, and not as fields */
    private static void object(
            List<Column> columns, RowImage image, RowImage earlier, boolean byColumn, Plan plan, ByteWriter out) {
        int begun = Instruction.begin(out);
        if (!columns.isEmpty()) {
            out.put('{');
            int start = out.length();
            for (Column column : columns) {
                RowImage from = image.has(column) ? image : earlier;
                if (TypedRowWriter.hasValue(from, column)) {
                    String name = byColumn ? column.name().toLowerCase(Locale.ROOT) : Field.nameOf(column.name());
                    member(name, out.length() == start, out);
                    plan.writer().writeValue(from, column, out);
                }
            }
            out.put('}');
        }
        Instruction.end(begun, out);
    }

    private static void member(String name, boolean first, ByteWriter out) {
        if (!first) {
            out.put(',');
        }
        JsonStrings.write(name, out);
        out.put(':');
    }

    private static List<Column> referenced(CascadePlan cascade, TableLayout layout) {
        List<String> names = cascade.referencedColumns();
        return layout.columns().stream()
                .filter(column -> names.contains(column.name().toLowerCase(Locale.ROOT)))
                .toList();
    }

    private Plan prepare(TableLayout layout) {
        List<Column> key = Shape.keyOf(layout);
        return new Plan(
                Json.bytes(Shape.of(layout)),
                new TypedRowWriter(layout, column -> Field.nameOf(column.name())),
                key,
                key.isEmpty() || settings.isHidden(layout.name().toString()),
                new HashMap<>());
    }
}
