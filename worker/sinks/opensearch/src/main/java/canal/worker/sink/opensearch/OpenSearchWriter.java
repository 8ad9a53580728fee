package canal.worker.sink.opensearch;

import canal.worker.bytes.MemoryBudget;
import canal.worker.change.CascadePlan;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.RowOperation;
import canal.worker.sink.RowWriter;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One connection. It applies changes to the copies of tables in memory, and commits the result through the journal. */
final class OpenSearchWriter implements RowWriter {
    private static final int STALE_BYTES = 200;

    private final OpenSearchSettings settings;
    private final SearchServer server;
    private final Consumer<String> activity;
    private final SourceFacts facts;
    private final Refusals refusals;
    private final Journal journal;
    private final Tables tables;
    private final HiddenCopies hidden;
    private final Receipts receipts;
    private final SchemaFollower schema;
    private final List<View> views;
    private final InstructionReader instructions;
    private final Set<View.Stale> stale = new LinkedHashSet<>();
    private final Map<String, Integer> begun;
    private final long maxPendingBytes = Math.min(MemoryBudget.current().bytes() / 32, 4 << 20);

    /** Whether the stored journal holds more than progress. */
    private boolean holdsRows;

    private long rowsSeen;

    private OpenSearchWriter(
            OpenSearchSettings settings, SearchServer server, SinkTerm term, Consumer<String> activity) {
        this.settings = settings;
        this.server = server;
        this.activity = activity;
        var reader = new DocumentReader(server);
        facts = new SourceFacts(settings.sources());
        refusals = new Refusals(settings, server, term);
        journal = new Journal(settings, server, term, refusals);
        tables = new Tables(settings, term.streamId(), journal.indexes(), reader, facts, this::listenerOf);
        hidden = new HiddenCopies(settings, journal, tables, reader, facts);
        receipts = new Receipts(settings, server, term.streamId());
        schema = new SchemaFollower(settings, journal, tables, hidden, reader, facts, activity);
        views = settings.views().stream()
                .map(view -> new View(settings, view, journal, tables, refusals))
                .toList();
        instructions = new InstructionReader(settings.letterIndex().isPresent());
        begun = new HashMap<>(journal.entry().begun());
    }

    /** Shuts out earlier connections, and finishes what they have begun. */
    static OpenSearchWriter open(OpenSearchSettings settings, SinkTerm term, Consumer<String> activity) {
        var server = new SearchServer(settings, term::addFailureDetail);
        OpenSearchWriter writer = null;
        try {
            writer = new OpenSearchWriter(settings, server, term, activity);
            writer.recover(term.streamId());
            return writer;
        } catch (RuntimeException e) {
            server.close();
            if (writer != null) {
                writer.close();
            }
            throw e;
        }
    }

    @Override
    public Optional<SinkBookmark> bookmark() {
        return journal.bookmark();
    }

    @Override
    public void apply(SinkBatch batch) {
        new Run(batch).run();
        tables.endBatch();
        facts.close();
    }

    @Override
    public boolean hasOpenTransaction() {
        return false;
    }

    @Override
    public void removeDeadLetters(int beforeRound) {
        refusals.removeLetters(beforeRound);
    }

    @Override
    public void ping() {
        if (holdsRows) {
            clear();
        } else {
            journal.ping();
        }
    }

    @Override
    public void close() {
        facts.close();
        server.close();
    }

    private void recover(String streamId) {
        journal.redo();
        hidden.settle(streamId);
        views.forEach(view -> view.settle(activity));
        updateViews(journal.entry().stale());
        clear();
    }

    /** It must precede the replacement of an index, which writes that were sent again would undo. */
    private void clear() {
        journal.clear(begun);
        holdsRows = false;
        activity.accept("");
    }

    private void updateViews(List<View.Stale> marks) {
        if (!marks.isEmpty()) {
            activity.accept("making the joined documents that one batch has changed");
            views.forEach(view -> view.update(marks));
        }
        activity.accept("");
    }

    private Table.@Nullable Listener listenerOf(Shape shape) {
        List<Table.Listener> listeners = views.stream()
                .flatMap(view -> view.listenersOf(shape, stale::add).stream())
                .toList();
        return listeners.isEmpty()
                ? null
                : (before, after, mayBeNew) -> listeners.forEach(each -> each.onChange(before, after, mayBeNew));
    }

    /** The work on one batch. */
    private final class Run {
        private final SinkBatch batch;
        private final List<List<Instruction>> changes;

        /** The change in hand, and how many of its rows are done. */
        private int change;

        private int done;

        /** The changes before this one are in the journal's bookmark. */
        private int committed;

        /** The rows of changes before this one are expected by their tables. */
        private int foreseen;

        Run(SinkBatch batch) {
            this.batch = batch;
            changes = IntStream.range(0, batch.size())
                    .mapToObj(i -> instructions.read(batch.bytes(i)))
                    .toList();
        }

        void run() {
            for (; change < changes.size(); change++) {
                int skipped = begun.isEmpty() ? 0 : begun.getOrDefault(changeId(), 0);
                for (Instruction instruction : changes.get(change)) {
                    switch (instruction) {
                        case Instruction.Ddl ddl -> follow(ddl);
                        case Instruction.Rows rows -> apply(rows, skipped);
                    }
                }
                if (!begun.isEmpty()) {
                    begun.remove(changeId());
                }
                done = 0;
            }
            commit();
        }

        private void follow(Instruction.Ddl ddl) {
            commit();
            // Stored first, so that the statement has the same number if a failure makes it come again.
            int step = begun.computeIfAbsent(
                    changeId(), _ -> ThreadLocalRandom.current().nextInt());
            clear();
            schema.follow(ddl, batch.source(change), Integer.toHexString(step));
            ddl.created().stream()
                    .filter(shape -> tables.named(shape.table().toString()).isEmpty())
                    .forEach(shape -> create(shape, ddl.position()));
            ddl.moves().stream()
                    .filter(move -> !move.from().equals(move.to().table())
                            && tables.find(move.to().table()).isPresent())
                    .forEach(move -> receipts.onCreated(move.to().table()));
            // A copy may have been replaced.
            views.forEach(view -> view.settle(activity));
            activity.accept("");
            foreseen = change;
        }

        private void apply(Instruction.Rows event, int skipped) {
            Table table = event.shape() == null ? null : tableFor(event, event.shape());
            foresee();
            CascadePlan plan = event.cascade();
            if (plan != null && event.operation() == RowOperation.DELETE && done >= skipped) {
                // All of an event's rows share one search for each foreign key.
                cascade(event, plan)
                        .deleted(event.rows().stream()
                                .map(row -> referenced(row, table, plan))
                                .toList());
            }
            for (Instruction.RowChange row : event.rows()) {
                if (done >= skipped) {
                    if (plan != null && event.operation() == RowOperation.UPDATE) {
                        cascade(event, plan).updated(referenced(row, table, plan), Row.parse(row.moved()));
                    }
                    if (table != null) {
                        apply(event, row, table);
                    }
                }
                // A snapshot's rows are not the same when they are read again, so only whole events of them count.
                if (++done > skipped && !(event.inDoubt() && event.operation() == RowOperation.INSERT)) {
                    commitIfFull();
                }
            }
        }

        private void apply(Instruction.Rows event, Instruction.RowChange row, Table table) {
            Write.Cause cause = row.draft() == null ? null : new Write.Cause(batch, change, row.draft(), ++rowsSeen);
            Row before = table.parse(row.before());
            boolean insert = event.operation() == RowOperation.INSERT;
            if (event.operation() == RowOperation.DELETE) {
                table.remove(before);
            } else if (row.whole() && table.hasKey()) {
                Row key = Row.parse(row.key());
                if (!insert && !table.idOf(before).equals(table.idOf(key))) {
                    table.remove(before);
                }
                table.put(key, row.after(), insert, cause);
            } else if (insert) {
                table.add(table.parse(row.after()), cause);
            } else {
                Optional<Row> stored = table.hasKey() ? table.get(before) : Optional.of(before);
                if (stored.isPresent()) {
                    Row after = JsonEdits.apply(stored.get().with(table.parse(row.after())), table.parse(row.edits()));
                    if (!table.hasKey() || !table.idOf(before).equals(table.idOf(after))) {
                        table.remove(before);
                    }
                    table.add(after, cause);
                } else if (!event.inDoubt()) {
                    refusals.refuse(
                            new Write(table.index(), table.idOf(before), null, cause),
                            "the log has only part of it at %s, and the index lacks the rest. Set binlog_row_image=FULL, pass over this transaction with skipTransaction, and backfill the table"
                                    .formatted(event.position()));
                }
            }
        }

        private Table tableFor(Instruction.Rows event, Shape shape) {
            Optional<Table> table = tables.find(shape.table());
            if (table.isPresent() && schema.takes(table.get(), shape, batch.source(change))) {
                return table.get();
            }
            commit();
            clear();
            if (table.isPresent()) {
                schema.prepare(shape, batch.source(change), event.position());
            } else {
                if (tables.named(shape.table().toString()).isEmpty()) {
                    receipts.requireNothingLost(shape.table());
                }
                create(shape, event.position());
            }
            views.stream().filter(view -> view.reads(shape.table())).forEach(view -> view.settle(activity));
            activity.accept("");
            foreseen = change;
            return tables.find(shape.table()).orElseThrow();
        }

        private void create(Shape shape, String position) {
            schema.prepare(shape, batch.source(change), position);
            receipts.onCreated(shape.table());
        }

        /** Tells tables which rows the rest of the batch will look for. */
        private void foresee() {
            for (foreseen = Math.max(foreseen, change); foreseen < changes.size(); foreseen++) {
                for (Instruction instruction : changes.get(foreseen)) {
                    if (!(instruction instanceof Instruction.Rows event)) {
                        return;
                    }
                    Optional.ofNullable(event.shape())
                            .flatMap(shape -> tables.find(shape.table()))
                            .ifPresent(table -> event.rows().forEach(row -> foresee(event, row, table)));
                }
            }
        }

        private void foresee(Instruction.Rows event, Instruction.RowChange row, Table table) {
            boolean partial = event.operation() == RowOperation.UPDATE && !row.whole();
            if (table.isWatched() || !table.hasKey() || partial) {
                Stream.of(row.before(), table.hasKey() ? row.key() : row.after())
                        .filter(ByteBuffer::hasRemaining)
                        .forEach(known -> table.expect(table.parse(known)));
            }
        }

        /** A MINIMAL image may lack the columns that children refer to, which the copy then has. */
        private Row referenced(Instruction.RowChange row, @Nullable Table table, CascadePlan plan) {
            Row logged = Row.parse(row.referenced());
            if (table == null || plan.referencedColumns().stream().allMatch(logged::has)) {
                return logged;
            }
            return table.get(table.parse(row.before()))
                    .map(stored -> Cascade.byColumn(stored, table.shape()).with(logged))
                    .orElse(logged);
        }

        private Cascade cascade(Instruction.Rows event, CascadePlan plan) {
            String doing = "carrying out a cascade from " + plan.table();
            Runnable onProgress = () -> {
                activity.accept(doing);
                commitIfFull();
            };
            return new Cascade(plan, tables, onProgress, why -> {
                if (!settings.selection().has(Kind.ALLOW_UNLOGGED_CASCADES)) {
                    throw new Problem(
                                    Reason.CASCADES_NOT_LOGGED,
                                    "A change to %s may cascade through %s. Put the cause right, and set changes.unloggedCascades: Allow until the stream has passed. Then delete the indexes of the tables below that key, and backfill them."
                                            .formatted(plan.table(), why))
                            .at(event.position());
                }
            });
        }

        private void commitIfFull() {
            if (tables.pendingBytes() + (long) STALE_BYTES * stale.size() > maxPendingBytes
                    || tables.weight() > 3 * maxPendingBytes) {
                commit();
            }
        }

        private void commit() {
            List<Write> writes = tables.drain();
            if (done > 0) {
                begun.merge(changeId(), done, Math::max);
            }
            if (writes.isEmpty() && committed == change && done == 0) {
                return;
            }
            SinkBookmark bookmark = change == 0 ? null : batch.bookmarkBefore(change);
            List<View.Stale> marks = List.copyOf(stale);
            stale.clear();
            holdsRows = true;
            journal.commit(bookmark == null ? journal.entry().bookmark() : bookmark.text(), begun, marks, writes);
            committed = change;
            updateViews(marks);
            if (bookmark != null) {
                batch.onCommitted(bookmark);
            }
        }

        /** The same whenever the change in hand is read, and whatever comes before it. */
        private String changeId() {
            Instruction first = changes.get(change).getFirst();
            return batch.source(change) + (first instanceof Instruction.Ddl ? " DDL " : " ") + first.position();
        }
    }
}
