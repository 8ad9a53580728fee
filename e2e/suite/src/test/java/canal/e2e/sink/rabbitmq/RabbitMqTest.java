package canal.e2e.sink.rabbitmq;

import static canal.e2e.sink.Sources.MYSQL;
import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.Sources.awaitProblem;
import static canal.e2e.sink.Sources.schema;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.e2e.sink.Flat;
import canal.e2e.sink.MessageTarget;
import canal.e2e.sink.SinkContract;
import canal.testbed.broker.RabbitServer;
import com.fasterxml.jackson.databind.node.NullNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("slow")
class RabbitMqTest extends SinkContract {
    @AutoClose
    private final RabbitServer rabbit = new RabbitServer();

    private final List<String> classic = List.of("lost", "old");

    private interface Action {
        void run(Channel channel) throws IOException;
    }

    @Override
    protected boolean repeatsNothing() {
        return false;
    }

    @Override
    protected Target startTarget(String schema) {
        return new MessageTarget() {
            private final List<byte[]> arrived = new ArrayList<>();

            @Override
            public Manifest addressedBy(Manifest manifest) {
                return addressed(manifest, schema)
                        .with("sink/rabbitmq/exchange", schema)
                        .with("sink/rabbitmq/declare", Map.of("exchangeType", "Topic", "queue", schema));
            }

            @Override
            public List<byte[]> messages() {
                arrived.addAll(drainBodies(schema));
                return List.copyOf(arrived);
            }

            @Override
            public void stop() {
                rabbit.daemon().kill();
            }

            @Override
            public void restart() {
                rabbit.daemon().restart();
            }

            @Override
            public void close() {}
        };
    }

    @Test
    void aMessageThatReachesNoQueueOrIsRefusedIsSentAgainUntilAQueueTakesIt() {
        Manifest manifest = addressed(schema("rabbit_lost"), "lost");
        MYSQL.execute("INSERT INTO rabbit_lost.t (id) VALUES (1)");
        try (Worker worker = Worker.start(manifest)) {
            assertThat(awaitProblem(worker, "TopicMissing")).contains("no queue for routing key lost");

            Map<String, Object> full = Map.of("x-max-length", 0, "x-overflow", "reject-publish");
            onChannel(channel -> channel.queueDeclare("lost", true, false, false, full));
            assertThat(awaitProblem(worker, "SinkFailed")).contains("refused a message");

            onChannel(channel -> {
                channel.queueDelete("lost");
                channel.queueDeclare("lost", true, false, false, null);
            });
            awaitConfirmed(worker);
            assertThat(drain("lost")).containsExactly(1);

            MYSQL.execute(
                    "INSERT INTO rabbit_lost.t VALUES (2, REPEAT('x', %d))".formatted(RabbitServer.MAX_MESSAGE_BYTES));
            assertThat(awaitProblem(worker, "MessageTooLarge")).contains("max_message_size");
        }
    }

    @Test
    @Tag("long")
    void anOutboxRowIsRoutedByItsTopicWithItsHeaders() {
        Manifest manifest = addressed(schema("rabbit_box"), "box")
                .with(
                        "sink/rabbitmq/outbox",
                        List.of(Map.of("tables", "rabbit_box.t", "topic", "box.{id}", "key", "id", "body", "pad")));
        onChannel(channel -> channel.queueDeclare("box.7", true, false, false, null));
        MYSQL.execute("INSERT INTO rabbit_box.t VALUES (7, 'hello')");

        try (Worker worker = Worker.start(manifest)) {
            awaitConfirmed(worker);
        }

        onChannel(channel -> {
            GetResponse got = channel.basicGet("box.7", true);
            assertThat(got.getBody()).asString().isEqualTo("hello");
            assertThat(got.getProps().getHeaders().get("id")).hasToString("7");
        });
    }

    @Test
    @Tag("long")
    void tlsAndTheLoginComeFromSecretsAndEachFaultInThemIsNamed() {
        Manifest manifest = addressed(schema("rabbit_tls"), "secured")
                .with("sink/rabbitmq/addresses", "127.0.0.1:" + rabbit.securePort())
                .with("sink/rabbitmq/declare/queue", "secured")
                .with("sink/rabbitmq/properties", Map.of("connection.heartbeat", "20"))
                .with("sink/rabbitmq/tls/caSecretRef", Map.of("name", "tls", "key", "ca.crt"))
                .with("sink/rabbitmq/tls/clientCertificateSecretRef/name", "tls")
                .withSecret(
                        "tls",
                        Map.of(
                                "ca.crt",
                                rabbit.certificate(),
                                "tls.crt",
                                rabbit.clientCertificate(),
                                "tls.key",
                                rabbit.clientKey()));
        MYSQL.execute("INSERT INTO rabbit_tls.t (id) VALUES (1)");

        try (Worker worker =
                Worker.start(manifest.with("sink/rabbitmq/addresses", "localhost:" + rabbit.securePort()))) {
            assertThat(awaitProblem(worker, "TlsFailed")).contains("localhost found");

            worker.restart(
                    manifest.withSecret("login", Map.of("username", RabbitServer.USER, "password", "wrong-secret")));
            awaitProblem(worker, "LoginRefused");

            worker.restart(manifest);
            awaitConfirmed(worker);
            assertThat(worker.log()).doesNotContain("-secret", "Exception");
        }
        assertThat(drain("secured")).containsExactly(1);
    }

    @Test
    void aQueueThatWeDeclareIsAQuorumQueueAndOneThatExistsKeepsItsType() {
        Manifest manifest = addressed(schema("rabbit_types"), "made").with("sink/rabbitmq/declare/queue", "made");
        onChannel(channel -> channel.queueDeclare("old", true, false, false, null));
        MYSQL.execute("INSERT INTO rabbit_types.t (id) VALUES (1)");

        try (Worker worker = Worker.start(manifest)) {
            awaitConfirmed(worker);
            worker.terminate();
            MYSQL.execute("INSERT INTO rabbit_types.t (id) VALUES (2)");
            worker.restart(manifest.with("sink/rabbitmq/topic", "old").with("sink/rabbitmq/declare/queue", "old"));
            awaitConfirmed(worker);
        }

        assertThat(drain("made")).containsExactly(1);
        assertThat(drain("old")).containsExactly(2);
    }

    @Test
    @Tag("long")
    void debeziumsMessagesAreRoutedByTheirTopicsAndHaveNoTombstones() {
        Manifest manifest = addressed(schema("rabbit_dbz"), "unused")
                .with("sink/rabbitmq/topic", NullNode.instance)
                .with("sink/rabbitmq/format", "DebeziumJson")
                .with("sink/rabbitmq/topicPrefix", "shop")
                .with("sink/rabbitmq/exchange", "dbz")
                .with("sink/rabbitmq/declare", Map.of("exchangeType", "Topic", "queue", "dbz"));
        MYSQL.execute("INSERT INTO rabbit_dbz.t (id) VALUES (1)", "DELETE FROM rabbit_dbz.t");
        try (Worker worker = Worker.start(manifest)) {
            awaitConfirmed(worker);
        }

        assertThat(drainBodies("dbz"))
                .extracting(body -> Flat.parse(body).at("/payload/op").asText())
                .containsExactly("c", "d");
    }

    @Test
    void checkFindsWhatIsMissingAndCreatesNothing() {
        Manifest manifest = addressed(Manifest.of("checked", MYSQL).including("none"), "checked");
        Cli.Result missing = Cli.check(
                manifest.with("sink/rabbitmq/declare/queue", "checked"),
                manifest,
                manifest.with("sink/rabbitmq/exchange", "absent"));

        assertThat(missing.out())
                .containsSubsequence(
                        "each of the topics", "has no queue checked", "no exchange 'absent'", "Failures: 2.");
    }

    private Manifest addressed(Manifest manifest, String topic) {
        return manifest.with(
                        "sink", Map.of("rabbitmq", Map.of("addresses", "127.0.0.1:" + rabbit.port(), "topic", topic)))
                .with("sink/rabbitmq/credentialsSecretRef/name", "login")
                .withSecret("login", Map.of("username", RabbitServer.USER, "password", RabbitServer.PASSWORD));
    }

    private List<Integer> drain(String queue) {
        return drainBodies(queue).stream()
                .flatMap(body -> Flat.ids(body).stream())
                .toList();
    }

    private List<byte[]> drainBodies(String queue) {
        var bodies = new ArrayList<byte[]>();
        onChannel(channel -> {
            // A broker refuses this unless the worker has made a queue of that type.
            channel.queueDeclare(
                    queue, true, false, false, classic.contains(queue) ? null : Map.of("x-queue-type", "quorum"));
            for (GetResponse got = channel.basicGet(queue, true); got != null; got = channel.basicGet(queue, true)) {
                assertThat(got.getProps().getDeliveryMode()).as("persistent").isEqualTo(2);
                bodies.add(got.getBody());
            }
        });
        return bodies;
    }

    private void onChannel(Action action) {
        var connections = new ConnectionFactory();
        connections.setHost("127.0.0.1");
        connections.setPort(rabbit.port());
        connections.setUsername(RabbitServer.USER);
        connections.setPassword(RabbitServer.PASSWORD);
        try (Connection connection = connections.newConnection()) {
            action.run(connection.createChannel());
        } catch (IOException | TimeoutException e) {
            throw new IllegalStateException(e);
        }
    }
}
