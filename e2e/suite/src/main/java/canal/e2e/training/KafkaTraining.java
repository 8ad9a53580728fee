package canal.e2e.training;

import static org.awaitility.Awaitility.await;

import canal.api.Names;
import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import canal.testbed.Scratch;
import canal.testbed.broker.KafkaServer;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;

/** Has the worker that is being recorded also stream into Kafka, as further destinations of the same process. */
final class KafkaTraining implements AutoCloseable {
    private static final List<Map<String, Object>> SINKS = List.of(
            Map.of(),
            Map.of("recordKeys", true, "exactlyOnce", true),
            Map.of("format", "DebeziumJson", "topicPrefix", "shop", "debezium", Map.of("valueSchemas", false)));

    /** It starts while MySQL does. */
    private final CompletableFuture<KafkaServer> kafka =
            CompletableFuture.supplyAsync(() -> new KafkaServer("127.0.0.1"), Thread::startVirtualThread);

    private final Scratch scratch = new Scratch("training");
    private final List<Integer> httpPorts = new ArrayList<>();

    /** The option with which a worker also runs destinations that read what this one reads. */
    String javaOption(Manifest source) {
        var commands = new StringJoiner(";", "-Dcanal.training.companions=", "");
        for (Map<String, Object> sink : SINKS) {
            int port = Ports.free();
            httpPorts.add(port);
            String name = "kafka-" + httpPorts.size();
            Manifest manifest = source.with("bufferMiB", 2)
                    .with("sink", Map.of("kafka", sink))
                    .with("sink/kafka/bootstrapServers", kafka.join().address())
                    .with("sink/kafka/topic", name)
                    .with("sink/kafka/createTopics", true);
            commands.add("-f,%s,--state-dir,%s,--http-port,%d"
                    .formatted(scratch.write(name + ".yaml", manifest.yaml()), scratch.resolve(name), port));
        }
        return commands.toString();
    }

    void awaitConfirmed(MysqlServer.Position end) {
        String wanted = end.file() + ":" + end.offset();
        for (int port : httpPorts) {
            await("the training's destinations in Kafka")
                    .atMost(Duration.ofMinutes(2))
                    .ignoreExceptionsInstanceOf(IOException.class)
                    .until(
                            () -> report(port),
                            report -> report.subscribers().stream()
                                    .anyMatch(sink -> sink.position().equals(wanted)));
        }
    }

    @Override
    public void close() {
        try (scratch) {
            kafka.join().close();
        }
    }

    private static WorkerReport report(int port) throws IOException {
        var status = URI.create("http://127.0.0.1:" + port + Names.STATUS_PATH).toURL();
        try (InputStream body = status.openConnection(Proxy.NO_PROXY).getInputStream()) {
            return new ObjectMapper().readValue(body, WorkerReport.class);
        }
    }
}
