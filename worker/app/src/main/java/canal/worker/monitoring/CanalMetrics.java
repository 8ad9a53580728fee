package canal.worker.monitoring;

import canal.api.Exposition;
import canal.worker.buffer.BufferStatistics;
import canal.worker.engine.WorkerHealth;
import canal.worker.sink.ClientTraffic;
import java.util.Optional;

/** Canal's names, labels and units, so that dashboards made for it keep working. Times are milliseconds. */
final class CanalMetrics {
    private static final String PREFIX = "canal_instance_";

    /** Canal's buffer is a count of units of this size. */
    private static final int UNIT_BYTES = 1024;

    private final Exposition page;
    private final WorkerHealth health;
    private final BufferStatistics statistics;

    CanalMetrics(Exposition page, WorkerHealth health, BufferStatistics statistics) {
        this.page = page;
        this.health = health;
        this.statistics = statistics;
    }

    void add(Optional<ClientTraffic.Counts> clients) {
        page.gauge("canal_instance", "1 while this worker runs the destination.")
                .add(1, "mode", "spring");
        gauge("subscriptions", "Subscribed consumers.").add(health.consumers().size());
        addReading();
        addBuffer();
        addStage("put", statistics.put());
        addStage("get", statistics.taken());
        addStage("ack", statistics.freed());
        clients.ifPresent(this::addClients);
    }

    private void addReading() {
        gauge("parser_mode", "1. Rows are always encoded beside the reader.").add(1, "parallel", "true");
        for (int i = 0; i < statistics.sources().size(); i++) {
            String parser = Integer.toString(statistics.sources().size() == 1 ? 0 : i + 1);
            BufferStatistics.Intake intake = statistics.sources().get(i);
            counter("received_binlog_bytes", "Bytes read from the source.").add(intake.binlogBytes(), "parser", parser);
            counter("publish_blocking_time", "Time in which the reader waited for the encoders.")
                    .add(intake.blockedMillis(), "parser", parser);
        }
        long lag = health.sources().stream()
                .mapToLong(WorkerHealth.SourceHealth::lagSeconds)
                .max()
                .orElse(0);
        gauge("traffic_delay", "How far reading is behind the source.").add(lag * 1000);
        counter("transactions", "Transactions that have reached the buffer.")
                .add(statistics.put().transactions());
    }

    private void addBuffer() {
        gauge("store", "1.")
                .add(1, "batchMode", "MEMSIZE", "size", Long.toString(statistics.capacityBytes() / UNIT_BYTES));
        counter("sink_blocking_time", "Time in which the buffer was full.").add(statistics.fullMillis());
        counter("store_produce_seq", "The number of the last entry buffered.")
                .add(statistics.put().entries() - 1);
        counter("store_consume_seq", "The number of the last entry confirmed.")
                .add(statistics.freed().entries() - 1);
        counter("store_produce_mem", "Bytes buffered.").add(statistics.put().bytes());
        counter("store_consume_mem", "Bytes confirmed.").add(statistics.freed().bytes());
    }

    private void addStage(String stage, BufferStatistics.Count count) {
        counter(stage + "_rows", "Rows that have passed this stage.").add(count.rows());
        gauge(stage + "_delay", "The age of the last change that passed this stage.")
                .add(Math.max(0, System.currentTimeMillis() - count.lastSeconds() * 1000));
    }

    private void addClients(ClientTraffic.Counts clients) {
        clients.packets()
                .forEach((type, count) -> counter("client_packets", "Requests, but for gets that found nothing.")
                        .add(count, "packetType", type));
        clients.errors()
                .forEach((code, count) -> counter("client_request_error", "Requests that were refused.")
                        .add(count, "errorCode", code.toString()));
        counter("client_empty_batches", "Gets that found nothing.").add(clients.emptyBatches());
        counter("client_bytes", "Bytes sent to clients.").add(clients.bytes());
        Exposition.Family latency =
                page.family(PREFIX + "client_request_latency", "histogram", "Time from a request to its reply.");
        for (int i = 0; i < clients.buckets().size(); i++) {
            Double bound = ClientTraffic.BUCKET_MILLIS.get(i);
            latency.addPart("_bucket", clients.buckets().get(i), "le", bound.isInfinite() ? "+Inf" : bound.toString());
        }
        latency.addPart("_count", clients.buckets().getLast());
        latency.addPart("_sum", clients.millis());
    }

    private Exposition.Family gauge(String name, String help) {
        return page.gauge(PREFIX + name, help);
    }

    private Exposition.Family counter(String name, String help) {
        return page.counter(PREFIX + name, help);
    }
}
