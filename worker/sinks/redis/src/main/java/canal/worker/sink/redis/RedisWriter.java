package canal.worker.sink.redis;

import canal.worker.problem.Warnings;
import canal.worker.sink.RowWriter;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.redis.client.Node;
import canal.worker.sink.redis.client.Server;
import canal.worker.sink.redis.client.Servers;
import canal.worker.sink.redis.key.TableShape;
import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One connection to the target. It writes each batch together with its bookmark, wherever the source's transactions end. */
final class RedisWriter implements RowWriter {
    private static final int CACHED_SHAPES = 500;
    private static final Duration BETWEEN_PINGS = Duration.ofSeconds(2);

    private final Server server;
    private final RowStore store;
    private final SinkBookmark start;
    private final Refills refills;
    private final Tables tables;
    private final RowIndexes indexes;
    private final RowEditor editor;
    private final Sweeps sweeps;
    private final Cascades cascades;
    private final Streams streams;
    private final TableChanges changes;
    private final Letters letters;
    private final Cache<Long, TableShape> shapes =
            CacheBuilder.newBuilder().maximumSize(CACHED_SHAPES).build();

    /** The fingerprints of the shapes that rows have come in since the last DDL, and that snapshots' rows have. */
    private final Set<Long> met = new HashSet<>();

    private final Set<Long> copied = new HashSet<>();
    private long lastPingNanos = System.nanoTime();

    private RedisWriter(RedisSettings settings, SinkTerm term, Warnings warnings, Server server, String key)
            throws InterruptedException {
        this.server = server;
        server.claim(SinkState::lasts);
        var state = new SinkState(server, key);
        store = new RowStore(server, state, settings.prefix());
        start = new Recovery(settings, term, state, store).run();
        refills = new Refills(settings, term, state, store, warnings);
        refills.pursue();
        tables = new Tables(settings, state, store, refills::onWanted);
        indexes = new RowIndexes(server, store, key);
        var origins = new Origins(settings, state);
        editor = new RowEditor(store, indexes, tables, origins);
        sweeps = new Sweeps(store);
        Supplier<Boolean> mayEvict = Suppliers.memoizeWithExpiration(
                () -> server.primaries().stream().anyMatch(Node::mayEvict), Duration.ofSeconds(10));
        cascades = new Cascades(settings, store, indexes, editor, tables, sweeps, origins, mayEvict::get);
        streams = new Streams(settings, server, store);
        changes = new TableChanges(settings, state, store, tables, streams);
        letters = new Letters(settings, term, server, store);
    }

    static RedisWriter open(RedisSettings settings, SinkTerm term, Warnings warnings) throws InterruptedException {
        String key = settings.prefix() + term.streamId();
        Server server = Servers.open(
                settings.access(),
                new Server.Writer(key, term.epoch(), UUID.randomUUID().toString()));
        try {
            return new RedisWriter(settings, term, warnings, server, key);
        } catch (RuntimeException | InterruptedException e) {
            server.close();
            throw e;
        }
    }

    @Override
    public Optional<SinkBookmark> bookmark() {
        return Optional.of(start);
    }

    @Override
    public void apply(SinkBatch batch) throws InterruptedException {
        var _ = write(batch);
        flush();
    }

    /** The batch is confirmed during the next call, so that the server works on it while the next one is made. */
    @Override
    public CompletableFuture<?> write(SinkBatch batch) throws InterruptedException {
        var steps = new ArrayList<List<Step>>(batch.size());
        for (int i = 0; i < batch.size(); i++) {
            steps.add(StepBytes.read(batch.bytes(i), this::shapeOf));
        }
        Set<String> taken = lookAhead(steps);
        int committed = 0;
        boolean afterDdl = false;
        for (int i = 0; i < steps.size(); i++) {
            // DDL goes through keys that are there, and must be repeatable without the changes around it.
            boolean ddl = !steps.get(i).isEmpty() && steps.get(i).getFirst() instanceof Step.Statement;
            afterDdl |= ddl;
            if (ddl && committed < i) {
                commit(batch, batch.bookmarkBefore(i));
            }
            for (Step step : steps.get(i)) {
                apply(step, batch, i, taken);
            }
            if ((ddl || batch.isRowByRow()) && i + 1 < steps.size()) {
                commit(batch, batch.bookmarkAfter(i));
                committed = i + 1;
            }
        }
        CompletableFuture<?> committing = beginCommit(batch, batch.end());
        store.endBatch();
        // The runner pings only while nothing is in flight.
        if (afterDdl || System.nanoTime() - lastPingNanos > BETWEEN_PINGS.toNanos()) {
            flush();
        }
        if (afterDdl) {
            refills.pursue();
        }
        return committing;
    }

    @Override
    public void flush() {
        server.finishWrite();
    }

    @Override
    public boolean hasOpenTransaction() {
        return false;
    }

    @Override
    public void ping() throws InterruptedException {
        server.verify();
        refills.pursue();
        lastPingNanos = System.nanoTime();
    }

    @Override
    public void removeDeadLetters(int beforeRound) {
        letters.removeBefore(beforeRound);
    }

    @Override
    public void close() {
        server.close();
    }

    /** Announces the batch's reads, and returns the keys of its streams that hold something else. */
    private Set<String> lookAhead(List<List<Step>> steps) {
        var keys = new HashSet<String>();
        for (List<Step> ofChange : steps) {
            for (Step step : ofChange) {
                if (step instanceof Step.Append append) {
                    keys.add(append.command().key());
                } else if (step instanceof Step.Edit edit) {
                    editor.expect(edit);
                }
            }
        }
        return streams.taken(keys);
    }

    private void apply(Step step, SinkBatch batch, int index, Set<String> taken) {
        switch (step) {
            case Step.Table table -> {
                if ((table.snapshot() ? copied : met).add(table.fingerprint())) {
                    TableShape shape = shapeOf(table);
                    if (!tables.shapeOf(shape.table()).equals(Optional.of(shape))) {
                        indexes.drop(shape.table());
                        changes.onNewShape(shape, table.snapshot());
                    }
                    if (table.snapshot()) {
                        tables.setWhole(shape.table());
                    }
                }
            }
            case Step.Write write -> store.add(write.commands());
            case Step.Append append
            when !taken.isEmpty() && taken.contains(append.command().key()) ->
                letters.refuse(
                        batch,
                        index,
                        append.draft(),
                        Streams.WRONG_TYPE,
                        append.command().key());
            case Step.Append append -> store.append(append.command());
            case Step.Edit edit -> {
                if (!editor.apply(edit, batch.source(index))) {
                    String key = Objects.requireNonNullElse(edit.space().keyOf(edit.after()), "not in the log");
                    letters.refuse(batch, index, edit.draft(), RowEditor.whyShared(edit.shape(), edit.space()), key);
                }
            }
            case Step.Sweep sweep -> sweeps.add(sweep.space(), sweep.known());
            case Step.Cascade cascade -> cascades.apply(cascade, batch.source(index));
            case Step.Statement statement -> {
                indexes.dropAll();
                met.clear();
                copied.clear();
                changes.apply(statement);
            }
        }
    }

    private void commit(SinkBatch batch, SinkBookmark bookmark) throws InterruptedException {
        var _ = beginCommit(batch, bookmark);
        flush();
    }

    private CompletableFuture<?> beginCommit(SinkBatch batch, SinkBookmark bookmark) throws InterruptedException {
        tables.emptyGivenUp();
        sweeps.run();
        letters.store();
        var committed = new CompletableFuture<Boolean>();
        store.beginCommit(bookmark.text(), () -> {
            batch.onCommitted(bookmark);
            committed.complete(true);
        });
        return committed;
    }

    private TableShape shapeOf(Step.Table table) {
        return shapes.asMap().computeIfAbsent(table.fingerprint(), _ -> Json.read(table.shape(), TableShape.class));
    }
}
