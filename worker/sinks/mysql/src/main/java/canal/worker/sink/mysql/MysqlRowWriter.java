package canal.worker.sink.mysql;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.sink.RowWriter;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.shard.MergedTables;
import canal.worker.sink.shard.ShardPolicy;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Owns the connection that a {@link BatchApplier} works on, and reports its failures as the sink's. */
final class MysqlRowWriter implements RowWriter {
    private final SinkTerm term;
    private final TargetConnection target;
    private final BatchApplier applier;
    private final LoopBreaker loops;
    private final LongConsumer onConflicts;
    private final @Nullable MysqlShards shards;

    private MysqlRowWriter(
            MysqlSettings settings,
            @Nullable ShardPolicy policy,
            SinkTerm term,
            TargetConnection target,
            Warnings warnings,
            LongConsumer onConflicts) {
        this.onConflicts = onConflicts;
        this.term = term;
        this.target = target;
        try {
            MergedTables merged = policy == null ? null : new MergedTables(policy);
            applier = new BatchApplier(settings, merged, term, target, warnings);
            shards = merged == null ? null : applier.merging(merged, term);
            loops = new LoopBreaker(settings, applier, shards == null ? applier::apply : shards::applyAll);
            onConflicts.accept(applier.marks().memory().conflicts());
        } catch (RuntimeException | Error e) {
            term.addFailureDetail(target.withheld());
            target.close();
            throw e;
        }
    }

    /** @param onConflicts is given the count of resolved conflicts that the target has committed */
    static MysqlRowWriter open(
            MysqlSettings settings,
            @Nullable ShardPolicy policy,
            SinkTerm term,
            Warnings warnings,
            LongConsumer onConflicts) {
        try {
            return new MysqlRowWriter(
                    settings, policy, term, new TargetConnection(settings.target()), warnings, onConflicts);
        } catch (Problem problem) {
            throw asSinkProblem(problem);
        }
    }

    @Override
    public Optional<SinkBookmark> bookmark() throws InterruptedException {
        try {
            return shards == null ? applier.bookmark() : shards.bookmark();
        } catch (Problem problem) {
            throw failed(problem);
        }
    }

    @Override
    public void apply(SinkBatch batch) throws InterruptedException {
        try {
            loops.apply(batch);
            if (!applier.isInTransaction()) {
                onConflicts.accept(applier.marks().memory().conflicts());
            }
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
    public void ping() throws InterruptedException {
        onTarget(() -> target.execute("DO 0"));
        if (shards != null && !applier.isInTransaction()) {
            try {
                shards.copies().ask();
            } catch (Problem problem) {
                throw failed(problem);
            }
        }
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
        if (!target.withheld().isEmpty()) {
            term.addFailureDetail(target.withheld());
        }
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
