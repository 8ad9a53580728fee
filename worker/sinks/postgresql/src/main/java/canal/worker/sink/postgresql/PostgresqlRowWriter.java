package canal.worker.sink.postgresql;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Threads;
import canal.worker.sink.RowWriter;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.shard.MergedTables;
import canal.worker.sink.shard.ShardApplier;
import canal.worker.sink.shard.ShardPolicy;
import canal.worker.sink.shard.StateTable;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Takes batches, and decides where the target's transactions end.
 *
 * <p>It gives a batch back as soon as the next one comes, and says that a transaction is open. So the change buffer is
 * freed, while the checkpoint follows only the commits. The last batch is kept until all is committed.
 */
final class PostgresqlRowWriter implements RowWriter {
    /** A group of this size is part of a backlog. The larger it gets, the more of its changes fold. */
    private static final long BACKLOG_BYTES = 256 * 1024;

    private static final Duration END_OF_BACKLOG = Duration.ofMillis(20);
    private static final Duration MAX_GROWTH = Duration.ofMillis(500);

    /** @param added how many of its changes. The others begin a transaction, which must not hold back earlier ones */
    private record Kept(SinkBatch batch, int added, CompletableFuture<Boolean> written, long sinceNanos) {}

    private interface Work {
        void run() throws InterruptedException;
    }

    private final TargetConnection target;
    private final SinkTerm term;
    private final Applier applier;
    private final @Nullable ShardApplier shards;
    private @Nullable Kept kept;
    private long wakeNanos = System.nanoTime();

    /** Whether the applier has whole transactions only, which end where those of the kept batch do. */
    private boolean whole;

    private PostgresqlRowWriter(
            PostgresqlSettings settings,
            Mapping mapping,
            @Nullable ShardPolicy policy,
            SinkTerm term,
            TargetConnection target) {
        this.target = target;
        this.term = term;
        MergedTables merged = policy == null ? null : new MergedTables(policy);
        this.applier = new Applier(settings, mapping, merged, term, target);
        if (merged == null) {
            this.shards = null;
        } else {
            var own = new PostgresqlShards(this::applyOwn, applier, target, mapping, settings.bookmarkTable());
            this.shards = new ShardApplier(
                    merged, own, new StateTable(own.sql(), term.streamId()), term, applier.bookmark.bookmark());
        }
    }

    /** Claims the bookmark, which fences earlier leaders. */
    static PostgresqlRowWriter open(
            PostgresqlSettings settings, Mapping mapping, @Nullable ShardPolicy policy, SinkTerm term) {
        var target = new TargetConnection(settings.target());
        try {
            return new PostgresqlRowWriter(settings, mapping, policy, term, target);
        } catch (RuntimeException | Error e) {
            target.close();
            if (e instanceof Refusal refusal) {
                throw ownTablesRefused(refusal, target);
            }
            throw e;
        }
    }

    private static Problem ownTablesRefused(Refusal refusal, TargetConnection target) {
        return new Problem(
                Reason.SINK_FAILED,
                "Cannot use the sink's own tables in %s: %s. canal-worker check lists the grants that the role lacks."
                        .formatted(target, refusal.why()));
    }

    @Override
    public Optional<SinkBookmark> bookmark() throws InterruptedException {
        applier.bookmark.copies().ask();
        return applier.bookmark.bookmark();
    }

    @Override
    public CompletableFuture<?> write(SinkBatch given) throws InterruptedException {
        SinkBatch batch = sifts(given)
                ? null
                : shards == null ? given : shards.asOrdinary(given).orElse(null);
        if (batch == null) {
            return RowWriter.super.write(given);
        }
        var written = new CompletableFuture<Boolean>();
        reporting(() -> {
            applier.commits.awaitOverdue();
            int end = ChangeEncoder.endOfTransactions(batch, 0, batch.size());
            if (end == 0) {
                commitWhole();
            }
            giveBack();
            add(batch, end);
            kept = new Kept(batch, end, written, System.nanoTime());
            whole = end > 0 && applier.hasBegun();
            if (applier.isSerial() || isDue()) {
                commitWhole();
            }
        });
        return written;
    }

    /** When it returns, the bookmark's connection sees all of this batch and of earlier ones. */
    @Override
    public void apply(SinkBatch batch) throws InterruptedException {
        reporting(() -> {
            commitWhole();
            giveBack();
            applier.flush();
            if (shards == null) {
                applyOwn(batch);
            } else {
                applier.commits.awaitAll();
                shards.apply(batch);
            }
        });
    }

    private void applyOwn(SinkBatch batch) throws InterruptedException {
        if (sifts(batch)) {
            new Sifter(applier, batch).run();
        } else {
            int end = ChangeEncoder.endOfTransactions(batch, 0, batch.size());
            add(batch, end);
            if (end > 0) {
                applier.commit(batch, batch.bookmarkAfter(end - 1));
            }
            addRest(batch, end);
            applier.flush();
        }
        applier.commits.awaitAll();
    }

    @Override
    public void flush() throws InterruptedException {
        Kept last = kept;
        if (last == null) {
            // A failure is thrown only with a batch in flight, so that the runner has that tried again.
            return;
        }
        reporting(() -> {
            applier.commits.collect();
            if (isDue()) {
                commitWhole();
            }
            if (whole) {
                wakeSoon();
            } else if (applier.commits.isEmpty() || last.added() < last.batch().size()) {
                giveBack();
                if (!hasOpenTransaction()) {
                    applier.shrink();
                }
            }
        });
    }

    private boolean sifts(SinkBatch batch) {
        return applier.letters != null || batch.isRowByRow();
    }

    /** Adds changes up to the end of a transaction, and leaves the last commit to the caller. */
    private void add(SinkBatch batch, int end) throws InterruptedException {
        for (int i = 0; i < end; i++) {
            byte tag = ChangeEncoder.tag(batch, i);
            if (tag == ChangeEncoder.ROWS) {
                applier.addRows(batch, i, false);
            } else if (tag == ChangeEncoder.DDL) {
                applier.follow(batch, i);
            } else if (applier.isFull()) {
                applier.commit(batch, batch.bookmarkAfter(i));
            }
        }
    }

    private void addRest(SinkBatch batch, int from) {
        for (int i = from; i < batch.size(); i++) {
            applier.addRows(batch, i, false);
        }
        if (applier.isSerial()) {
            target.send();
        }
    }

    /** While the target works on earlier groups, waiting costs this one nothing. */
    private boolean isDue() {
        return kept != null
                && applier.commits.isEmpty()
                && (applier.bytes() < BACKLOG_BYTES
                        || System.nanoTime() - kept.sinceNanos() >= END_OF_BACKLOG.toNanos()
                        || applier.ageNanos() >= MAX_GROWTH.toNanos());
    }

    private void commitWhole() throws InterruptedException {
        if (whole && kept != null) {
            whole = false;
            applier.commit(kept.batch(), kept.batch().bookmarkAfter(kept.added() - 1));
        }
    }

    private void giveBack() {
        if (kept != null) {
            whole = false;
            addRest(kept.batch(), kept.added());
            kept.written().complete(true);
            kept = null;
        }
    }

    /** A group that is committed wakes the runner itself. */
    private void wakeSoon() {
        long now = System.nanoTime();
        if (applier.commits.isEmpty() && now - wakeNanos >= 0) {
            wakeNanos = now + END_OF_BACKLOG.toNanos();
            long due = wakeNanos;
            Threads.start(term.threads().virtual(), "postgresql-timer", () -> {
                while (due - System.nanoTime() > 0) {
                    LockSupport.parkNanos(due - System.nanoTime());
                }
                term.wake();
            });
        }
    }

    private void reporting(Work work) throws InterruptedException {
        try {
            work.run();
        } catch (Refusal refusal) {
            throw new Problem(
                    Reason.CHANGE_NOT_APPLIED,
                    "A transaction cannot be applied to %s: %s. Put that right, and the stream goes on."
                            .formatted(target, refusal.why()));
        }
    }

    @Override
    public void removeDeadLetters(int beforeRound) {
        try {
            if (applier.letters != null) {
                applier.letters.remove(beforeRound);
            }
        } catch (Refusal refusal) {
            throw ownTablesRefused(refusal, target);
        }
    }

    @Override
    public boolean hasOpenTransaction() {
        return applier.hasBegun() || !applier.commits.isEmpty();
    }

    @Override
    public boolean keepsBytes() {
        return false;
    }

    @Override
    public void ping() throws InterruptedException {
        applier.ping();
    }

    @Override
    public Boolean encrypted() {
        return target.isEncrypted();
    }

    @Override
    public void close() {
        applier.close();
    }
}
