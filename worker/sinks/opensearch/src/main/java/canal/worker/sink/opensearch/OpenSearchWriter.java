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
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One connection. It applies changes to the copies of tables in memory, and commits the result through the journal. */
final class OpenSearchWriter implements RowWriter {
    private static final int STALE_BYTES = 200;
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(5);

    private final OpenSearchSettings settings;
    private final SearchServer server;
    private final Consumer<String> activity;
    private final SourceFacts facts;
    private final Refusals refusals;
    private final Journal journal;
    private final DirectWrites direct;
    private final Origins origins;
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
    private long lastLookNanos = System.nanoTime();

    private OpenSearchWriter(
            OpenSearchSettings settings, SearchServer server, SinkTerm term, Consumer<String> activity) {
        this.settings = settings;
        this.server = server;
        this.activity = activity;
        var reader = new DocumentReader(server);
        facts = new SourceFacts(settings.sources());
        refusals = new Refusals(settings, server, term);
        var bulk = new Bulk(server, term.threads().virtual());
        journal = new Journal(settings, server, term, bulk, refusals);
        origins = new Origins(settings);
        tables = new Tables(settings, term.streamId(), journal.indexes(), reader, facts, this::listenerOf);
        hidden = new HiddenCopies(settings, journal, tables, reader, facts);
        receipts = new Receipts(settings, server, tables, term.streamId());
        schema = new SchemaFollower(settings, journal, tables, hidden, reader, facts, activity);
        views = settings.views().stream()
                .map(view -> new View(settings, view, journal, tables, refusals))
                .toList();
        instructions = new InstructionReader(settings.letterIndex().isPresent());
        begun = new HashMap<>(journal.entry().begun());
        direct = new DirectWrites(journal, bulk, refusals, term.threads().virtual());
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
        var _ = write(batch);
        direct.await();
    }

    @Override
    public CompletableFuture<?> write(SinkBatch batch) {
        CompletableFuture<?> written = new Run(batch).run();
        tables.endBatch();
        facts.close();
        return written;
    }

    @Override
    public boolean hasOpenTransaction() {
        return false;
    }

    @Override
    public void removeDeadLetters(int beforeRound) {
        direct.await();
        refusals.removeLetters(beforeRound);
    }

    @Override
    public void ping() {
        direct.await();
        Optional<Index> vanished = Optional.empty();
        if (System.nanoTime() - lastLookNanos > BETWEEN_LOOKS.toNanos()) {
            vanished = journal.indexes().findVanished();
            lastLookNanos = System.nanoTime();
        }
        // Either proves that it still leads, which a new alias needs, and which explains a missing one if it does not.
        if (holdsRows) {
            clear();
        } else {
            journal.ping();
        }
        if (vanished.isPresent()) {
            throw Indexes.vanished(vanished.get().name());
        }
    }

    @Override
    public void close() {
        direct.close();
        facts.close();
        server.close();
    }

    private void recover(String streamId) {
        if (journal.bookmark().isPresent()) {
            receipts.audit(journal.indexes());
        }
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
        /** Whether the journal has taken a part of the batch. */
        private boolean stored;

        Run(SinkBatch batch) {
            this.batch = batch;
            changes = IntStream.range(0, batch.size())
                    .mapToObj(i -> instructions.read(batch.bytes(i)))
                    .toList();
        }

        CompletableFuture<?> run() {
            boolean blind = begun.isEmpty() && isBlind();
            if (!blind) {
                direct.await();
            }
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
            if (!blind || stored || tables.haveRewritten()) {
                commit();
                return CompletableFuture.completedFuture(true);
            }
            if (holdsRows) {
                clear();
            }
            return direct.send(batch, tables.drain());
        }

        /** Whether the batch only puts and deletes documents by their ids, with no look at any. */
        private boolean isBlind() {
            for (int i = 0; i < changes.size(); i++) {
                for (Instruction instruction : changes.get(i)) {
                    if (!(instruction instanceof Instruction.Rows event) || !isBlind(event, batch.source(i))) {
                        return false;
                    }
                }
            }
            return true;
        }

        private boolean isBlind(Instruction.Rows event, String source) {
            Shape shape = event.shape();
            return shape != null
                    && event.cascade() == null
                    && (event.operation() == RowOperation.DELETE
                            || event.rows().stream().allMatch(Instruction.RowChange::whole))
                    && tables.find(shape.table())
                            .filter(table -> schema.takes(table, shape, source) && !readsBeforeWriting(table))
                            .isPresent();
        }

        private boolean readsBeforeWriting(Table table) {
            return table.isWatched() || !table.hasKey() || origins.areSeveral(table);
        }

        private void follow(Instruction.Ddl ddl) {
            commit();
            // Stored first, so that the statement has the same number if a failure makes it come again.
            int step = begun.computeIfAbsent(
                    changeId(), _ -> ThreadLocalRandom.current().nextInt());
            clear();
            receipts.follow(ddl, () -> schema.follow(ddl, batch.source(change), Integer.toHexString(step)));
            ddl.created().stream()
                    .filter(shape -> tables.named(shape.table().toString()).isEmpty())
                    .forEach(shape -> create(shape, ddl.position()));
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
            String source = batch.source(change);
            Row before = before(row, table);
            boolean insert = event.operation() == RowOperation.INSERT;
            if (event.operation() == RowOperation.DELETE) {
                remove(before, table);
            } else if (row.whole() && table.hasKey()) {
                String id = table.idOf(row.key());
                if (!insert && !table.idOf(before).equals(id)) {
                    remove(before, table);
                }
                if (isFree(row.key(), table, cause)) {
                    table.put(id, origins.marked(row.after(), source), insert, cause);
                }
            } else if (insert) {
                add(table.parse(row.after()), table, cause);
            } else {
                Optional<Row> earlier = table.hasKey()
                        ? table.get(before).filter(found -> !origins.isAnothers(found, table, source))
                        : Optional.of(before);
                if (earlier.isPresent()) {
                    Row after = JsonEdits.apply(earlier.get().with(table.parse(row.after())), table.parse(row.edits()));
                    if (!table.hasKey() || !table.idOf(before).equals(table.idOf(after))) {
                        table.remove(before);
                    }
                    add(after, table, cause);
                } else if (!event.inDoubt()) {
                    refusals.refuse(
                            new Write(table.index(), table.idOf(before), null, cause),
                            "the log has only part of it at %s, and the index lacks the rest. Set binlog_row_image=FULL, pass over this transaction with skipTransaction, and backfill the table"
                                    .formatted(event.position()));
                }
            }
        }

        private static Row before(Instruction.RowChange row, Table table) {
            return row.before().hasRemaining() ? table.parse(row.before()) : row.oldKey();
        }

        private void remove(Row row, Table table) {
            if (!origins.isTaken(row, table, batch.source(change))) {
                table.remove(row);
            }
        }

        private void add(Row row, Table table, Write.@Nullable Cause cause) {
            if (isFree(row, table, cause)) {
                table.add(origins.marked(row, table, batch.source(change)), cause);
            }
        }

        /** Refuses the row if it is not. */
        private boolean isFree(Row key, Table table, Write.@Nullable Cause cause) {
            boolean taken = origins.isTaken(key, table, batch.source(change));
            if (taken) {
                refusals.refuse(
                        new Write(table.index(), table.idOf(key), null, cause),
                        "it is from %s, and a row of another source has the same key. Delete that document if its row is gone, or give each source a destination with an indexPrefix of its own"
                                .formatted(batch.source(change)));
            }
            return !taken;
        }

        private Table tableFor(Instruction.Rows event, Shape shape) {
            Optional<Table> table = tables.find(shape.table());
            if (table.isPresent() && schema.takes(table.get(), shape, batch.source(change))) {
                receipts.onUsed(shape.table());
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
            receipts.renew(shape.table());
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
                            .ifPresent(table -> foresee(event, table));
                }
            }
        }

        private void foresee(Instruction.Rows event, Table table) {
            boolean always = readsBeforeWriting(table);
            for (Instruction.RowChange row : always || event.operation() == RowOperation.UPDATE
                    ? event.rows()
                    : List.<Instruction.RowChange>of()) {
                if (always || !row.whole()) {
                    Stream.of(before(row, table), table.hasKey() ? row.key() : table.parse(row.after()))
                            .filter(known -> !known.fields().isEmpty())
                            .forEach(table::expect);
                }
            }
        }

        /** A MINIMAL image may lack the columns that children refer to, which the copy then has. */
        private Row referenced(Instruction.RowChange row, @Nullable Table table, CascadePlan plan) {
            Row logged = Row.parse(row.referenced());
            if (table == null || plan.referencedColumns().stream().allMatch(logged::has)) {
                return logged;
            }
            return table.get(before(row, table))
                    .map(stored -> Cascade.byColumn(stored, table.shape()).with(logged))
                    .orElse(logged);
        }

        private Cascade cascade(Instruction.Rows event, CascadePlan plan) {
            String doing = "carrying out a cascade from " + plan.table();
            Runnable onProgress = () -> {
                activity.accept(doing);
                commitIfFull();
            };
            return new Cascade(
                    plan,
                    tables,
                    (table, row) -> origins.isAnothers(row, table, batch.source(change)),
                    onProgress,
                    why -> {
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
            if (tables.exceed(maxPendingBytes - (long) STALE_BYTES * stale.size())) {
                commit();
            }
        }

        private void commit() {
            direct.await();
            stored = true;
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
