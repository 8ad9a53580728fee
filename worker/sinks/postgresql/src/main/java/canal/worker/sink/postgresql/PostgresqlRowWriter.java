package canal.worker.sink.postgresql;

import canal.api.DeadLettersSpec;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.RowWriter;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.postgresql.ddl.DdlPlan;
import canal.worker.sink.postgresql.ddl.DdlRunner;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.RecordJson;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.rows.EncodedRows;
import canal.worker.sink.postgresql.rows.RowApplier;
import canal.worker.sink.postgresql.server.BookmarkRow;
import canal.worker.sink.postgresql.server.LetterTable;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetTables;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies batches over one connection. All source transactions that end in a batch share one commit. */
final class PostgresqlRowWriter implements RowWriter {
    /** A transaction holds locks on each of its tables, and a server has room for only a few thousand. */
    private static final int MAX_TABLES_IN_A_COMMIT = 100;

    private static final int MAX_UNTRIED = 500;

    /** A user may alter the target's tables in a way that no error reveals. */
    private static final Duration TRUST_IN_CATALOG = Duration.ofSeconds(30);

    private final TargetConnection target;
    private final BookmarkRow bookmark;
    private final @Nullable LetterTable letters;
    private final TargetTables tables;
    private final RowApplier rows;
    private final DdlRunner ddl;

    /** With dead letters, the changes that are still to be tried together under a savepoint. */
    private final List<Integer> untried = new ArrayList<>();

    private long catalogReadNanos = System.nanoTime();

    private PostgresqlRowWriter(PostgresqlSettings settings, Mapping mapping, SinkTerm term, TargetConnection target) {
        this.target = target;
        bookmark = new BookmarkRow(settings.bookmarkTable(), settings.destination(), term, target);
        DeadLettersSpec wanted = settings.spec().deadLetters();
        letters = wanted == null
                ? null
                : new LetterTable(settings.letterTable().orElseThrow(), wanted.limit(), term, target);
        tables = new TargetTables(target, mapping);
        rows = new RowApplier(target, tables, mapping, settings.rows(), term, bookmark, letters);
        ddl = new DdlRunner(target, tables, mapping, bookmark);
    }

    /** Claims the bookmark, which fences earlier leaders. */
    static PostgresqlRowWriter open(PostgresqlSettings settings, Mapping mapping, SinkTerm term) {
        var target = new TargetConnection(settings.target());
        try {
            return new PostgresqlRowWriter(settings, mapping, term, target);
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
        bookmark.copies().ask();
        return bookmark.bookmark();
    }

    @Override
    public void apply(SinkBatch batch) throws InterruptedException {
        if (System.nanoTime() - catalogReadNanos > TRUST_IN_CATALOG.toNanos()) {
            forgetTables();
        }
        try {
            applyChanges(batch);
        } catch (Refusal refusal) {
            throw new Problem(
                    Reason.CHANGE_NOT_APPLIED,
                    "A transaction cannot be applied to %s: %s. Put that right, and the stream goes on."
                            .formatted(target, refusal.why()));
        }
    }

    private void applyChanges(SinkBatch batch) throws InterruptedException {
        int lastCommit = batch.size() - 1;
        while (lastCommit >= 0 && batch.bytes(lastCommit).get() != ChangeEncoder.COMMIT) {
            lastCommit--;
        }
        for (int i = 0; i < batch.size(); i++) {
            ByteBuffer change = batch.bytes(i);
            byte tag = change.get();
            if (tag == ChangeEncoder.ROWS) {
                target.begin();
                if (letters == null) {
                    add(batch, i, batch.isRowByRow());
                } else {
                    untried.add(i);
                    if (untried.size() >= MAX_UNTRIED) {
                        flush(batch);
                    }
                }

            } else if (tag == ChangeEncoder.DDL) {
                follow(RecordJson.read(change, DdlPlan.class), batch, i);
            } else if (i == lastCommit || batch.isRowByRow() || rows.tablesTouched() >= MAX_TABLES_IN_A_COMMIT) {
                commit(batch, batch.bookmarkAfter(i));
            }
        }
        flush(batch);
    }

    private void add(SinkBatch batch, int index, boolean rowByRow) {
        var place = new RowApplier.Place(batch, index, rowByRow);
        for (ByteBuffer change = batch.bytes(index); change.hasRemaining() && change.get() == ChangeEncoder.ROWS; ) {
            rows.add(EncodedRows.read(change), place);
        }
    }

    private void flush(SinkBatch batch) {
        if (!untried.isEmpty()) {
            sift(batch, untried);
            untried.clear();
        }
        rows.flush();
    }

    /** Halves the changes at each refusal, so that good rows keep sharing statements and nothing is read twice. */
    private void sift(SinkBatch batch, List<Integer> changes) {
        Optional<Refusal> refusal = target.attempt(() -> {
            changes.forEach(index -> add(batch, index, false));
            rows.flush();
        });
        if (refusal.isEmpty()) {
            return;
        }
        forgetTables();
        if (changes.size() == 1) {
            add(batch, changes.getFirst(), true);
        } else {
            sift(batch, changes.subList(0, changes.size() / 2));
            sift(batch, changes.subList(changes.size() / 2, changes.size()));
        }
    }

    /** What came before is committed first, so that a stop at this statement holds back nothing else. */
    private void follow(DdlPlan plan, SinkBatch batch, int index) throws InterruptedException {
        commit(batch, batch.bookmarkBefore(index));
        target.begin();
        ddl.run(plan);
        commit(batch, batch.bookmarkAfter(index));
        forgetTables();
        bookmark.copies().ask();
    }

    private void commit(SinkBatch batch, SinkBookmark reached) throws InterruptedException {
        if (!target.isInTransaction()) {
            return;
        }
        flush(batch);
        bookmark.moveTo(reached);
        if (letters != null) {
            letters.store();
        }
        target.commit();
        rows.endTransaction();
        batch.onCommitted(reached);
    }

    private void forgetTables() {
        tables.forget();
        rows.forget();
        catalogReadNanos = System.nanoTime();
    }

    @Override
    public void removeDeadLetters(int beforeRound) {
        try {
            if (letters != null) {
                letters.remove(beforeRound);
            }
        } catch (Refusal refusal) {
            throw ownTablesRefused(refusal, target);
        }
    }

    @Override
    public boolean hasOpenTransaction() {
        return target.isInTransaction();
    }

    @Override
    public void ping() {
        target.ping();
        if (!target.isInTransaction()) {
            bookmark.copies().review();
        }
    }

    @Override
    public Boolean encrypted() {
        return target.isEncrypted();
    }

    @Override
    public void close() {
        rows.rest();
        target.close();
    }
}
