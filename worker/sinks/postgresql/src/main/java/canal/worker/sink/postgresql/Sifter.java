package canal.worker.sink.postgresql;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.postgresql.mapping.Refusal;

/**
 * Applies a batch in which the target may refuse rows. It tries many changes under a savepoint, and halves them at each
 * refusal, so that good rows keep sharing statements and nothing is read twice. All of it is serial.
 */
record Sifter(Applier applier, SinkBatch batch) {
    private static final int MAX_TRIED = 1000;

    void run() throws InterruptedException {
        int whole = ChangeEncoder.endOfTransactions(batch, 0, batch.size());
        for (int from = 0; from < batch.size(); ) {
            if (ChangeEncoder.tag(batch, from) == ChangeEncoder.DDL) {
                applier.follow(batch, from++);
                continue;
            }
            int to = from + 1;
            while (to < Math.min(batch.size(), from + MAX_TRIED) && ChangeEncoder.tag(batch, to) != ChangeEncoder.DDL) {
                to++;
            }
            int end = ChangeEncoder.endOfTransactions(batch, from, to);
            to = end > from ? end : to;
            sift(from, to, whole);
            from = to;
        }
    }

    /** These changes end with a commit or have none, so all before a refused transaction can be committed. */
    private void sift(int from, int to, int whole) throws InterruptedException {
        boolean commits = ChangeEncoder.tag(batch, to - 1) == ChangeEncoder.COMMIT;
        boolean hasRows = to - from > 1 || !commits;
        if (!hasRows || applier.attempt(() -> addRows(from, to)).isEmpty()) {
            if (commits && (to == whole || batch.isRowByRow() || applier.isFull())) {
                applier.commit(batch, batch.bookmarkAfter(to - 1));
            }
        } else if (to - from == 1) {
            applier.addRows(batch, from, true);
            applier.flush();
        } else {
            int middle = middle(from, to);
            sift(from, middle, whole);
            sift(middle, to, whole);
        }
    }

    /** Between two transactions, if there are several. */
    private int middle(int from, int to) {
        int half = (from + to) / 2;
        int before = ChangeEncoder.endOfTransactions(batch, from, half);
        if (before > from) {
            return before;
        }
        for (int i = half; i < to - 1; i++) {
            if (ChangeEncoder.tag(batch, i) == ChangeEncoder.COMMIT) {
                return i + 1;
            }
        }
        return half;
    }

    private void addRows(int from, int to) {
        try {
            for (int i = from; i < to; i++) {
                if (ChangeEncoder.tag(batch, i) == ChangeEncoder.ROWS) {
                    applier.addRows(batch, i, false);
                }
            }
        } catch (Problem problem) {
            // It is thrown again once the change is tried alone.
            if (problem.reason() == Reason.CHANGE_NOT_APPLIED || problem.reason() == Reason.CASCADES_NOT_LOGGED) {
                throw Refusal.ofTable("it stops the stream");
            }
            throw problem;
        }
    }
}
