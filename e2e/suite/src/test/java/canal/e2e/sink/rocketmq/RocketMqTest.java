package canal.e2e.sink.rocketmq;

import static canal.e2e.sink.Sources.MYSQL;
import static canal.e2e.sink.Sources.awaitConfirmed;
import static canal.e2e.sink.Sources.awaitProblem;
import static canal.e2e.sink.Sources.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.e2e.sink.Flat;
import canal.e2e.sink.SinkContract;
import canal.testbed.Scratch;
import canal.testbed.broker.RocketServer;
import canal.testbed.kubernetes.SelfSigned;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.client.consumer.DefaultMQPullConsumer;
import org.apache.rocketmq.client.consumer.PullResult;
import org.apache.rocketmq.client.consumer.PullStatus;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@SuppressWarnings("deprecation") // No other consumer reads a queue from a given offset without joining a group.
class RocketMqTest extends SinkContract {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @AutoClose
    private final RocketServer rocket = new RocketServer();

    @AutoClose("shutdown")
    private final DefaultMQPullConsumer consumer = new DefaultMQPullConsumer(
            "test", new AclClientRPCHook(new SessionCredentials(RocketServer.USER, RocketServer.PASSWORD)));

    @BeforeAll
    void startConsumer() throws MQClientException {
        consumer.setNamesrvAddr(rocket.nameServerAddress());
        consumer.start();
    }

    @Override
    protected boolean repeatsNothing() {
        return false;
    }

    @Override
    protected Target startTarget(String schema) {
        return new Target() {
            @Override
            public Manifest addressedBy(Manifest manifest) {
                return addressed(manifest, schema);
            }

            @Override
            public List<Integer> arrived() {
                return ids(schema, 0);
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
    void aMissingTopicIsNamedOrCreatedAndEachQueueGetsItsRowsInOrderAndTagged() {
        int rows = 20_000;
        Manifest manifest = addressed(schema("rocket_queues"), "queues")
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
            assertThat(messages("queues", queue)).map(MessageExt::getTags).containsOnly("orders");
        }
    }

    @Test
    void aMessageThatNoSlaveHasIsNotConfirmedByASynchronousMaster() throws Exception {
        Manifest manifest = addressed(schema("rocket_status"), "status");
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
        Manifest manifest = addressed(schema("rocket_tls"), "secured")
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

            worker.restart(manifest);
            awaitConfirmed(worker);
            assertThat(worker.log()).doesNotContain("-secret", "Exception", "SLF4J");
        }
        await().atMost(PATIENCE).until(() -> ids("secured", 0).equals(List.of(1)));
    }

    @Test
    void checkFindsWhatIsMissingAndCreatesNothing() {
        Manifest manifest = addressed(Manifest.of("checked", MYSQL).including("none"), "checked");
        Cli.Result missing = Cli.check(manifest, manifest.with("sink/rocketmq/createTopics", false));

        assertThat(missing.out())
                .containsSubsequence("each of the topics", "for topic checked. Create it", "Failures: 1.");
    }

    private Manifest addressed(Manifest manifest, String topic) {
        var sink = Map.of("nameServers", rocket.nameServerAddress(), "topic", topic, "createTopics", true);
        return manifest.with("sink", Map.of("rocketmq", sink))
                .with("sink/rocketmq/credentialsSecretRef/name", "login")
                .withSecret("login", Map.of("username", RocketServer.USER, "password", RocketServer.PASSWORD));
    }

    private void replicate(String role, int replicas) throws Exception {
        var settings = new Properties();
        settings.putAll(
                Map.of("brokerRole", role, "inSyncReplicas", Integer.toString(replicas), "slaveTimeout", "200"));
        consumer.getDefaultMQPullConsumerImpl()
                .getRebalanceImpl()
                .getmQClientFactory()
                .getMQClientAPIImpl()
                .updateBrokerConfig(rocket.brokerAddress(), settings, PATIENCE.toMillis());
    }

    private List<Integer> ids(String topic, int queue) {
        return messages(topic, queue).stream()
                .flatMap(message -> Flat.ids(message.getBody()).stream())
                .toList();
    }

    /** A broker that has just started has no route for a moment. */
    private List<MessageExt> messages(String topic, int queue) {
        var place = new MessageQueue(topic, RocketServer.BROKER, queue);
        return await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .ignoreExceptions()
                .until(() -> pullAll(place), _ -> true);
    }

    private List<MessageExt> pullAll(MessageQueue queue) throws Exception {
        var messages = new ArrayList<MessageExt>();
        PullResult pulled = consumer.pull(queue, "*", 0, 100);
        while (pulled.getPullStatus() == PullStatus.FOUND) {
            messages.addAll(pulled.getMsgFoundList());
            pulled = consumer.pull(queue, "*", pulled.getNextBeginOffset(), 100);
        }
        return messages;
    }
}
