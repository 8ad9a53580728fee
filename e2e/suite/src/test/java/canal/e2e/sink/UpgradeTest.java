package canal.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Received;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.e2e.sink.kafka.Topic;
import canal.e2e.sink.mysql.Targets;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import canal.testbed.broker.KafkaServer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The real worker of an earlier release streams under writes and ALTERs and is ended. The present one goes on from the
 * state that it has left, through ALTERs that ran while neither did.
 */
@Tag("server")
@Tag("long")
class UpgradeTest {
    private static final String RELEASE = "b854104";
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final int ROWS_BETWEEN_ALTERS = 30;
    private static final int ROWS_OF_A_PHASE = 150;

    enum Ending {
        STOPPED,
        KILLED
    }

    private static Path released;

    private final MysqlServer source = MysqlServer.shared(Flavor.MYSQL_8_4);
    private final String schema = "upgrade_" + UUID.randomUUID().toString().substring(0, 8);

    /** Each row as its id, and the name that its other column had when it was written. */
    private final List<String> written = new CopyOnWriteArrayList<>();

    private CompletableFuture<?> writer = CompletableFuture.completedFuture(true);
    private volatile boolean writing = true;

    @BeforeAll
    static void buildTheRelease() {
        try (var scratch = new Scratch("released")) {
            String script = Tools.repository().resolve("e2e/bin/released").toString();
            released = Path.of(
                    scratch.run(List.of(script, RELEASE)).lines().toList().getLast());
        }
    }

    @BeforeEach
    void createTheTable() {
        source.execute("CREATE DATABASE " + schema, "CREATE TABLE " + schema + ".t (id INT PRIMARY KEY, c0 CHAR(8))");
    }

    @AfterEach
    void stopWriting() {
        writing = false;
        writer.join();
    }

    @ParameterizedTest
    @EnumSource
    void aTcpClientMissesNothingAndAfterAStopGetsNothingTwice(Ending ending) {
        try (Worker worker = startReleased(manifest().withTcp(Ports.free()))) {
            var arrived = new ArrayList<String>();
            try (StockClient client = StockClient.subscribed(worker)) {
                // Long enough for checkpoints that lie between ALTERs.
                long until = System.nanoTime() + Duration.ofSeconds(3).toNanos();
                while (arrived.size() < ROWS_OF_A_PHASE || System.nanoTime() < until) {
                    client.takeRows(1).forEach(row -> arrived.add(shown(row)));
                }
                // Its answer proves that the last ack has been read.
                client.poll();
            }
            int beforeUpgrade = arrived.size();

            upgrade(worker, ending);
            try (StockClient client = StockClient.subscribed(worker)) {
                while (!arrived.contains(written.getLast())) {
                    client.takeRows(1).forEach(row -> arrived.add(shown(row)));
                }
            }

            // A kill loses the acks since the last checkpoint, but the stream must not start over.
            assertThat(arrived.get(beforeUpgrade)).isNotEqualTo(written.getFirst());
            assertThat(
                            ending == Ending.STOPPED
                                    ? arrived
                                    : arrived.stream().distinct().toList())
                    .isEqualTo(written);
        }
    }

    @ParameterizedTest
    @EnumSource
    void exactlyOnceKafkaGetsEachRowOnce(Ending ending) {
        Topic topic = Topic.create(KafkaServer.shared(), schema, 1);
        Supplier<List<String>> arrived = () -> topic.texts().stream()
                .flatMap(text -> Flat.parse(text.getBytes(StandardCharsets.UTF_8))
                        .path("data")
                        .valueStream())
                .map(row -> row.path("id").asText() + " "
                        + row.propertyStream().map(Map.Entry::getKey).toList().getLast())
                .toList();

        assertEachRowArrivesOnce(topic.addressedBy(manifest()).with("sink/kafka/exactlyOnce", true), ending, arrived);
    }

    @ParameterizedTest
    @EnumSource
    void aMysqlTargetGetsEachRowAndEachAlterOnce(Ending ending) {
        try (MysqlServer target = MysqlServer.start(Flavor.MARIADB_10_11)) {
            // With no key on id, a repeat would be stored and seen.
            target.execute(
                    "CREATE DATABASE " + schema,
                    "CREATE TABLE " + schema + ".t (arrival INT AUTO_INCREMENT PRIMARY KEY, id INT, c0 CHAR(8))");
            Supplier<List<String>> arrived =
                    () -> target.rows("SELECT * FROM " + schema + ".t ORDER BY arrival").stream()
                            .map(row -> row.get(1) + " " + row.get(2))
                            .toList();

            assertEachRowArrivesOnce(Targets.into(target, manifest()).with("sink/mysql/ddl", "Apply"), ending, arrived);
        }
    }

    @Test
    void theOneSinkOfTheReleaseBecomesTheFirstOfTwoAndGetsEachRowOnce() {
        Topic old = Topic.create(KafkaServer.shared(), schema, 1);
        Topic added = Topic.create(KafkaServer.shared(), schema + "_added", 1);
        Function<Topic, Map<String, Object>> kafka = topic ->
                Map.of("bootstrapServers", topic.kafka().address(), "topic", topic.name(), "exactlyOnce", true);
        Function<Topic, List<Integer>> ids = topic -> topic.texts().stream()
                .flatMap(text -> Flat.ids(text.getBytes(StandardCharsets.UTF_8)).stream())
                .toList();
        try (Worker worker = startReleased(manifest().with("sink", Map.of("kafka", kafka.apply(old))))) {
            await().atMost(PATIENCE).until(() -> ids.apply(old).size() >= ROWS_OF_A_PHASE);
            worker.kill();
            awaitMoreWrites();
            worker.restart(manifest()
                    .withSinks(List.of(
                            Map.of("name", "old", "kafka", kafka.apply(old)),
                            Map.of(
                                    "name",
                                    "added",
                                    "kafka",
                                    kafka.apply(added),
                                    "snapshot",
                                    Map.of("mode", "Initial")))));
            worker.awaitStreaming();
            awaitMoreWrites();
            stopWriting();

            List<Integer> all = written.stream()
                    .map(row -> Integer.valueOf(row.substring(0, row.indexOf(' '))))
                    .toList();
            await().atMost(PATIENCE).untilAsserted(() -> {
                assertThat(ids.apply(old)).as(worker::log).isEqualTo(all);
                assertThat(ids.apply(added)).as(worker::log).containsAll(all);
            });
        }
    }

    private void assertEachRowArrivesOnce(Manifest manifest, Ending ending, Supplier<List<String>> arrived) {
        try (Worker worker = startReleased(manifest)) {
            await().atMost(PATIENCE).until(() -> arrived.get().size() >= ROWS_OF_A_PHASE);

            upgrade(worker, ending);

            await().atMost(PATIENCE)
                    .untilAsserted(
                            () -> assertThat(arrived.get()).as(worker::log).contains(written.getLast()));
            assertThat(arrived.get()).isEqualTo(written);
        }
    }

    private Manifest manifest() {
        return Manifest.of(schema.replace('_', '-'), source).including(schema + "\\..*");
    }

    private Worker startReleased(Manifest manifest) {
        Worker worker = Worker.startReleased(released, manifest);
        try {
            worker.awaitStreaming();
        } catch (RuntimeException e) {
            worker.close();
            throw e;
        }
        writer = CompletableFuture.runAsync(this::write, Thread.ofPlatform().daemon()::start);
        return worker;
    }

    /** The writes end some time after the present worker has started. */
    private void upgrade(Worker worker, Ending ending) {
        if (ending == Ending.KILLED) {
            worker.kill();
        } else {
            assertThat(worker.terminate()).isZero();
        }
        awaitMoreWrites();
        worker.restart();
        worker.awaitStreaming();
        awaitMoreWrites();
        stopWriting();
    }

    private void awaitMoreWrites() {
        int enough = written.size() + ROWS_OF_A_PHASE;
        await().atMost(PATIENCE).until(() -> written.size() >= enough || writer.isDone());
    }

    /** Only the stored schema history can say what the column was called, and each value says so too. */
    private void write() {
        String column = "c0";
        for (int id = 1; writing; id += 2) {
            if (id % ROWS_BETWEEN_ALTERS == ROWS_BETWEEN_ALTERS - 1) {
                source.execute("ALTER TABLE %s.t CHANGE %s c%d CHAR(8)".formatted(schema, column, id));
                column = "c" + id;
            }
            String insert = "INSERT INTO %s.t VALUES (".formatted(schema);
            String rest = ", '" + column + "')";
            source.execute("BEGIN", insert + id + rest, insert + (id + 1) + rest, "COMMIT", "DO SLEEP(0.01)");
            written.addAll(List.of(id + " " + column, (id + 1) + " " + column));
        }
    }

    private static String shown(Received.Row row) {
        return row.get("id") + " " + List.copyOf(row.after().keySet()).getLast();
    }
}
