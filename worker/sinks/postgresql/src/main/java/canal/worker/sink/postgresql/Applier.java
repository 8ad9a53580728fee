package canal.worker.sink.postgresql;

import canal.api.DeadLettersSpec;
import canal.worker.bytes.MemoryBudget;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.postgresql.ddl.DdlPlan;
import canal.worker.sink.postgresql.ddl.DdlRunner;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.RecordJson;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.rows.EncodedRows;
import canal.worker.sink.postgresql.rows.PendingTables;
import canal.worker.sink.postgresql.rows.RowApplier;
import canal.worker.sink.postgresql.server.BookmarkRow;
import canal.worker.sink.postgresql.server.Connections;
import canal.worker.sink.postgresql.server.FilledTables;
import canal.worker.sink.postgresql.server.LetterTable;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetTables;
import canal.worker.sink.shard.MergedTables;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Builds the target's next transaction from whole transactions of the source's.
 *
 * <p>Its rows wait in memory, and go to the {@link CommitQueue} as one group. If one of them needs to read the target, or
 * they outgrow their memory, the transaction becomes <em>serial</em>: it waits for all earlier ones, and goes on over the
 * bookmark's connection, on this thread.
 */
final class Applier implements AutoCloseable {
    /** A transaction holds locks on each of its tables, and a server has room for only a few thousand. */
    private static final int MAX_TABLES_IN_A_COMMIT = 100;

    /** Each commit checks what could change a value. The rest, such as an index that has gone, only costs speed. */
    private static final Duration TRUST_IN_CATALOG = Duration.ofMinutes(10);

    private static final int HUGE_CHANGE_BYTES = 4 * 1024 * 1024;

    final BookmarkRow bookmark;
    final @Nullable LetterTable letters;
    final CommitQueue commits;
    final TargetTables tables;

    private final TargetConnection target;
    private final PendingTables pending;
    private final RowApplier rows;
    private final DdlRunner ddl;
    private boolean begun;
    private boolean serial;
    private long begunNanos;
    private long catalogReadNanos = System.nanoTime();

    /** Claims the bookmark, which fences earlier leaders. */
    Applier(
            PostgresqlSettings settings,
            Mapping mapping,
            @Nullable MergedTables merged,
            SinkTerm term,
            TargetConnection target) {
        this.target = target;
        bookmark = new BookmarkRow(settings.bookmarkTable(), settings.destination(), term, target);
        DeadLettersSpec wanted = settings.spec().deadLetters();
        letters = wanted == null
                ? null
                : new LetterTable(settings.letterTable().orElseThrow(), wanted.limit(), term, target);
        tables = new TargetTables(target, mapping, new FilledTables(settings.bookmarkTable(), term.streamId(), target));
        long memory = Math.min(term.bufferBytes(), MemoryBudget.current().encodedBytes());
        commits = new CommitQueue(
                new Connections(
                        target, settings.target(), bookmark, term.threads().virtual()),
                new Width(settings.spec().connections(), target.roundTrip(), System.nanoTime()),
                bookmark,
                term,
                memory);
        pending = new PendingTables(target, tables, mapping, merged, memory * 3 / 4, this::becomeSerial);
        rows = new RowApplier(target, tables, pending, mapping, settings.rows(), term, bookmark, letters);
        ddl = new DdlRunner(target, tables, mapping, bookmark);
    }

    /** Whether it has changes that are neither committed nor in the queue. */
    boolean hasBegun() {
        return begun;
    }

    boolean isSerial() {
        return serial;
    }

    /** Whether it should end with the source's current transaction. */
    boolean isFull() {
        return pending.bytes() >= commits.groupBytes() || pending.touched() >= MAX_TABLES_IN_A_COMMIT;
    }

    long bytes() {
        return pending.bytes();
    }

    long ageNanos() {
        return System.nanoTime() - begunNanos;
    }

    /** @param rowByRow whether each row is sent by itself, so that a refusal names the very row */
    void addRows(SinkBatch batch, int index, boolean rowByRow) {
        if (!begun) {
            begun = true;
            begunNanos = System.nanoTime();
        }
        var place = new RowApplier.Place(batch, index, rowByRow);
        ByteBuffer change = batch.bytes(index);
        if (change.remaining() > HUGE_CHANGE_BYTES) {
            flush();
            shrink();
        }
        byte[] bytes = change.array();
        int end = change.arrayOffset() + change.limit();
        for (int at = change.arrayOffset() + change.position(); at < end && bytes[at] == ChangeEncoder.ROWS; ) {
            var event = new EncodedRows(bytes, at + 1);
            rows.add(event, place);
            at = event.end();
        }
    }

    /** What came before is committed first, so that a stop at this statement holds back nothing else. */
    void follow(SinkBatch batch, int index) throws InterruptedException {
        ByteBuffer change = batch.bytes(index);
        change.get();
        commit(batch, batch.bookmarkBefore(index));
        becomeSerial();
        ddl.run(RecordJson.read(change, DdlPlan.class));
        commit(batch, batch.bookmarkAfter(index));
        forgetTables();
        bookmark.copies().ask();
    }

    /** Sends all rows that wait, and so becomes serial if it has any. */
    void flush() {
        if (begun) {
            pending.flush();
            rows.rest();
        }
    }

    /** Sends what the action adds, and undoes it if that is refused. No other rows may be waiting. */
    Optional<Refusal> attempt(Runnable action) {
        becomeSerial();
        Optional<Refusal> refusal = target.attempt(() -> {
            action.run();
            flush();
        });
        if (refusal.isPresent()) {
            forgetTables();
        }
        return refusal;
    }

    /** Commits a serial transaction, and queues any other. */
    void commit(SinkBatch batch, SinkBookmark reached) throws InterruptedException {
        if (!begun) {
            return;
        }
        if (serial) {
            flush();
            if (letters != null) {
                letters.store();
            }
            bookmark.commit(reached, target);
            batch.onCommitted(reached);
        } else {
            commits.add(pending.take(), reached, batch.reporting(reached));
        }
        begun = false;
        serial = false;
        pending.endTransaction();
        if (System.nanoTime() - catalogReadNanos > TRUST_IN_CATALOG.toNanos()) {
            forgetTables();
        }
    }

    void shrink() {
        pending.shrink();
    }

    void becomeSerial() {
        if (!serial) {
            commits.awaitAll();
            target.begin();
            serial = true;
            begun = true;
        }
    }

    void ping() throws InterruptedException {
        if (commits.isEmpty()) {
            target.ping();
            commits.rest();
            if (!begun) {
                bookmark.copies().ask();
            }
        }
    }

    @Override
    public void close() {
        rows.rest();
        commits.close();
    }

    void forgetTables() {
        pending.forget();
        catalogReadNanos = System.nanoTime();
    }
}
