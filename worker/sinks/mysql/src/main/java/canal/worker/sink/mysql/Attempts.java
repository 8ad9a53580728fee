package canal.worker.sink.mysql;

import canal.worker.problem.Problem;
import java.util.Optional;

/** Writes rows under a savepoint, so that the open transaction outlives a refusal. */
record Attempts(TargetConnection target, StatementBatch statements, RowStatementWriter rows) {
    /**
     * @param words the target's own, which may quote values
     * @param detail for the worker's log, should the stream stop here
     */
    record Refusal(String why, String words, Problem problem, String detail) {
        boolean isDuplicate() {
            return why.startsWith("error 1062");
        }
    }

    /** Undoes the statements if the target refuses a row. Any other failure is thrown. */
    Optional<Refusal> of(Runnable writing) {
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
            Refusal refusal = refusal(why, problem);
            statements.discard();
            if (statements.roundTrips() > before) {
                statements.add("ROLLBACK TO SAVEPOINT attempt");
                // The refusal may have come while the session was lax.
                statements.add(SqlText.ROW_SETTINGS);
            }
            return Optional.of(refusal);
        }
    }

    /** For a problem that has just been made. */
    Refusal refusal(String why, Problem problem) {
        String detail = target.withheld();
        return new Refusal(why, target.takeWords().orElse(why), problem, detail);
    }

    /** The problem with which to stop the stream. */
    Problem stop(Refusal refusal) {
        target.withhold(refusal.detail());
        return refusal.problem();
    }
}
