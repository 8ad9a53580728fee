package canal.operator.status;

import canal.api.DestinationStatus.Summary;
import canal.api.WorkerReport.Sink;
import canal.api.WorkerReport.Snapshot;
import canal.api.WorkerReport.Source;
import canal.api.WorkerReport.Subscriber;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Fills kubectl's columns, which can show only one element of a list. */
final class PrinterColumns {
    private static final int MAX_SUBSCRIBERS = 4;

    private PrinterColumns() {}

    static Summary of(
            List<Source> sources, List<Sink> sinks, List<Subscriber> subscribers, Optional<Duration> untilPurge) {
        String position = sources.stream()
                .max(Comparator.comparingLong(source -> Objects.requireNonNullElse(source.lagSeconds(), 0L)))
                .map(slowest -> (sources.size() > 1 ? slowest.name() + "=" : "") + slowest.position())
                .orElse(null);
        Long lag = Stream.concat(
                        sources.stream().map(Source::lagSeconds),
                        subscribers.stream().map(Subscriber::lagSeconds))
                .filter(Objects::nonNull)
                .max(Comparator.naturalOrder())
                .orElse(null);
        return new Summary(
                position,
                lag,
                subscribers.isEmpty() ? null : progress(subscribers),
                untilPurge.map(PrinterColumns::roughly).orElse(null),
                sources.stream()
                        .map(Source::snapshot)
                        .filter(Objects::nonNull)
                        .min(Comparator.comparingInt(Snapshot::percent))
                        .map(PrinterColumns::copied)
                        .orElse(null),
                sinks.isEmpty() ? null : sinks.stream().filter(Sink::streaming).count() + "/" + sinks.size());
    }

    private static String copied(Snapshot copy) {
        Long seconds = copy.secondsLeft();
        return copy.percent() + "%"
                + (copy.complete() || seconds == null ? "" : "(" + roughly(Duration.ofSeconds(seconds)) + ")");
    }

    /** Rounded down, and coarse, so that it seldom causes a write. */
    private static String roughly(Duration time) {
        if (time.toDays() >= 2) {
            return time.toDays() + "d";
        }
        return time.toHours() >= 2 ? time.toHours() + "h" : Math.max(0, time.toMinutes()) + "m";
    }

    private static String progress(List<Subscriber> subscribers) {
        int more = subscribers.size() - MAX_SUBSCRIBERS;
        return subscribers.stream()
                .sorted(Comparator.comparingLong(Subscriber::lagSeconds).reversed())
                .limit(MAX_SUBSCRIBERS)
                .map(each -> "%s=%s(%ds)"
                        .formatted(each.id().isEmpty() ? "sink" : each.id(), each.position(), each.lagSeconds()))
                .collect(Collectors.joining(",", "", more > 0 ? ",+" + more : ""));
    }
}
