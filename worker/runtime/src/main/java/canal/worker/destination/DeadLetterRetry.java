package canal.worker.destination;

import static java.util.stream.Collectors.toMap;

import canal.worker.buffer.WaitingLetters;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.snapshot.ChosenRows;
import canal.worker.snapshot.SnapshotRequest;
import java.util.Map;

/** A retry of dead letters is a backfill of the rows that they name. */
final class DeadLetterRetry {
    private DeadLetterRetry() {}

    /** Throws to refuse it. */
    static WaitingLetters accept(Operation.RetryDeadLetters retry, WaitingLetters letters) {
        if (letters.count() == 0) {
            throw new Problem(Reason.INVALID_SPEC, "No dead letters are waiting.");
        }
        return letters.takenBy(retry.name());
    }

    /** The request of a retry has no tables until it is given those of the letters that it has taken. */
    static SnapshotRequest narrowed(SnapshotRequest request, WaitingLetters letters) {
        if (request.rows() == null) {
            return request;
        }
        Map<TableName, ChosenRows> rows = letters.retry().equals(request.name())
                ? letters.taken().tables().stream()
                        .collect(toMap(WaitingLetters.Table::name, WaitingLetters.Table::rows))
                : Map.of();
        return new SnapshotRequest(request.name(), request.tables().and(rows::containsKey), request.bounds(), rows);
    }
}
