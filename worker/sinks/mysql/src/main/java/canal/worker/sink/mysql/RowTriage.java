package canal.worker.sink.mysql;

import canal.worker.problem.Problem;
import canal.worker.row.RowOperation;
import canal.worker.sink.DeadLetters;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.mysql.RowStatementWriter.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Applies rows, and makes dead letters of those that the target refuses. A run of events is tried as a whole under a
 * savepoint, and halved at a refusal, so that good rows keep sharing round trips.
 */
final class RowTriage {
    /** Halving so few takes more round trips than it saves. */
    private static final int FEW_EVENTS = 4;

    private record Event(int index, ApplyInstruction.Rows rows) {}

    /** @param words the target's own, which may quote values */
    private record Refusal(String why, String words, Problem problem) {}

    private final TargetConnection target;
    private final StatementBatch statements;
    private final RowStatementWriter rows;
    private final SourceTables sources;
    private final DeadLetters letters;
    private final LetterTable table;
    private final List<Event> pending = new ArrayList<>();

    RowTriage(
            TargetConnection target,
            StatementBatch statements,
            RowStatementWriter rows,
            SourceTables sources,
            DeadLetters letters,
            LetterTable table) {
        this.target = target;
        this.statements = statements;
        this.rows = rows;
        this.sources = sources;
        this.letters = letters;
        this.table = table;
    }

    /** @param index of its change in the batch that {@link #flush} will be given */
    void add(int index, ApplyInstruction.Rows event) {
        pending.add(new Event(index, event));
    }

    /** Applies what has been added, in the open transaction. */
    void flush(SinkBatch batch) {
        if (!pending.isEmpty()) {
            apply(batch, pending);
            pending.clear();
        }
    }

    /** Call it before COMMIT. */
    void store() throws InterruptedException {
        letters.store();
    }

    void remove(String streamId, int beforeRound) {
        table.remove(streamId, beforeRound);
    }

    private void apply(SinkBatch batch, List<Event> events) {
        Runnable together = () ->
                events.forEach(event -> rows.add(event.rows(), batch.position(event.index()), batch.isRowByRow()));
        if (attempt(together).isEmpty()) {
            return;
        }
        events.forEach(event -> event.rows().rows().rewind());
        if (events.size() > FEW_EVENTS) {
            apply(batch, events.subList(0, events.size() / 2));
            apply(batch, events.subList(events.size() / 2, events.size()));
        } else {
            events.forEach(event -> rows.forEachRow(
                    event.rows(), batch.position(event.index()), row -> apply(batch, event.index(), row)));
        }
    }

    private void apply(SinkBatch batch, int index, Row row) {
        Optional<Refusal> refusal = attempt(() -> rows.write(row, false));
        if (refusal.isPresent() && row.event().inDoubt() && row.event().operation() == RowOperation.UPDATE) {
            refusal = attempt(() -> rows.write(row, true));
        }
        if (refusal.isPresent() && row.event().operation() == RowOperation.DELETE) {
            requireGone(row, refusal.get());
            return;
        }
        if (refusal.isPresent() && row.event().operation() == RowOperation.UPDATE) {
            refusal = afterRefusedUpdate(row, refusal.get(), batch.source(index));
        }
        refusal.ifPresent(last -> table.add(letters.refuse(batch, index, row.requireDraft(), last.words())));
    }

    /** Returns the refusal, unless the row was one that the target lacked and now takes. */
    private Optional<Refusal> afterRefusedUpdate(Row row, Refusal refusal, String source) {
        // A retry deletes nothing, and no later change or cascade would find the old version where it is.
        if (row.changesIdentity()
                || row.mayChangeAny(sources.cascadingColumns(source, row.table().source()))) {
            attempt(() -> rows.removeOldVersion(row)).ifPresent(another -> requireGone(row, another));
        }
        if (!rows.mayLack(row) || !row.isWhole()) {
            return Optional.of(refusal);
        }
        return attempt(() -> rows.insertWhole(row))
                .map(second -> refusal.why().equals(StatementBatch.NO_SUCH_ROW) ? second : refusal);
    }

    /** A delete is never a letter, since a retry cannot read a row that is gone. */
    private void requireGone(Row row, Refusal refusal) {
        boolean gone = refusal.why().equals(StatementBatch.NO_SUCH_ROW)
                ? row.table().hasKey() || rows.mayLack(row)
                : ServerErrorRedactor.isAboutAValue(refusal.why());
        if (!gone) {
            throw refusal.problem();
        }
    }

    /** Undoes the statements if the target refuses a row. Any other failure is thrown. */
    private Optional<Refusal> attempt(Runnable writing) {
        statements.send();
        long before = statements.roundTrips();
        statements.add("SAVEPOINT attempt");
        try {
            writing.run();
            statements.send();
            return Optional.empty();
        } catch (Problem problem) {
            String why = rows.causeOf(problem)
                    .filter(ServerErrorRedactor::isAboutTheRow)
                    .orElseThrow(() -> problem);
            String words = target.takeWords().orElse(why);
            statements.discard();
            if (statements.roundTrips() > before) {
                statements.add("ROLLBACK TO SAVEPOINT attempt");
                // The refusal may have come while the session was lax.
                statements.add(SqlText.ROW_SETTINGS);
            }
            return Optional.of(new Refusal(why, words, problem));
        }
    }
}
