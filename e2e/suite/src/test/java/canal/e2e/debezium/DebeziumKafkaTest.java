package canal.e2e.debezium;

import static canal.e2e.sink.Sources.MYSQL;
import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.Sources.fromNowOn;
import static canal.e2e.sink.Sources.resource;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.sink.kafka.Topic;
import canal.testbed.Scratch;
import canal.testbed.broker.Jvm;
import canal.testbed.broker.KafkaServer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class DebeziumKafkaTest {
    private final KafkaServer kafka = KafkaServer.shared();

    @Test
    void threeFieldsAreAWholeSinkWhoseKeysStayInDebeziumsPartitions() {
        Topic.create(kafka, "shop.dbz_keys.t", 5);
        Manifest manifest =
                toKafka("dbz_keys", "format: DebeziumJson, topicPrefix: shop").with("sink/kafka/exactlyOnce", true);
        MYSQL.execute(
                "CREATE DATABASE dbz_keys",
                "CREATE TABLE dbz_keys.t (id INT PRIMARY KEY)",
                "INSERT INTO dbz_keys.t VALUES (1), (2), (3), (4), (5), (6), (7), (8)",
                "UPDATE dbz_keys.t SET id = 9 WHERE id = 1");
        deliver(manifest);

        var records = Records.of(kafka, "shop.dbz_keys.t", 5);
        assertThat(records).hasSize(11).allMatch(record -> record.partition() == Records.partitionOf(record.key(), 5));
        assertThat(records.stream().map(ConsumerRecord::partition).distinct()).hasSizeGreaterThan(1);
        assertThat(records.stream().filter(record -> Records.text(record.key()).endsWith("\"payload\":{\"id\":1}}")))
                .extracting(
                        record -> record.value() == null
                                ? null
                                : Sent.parse(Records.text(record.value()))
                                        .at("/payload/op")
                                        .asText(),
                        record -> record.headers().toArray().length)
                .containsExactly(tuple("c", 4), tuple("d", 5), tuple(null, 5));
        assertThat(Records.of(kafka, "shop", 1))
                .extracting(record -> Sent.parse(Records.text(record.value()))
                        .at("/payload/ddl")
                        .asText())
                .containsExactly("CREATE DATABASE dbz_keys", "CREATE TABLE dbz_keys.t (id INT PRIMARY KEY)");
    }

    @Test
    @Tag("long")
    void flinkAndConnectsConverterReadEveryKindOfRowChangeAndANullStaysNull() {
        Manifest manifest =
                toKafka("dbz_read", "format: DebeziumJson, topicPrefix: read, debezium: {decimals: Numeric}");
        MYSQL.execute(
                "CREATE DATABASE dbz_read",
                "CREATE TABLE dbz_read.t (id INT PRIMARY KEY, name VARCHAR(9) DEFAULT 'x', price DECIMAL(6,2), at TIMESTAMP(3) NULL)",
                "INSERT INTO dbz_read.t VALUES (1, 'a\"中', 1.5, '2024-02-29 01:02:03.004'), (2, NULL, 2, NULL)",
                "UPDATE dbz_read.t SET price = 3 WHERE id = 2",
                "DELETE FROM dbz_read.t WHERE id = 2");
        deliver(manifest);
        String values = Records.of(kafka, "read.dbz_read.t", 1).stream()
                .filter(record -> record.value() != null)
                .map(record -> Records.text(record.value()))
                .collect(Collectors.joining("\n"));

        assertThat(read("flink", "/flink/ReadDebeziumJson.java", values))
                .containsSubsequence(
                        "+I(1,a\"中,1.50,2024-02-29T01:02:03.004)",
                        "+I(2,null,2.00,null)",
                        "-U(2,null,2.00,null)",
                        "+U(2,null,3.00,null)",
                        "-D(2,null,3.00,null)");
        assertThat(read("debezium", "/debezium/ReadConnectJson.java", values))
                .containsSubsequence(
                        "c [1, a\"中, 1.50, 2024-02-29T01:02:03.004Z]",
                        "c [2, null, 2.00, null]",
                        "u [2, null, 3.00, null]",
                        "d [2, null, 3.00, null]");
    }

    @Test
    void flatJsonGetsATopicForEachTableAndOneForStatementsAndTombstonesAndLabels() {
        Manifest manifest = toKafka(
                "dbz_flat",
                "topicPrefix: flat, statementTopic: flat-ddl, recordKeys: true, tombstones: true, enumLabels: true");
        MYSQL.execute(
                "CREATE DATABASE dbz_flat",
                "CREATE TABLE dbz_flat.Items (id INT PRIMARY KEY, e ENUM('a', 'b\"'), s SET('x', 'y'))",
                "INSERT INTO dbz_flat.Items VALUES (1, 'b\"', 'x,y')",
                "DELETE FROM dbz_flat.Items");
        deliver(manifest);

        var records = Records.of(kafka, "flat.dbz_flat.Items", 1);
        assertThat(records)
                .hasSize(3)
                .allMatch(
                        record -> Arrays.equals(record.key(), records.getFirst().key()));
        assertThat(Records.text(records.getFirst().value())).contains("[{\"id\":\"1\",\"e\":\"b\\\"\",\"s\":\"x,y\"}]");
        assertThat(records.getLast().value()).isNull();
        assertThat(Records.of(kafka, "flat-ddl", 1)).hasSize(2);
    }

    private Manifest toKafka(String schema, String fields) {
        return fromNowOn(schema)
                .with(
                        "sink",
                        SideBySide.yaml("kafka: {bootstrapServers: '%s', %s}".formatted(kafka.address(), fields)));
    }

    private static void deliver(Manifest manifest) {
        try (Worker worker = Worker.start(manifest)) {
            awaitConfirmed(worker);
        }
    }

    private static List<String> read(String tool, String program, String input) {
        try (var scratch = new Scratch(tool)) {
            String source = scratch.write("Read.java", resource(program)).toString();
            return scratch.run(Jvm.command(tool, "-Dstdout.encoding=UTF-8", source), input.getBytes(UTF_8))
                    .lines()
                    .toList();
        }
    }
}
