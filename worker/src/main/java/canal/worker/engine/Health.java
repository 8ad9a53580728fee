package canal.worker.engine;

import canal.worker.binlog.Position;
import canal.worker.problem.Problem;
import canal.worker.problem.Warnings;
import java.util.List;
import java.util.Optional;

/**
 * How a worker is doing at one moment.
 *
 * @param epoch 0 unless it leads
 * @param streaming whether it reads its source and nothing blocks it
 */
public record Health(
        long epoch,
        boolean streaming,
        Optional<Problem> problem,
        List<Warnings.Warning> warnings,
        List<Reading> sources,
        List<Consuming> consumers) {

    public record Reading(String source, Position position, long lagSeconds) {}

    public record Consuming(String id, String filter, Position position, long lagSeconds) {}

    public static Health idle(long epoch, Optional<Problem> problem) {
        return new Health(epoch, false, problem, List.of(), List.of(), List.of());
    }
}
