package canal.worker.engine;

import canal.worker.binlog.BinlogPosition;
import canal.worker.buffer.BufferStatistics;
import canal.worker.buffer.GroupCursor;
import canal.worker.buffer.WaitingLetters;
import canal.worker.checkpoint.Checkpoint;
import canal.worker.problem.Problem;
import canal.worker.problem.Warnings;
import canal.worker.sink.ClientTraffic;
import canal.worker.snapshot.SnapshotStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A worker's status at one moment.
 *
 * @param epoch 0 unless it leads
 * @param streaming whether it reads all its sources and nothing blocks it
 * @param sinks empty unless the spec lists them
 */
public record WorkerHealth(
        long epoch,
        boolean streaming,
        Optional<Problem> problem,
        Optional<Traffic> traffic,
        List<Warnings.Warning> warnings,
        List<SourceHealth> sources,
        List<ConsumerHealth> consumers,
        List<Checkpoint.Outcome> operations,
        List<SinkHealth> sinks) {

    /** @param health as if it were the destination's only sink */
    public record SinkHealth(String name, String kind, boolean sharesConnection, WorkerHealth health) {}

    public record SourceHealth(
            String source,
            String address,
            @Nullable Boolean encrypted,
            BinlogPosition position,
            long lagSeconds,
            Optional<Duration> untilPurge,
            boolean expiryKnown,
            Checkpoint.@Nullable Failover lastFailover,
            Optional<SnapshotStatus> snapshot) {}

    public record Traffic(BufferStatistics statistics, Optional<ClientTraffic.Counts> clients) {}

    public record ConsumerHealth(
            String id,
            String filter,
            GroupCursor position,
            long lagSeconds,
            @Nullable Boolean encrypted,
            WaitingLetters letters,
            long conflicts) {

        ConsumerHealth called(String name) {
            return new ConsumerHealth(name, filter, position, lagSeconds, encrypted, letters, conflicts);
        }
    }

    /** The greatest lag of any source or consumer, if anything is read. */
    public OptionalLong lagSeconds() {
        return LongStream.concat(
                        sources.stream().mapToLong(SourceHealth::lagSeconds),
                        consumers.stream().mapToLong(ConsumerHealth::lagSeconds))
                .max();
    }

    WorkerHealth with(Problem cause) {
        return new WorkerHealth(
                epoch, false, Optional.of(cause), traffic, warnings, sources, consumers, operations, sinks);
    }

    public static WorkerHealth idle(long epoch, Optional<Problem> problem) {
        return new WorkerHealth(
                epoch, false, problem, Optional.empty(), List.of(), List.of(), List.of(), List.of(), List.of());
    }
}
