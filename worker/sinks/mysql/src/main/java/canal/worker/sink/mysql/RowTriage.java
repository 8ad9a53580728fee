package canal.worker.sink.mysql;

import canal.worker.binlog.BinlogPosition;
import canal.worker.row.RowOperation;
import canal.worker.sink.DeadLetters;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.mysql.Attempts.Refusal;
import canal.worker.sink.mysql.RowStatementWriter.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Applies rows, has conflicts resolved, and makes dead letters of the rows that the target still refuses. A run of events is
 * tried as a whole under a savepoint, and halved at a refusal, so that good rows keep sharing round trips.
 */
final class RowTriage {
    /** Halving so few takes more round trips than it saves. */
    private static final int FEW_EVENTS = 4;

    /** How many events share a commit after a conflict, and at most while other writers may be waiting for their rows. */
    private static final int MIN_WINDOW = 16;

    private static final int MAX_WINDOW = 1 << 14;

    private record Event(int index, ApplyInstruction.Rows rows) {}

    private final Attempts attempts;
    private final RowStatementWriter rows;
    private final Conflicts conflicts;
    private final SourceTables sources;
    private final @Nullable DeadLetters letters;
    private final @Nullable LetterTable table;
    private final List<Event> pending = new ArrayList<>();
    private int window = 4 * MIN_WINDOW;

    /** @param letters null unless the spec asks for dead letters, and so is their table */
    RowTriage(
            Attempts attempts,
            Conflicts conflicts,
            SourceTables sources,
            @Nullable DeadLetters letters,
            @Nullable LetterTable table) {
        this.attempts = attempts;
        this.rows = attempts.rows();
        this.conflicts = conflicts;
        this.sources = sources;
        this.letters = letters;
        this.table = table;
    }

    /** @param index of its change in the batch that {@link #flush} will be given */
    void add(int index, ApplyInstruction.Rows event) {
        pending.add(new Event(index, event));
    }

    /** Resolving takes round trips, and a long transaction would hold up the target's other writers or deadlock with them. */
    boolean isDue() {
        return pending.size() >= window && conflicts.areExpected();
    }

    /** Applies what has been added, in the open transaction. */
    void flush(SinkBatch batch) {
        if (!pending.isEmpty()) {
            int grown = Math.min(pending.size() < window ? window : 2 * window, MAX_WINDOW);
            window = apply(batch, pending) ? grown : MIN_WINDOW;
            pending.clear();
        }
    }

    /** Call it before COMMIT. */
    void store() throws InterruptedException {
        if (letters != null) {
            letters.store();
        }
    }

    void remove(String streamId, int beforeRound) {
        if (table != null) {
            table.remove(streamId, beforeRound);
        }
    }

    /** Returns whether the target has taken all rows as they are. */
    private boolean apply(SinkBatch batch, List<Event> events) {
        if (attempts.of(() -> events.forEach(event -> add(batch, event))).isEmpty()) {
            return true;
        }
        events.forEach(event -> event.rows().rows().rewind());
        if (events.size() > FEW_EVENTS) {
            apply(batch, events.subList(0, events.size() / 2));
            apply(batch, events.subList(events.size() / 2, events.size()));
        } else if (events.size() > 1) {
            events.forEach(event -> apply(batch, List.of(event)));
        } else {
            applyEachRow(batch, events.getFirst());
        }
        return false;
    }

    private void add(SinkBatch batch, Event event) {
        BinlogPosition position = batch.position(event.index());
        if (!conflicts.mustNotOverwrite(event.rows())) {
            rows.add(event.rows(), position, batch.isRowByRow());
        } else if (event.rows().offset() == ApplyInstruction.SNAPSHOT) {
            var copied = new ArrayList<Row>();
            rows.forEachRow(event.rows(), position, copied::add);
            conflicts.compare(copied);
        } else {
            rows.forEachRow(event.rows(), position, row -> rows.write(RowChange.certain(row), batch.isRowByRow()));
        }
    }

    private void applyEachRow(SinkBatch batch, Event event) {
        boolean guarded = conflicts.mustNotOverwrite(event.rows());
        rows.forEachRow(event.rows(), batch.position(event.index()), row -> {
            conflicts.onNextRow();
            apply(batch, event.index(), guarded ? RowChange.certain(row) : row, guarded);
        });
        conflicts.onNextRow();
    }

    /** @param inDoubt whether the row {@linkplain RowChange#certain stands for} one that is */
    private void apply(SinkBatch batch, int index, Row row, boolean inDoubt) {
        Optional<Refusal> refusal = attempts.of(() -> rows.write(row, false));
        if (refusal.isPresent() && row.event().inDoubt() && row.event().operation() == RowOperation.UPDATE) {
            refusal = attempts.of(() -> rows.write(row, true));
        }
        refusal = refusal.flatMap(first -> conflicts.resolve(attempts, row, inDoubt, first, batch, index));
        if (refusal.isEmpty()) {
            return;
        }
        if (letters == null || table == null) {
            throw attempts.stop(refusal.get());
        }
        if (row.event().operation() == RowOperation.DELETE) {
            requireGone(row, refusal.get());
            return;
        }
        if (row.event().operation() == RowOperation.UPDATE) {
            refusal = afterRefusedUpdate(row, refusal.get(), batch.source(index));
        }
        if (refusal.isPresent()) {
            table.add(letters.refuse(
                    batch, index, row.requireDraft(), refusal.get().words()));
        }
    }

    /** Returns the refusal, unless the row was one that the target lacked and now takes. */
    private Optional<Refusal> afterRefusedUpdate(Row row, Refusal refusal, String source) {
        // A retry deletes nothing, and no later change or cascade would find the old version where it is.
        if (row.changesIdentity()
                || row.mayChangeAny(sources.cascadingColumns(source, row.table().source()))) {
            attempts.of(() -> rows.removeOldVersion(row)).ifPresent(another -> requireGone(row, another));
        }
        if (!rows.mayLack(row) || !row.isWhole()) {
            return Optional.of(refusal);
        }
        return attempts.of(() -> rows.insertWhole(row))
                .map(second -> refusal.why().equals(StatementBatch.NO_SUCH_ROW) ? second : refusal);
    }

    /** A delete is never a letter, since a retry cannot read a row that is gone. */
    private void requireGone(Row row, Refusal refusal) {
        boolean gone = refusal.why().equals(StatementBatch.NO_SUCH_ROW)
                ? row.table().hasKey() || rows.mayLack(row)
                : ServerErrorRedactor.isAboutAValue(refusal.why());
        if (!gone) {
            throw attempts.stop(refusal);
        }
    }
}
