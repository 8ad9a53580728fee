package canal.e2e.debezium;

import static canal.e2e.sink.Sources.MYSQL;
import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.Sources.awaitProblem;
import static canal.e2e.sink.Sources.fromNowOn;
import static canal.e2e.sink.Sources.resource;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.e2e.sink.kafka.Topic;
import canal.testbed.Ports;
import canal.testbed.broker.KafkaServer;
import canal.testbed.broker.RegistryServer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
@Tag("slow")
class AvroTest {
    private static final String TYPES = "p.tour.types";

    private final KafkaServer kafka = KafkaServer.shared();
    private final int port = Ports.free();
    private final Map<Integer, Schema> schemas = new HashMap<>();

    @AutoClose
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** One story, since the registry takes seconds to start. */
    @Test
    void avroHoldsWhatJsonHoldsAndWaitsForARegistryThatIsAwayOrRefuses() throws IOException, InterruptedException {
        String options =
                "transactions: true, truncates: true, fieldNames: Avro, keySchemas: false, valueSchemas: false";
        Topic.create(kafka, TYPES, 3);
        Manifest asJson =
                SideBySide.printing(MYSQL, options).including("tour\\..*").startingAt(MYSQL.position());
        Manifest manifest = fromNowOn("tour")
                .with(
                        "sink",
                        SideBySide.yaml(
                                "kafka: {bootstrapServers: '%s', format: Avro, topicPrefix: p, exactlyOnce: true, schemaRegistry: {url: '%s'}, debezium: {%s}}"
                                        .formatted(kafka.address(), RegistryServer.url(port), options)));
        MYSQL.runScript(resource("/debezium/tour.sql"));

        try (Worker worker = Worker.start(manifest);
                Worker json = Worker.start(asJson)) {
            worker.awaitReport(
                    "miss the registry",
                    report -> report.problem() != null
                            && report.problem().message().contains(RegistryServer.url(port)));
            awaitConfirmed(json);
            try (var _ = new RegistryServer(port)) {
                awaitConfirmed(worker);
                compare(json.output().stream().map(Sent::ours).toList());

                assertThat(Cli.check(manifest).out())
                        .contains("The schema registry at " + RegistryServer.url(port) + " answers.");
                assertThat(Cli.check(manifest.with(
                                        "sink/kafka/schemaRegistry/url", "http://127.0.0.1:" + port + "/apis"))
                                .out())
                        .contains("Check schemaRegistry.url");

                setCompatibility("BACKWARD");
                MYSQL.execute(
                        "ALTER TABLE tour.uniq ADD must INT NOT NULL", "INSERT INTO tour.uniq VALUES (7, 8, 9, 10)");
                assertThat(awaitProblem(worker, "SchemaRefused"))
                        .contains("p.tour.uniq-value", "column must is new and has no default");
                assertThat(Records.of(kafka, "p.tour.uniq", 1)).hasSize(2);

                setCompatibility("NONE");
                awaitConfirmed(worker);
                assertThat(Records.of(kafka, "p.tour.uniq", 1))
                        .extracting(record ->
                                decode(record.value()).at("/after/must").asInt())
                        .containsExactly(0, 0, 10);
            }
        }
    }

    private void compare(List<Sent> asJson) {
        Map<String, List<Sent>> topics = asJson.stream().collect(Collectors.groupingBy(Sent::topic));
        assertThat(topics).hasSizeGreaterThan(8);
        topics.forEach((topic, expected) -> {
            int partitions = topic.equals(TYPES) ? 3 : 1;
            var records = Records.of(kafka, topic, partitions);
            assertThat(records)
                    .allMatch(record -> record.key() == null
                            || record.partition() == Records.partitionOf(record.key(), partitions));
            assertThat(records.stream().map(record -> comparable(decode(record.key()), decode(record.value()))))
                    .as(topic)
                    .containsExactlyInAnyOrderElementsOf(expected.stream()
                            .map(sent -> comparable(Sent.parse(sent.key()), sent.value()))
                            .toList());
        });
    }

    private static String comparable(JsonNode key, JsonNode value) {
        if (value instanceof ObjectNode message && message.has("source")) {
            message.remove(List.of("ts_ms", "ts_us", "ts_ns"));
        }
        return key + " " + (value.isMissingNode() ? "null" : value);
    }

    /** Reads it with Apache Avro, by the schema that the registry has under its id. */
    private JsonNode decode(byte[] bytes) {
        if (bytes == null) {
            return Sent.JSON.nullNode();
        }
        try {
            assertThat(bytes[0]).isZero();
            Schema schema = schemas.computeIfAbsent(ByteBuffer.wrap(bytes).getInt(1), this::fetch);
            BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(bytes, 5, bytes.length - 5, null);
            Object datum = new GenericDatumReader<>(schema).read(null, decoder);
            assertThat(decoder.isEnd()).isTrue();
            return Sent.parse(Sent.JSON.writeValueAsString(plain(datum)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Object plain(Object datum) {
        return switch (datum) {
            case GenericRecord record -> {
                var fields = new LinkedHashMap<String, Object>();
                record.getSchema()
                        .getFields()
                        .forEach(field -> fields.put(field.name(), plain(record.get(field.pos()))));
                yield fields;
            }
            case List<?> items -> items.stream().map(AvroTest::plain).toList();
            case CharSequence text -> text.toString();
            case null, default -> datum;
        };
    }

    private Schema fetch(int id) {
        var request = HttpRequest.newBuilder(URI.create(RegistryServer.url(port) + "/schemas/ids/" + id));
        String answer = http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join()
                .body();
        return new Schema.Parser().parse(Sent.parse(answer).path("schema").asText());
    }

    private void setCompatibility(String level) throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(URI.create(RegistryServer.url(port) + "/config/p.tour.uniq-value"))
                .header("Content-Type", "application/vnd.schemaregistry.v1+json")
                .PUT(HttpRequest.BodyPublishers.ofString("{\"compatibility\":\"" + level + "\"}"));
        assertThat(http.send(request.build(), HttpResponse.BodyHandlers.ofString())
                        .statusCode())
                .isEqualTo(200);
    }
}
