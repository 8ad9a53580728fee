package canal.worker.destination;

import canal.worker.capture.CaptureSettings;
import canal.worker.checkpoint.Checkpoint;
import canal.worker.source.BinlogSource;
import canal.worker.source.StartPosition;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the spec asks for.
 *
 * @param rewindPeriod how much of the log's time the schema history covers behind the cursors
 */
public record DestinationConfig(
        List<SourceConfig> sources, List<Operation> operations, CaptureSettings capture, Duration rewindPeriod) {

    public DestinationConfig with(List<SourceConfig> otherSources) {
        return new DestinationConfig(otherSources, operations, capture, rewindPeriod);
    }

    /**
     * For a sink that is added later. It begins now, since the spec's start may be long gone, and at the servers to which
     * the other sinks have last failed over.
     */
    public DestinationConfig joining(List<Checkpoint> others) {
        return with(sources.stream().map(source -> joining(source, others)).toList());
    }

    private static SourceConfig joining(SourceConfig source, List<Checkpoint> others) {
        BinlogSource inUse = source.serverAt(others.stream()
                .flatMap(checkpoint -> Stream.ofNullable(checkpoint.sources().get(source.name())))
                .max(Comparator.comparingLong(state ->
                        state.lastFailover() == null ? 0 : state.lastFailover().epochSeconds()))
                .map(Checkpoint.SourceState::address)
                .orElse(""));
        return source.with(
                Stream.concat(Stream.of(inUse), source.servers().stream())
                        .distinct()
                        .toList(),
                new StartPosition.Latest(),
                source.semiSync());
    }
}
