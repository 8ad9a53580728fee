package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.CascadePlan;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.change.LayoutCache;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import canal.worker.row.value.SqlValueWriter;
import canal.worker.schema.TableTraits;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.LetterDraft;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns changes into {@link ApplyInstruction}s. */
final class SqlEncoder implements Encoder {
    private static final byte[] NULL = "NULL".getBytes(US_ASCII);
    private static final byte[] NOTHING = {};

    /**
     * What is the same for all rows of a layout.
     *
     * @param own whether the target keeps the sink's own records under its name
     * @param key empty unless the table has a primary key, all of which is delivered
     * @param defaults see {@link DefaultCells}. Empty unless tables may be merged
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Table(
            boolean own,
            byte[] shape,
            List<Column> columns,
            List<String> quotedNames,
            List<Column> key,
            List<byte[]> defaults) {}

    private final MysqlSettings settings;
    private final StatementPlanner statements;
    private final LayoutCache<Table> tables = new LayoutCache<>(this::prepare);
    private final LayoutCache<AtomicReference<@Nullable CascadeEncoder>> cascades =
            new LayoutCache<>(_ -> new AtomicReference<>());
    private final RowReader reader = new RowReader(ZoneOffset.UTC);
    private final SqlValueWriter sql = new SqlValueWriter();

    /** Null unless the spec asks for dead letters. */
    private final LetterDraft.@Nullable Writer drafts;

    SqlEncoder(MysqlSettings settings) {
        this.settings = settings;
        this.statements = new StatementPlanner(settings);
        this.drafts = settings.deadLetters() == null ? null : new LetterDraft.Writer();
    }

    @Override
    public int encode(Change change, long messageId, ByteWriter out) {
        switch (change) {
            case Change.Begin _ -> {}
            case Change.Commit _ -> out.put(ApplyInstruction.COMMIT);
            case Change.Sql statement -> statement(statement, out);
            case Change.Rows rows -> {
                return rows(rows, out);
            }
        }
        return 0;
    }

    private void statement(Change.Sql change, ByteWriter out) {
        if (change.event() != null) {
            statements.write(change, change.event(), out);
        } else if (change.refilled() != null && !tables.get(change.refilled()).own()) {
            out.put(ApplyInstruction.ANNOUNCEMENT);
            out.put(tables.get(change.refilled()).shape());
        }
    }

    private int rows(Change.Rows change, ByteWriter out) {
        RowsEvent event = change.event();
        Table table = tables.get(event.layout());
        if (table.own()) {
            // Bookmarks and the like are not applied. The source has some if it is itself a sink's target.
            return 0;
        }
        CascadePlan plan = change.cascade();
        CascadeEncoder cascade = plan == null ? null : encoderOf(plan, event.layout());
        boolean captured = plan == null || plan.captured();
        int begun = ApplyInstruction.writeRowsHeader(
                event.operation(),
                event.isFromSnapshot()
                        ? ApplyInstruction.SNAPSHOT
                        : change.origin().offset(),
                change.inDoubt(),
                captured ? table.shape() : NOTHING,
                cascade == null ? NOTHING : cascade.shape(),
                out);
        try {
            reader.open(event);
            while (reader.next()) {
                if (cascade != null) {
                    cascade.write(reader, out);
                }
                if (captured) {
                    if (drafts != null && event.operation() != RowOperation.DELETE) {
                        drafts.write(change, reader, out);
                    }
                    row(event, table, change.inDoubt(), out);
                }
            }
            ApplyInstruction.endRows(begun, out);
            return captured ? reader.rowsRead() : 0;
        } finally {
            reader.release();
        }
    }

    private void row(RowsEvent event, Table table, boolean inDoubt, ByteWriter out) {
        RowOperation operation = event.operation();
        RowImage before = reader.before();
        RowImage after = reader.after();
        if (operation != RowOperation.INSERT) {
            Predicate<Column> identity = identity(event, table);
            image(table, before, identity, out);
            if (settings.conflicts().resolves()) {
                requireWhole(event, table, before);
            }
            boolean more = settings.comparesBeforeImages() && hasMoreThan(identity, table, before);
            out.put(more ? 1 : 0);
            if (more) {
                image(table, before, _ -> true, out);
            }
        }
        if (operation == RowOperation.UPDATE && inDoubt) {
            boolean whole = isWhole(table, after);
            image(table, after, column -> !whole && mustBeSet(column), out);
            image(table, whole ? after : before, _ -> whole || before.isComplete(), out);
        } else if (operation != RowOperation.DELETE) {
            image(table, after, this::mustBeSet, operation == RowOperation.INSERT ? table.defaults() : List.of(), out);
            if (operation == RowOperation.UPDATE && drafts != null) {
                boolean whole = isWhole(table, after);
                image(table, after, _ -> whole, out);
            }
        }
    }

    private static void requireWhole(RowsEvent event, Table table, RowImage before) {
        if (!before.isComplete() && !table.columns().stream().allMatch(before::has)) {
            throw new Problem(
                    Reason.CANNOT_CONVERGE,
                    "The log has only a part of an old row of %s, so a conflict could go unnoticed. Set binlog_row_image=FULL on the source and in every session, and conflicts.resolve to Stop until the stream has passed such changes."
                            .formatted(event.layout().name()));
        }
    }

    private static boolean hasMoreThan(Predicate<Column> identity, Table table, RowImage before) {
        for (Column column : table.columns()) {
            if (before.has(column) && !identity.test(column)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isWhole(Table table, RowImage after) {
        return after.isComplete() && table.columns().stream().noneMatch(after::isPartial);
    }

    /** Foreign keys can change while a layout stays. */
    private CascadeEncoder encoderOf(CascadePlan plan, TableLayout layout) {
        AtomicReference<@Nullable CascadeEncoder> last = cascades.get(layout);
        CascadeEncoder encoder = last.get();
        if (encoder == null || !encoder.isFor(plan)) {
            encoder = new CascadeEncoder(plan, layout);
            last.set(encoder);
        }
        return encoder;
    }

    /** The columns by which a row is found: its key, or else all that were logged. */
    private Predicate<Column> identity(RowsEvent event, Table table) {
        RowImage before = reader.before();
        if (!table.key().isEmpty() && table.key().stream().allMatch(before::has)) {
            return Column::isKey;
        }
        // With dead letters the target may hold an older version, which only a key finds.
        TableTraits.UniqueKey standIn =
                drafts == null ? null : event.layout().traits().uniqueKey();
        if (standIn != null) {
            List<Column> key = table.columns().stream()
                    .filter(column -> standIn.columns().stream().anyMatch(column.name()::equalsIgnoreCase))
                    .filter(before::has)
                    .toList();
            if (key.size() == standIn.columns().size()) {
                return key::contains;
            }
        }
        boolean partOfAKey = !before.isComplete()
                && event.layout().columns().stream()
                        .anyMatch(column -> before.has(column)
                                && !column.delivered()
                                && !column.name().isEmpty());
        if (partOfAKey || before.count() == 0) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "spec.tables.columns leaves out columns that are needed to find a row in the target. Deliver its whole key.");
        }
        return _ -> true;
    }

    private boolean mustBeSet(Column column) {
        RowImage before = reader.before();
        RowImage after = reader.after();
        if (!before.has(column)) {
            return true;
        }
        return after.isNull(column) ? !before.isNull(column) : !after.hasSameBytes(column, before);
    }

    private void image(Table table, RowImage image, Predicate<Column> wanted, ByteWriter out) {
        image(table, image, wanted, List.of(), out);
    }

    /** @param otherwise for each column that the image lacks, or none at all */
    private void image(Table table, RowImage image, Predicate<Column> wanted, List<byte[]> otherwise, ByteWriter out) {
        for (int i = 0; i < table.columns().size(); i++) {
            Column column = table.columns().get(i);
            int cell = SqlRowValues.begin(out);
            if (image.has(column) && wanted.test(column)) {
                if (image.isNull(column)) {
                    out.put(NULL);
                } else {
                    image.writeSql(column, table.quotedNames().get(i), sql, out);
                }
            } else if (!otherwise.isEmpty()) {
                out.put(otherwise.get(i));
            }
            SqlRowValues.end(cell, out);
        }
    }

    private Table prepare(TableLayout layout) {
        QualifiedName name = settings.renames()
                .apply(new QualifiedName(layout.name().schema(), layout.name().table()));
        List<Column> columns =
                layout.columns().stream().filter(Column::delivered).toList();
        List<Column> key = layout.columns().stream().filter(Column::isKey).toList();
        boolean keyed = key.stream().allMatch(Column::delivered);
        return new Table(
                settings.isOwn(name),
                TableShape.of(layout, name).toBytes(),
                columns,
                columns.stream()
                        .map(column -> DdlRewriter.quoted(column.name()))
                        .toList(),
                keyed ? key : List.of(),
                layout.source().isEmpty()
                        ? List.of()
                        : columns.stream().map(DefaultCells::of).toList());
    }
}
