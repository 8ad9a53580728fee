package canal.worker.sink;

import canal.worker.buffer.Batch;
import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.GroupCursor;
import canal.worker.buffer.WaitingLetters;
import canal.worker.change.ChangeKind;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.snapshot.ChosenRows;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** What the runner does for dead letters that are waiting, whichever sink has made them. */
record DeadLetterUpkeep(ChangeBuffer changeBuffer) {
    /** A RENAME or a partition exchange takes refused rows to another table, so a retry must read that too. */
    void follow(Batch batch) {
        WaitingLetters letters = changeBuffer.letters();
        if (letters.count() == 0) {
            return;
        }
        List<WaitingLetters.Table> tables = batch.entries().stream()
                .filter(change ->
                        change.kind() == ChangeKind.TABLE_DDL && change.tables().size() > 1)
                .filter(change -> change.tables().stream().anyMatch(letters::concern))
                .flatMap(change -> change.tables().stream())
                .map(table -> new WaitingLetters.Table(table.schema(), table.table(), ChosenRows.ALL))
                .toList();
        if (!tables.isEmpty()) {
            var _ = changeBuffer.changeLetters(now -> now.plus(0, tables, Map.of()));
        }
    }

    /** Removes the letters of a retry once the target has confirmed all of its rows. */
    void endRetry(SinkConnection connection) throws InterruptedException {
        WaitingLetters letters = changeBuffer.letters();
        if (letters.retry().isEmpty() || connection.hasOpenTransaction()) {
            return;
        }
        GroupCursor confirmed = changeBuffer.confirmed();
        if (IntStream.range(0, confirmed.sources().size())
                .allMatch(source -> confirmed.cursor(source).snapshot().finished().stream()
                        .anyMatch(totals -> totals.request().equals(letters.retry())))) {
            connection.removeDeadLetters(letters.round());
            var _ = changeBuffer.changeLetters(WaitingLetters::afterRetry);
        }
    }

    Optional<Warnings.Warning> warning() {
        return changeBuffer.letters().count() == 0
                ? Optional.empty()
                : Optional.of(
                        new Warnings.Warning(
                                Reason.DEAD_LETTERS,
                                "The target has refused rows, and lacks them or has older versions. Their dead letters say why. Put the cause right, and add retryDeadLetters to spec.operations."));
    }
}
