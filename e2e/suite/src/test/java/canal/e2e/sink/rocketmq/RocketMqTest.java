package canal.e2e.sink.rocketmq;

import static canal.e2e.sink.Sources.MYSQL;
import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.Sources.awaitProblem;
import static canal.e2e.sink.Sources.schema;
import static canal.e2e.sink.rocketmq.Console.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.e2e.sink.Flat;
import canal.e2e.sink.MessageTarget;
import canal.e2e.sink.SinkContract;
import canal.testbed.Scratch;
import canal.testbed.broker.RocketServer;
import canal.testbed.kubernetes.SelfSigned;
import com.fasterxml.jackson.databind.node.NullNode;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.rocketmq.common.constant.PermName;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("slow")
class RocketMqTest extends SinkContract {

    @AutoClose
    private final RocketServer rocket = new RocketServer();

    @AutoClose
    private final Console console = new Console(rocket);

    @Override
    protected boolean repeatsNothing() {
        return false;
    }

    @Override
    protected Target startTarget(String schema) {
        return new MessageTarget() {
            @Override
            public Manifest addressedBy(Manifest manifest) {
                return console.addressed(manifest, schema);
            }

            @Override
            public List<byte[]> messages() {
                return console.messages(schema, RocketServer.BROKER, 0).stream()
                        .map(MessageExt::getBody)
                        .toList();
            }

            @Override
            public void stop() {
                rocket.broker().kill();
            }

            @Override
            public void restart() {
                rocket.broker().restart();
            }

            @Override
            public void close() {}
        };
    }

    @Test
    @Tag("long")
    void debeziumsTopicsGetUnderscoresForDotsAndNoTombstones() {
        Manifest manifest = console.addressed(schema("rocket_dbz"), "unused")
                .with("sink/rocketmq/topic", NullNode.instance)
                .with("sink/rocketmq/format", "DebeziumJson")
                .with("sink/rocketmq/topicPrefix", "shop");
        MYSQL.execute("INSERT INTO rocket_dbz.t (id) VALUES (1)", "DELETE FROM rocket_dbz.t");
        try (Worker worker = Worker.start(manifest)) {
            awaitConfirmed(worker);
        }

        assertThat(console.messages("shop_rocket_dbz_t", RocketServer.BROKER, 0))
                .extracting(
                        message ->
                                Flat.parse(message.getBody()).at("/payload/op").asText(),
                        message -> message.getUserProperty("__debezium.context.connectorLogicalName"))
                .containsExactly(tuple("c", "shop"), tuple("d", "shop"));
    }

    @Test
    void aMissingTopicIsNamedOrCreatedAndEachQueueGetsItsRowsInOrderAndTagged() {
        int rows = 20_000;
        Manifest manifest = console.addressed(schema("rocket_queues"), "queues")
                .with("sink/rocketmq/tag", "orders")
                .with("sink/rocketmq/maxMessageBytes", 20_000)
                .with(
                        "sink/rocketmq/partitioning",
                        Map.of("count", 3, "hashSchema", false, "rules", List.of(Map.of())));
        MYSQL.execute("SET cte_max_recursion_depth = " + rows, """
                INSERT INTO rocket_queues.t WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < %d)
                SELECT id, REPEAT('x', 100) FROM n""".formatted(rows));
        try (Worker worker = Worker.start(manifest.with("sink/rocketmq/createTopics", false))) {
            assertThat(awaitProblem(worker, "TopicMissing")).contains("topic queues", "queue count of 3");

            worker.restart(manifest);
            awaitConfirmed(worker);
        }
        for (int queue : List.of(0, 1, 2)) {
            List<Integer> expected = IntStream.rangeClosed(1, rows)
                    .filter(id -> Integer.toString(id).hashCode() % 3 == queue)
                    .boxed()
                    .toList();
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(ids("queues", queue)).isEqualTo(expected));
            assertThat(console.messages("queues", RocketServer.BROKER, queue))
                    .map(MessageExt::getTags)
                    .containsOnly("orders");
        }
    }

    @Test
    void aMessageThatNoSlaveHasIsNotConfirmedByASynchronousMaster() throws Exception {
        Manifest manifest = console.addressed(schema("rocket_status"), "status");
        MYSQL.execute("INSERT INTO rocket_status.t (id) VALUES (1)");
        replicate("SYNC_MASTER", 2);
        try (Worker worker = Worker.start(manifest)) {
            try {
                assertThat(awaitProblem(worker, "SinkFailed")).contains("has not flushed or replicated");
            } finally {
                replicate("ASYNC_MASTER", 1);
            }
            awaitConfirmed(worker);
        }
    }

    @Test
    @Tag("long")
    void tlsAndTheLoginComeFromSecretsAndEachFaultInThemStopsTheStream() {
        Manifest manifest = console.addressed(schema("rocket_tls"), "secured")
                .with("sink/rocketmq/tls/caSecretRef", Map.of("name", "tls", "key", "ca.crt"))
                .withSecret("tls", Map.of("ca.crt", rocket.certificate()));
        MYSQL.execute("INSERT INTO rocket_tls.t (id) VALUES (1)");

        try (var scratch = new Scratch("stranger");
                Worker worker = Worker.start(manifest.withSecret(
                        "tls",
                        Map.of(
                                "ca.crt",
                                scratch.read(SelfSigned.in(scratch, "stranger")
                                        .certificate()
                                        .toString()))))) {
            await().atMost(PATIENCE)
                    .until(() -> awaitProblem(worker, "SinkUnreachable").contains("nameServers and tls"));

            worker.restart(
                    manifest.withSecret("login", Map.of("username", RocketServer.USER, "password", "wrong-secret")));
            awaitProblem(worker, "GrantMissing");

            // The certificate names 127.0.0.1 alone.
            Manifest misnamed = manifest.with(
                    "sink/rocketmq/nameServers", rocket.nameServerAddress().replace("127.0.0.1", "localhost"));
            worker.restart(misnamed);
            await().atMost(PATIENCE)
                    .until(() -> awaitProblem(worker, "SinkUnreachable").contains("must name the host"));
            Manifest unchecked =
                    misnamed.with("sink/rocketmq/properties", Map.of("ssl.endpoint.identification.algorithm", ""));
            assertThat(Cli.check(unchecked).out()).contains("answers, and each of the topics");

            worker.restart(manifest);
            awaitConfirmed(worker);
            assertThat(worker.log()).doesNotContain("-secret", "Exception", "SLF4J");
        }
        await().atMost(PATIENCE).until(() -> ids("secured", 0).equals(List.of(1)));
    }

    @Test
    @Tag("long")
    void anOutboxRowGoesToTheQueueOfItsKeyWithItsHeaders() throws Exception {
        Manifest manifest = console.addressed(schema("rocket_box"), "box")
                .with(
                        "sink/rocketmq/outbox",
                        List.of(Map.of("tables", "rocket_box.t", "topic", "box-events", "key", "id", "body", "pad")));
        console.define("box-events", 2, PermName.PERM_READ | PermName.PERM_WRITE);
        MYSQL.execute("INSERT INTO rocket_box.t VALUES (1, 'one'), (2, 'two'), (3, NULL)");

        try (Worker worker = Worker.start(manifest)) {
            awaitConfirmed(worker);
        }

        await().atMost(PATIENCE).untilAsserted(() -> {
            List<MessageExt> odd = console.messages("box-events", RocketServer.BROKER, 1);
            assertThat(odd)
                    .map(message -> message.getKeys() + " " + message.getUserProperty("id"))
                    .containsExactly("1 1", "3 3");
            assertThat(odd.getFirst().getBody()).asString().isEqualTo("one");
            assertThat(odd.getLast().getBody()).isNullOrEmpty();
            assertThat(console.messages("box-events", RocketServer.BROKER, 0))
                    .map(MessageExt::getKeys)
                    .containsExactly("2");
        });
    }

    @Test
    void checkFindsWhatIsMissingAndCreatesNothing() {
        Manifest manifest = console.addressed(Manifest.of("checked", MYSQL).including("none"), "checked");
        Cli.Result missing = Cli.check(manifest, manifest.with("sink/rocketmq/createTopics", false));

        assertThat(missing.out())
                .containsSubsequence("each of the topics", "for topic checked. Create it", "Failures: 1.");
    }

    @Test
    @Tag("long")
    void aReadOnlyTopicIsLeftAsItIsAndAQueueThatIsTakenAwayIsNotWritten() throws Exception {
        Manifest manifest =
                console.addressed(schema("rocket_frozen"), "frozen").with("sink/rocketmq/partitioning/partition", 5);
        console.define("frozen", 8, PermName.PERM_READ);

        try (Worker worker = Worker.start(manifest)) {
            assertThat(awaitProblem(worker, "SinkFailed")).contains("topic frozen read-only");
            assertThat(console.route("frozen").getFirst().getReadQueueNums()).isEqualTo(8);
            console.define("frozen", 8, PermName.PERM_READ | PermName.PERM_WRITE);
            worker.awaitStreaming();

            // Only the name server knows of this, so the broker refuses nothing.
            console.admin().wipeWritePermOfBroker(rocket.nameServerAddress(), RocketServer.BROKER, PATIENCE.toMillis());
            try {
                await().atMost(PATIENCE).until(() -> {
                    MYSQL.execute("REPLACE INTO rocket_frozen.t VALUES (1, UUID())");
                    return worker.report()
                            .map(WorkerReport::problem)
                            .filter(problem -> problem.message().contains("read-only on broker-a"))
                            .isPresent();
                });
                console.define("frozen", 2, PermName.PERM_READ | PermName.PERM_WRITE);
                assertThat(awaitProblem(worker, "TopicMissing")).contains("no queue 5 of topic frozen");
            } finally {
                console.admin()
                        .addWritePermOfBroker(rocket.nameServerAddress(), RocketServer.BROKER, PATIENCE.toMillis());
            }
        }
    }

    private void replicate(String role, int replicas) throws Exception {
        var settings = new Properties();
        settings.putAll(
                Map.of("brokerRole", role, "inSyncReplicas", Integer.toString(replicas), "slaveTimeout", "200"));
        console.admin().updateBrokerConfig(rocket.brokerAddress(), settings, PATIENCE.toMillis());
    }

    private List<Integer> ids(String topic, int queue) {
        return console.ids(topic, RocketServer.BROKER, queue);
    }
}
