package canal.e2e.sink.pulsar;

import static canal.e2e.sink.Sources.MYSQL;
import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.Sources.awaitProblem;
import static canal.e2e.sink.Sources.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.e2e.sink.Flat;
import canal.e2e.sink.MessageTarget;
import canal.e2e.sink.SinkContract;
import canal.e2e.snapshot.Copies;
import canal.testbed.Child;
import canal.testbed.Ports;
import canal.testbed.Scratch;
import canal.testbed.broker.PulsarServer;
import canal.testbed.kubernetes.SelfSigned;
import com.fasterxml.jackson.databind.node.NullNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("slow")
class PulsarTest extends SinkContract {
    @AutoClose
    private final PulsarServer pulsar = new PulsarServer("127.0.0.1");

    @AutoClose
    private final Console console = new Console(pulsar);

    @Override
    protected boolean repeatsNothing() {
        return false;
    }

    @Override
    protected Target startTarget(String schema) {
        console.create(schema);
        return new MessageTarget() {
            @Override
            public Manifest addressedBy(Manifest manifest) {
                return console.addressed(manifest, schema);
            }

            @Override
            public List<byte[]> messages() {
                return console.messages(schema).stream().map(Message::getData).toList();
            }

            @Override
            public void stop() {
                console.forget();
                pulsar.daemon().kill();
            }

            @Override
            public void restart() {
                pulsar.daemon().restart();
            }

            @Override
            public void close() {}
        };
    }

    @Test
    void aWorkerThatHasLostItsTopicWritesNothingMoreAndSaysSo() {
        console.create("fenced");
        Manifest manifest = console.addressed(schema("pulsar_fenced"), "fenced");
        try (Worker first = Worker.streaming(manifest);
                Worker second = Worker.streaming(manifest)) {
            MYSQL.execute("INSERT INTO pulsar_fenced.t (id) VALUES (1)");
            assertThat(awaitProblem(first, "SinkFailed")).contains("to another producer");
            MYSQL.execute("INSERT INTO pulsar_fenced.t (id) VALUES (2)");
            awaitConfirmed(second);

            await("the first worker's retries to send nothing")
                    .during(Duration.ofSeconds(2))
                    .atMost(Duration.ofSeconds(20))
                    .untilAsserted(() -> assertThat(console.ids("fenced")).containsExactly(1, 2));
        }
    }

    @Test
    void aConsumerThatComesLateGetsEveryMessageUnlessTheSpecWantsNoSubscription() {
        List<String> topics = List.of("kept", "unkept");
        for (String topic : topics) {
            console.create(topic);
            console.onTopic("POST", topic + "/retention", "{\"retentionTimeInMinutes\": 0, \"retentionSizeInMB\": 0}");
        }
        Manifest manifest = schema("pulsar_late");
        MYSQL.execute("INSERT INTO pulsar_late.t (id) VALUES (1)");
        try (Worker kept = Worker.start(console.addressed(manifest, "kept"));
                Worker unkept = Worker.start(
                        console.addressed(manifest, "unkept").with("sink/pulsar/createSubscription", false))) {
            awaitConfirmed(kept);
            awaitConfirmed(unkept);
        }

        // A broker drops only ledgers that are closed.
        topics.forEach(topic -> console.onTopic("PUT", topic + "/unload", ""));
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofSeconds(1))
                .ignoreExceptions()
                .until(() -> {
                    topics.forEach(topic -> console.onTopic("POST", topic + "/trim", ""));
                    console.forget();
                    return console.ids("unkept").isEmpty();
                });
        assertThat(console.ids("kept")).containsExactly(1);
    }

    @Test
    @Tag("long")
    void twoDestinationsShareATopicIfBothSaySo() {
        console.create("shared");
        Manifest manifest =
                console.addressed(schema("pulsar_shared"), "shared").with("sink/pulsar/accessMode", "Shared");
        try (Worker first = Worker.streaming(manifest);
                Worker second = Worker.streaming(manifest.with("sink/pulsar/serviceUrl", pulsar.adminUrl()))) {
            MYSQL.execute("INSERT INTO pulsar_shared.t (id) VALUES (1)");
            awaitConfirmed(first);
            awaitConfirmed(second);
        }
        assertThat(console.ids("shared")).containsExactly(1, 1);
    }

    @Test
    @Tag("long")
    void aMissingTopicIsNamedOrCreatedAndKeysStayInTheirPartitionsWhenItGrows() {
        Manifest manifest = console.addressed(schema("pulsar_parts"), "parts")
                .with("sink/pulsar/subscription", "billing")
                .with("sink/pulsar/partitioning", Map.of("count", 3, "hashSchema", false, "rules", List.of(Map.of())));
        Manifest creating = manifest.with("sink/pulsar/createTopics", true);
        String insert = "INSERT INTO pulsar_parts.t (id) SELECT n + %d FROM " + Copies.numbers(1000) + " ORDER BY n";
        MYSQL.execute(insert.formatted(0));
        try (Worker worker = Worker.start(creating)) {
            assertThat(awaitProblem(worker, "TopicMissing")).contains("default/parts", "3 partitions", "adminUrl");
            Manifest administering = creating.with("sink/pulsar/adminUrl", pulsar.adminUrl());
            worker.restart(administering.with("sink/pulsar/namespace", "public/absent"));
            assertThat(awaitProblem(worker, "TopicMissing")).contains("public/absent", "Create the namespace");
            worker.restart(administering);
            awaitConfirmed(worker);
            assertThat(console.onTopic("GET", "parts-partition-2/subscriptions", ""))
                    .contains("billing");

            console.onTopic("PUT", "two/partitions", "2");
            worker.terminate();
            MYSQL.execute(insert.formatted(1000));
            worker.restart(manifest.with("sink/pulsar/topic", "two"));
            awaitConfirmed(worker);
            worker.terminate();
            console.onTopic("POST", "two/partitions", "3");
            MYSQL.execute(insert.formatted(2000));
            worker.restart();
            awaitConfirmed(worker);
        }

        for (int partition : List.of(0, 1, 2)) {
            assertThat(console.ids("parts-partition-" + partition)).isEqualTo(hashedTo(partition, 0, 1000));
            assertThat(console.messages("parts-partition-" + partition))
                    .map(message -> message.getProperty("partitionNum"))
                    .containsOnly(Integer.toString(partition));
        }
        assertThat(console.ids("two-partition-0")).containsSubsequence(hashedTo(2, 1000, 3000));
        assertThat(console.ids("two-partition-2")).isEmpty();
    }

    @Test
    @Tag("long")
    void nothingPassesAMessageThatTheTopicRefusesForItsSize() {
        console.create("limited");
        limit("limited", 100_000);
        Manifest manifest = console.addressed(schema("pulsar_large"), "limited");
        MYSQL.execute(
                "INSERT INTO pulsar_large.t VALUES (1, 'x')",
                "INSERT INTO pulsar_large.t VALUES (2, REPEAT('x', 200000))",
                "INSERT INTO pulsar_large.t VALUES (3, 'x')");
        try (Worker worker = Worker.start(manifest)) {
            assertThat(awaitProblem(worker, "MessageTooLarge")).contains("limited", "maxMessageSize");
            assertThat(console.ids("limited")).containsOnly(1);
            limit("limited", 300_000);
            awaitConfirmed(worker);
        }
        assertThat(console.ids("limited").stream().distinct()).containsExactly(1, 2, 3);
    }

    @Test
    @Tag("long")
    void checkNamesEachFaultOfTheAddressTheLoginAndTlsAndCreatesNothing() {
        Manifest manifest = console.addressed(Manifest.of("checked", MYSQL).including("none"), "checked")
                .with("sink/pulsar/properties", Map.of("operationTimeoutMs", "5000"))
                .withSecret("wrong", Map.of("token", "wrong-secret", "guest", PulsarServer.token("guest")))
                .withSecret("tls", Map.of("ca.crt", pulsar.certificate()));
        Manifest secured = manifest.with("sink/pulsar/serviceUrl", "pulsar+ssl://localhost:" + pulsar.securePort());
        Manifest trusting = secured.with("sink/pulsar/tls/caSecretRef", Map.of("name", "tls", "key", "ca.crt"));

        Cli.Result result;
        int otherPort = Ports.free();
        try (var folder = new Scratch("misnamed")) {
            SelfSigned other = SelfSigned.in(folder, "other", "DNS:other.test");
            String command = "openssl s_server -quiet -accept 127.0.0.1:%d -cert %s -key %s"
                    .formatted(otherPort, other.certificate(), other.key());
            try (var _ = Child.start(new ProcessBuilder(command.split(" ")))) {
                result = Cli.check(
                        trusting.with("sink/pulsar/createTopics", true),
                        manifest,
                        manifest.with("sink/pulsar/tokenSecretRef/name", "wrong"),
                        manifest.with("sink/pulsar/tokenSecretRef", Map.of("name", "wrong", "key", "guest")),
                        secured,
                        trusting.with("sink/pulsar/serviceUrl", "pulsar+ssl://localhost:" + otherPort)
                                .with("sink/pulsar/tls/caSecretRef/name", "other")
                                .withSecret("other", Map.of("ca.crt", folder.read("other.crt"))),
                        manifest.with("sink/pulsar/serviceUrl", "pulsar+ssl://127.0.0.1:" + pulsar.securePort()),
                        manifest.with("sink/pulsar/serviceUrl", "pulsar://127.0.0.1:" + Ports.free()));
            }
        }

        assertThat(result.out())
                .containsSubsequence(
                        "each of the topics",
                        "has no topic persistent://public/default/checked",
                        "refused the login",
                        "does not let this role",
                        "PKIX path building failed",
                        "matching localhost found",
                        "host names in place of IP addresses",
                        "cannot be reached",
                        "Failures: 7.");
        assertThat(result.out() + result.err()).doesNotContain("wrong-secret", "\tat ");
        assertThat(pulsar.admin("GET", "persistent/public/default", "")).doesNotContain("checked");
    }

    @Test
    @Tag("long")
    void aClientCertificateOrAPasswordLogsInToBrokersAndTheAdminApi() {
        Manifest manifest = console.addressed(schema("pulsar_tls"), "certified")
                .with("sink/pulsar/serviceUrl", "pulsar+ssl://localhost:" + pulsar.securePort())
                .with("sink/pulsar/adminUrl", "https://127.0.0.1:" + pulsar.secureWebPort())
                .with("sink/pulsar/createTopics", true)
                .with("sink/pulsar/tokenSecretRef", NullNode.instance)
                .with("sink/pulsar/tls/caSecretRef", Map.of("name", "tls", "key", "tls.crt"))
                .withSecret("tls", Map.of("tls.crt", pulsar.certificate(), "tls.key", pulsar.key()))
                .withSecret("account", Map.of("username", PulsarServer.ADMIN, "password", PulsarServer.PASSWORD));
        MYSQL.execute("INSERT INTO pulsar_tls.t (id) VALUES (1)");

        try (Worker certified = Worker.start(manifest.with("sink/pulsar/tls/clientCertificateSecretRef/name", "tls"));
                Worker named = Worker.start(manifest.with("sink/pulsar/credentialsSecretRef/name", "account")
                        .with("sink/pulsar/topic", "named"))) {
            awaitConfirmed(certified);
            awaitConfirmed(named);
            assertThat(certified.log() + named.log()).doesNotContain("-secret", "Exception");
        }
        assertThat(console.ids("certified-partition-0")).containsExactly(1);
        assertThat(console.ids("named-partition-0")).containsExactly(1);
    }

    @Test
    @Tag("long")
    void debeziumsFormatHasNoTombstonesAndNoEntryOfAnOutboxMixesKeys() {
        Manifest manifest = console.addressed(schema("pulsar_dbz"), "unused")
                .with("sink/pulsar/topic", NullNode.instance)
                .with("sink/pulsar/format", "DebeziumJson")
                .with("sink/pulsar/topicPrefix", "shop")
                .with(
                        "sink/pulsar/outbox",
                        List.of(Map.of("tables", "pulsar_dbz.box", "topic", "box", "key", "owner", "body", "pad")));
        console.onTopic("PUT", "box/partitions", "2");
        MYSQL.execute(
                "CREATE TABLE pulsar_dbz.box (id INT PRIMARY KEY, owner TEXT, pad TEXT)",
                "INSERT INTO pulsar_dbz.box VALUES (1, 'a', 'one'), (2, 'b', 'two'), (3, 'c', 'three'), (4, 'a', 'four')",
                "INSERT INTO pulsar_dbz.t (id) VALUES (1)",
                "DELETE FROM pulsar_dbz.t");
        try (Worker worker = Worker.start(manifest)) {
            awaitConfirmed(worker);
        }

        assertThat(console.messages("shop.pulsar_dbz.t"))
                .map(message -> Flat.parse(message.getData()).at("/payload/op").asText())
                .containsExactly("c", "d");
        List<Message<byte[]>> odd = console.messages("box-partition-1");
        assertThat(odd)
                .extracting(Message::getKey, message -> new String(message.getData(), UTF_8), Message::getProperties)
                .containsExactly(
                        tuple("a", "one", Map.of("id", "1")),
                        tuple("c", "three", Map.of("id", "3")),
                        tuple("a", "four", Map.of("id", "4")));
        assertThat(odd)
                .map(message -> ((MessageIdAdv) message.getMessageId()).getEntryId())
                .doesNotHaveDuplicates();
    }

    @Test
    @Tag("long")
    void everyCompressionWorksWithNoTempFolder() {
        Manifest manifest = schema("pulsar_packed");
        MYSQL.execute("INSERT INTO pulsar_packed.t VALUES (1, REPEAT('x', 100000))");
        for (String codec : List.of("LZ4", "Zlib", "Zstd", "Snappy")) {
            console.create(codec);
            Manifest compressing = console.addressed(manifest, codec).with("sink/pulsar/compression", codec);
            try (Worker worker = Worker.start(compressing, "-Djava.io.tmpdir=/dev/null/none")) {
                awaitConfirmed(worker);
                assertThat(worker.log()).doesNotContain("Exception");
            }
            assertThat(console.ids(codec)).containsExactly(1);
            assertThat(Flat.parse(console.onTopic("GET", codec + "/stats", "").getBytes(UTF_8))
                            .path("storageSize")
                            .asInt())
                    .isBetween(1, 20_000);
        }
    }

    @Test
    @Tag("long")
    void aRowThatFitsNoMessageBecomesADeadLetterOnRequest() {
        Manifest manifest = console.addressed(schema("pulsar_letters"), "rows")
                .with("sink/pulsar/createTopics", true)
                .with("sink/pulsar/maxMessageBytes", 10_000)
                .with("sink/pulsar/deadLetters", Map.of());
        MYSQL.execute("INSERT INTO pulsar_letters.t VALUES (1, 'x'), (2, REPEAT('x', 20000)), (3, 'x')");
        try (Worker worker = Worker.start(manifest)) {
            awaitConfirmed(worker);
        }

        assertThat(console.ids("rows")).containsExactly(1, 3);
        assertThat(console.messages("rows-dead-letters"))
                .map(letter -> Flat.parse(letter.getData()).at("/key/id").asInt())
                .containsExactly(2);
    }

    private void limit(String topic, int bytes) {
        console.onTopic("POST", topic + "/maxMessageSize", Integer.toString(bytes));
        await().atMost(Duration.ofMinutes(1))
                .until(() ->
                        console.onTopic("GET", topic + "/maxMessageSize", "").equals(Integer.toString(bytes)));
    }

    private static List<Integer> hashedTo(int partition, int from, int to) {
        return IntStream.range(from, to)
                .filter(id -> Integer.toString(id).hashCode() % 3 == partition)
                .boxed()
                .toList();
    }
}
