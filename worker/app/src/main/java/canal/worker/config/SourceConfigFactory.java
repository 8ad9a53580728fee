package canal.worker.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import canal.api.FailoverSpec;
import canal.api.OperationSpec;
import canal.api.SourceSpec;
import canal.api.StartSpec;
import canal.worker.binlog.LogFile;
import canal.worker.destination.Operation;
import canal.worker.destination.SourceConfig;
import canal.worker.manifest.Secrets;
import canal.worker.mysql.Endpoint;
import canal.worker.source.BinlogSource;
import canal.worker.source.StartPosition;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the engine's configuration of sources and operations from a manifest. */
final class SourceConfigFactory {
    private SourceConfigFactory() {}

    static SourceConfig of(SourceSpec source, Secrets secrets, long maxEventBytes) {
        return new SourceConfig(
                source.name(),
                endpoints(source, secrets)
                        .map(endpoint -> new BinlogSource(
                                endpoint, Duration.ofSeconds(source.heartbeatSeconds()), maxEventBytes))
                        .toList(),
                start(source.start()),
                source.failover().afterProbes(),
                rewind(source),
                requireNonNullElse(source.failover().acceptMissing(), ""),
                source.semiSync());
    }

    /** The source, and then its standbys. */
    static Stream<Endpoint> endpoints(SourceSpec source, Secrets secrets) {
        Endpoint own = DestinationFactory.endpoint(source, secrets);
        Stream<Endpoint> standbys = source.standbys().stream()
                .map(standby -> new Endpoint(
                        standby.hostName(), standby.portNumber(), own.username(), own.password(), own.tls()));
        return Stream.concat(Stream.of(own), standbys);
    }

    static Operation operation(OperationSpec spec) {
        if (spec.backfill() != null) {
            return new Operation.Backfill(spec.name(), spec.backfill().tables());
        }
        if (spec.retryDeadLetters() != null) {
            return new Operation.RetryDeadLetters(spec.name());
        }
        if (spec.moveCursor() != null) {
            return new Operation.MoveCursor(
                    spec.name(),
                    spec.moveCursor().source(),
                    start(spec.moveCursor().place()));
        }
        if (spec.skipTransaction() != null) {
            String at = spec.skipTransaction().at();
            int colon = at.lastIndexOf(':');
            return new Operation.SkipTransaction(
                    spec.name(),
                    spec.skipTransaction().source(),
                    new StartPosition.Offset(at.substring(0, colon), Long.parseLong(at.substring(colon + 1))));
        }
        if (spec.dropSubscriber() != null) {
            return new Operation.DropSubscriber(
                    spec.name(), spec.dropSubscriber().id());
        }
        return new Operation.DropSource(
                spec.name(), requireNonNull(spec.dropSource()).name());
    }

    /**
     * An unrelated server could answer at the same address, so a failover by time needs standbys or rewindSeconds in
     * the spec.
     */
    private static @Nullable Duration rewind(SourceSpec source) {
        Integer seconds = source.failover().rewindSeconds();
        if (seconds == null && source.standbys().isEmpty()) {
            return null;
        }
        return Duration.ofSeconds(requireNonNullElse(seconds, FailoverSpec.DEFAULT_REWIND_SECONDS));
    }

    private static StartPosition start(StartSpec start) {
        if (start.file() != null) {
            return new StartPosition.Offset(start.file(), requireNonNullElse(start.offset(), LogFile.FIRST_OFFSET));
        }
        if (start.gtidSet() != null) {
            return new StartPosition.AfterGtids(start.gtidSet());
        }
        if (start.time() != null) {
            return new StartPosition.Time(OffsetDateTime.parse(start.time()).toInstant());
        }
        return start.from() == StartSpec.From.EARLIEST ? new StartPosition.Earliest() : new StartPosition.Latest();
    }
}
