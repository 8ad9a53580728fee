package canal.worker.engine;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import canal.worker.checkpoint.Checkpoint;
import canal.worker.checkpoint.Checkpoint.Outcome;
import canal.worker.checkpoint.Checkpoint.Result;
import canal.worker.checkpoint.VerifyProgress;
import canal.worker.destination.Operation;
import canal.worker.engine.WorkerHealth.ConsumerHealth;
import canal.worker.engine.WorkerHealth.SinkHealth;
import canal.worker.engine.WorkerHealth.SourceHealth;
import canal.worker.problem.Problem;
import canal.worker.problem.Warnings.Warning;
import canal.worker.snapshot.SnapshotStatus;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Folds the health of several sinks into the destination's, which is that of the worst in each respect. */
final class HealthSummary {
    private HealthSummary() {}

    /** @param operations of each sink, in the same order */
    static WorkerHealth of(List<SinkHealth> sinks, List<List<Operation>> operations, List<Warning> more) {
        long epoch =
                sinks.stream().mapToLong(sink -> sink.health().epoch()).min().orElseThrow();
        if (epoch == 0) {
            return WorkerHealth.idle(0, Optional.empty());
        }
        return new WorkerHealth(
                epoch,
                sinks.stream().allMatch(sink -> sink.health().streaming()),
                problem(sinks),
                Optional.empty(),
                Stream.concat(warnings(sinks), more.stream()).toList(),
                grouped(sinks.stream().flatMap(sink -> sink.health().sources().stream()), SourceHealth::source)
                        .values()
                        .stream()
                        .map(HealthSummary::source)
                        .toList(),
                sinks.stream().flatMap(HealthSummary::consumers).toList(),
                outcomes(sinks, operations),
                sinks);
    }

    /** What all sinks meet is the destination's, and names none. */
    private static Optional<Problem> problem(List<SinkHealth> sinks) {
        boolean common = sinks.stream()
                        .map(sink -> sink.health().problem().map(Problem::getMessage))
                        .distinct()
                        .count()
                == 1;
        return sinks.stream()
                .flatMap(sink -> sink
                        .health()
                        .problem()
                        .map(problem -> common && sinks.size() > 1 ? problem : problem.ofSink(sink.name()))
                        .stream())
                .findFirst();
    }

    private static Stream<Warning> warnings(List<SinkHealth> sinks) {
        return sinks.stream()
                .flatMap(sink -> sink.health().warnings().stream()
                        .map(warning -> sinks.stream()
                                        .allMatch(other ->
                                                other.health().warnings().contains(warning))
                                ? warning
                                : new Warning(
                                        warning.reason(), "Sink %s: %s".formatted(sink.name(), warning.message()))))
                .distinct();
    }

    private static SourceHealth source(List<SourceHealth> readings) {
        SourceHealth slowest = readings.stream()
                .max(Comparator.comparingLong(SourceHealth::lagSeconds))
                .orElseThrow();
        return new SourceHealth(
                slowest.source(),
                slowest.address(),
                slowest.encrypted(),
                slowest.position(),
                slowest.lagSeconds(),
                readings.stream().flatMap(each -> each.untilPurge().stream()).min(Comparator.naturalOrder()),
                readings.stream().allMatch(SourceHealth::expiryKnown),
                readings.stream()
                        .flatMap(each -> Stream.ofNullable(each.lastFailover()))
                        .max(Comparator.comparingLong(Checkpoint.Failover::epochSeconds))
                        .orElse(null),
                readings.stream()
                        .flatMap(each -> each.snapshot().stream())
                        .min(Comparator.comparingInt(SnapshotStatus::percent)));
    }

    private static Stream<ConsumerHealth> consumers(SinkHealth sink) {
        return sink.health().consumers().stream()
                .map(consumer -> consumer.id().isEmpty() ? consumer.called(sink.name()) : consumer);
    }

    private record Part(Operation operation, String sink, Optional<Outcome> outcome) {
        boolean is(Result result) {
            return outcome.filter(known -> known.result() == result).isPresent();
        }
    }

    private static List<Outcome> outcomes(List<SinkHealth> sinks, List<List<Operation>> operations) {
        Stream<Part> parts = sinks.stream()
                .flatMap(sink -> operations.get(sinks.indexOf(sink)).stream()
                        .map(operation -> new Part(
                                operation,
                                sink.name(),
                                sink.health().operations().stream()
                                        .filter(outcome -> outcome.operation().equals(operation.name()))
                                        .findFirst())));
        return grouped(parts, part -> part.operation().name()).values().stream()
                .filter(all -> all.stream().allMatch(part -> part.outcome().isPresent()))
                .map(HealthSummary::outcome)
                .toList();
    }

    /** A backfill or a client may concern only some sinks. A cursor that one of them has not moved is a refusal. */
    private static Outcome outcome(List<Part> all) {
        Operation operation = all.getFirst().operation();
        List<Result> precedence = operation instanceof Operation.MoveCursor
                ? List.of(Result.REFUSED, Result.DONE)
                : List.of(Result.RUNNING, Result.DONE, Result.REFUSED);
        Result result = precedence.stream()
                .filter(each -> all.stream().anyMatch(part -> part.is(each)))
                .findFirst()
                .orElse(Result.IGNORED);
        Stream<Part> told = all.stream().filter(part -> result == Result.IGNORED || !part.is(Result.IGNORED));
        String message = grouped(told, part -> part.outcome().orElseThrow().message()).entrySet().stream()
                .map(same -> same.getValue().stream().map(Part::sink).collect(joining(", ")) + ": " + same.getKey())
                .collect(joining(" "));
        // A sink that could be verified and was not keeps the whole from being equal.
        VerifyProgress verify = all.stream()
                .flatMap(part -> Stream.ofNullable(part.outcome().orElseThrow().verify())
                        .map(own -> part.is(Result.REFUSED) ? VerifyProgress.REFUSED : own))
                .reduce(VerifyProgress::plus)
                .orElse(null);
        return new Outcome(operation.name(), result, message, verify);
    }

    private static <T> Map<String, List<T>> grouped(Stream<T> items, Function<T, String> key) {
        return items.collect(groupingBy(key, LinkedHashMap::new, toList()));
    }
}
