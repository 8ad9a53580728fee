package canal.worker.monitoring;

import canal.api.Exposition;
import canal.worker.engine.WorkerHealth;
import canal.worker.problem.Warnings;
import canal.worker.snapshot.SnapshotStatus;

/** All that a worker serves at /metrics. docs/monitoring.md lists it. */
final class WorkerMetrics {
    private WorkerMetrics() {}

    static String of(String destination, WorkerHealth health) {
        var page = new Exposition("destination", destination);
        page.gauge("canal_worker_leader", "Whether this worker leads.").add(health.epoch() > 0);
        page.gauge("canal_worker_epoch", "The term that it leads, or 0.").add(health.epoch());
        page.gauge("canal_worker_streaming", "Whether changes flow through it.").add(health.streaming());
        health.problem()
                .ifPresent(problem -> page.gauge("canal_worker_problem", "1 for what blocks it.")
                        .add(1, "reason", problem.reason().label()));
        health.warnings().stream()
                .map(Warnings.Warning::reason)
                .distinct()
                .forEach(reason -> page.gauge("canal_worker_warning", "1 for each warning.")
                        .add(1, "reason", reason.label()));
        health.lagSeconds()
                .ifPresent(lag -> page.gauge("canal_worker_lag_seconds", "The greatest lag of any source or consumer.")
                        .add(lag));
        if (health.sinks().isEmpty()) {
            addStream(health, page);
        }
        health.sinks().forEach(sink -> addSink(sink, page.labelled("sink", sink.name())));
        JvmMetrics.addTo(page);
        return page.text();
    }

    private static void addSink(WorkerHealth.SinkHealth sink, Exposition page) {
        WorkerHealth health = sink.health();
        page.gauge("canal_sink_streaming", "Whether changes flow to it.").add(health.streaming());
        page.gauge("canal_sink_shares_connection", "Whether another sink uses its binlog connection too.")
                .add(sink.sharesConnection());
        health.problem()
                .ifPresent(problem -> page.gauge("canal_sink_problem", "1 for what blocks it.")
                        .add(1, "reason", problem.reason().label()));
        health.lagSeconds()
                .ifPresent(lag -> page.gauge(
                                "canal_sink_lag_seconds", "The age of the oldest change that it has not confirmed.")
                        .add(lag));
        addStream(health, page);
    }

    private static void addStream(WorkerHealth health, Exposition page) {
        addProgress(health, page);
        health.traffic().ifPresent(traffic -> {
            page.gauge("canal_buffer_used_bytes", "Changes that wait for the sink.")
                    .add(traffic.statistics().usedBytes());
            page.gauge("canal_buffer_capacity_bytes", "The room for them.")
                    .add(traffic.statistics().capacityBytes());
            new CanalMetrics(page, health, traffic.statistics()).add(traffic.clients());
        });
    }

    private static void addProgress(WorkerHealth health, Exposition page) {
        for (WorkerHealth.SourceHealth source : health.sources()) {
            page.gauge("canal_source_lag_seconds", "How far reading is behind the server.")
                    .add(source.lagSeconds(), "source", source.source());
            source.untilPurge()
                    .ifPresent(left -> page.gauge(
                                    "canal_source_purge_seconds",
                                    "Time left before the server may purge what is not confirmed.")
                            .add(left.toSeconds(), "source", source.source()));
            source.snapshot()
                    .ifPresent(snapshot ->
                            addSnapshot(snapshot, page, "source", source.source(), "request", snapshot.request()));
        }
        for (WorkerHealth.ConsumerHealth consumer : health.consumers()) {
            page.gauge("canal_subscriber_lag_seconds", "The age of the oldest change that it has not confirmed.")
                    .add(consumer.lagSeconds(), "subscriber", consumer.id().isEmpty() ? "sink" : consumer.id());
            if (consumer.id().isEmpty()) {
                page.gauge("canal_dead_letters", "Refused changes that wait for a retry.")
                        .add(consumer.letters().count());
                page.counter("canal_dead_letters_total", "All changes that have become dead letters.")
                        .add(consumer.letters().total());
                page.counter("canal_conflicts_total", "All conflicts that the MySQL sink has resolved.")
                        .add(consumer.conflicts());
            }
        }
    }

    private static void addSnapshot(SnapshotStatus snapshot, Exposition page, String... labels) {
        page.gauge("canal_snapshot_complete", "Whether the sink has confirmed all existing rows that are asked for.")
                .add(snapshot.complete(), labels);
        page.gauge("canal_snapshot_rows", "The rows of this request that the sink has confirmed.")
                .add(snapshot.rows(), labels);
        page.gauge("canal_snapshot_progress_ratio", "How much of it that is, by the server's estimate.")
                .add(snapshot.percent() / 100.0, labels);
        snapshot.secondsLeft()
                .ifPresent(left -> page.gauge(
                                "canal_snapshot_remaining_seconds", "How long the rest will take at the pace so far.")
                        .add(left, labels));
    }
}
