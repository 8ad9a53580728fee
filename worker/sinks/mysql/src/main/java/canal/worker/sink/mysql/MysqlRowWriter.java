package canal.worker.sink.mysql;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.RowWriter;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import java.util.Optional;

/** Owns the connection that a {@link BatchApplier} works on, and reports its failures as the sink's. */
final class MysqlRowWriter implements RowWriter {
    private final SinkTerm term;
    private final TargetConnection target;
    private final BatchApplier applier;

    private MysqlRowWriter(MysqlSettings settings, SinkTerm term, TargetConnection target) {
        this.term = term;
        this.target = target;
        try {
            applier = new BatchApplier(settings, term, target);
        } catch (RuntimeException | Error e) {
            term.addFailureDetail(target.withheld());
            target.close();
            throw e;
        }
    }

    static MysqlRowWriter open(MysqlSettings settings, SinkTerm term) {
        try {
            return new MysqlRowWriter(settings, term, new TargetConnection(settings.target()));
        } catch (Problem problem) {
            throw asSinkProblem(problem);
        }
    }

    @Override
    public Optional<SinkBookmark> bookmark() {
        return applier.bookmark();
    }

    @Override
    public void apply(SinkBatch batch) throws InterruptedException {
        try {
            applier.apply(batch);
        } catch (Problem problem) {
            throw failed(problem);
        }
    }

    @Override
    public void removeDeadLetters(int beforeRound) {
        onTarget(() -> applier.removeDeadLetters(beforeRound));
    }

    @Override
    public boolean hasOpenTransaction() {
        return applier.isInTransaction();
    }

    @Override
    public void ping() {
        onTarget(() -> target.execute("DO 0"));
    }

    @Override
    public Boolean encrypted() {
        return target.isEncrypted();
    }

    @Override
    public void close() {
        applier.close();
        target.close();
    }

    private void onTarget(Runnable call) {
        try {
            call.run();
        } catch (Problem problem) {
            throw failed(problem);
        }
    }

    private Problem failed(Problem problem) {
        term.addFailureDetail(target.withheld());
        return asSinkProblem(problem);
    }

    /** The MySQL client was written for sources, so its reasons name the source. */
    private static Problem asSinkProblem(Problem problem) {
        return switch (problem.reason()) {
            case SOURCE_UNREACHABLE -> new Problem(Reason.SINK_UNREACHABLE, problem.getMessage());
            case SOURCE_ERROR, LOGIN_REFUSED, HOST_BLOCKED, TLS_FAILED ->
                new Problem(Reason.SINK_FAILED, problem.getMessage());
            default -> problem;
        };
    }
}
