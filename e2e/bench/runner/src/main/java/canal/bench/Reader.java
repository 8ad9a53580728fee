package canal.bench;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.Ports;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** The programs that are measured, and how each is run and checked. */
enum Reader {
    DRAIN("Socket drain"),
    CANAL_SERIAL("Canal, serial parser, TCP"),
    CANAL_PARALLEL("Canal, parallel parser, TCP"),
    TCP("canal-worker, TCP"),
    COUNT("canal-worker, TCP, a consumer that only counts"),
    DEBEZIUM("Debezium, JSON"),
    JSON("canal-worker, JSON"),
    KAFKA("canal-worker, Kafka"),
    KAFKA_ONCE("canal-worker, Kafka, exactly once"),
    KAFKA_KEYS("canal-worker, Kafka, keys, 16 partitions, exactly once"),
    ENVELOPES("canal-worker, Debezium's JSON"),
    KAFKA_ENVELOPES("canal-worker, Debezium's JSON, Kafka, exactly once");

    /** The messages that the Debezium peer is set to write. */
    private static final Map<String, Object> AS_DEBEZIUM = Map.of(
            "format", "DebeziumJson",
            "topicPrefix", "bench",
            "debezium", Map.of("keySchemas", false, "valueSchemas", false, "schemaChanges", false));

    /** In KiB. Canal answers each GET some 40 ms late, so it is at its best with the largest batches. */
    private static final int CANAL_BATCH = 32_000;

    /** The size that the stock client falls back on. */
    private static final int WORKER_BATCH = 1000;

    private final String label;

    Reader(String label) {
        this.label = label;
    }

    String label() {
        return label;
    }

    boolean isWorker() {
        return this != DRAIN && this != CANAL_SERIAL && this != CANAL_PARALLEL && this != DEBEZIUM;
    }

    Measurement measure(Backlog backlog, Consumers consumers) throws IOException {
        return switch (this) {
            case DRAIN -> drain(backlog);
            case CANAL_SERIAL, CANAL_PARALLEL, TCP -> tcp(backlog, consumers.tcp());
            case COUNT -> counted(backlog);
            case DEBEZIUM -> debezium(backlog);
            case JSON -> workerJson(backlog);
            case KAFKA -> kafka(backlog, consumers.kafka(), KafkaTopics.Setup.DEFAULTS);
            case KAFKA_ONCE -> kafka(backlog, consumers.kafka(), KafkaTopics.Setup.EXACTLY_ONCE);
            case KAFKA_KEYS -> kafka(backlog, consumers.kafka(), KafkaTopics.Setup.KEYED);
            case ENVELOPES -> workerEnvelopes(backlog);
            case KAFKA_ENVELOPES -> {
                var sink = new HashMap<>(AS_DEBEZIUM);
                sink.putAll(Map.of("exactlyOnce", true, "tombstones", false));
                yield kafka(backlog, consumers.kafka(), new KafkaTopics.Setup(1, sink));
            }
        };
    }

    boolean servesTcp() {
        return this == CANAL_SERIAL || this == CANAL_PARALLEL || this == TCP;
    }

    /** Launches one that {@link #servesTcp}. */
    TcpServer serve(Backlog backlog) throws IOException {
        int port = Ports.free();
        if (this == TCP) {
            var worker = launch(manifest(backlog).withTcp(port));
            return new TcpServer(port, worker.process(), worker::log, worker::close);
        }
        var canal = Peer.canal(backlog, port, this == CANAL_PARALLEL);
        return new TcpServer(port, canal.process(), canal::log, canal::close);
    }

    private static Measurement drain(Backlog backlog) {
        var stopwatch = new Stopwatch(backlog);
        try (var drain = Peer.drain(backlog)) {
            Measurement measurement = stopwatch.time(drain.process(), drain::log, drain.output()::awaitLastRow);
            String output = drain.output().tail().strip();
            long bytes = Long.parseLong(output.substring(output.lastIndexOf(' ') + 1));
            if (bytes < backlog.bytes()) {
                throw new IllegalStateException("The drain read %d of %d bytes".formatted(bytes, backlog.bytes()));
            }
            return measurement;
        }
    }

    private Measurement tcp(Backlog backlog, TcpConsumer client) throws IOException {
        int batch = this == TCP ? WORKER_BATCH : CANAL_BATCH;
        var stopwatch = new Stopwatch(backlog);
        try (TcpServer server = serve(backlog)) {
            Measurement measurement = stopwatch.time(
                    server.process(), server.log(), progress -> client.consume(server.port(), batch, progress));
            client.tally().mustEqual(backlog.captured());
            return measurement;
        }
    }

    private static Measurement counted(Backlog backlog) {
        var stopwatch = new Stopwatch(backlog);
        try (var worker = launch(manifest(backlog).withTcp(Ports.free()))) {
            return stopwatch.time(
                    worker.process(),
                    worker::log,
                    progress -> new CountingConsumer()
                            .consume(worker.address(), backlog.captured().rows(), progress));
        }
    }

    private static Measurement debezium(Backlog backlog) throws IOException {
        var stopwatch = new Stopwatch(backlog);
        try (var debezium = Peer.debezium(backlog)) {
            JsonLines output = debezium.output();
            Measurement measurement = stopwatch.time(debezium.process(), debezium::log, output::awaitLastRow);
            output.tallyDebeziumEvents().mustEqual(backlog.captured());
            return measurement;
        }
    }

    private static Measurement workerJson(Backlog backlog) throws IOException {
        Manifest manifest = manifest(backlog);
        var stopwatch = new Stopwatch(backlog);
        try (var worker = launch(manifest)) {
            var output = new JsonLines(worker.outputFile());
            Measurement measurement = stopwatch.time(worker.process(), worker::log, output::awaitLastRow);
            output.tallyFlatMessages().mustEqual(backlog.captured());
            return measurement;
        }
    }

    private static Measurement workerEnvelopes(Backlog backlog) throws IOException {
        Manifest manifest = manifest(backlog).with("sink/stdout", AS_DEBEZIUM);
        var stopwatch = new Stopwatch(backlog);
        try (var worker = launch(manifest)) {
            var output = new JsonLines(worker.outputFile());
            Measurement measurement = stopwatch.time(worker.process(), worker::log, output::awaitLastRow);
            output.tallyDebeziumEvents().mustEqual(backlog.captured());
            return measurement;
        }
    }

    private static Measurement kafka(Backlog backlog, KafkaTopics topics, KafkaTopics.Setup setup) throws IOException {
        try (KafkaTopics.Topic topic = topics.create(setup)) {
            Manifest manifest = topic.addressedBy(manifest(backlog));
            var stopwatch = new Stopwatch(backlog);
            try (var worker = launch(manifest)) {
                Measurement measurement = stopwatch.time(worker.process(), worker::log, topic::awaitLastRow);
                topic.tally().mustEqual(backlog.captured());
                return measurement;
            }
        }
    }

    /** The peers read without TLS too. All else is as shipped. */
    static Manifest manifest(Backlog backlog) {
        return Manifest.of(TcpConsumer.DESTINATION, backlog.server())
                .with("sources/0/tls/mode", "Disabled")
                .including(Backlog.INCLUDE)
                .startingAt(backlog.start());
    }

    /** The options are for experiments, such as attaching a profiler. */
    static Worker launch(Manifest manifest) {
        return Worker.start(manifest, System.getProperty("bench.javaOptions", ""));
    }
}
