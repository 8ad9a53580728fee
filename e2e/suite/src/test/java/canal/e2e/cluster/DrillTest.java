package canal.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import canal.api.DestinationStatus;
import canal.e2e.Manifest;
import canal.e2e.StockClient;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.ReplicatedPair;
import canal.testbed.broker.KafkaServer;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Brings about each fault that the status promises to name, times its reason, mends it, and sees the reason go. */
@Tag("cluster")
@Tag("long")
class DrillTest {
    private static final Duration PROMISE = Duration.ofSeconds(15);
    private static final String WRONG_PASSWORD = "not-this-one";

    @RegisterExtension
    final SharedCluster shared = new SharedCluster();

    private final Map<String, Duration> times = new LinkedHashMap<>();
    private Destination orders;

    @AfterEach
    void everyReasonCameInTime() {
        times.forEach((fault, time) -> System.out.printf("| %s | %.1f s |%n", fault, time.toMillis() / 1e3));
        assertThat(times).allSatisfy((fault, time) -> assertThat(time).as(fault).isLessThan(PROMISE));
    }

    @Test
    void faultsOfTheSource() {
        MysqlOptions options = MysqlOptions.of(Flavor.MYSQL_8_4)
                .withBindAddress(shared.cluster().bindAddress());
        try (MysqlServer server = MysqlServer.start(options);
                MysqlServer unlogged =
                        MysqlServer.start(options.withGtids(false).withFlags("--skip-log-bin"))) {
            Manifest manifest = start(Manifest.of("orders", shared.cluster().hostOf(server.port()), server.port()));
            drill(
                    "LoginRefused",
                    () -> reconnectAfter("ALTER USER canal IDENTIFIED BY 'other'", server),
                    () -> server.execute("ALTER USER canal IDENTIFIED BY '" + MysqlServer.CAPTURE_PASSWORD + "'"));
            drill(
                    "GrantMissing",
                    () -> reconnectAfter("REVOKE REPLICATION SLAVE ON *.* FROM canal", server),
                    () -> server.execute("GRANT REPLICATION SLAVE ON *.* TO canal"));
            drill("SourceUnreachable", server::kill, server::restart);
            drill(
                    "SourceUnreachable, frozen",
                    () -> server.process().signal("STOP"),
                    () -> server.process().signal("CONT"));
            drill(
                    "LoginRefused, by a Secret",
                    manifest.withSecret("orders-mysql", Map.of("password", WRONG_PASSWORD)),
                    manifest);
            drill("TlsFailed", manifest.with("sources/0/tls/mode", "VerifyIdentity"), manifest);
            drill(
                    "BinlogDisabled",
                    manifest.with("sources/0/host", shared.cluster().hostOf(unlogged.port()))
                            .with("sources/0/port", unlogged.port()),
                    manifest);

            orders.patch("{suspend: true}");
            assertThat(orders.awaitStatus("the suspension", status -> status.replicas() == 0)
                            .resumeBy())
                    .isNotNull();
            server.execute("CREATE DATABASE missed", "FLUSH BINARY LOGS");
            server.execute("PURGE BINARY LOGS TO '" + server.position().file() + "'");
            drill(
                    "BinlogPurged",
                    () -> orders.patch("{suspend: false}"),
                    () -> orders.patch("{operations: [{name: move-1, moveCursor: {to: Earliest}}]}"));
            assertThat(orders.eventReasons()).containsOnlyOnce("Suspended", "Resumed", "OperationDone");
        }
    }

    @Test
    void aSourceFailoverHasOneEventAlsoAfterAChangeOfLeader() {
        Cluster cluster = shared.cluster();
        try (var pair =
                ReplicatedPair.start(MysqlOptions.of(Flavor.MYSQL_8_4).withBindAddress(cluster.bindAddress()))) {
            int primary = pair.primary().port();
            int replica = pair.replica().port();
            start(Manifest.of("orders", cluster.hostOf(primary), primary)
                    .with("sources/0/standbys", List.of(Map.of("host", cluster.hostOf(replica), "port", replica))));
            pair.primary().execute("CREATE DATABASE moved; CREATE TABLE moved.t (id INT)");
            pair.awaitReplica();

            pair.promote();
            DestinationStatus moved = orders.awaitStatus(
                    "the failover",
                    status -> Destination.isSettled(status)
                            && status.sources().getFirst().lastFailover() != null);
            shared.kubectl().run("delete", "pod", moved.leader());
            DestinationStatus later = orders.awaitStatus(
                    "a new leader", status -> Destination.isSettled(status) && status.epoch() > moved.epoch());

            assertThat(later.sources().getFirst().address()).endsWith(":" + replica);
            assertThat(orders.eventReasons()).containsOnlyOnce("SourceFailover");
        }
    }

    @Test
    void faultsOfTheManifestAndThePods() {
        Manifest manifest =
                start(Manifest.of("orders", shared.mysqlHost(), shared.mysql().port()));
        drill("SecretMissing", manifest.with("sources/0/passwordSecretRef/name", "absent"), manifest);
        drill("SecretKeyMissing", manifest.with("sources/0/passwordSecretRef/key", "absent"), manifest);
        drill("PodUnschedulable", manifest.with("pod/nodeSelector", Map.of("disk", "none")), manifest);
        drill("PodRefused", manifest.with("pod/priorityClassName", "absent"), manifest);
        drill("WorkerCrashed", manifest.with("bufferMiB", 1000), manifest);
        drill(
                "OutOfMemory",
                manifest.with("pod/resources/limits/memory", "48Mi").with("bufferMiB", 1),
                manifest);
        drill(
                "LeaderNotReporting",
                () -> orders.signal("orders-worker-0", "STOP"),
                () -> orders.signal("orders-worker-0", "CONT"));
        drill(
                "ImagePullFailed",
                () -> shared.chart().upgrade("worker.image.tag=absent", "worker.image.pullPolicy=Never"),
                () -> shared.chart().upgrade());
    }

    @Test
    void faultsOfConsumers() {
        shared.mysql().execute("CREATE DATABASE drill", "CREATE TABLE drill.t (id INT)");
        Runnable insert = () -> shared.mysql().execute("INSERT INTO drill.t VALUES (1)");
        Manifest manifest = start(shared.example().including("drill\\..*"));
        try (StockClient client = orders.client()) {
            drill("ConsumerStalled", insert, () -> client.takeRows(1));
            aQuietDestinationWritesOnlyItsLease();
        }
        try (var kafka = new KafkaServer(shared.cluster().bindAddress())) {
            Manifest publishing = start(manifest.with(
                    "sink",
                    Map.of(
                            "kafka",
                            Map.of("bootstrapServers", kafka.address(), "topic", "drill", "createTopics", true))));
            drill(
                    "SinkUnreachable",
                    () -> {
                        kafka.daemon().kill();
                        insert.run();
                    },
                    kafka.daemon()::restart);
            drill("FilterMatchesNothing", publishing.including("drill\\\\..*"), publishing);
        }
    }

    private void aQuietDestinationWritesOnlyItsLease() {
        Supplier<String> versions = () -> shared.kubectl()
                .run(
                        "get",
                        "destinations,configmaps,statefulsets,pods,services,events",
                        "--output=jsonpath={.items[*].metadata.resourceVersion}");
        var last = new AtomicReference<>("");
        Patience.await("half a minute with no write")
                .atMost(Duration.ofMinutes(1))
                .during(Duration.ofSeconds(30))
                .until(() -> {
                    String now = versions.get();
                    return last.getAndSet(now).equals(now);
                });
    }

    private Manifest start(Manifest manifest) {
        Manifest single = manifest.with("replicas", 1);
        orders = shared.apply(single);
        awaitHealthy();
        return single;
    }

    private void drill(String fault, Manifest broken, Manifest mended) {
        drill(fault, () -> shared.apply(broken), () -> shared.apply(mended));
    }

    /** @param fault the reason, and perhaps a comma and more words */
    private void drill(String fault, Runnable breaking, Runnable mending) {
        String reason = fault.replaceFirst(",.*", "");
        breaking.run();
        Instant start = Instant.now();
        orders.awaitStatus(
                reason,
                status -> Destination.condition(status, DestinationStatus.DEGRADED)
                        .getReason()
                        .equals(reason));
        times.put(fault, Duration.between(start, Instant.now()));
        assertThat(orders.eventReasons()).contains(reason);
        assertThat(orders.describe()
                        + shared.chart().log()
                        + shared.kubectl().run("get", "configmaps,pods", "--output=yaml"))
                .doesNotContain(MysqlServer.CAPTURE_PASSWORD, WRONG_PASSWORD);
        mending.run();
        awaitHealthy();
    }

    private void awaitHealthy() {
        orders.awaitStatus(
                "health",
                status -> Destination.isSettled(status)
                        && Destination.condition(status, DestinationStatus.DEGRADED)
                                .getReason()
                                .equals("Healthy"));
    }

    private static void reconnectAfter(String statement, MysqlServer server) {
        server.execute(
                statement,
                "KILL "
                        + server.value(
                                "SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'"));
    }
}
