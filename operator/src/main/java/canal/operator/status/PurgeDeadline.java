package canal.operator.status;

import canal.api.DestinationStatus;
import canal.api.WorkerReport.Notice;
import canal.api.WorkerReport.Source;
import canal.operator.problem.OperatorReason;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How long the sources will keep the position. A leader reports that, and warns. While there is none, or a new one has
 * not reached a source yet, the operator counts down from the last figure.
 */
record PurgeDeadline(Optional<Duration> timeLeft, Optional<Instant> resumeBy, Optional<Notice> warning) {
    /** A warning comes when only this share of the time is left. */
    private static final int LAST_PART = 4;

    static PurgeDeadline of(@Nullable DestinationStatus stored, List<Source> reported, Instant now) {
        boolean leaderKnows = !reported.isEmpty()
                && reported.stream().noneMatch(source -> Boolean.TRUE.equals(source.expiryUnknown()));
        if (stored == null || leaderKnows) {
            return new PurgeDeadline(least(reported), Optional.empty(), Optional.empty());
        }
        Optional<Instant> resumeBy = Optional.ofNullable(stored.resumeBy())
                .map(Instant::parse)
                .or(() -> least(stored.sources()).or(() -> least(reported)).map(now::plus));
        Instant stopped = stored.condition(DestinationStatus.READY)
                .filter(ready -> ready.getStatus().equals("False"))
                .map(ready -> Instant.parse(ready.getLastTransitionTime()))
                .orElse(now);
        Optional<Notice> warning = resumeBy.filter(deadline -> Duration.between(now, deadline)
                                .multipliedBy(LAST_PART)
                                .compareTo(Duration.between(stopped, deadline))
                        <= 0)
                .map(deadline -> OperatorReason.PURGE_APPROACHING.withMessage(
                        "From %s a source may purge changes that have not been delivered. Let the stream go on before then, or raise the source's binlog expiry."
                                .formatted(deadline)));
        return new PurgeDeadline(resumeBy.map(deadline -> Duration.between(now, deadline)), resumeBy, warning);
    }

    private static Optional<Duration> least(List<Source> sources) {
        return sources.stream()
                .map(Source::secondsUntilPurge)
                .filter(Objects::nonNull)
                .min(Comparator.naturalOrder())
                .map(Duration::ofSeconds);
    }
}
