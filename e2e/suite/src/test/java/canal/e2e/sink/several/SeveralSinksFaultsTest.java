package canal.e2e.sink.several;

import static canal.e2e.capture.Specs.group;
import static canal.e2e.capture.Specs.withStandby;
import static canal.e2e.sink.several.Ledger.awaitSink;
import static canal.e2e.sink.several.Ledger.exactlyOnce;
import static canal.e2e.sink.several.Ledger.idsIn;
import static canal.e2e.sink.several.Ledger.sink;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.e2e.sink.kafka.Topic;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import canal.testbed.ReplicatedPair;
import canal.testbed.broker.KafkaServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("server")
@Tag("long")
class SeveralSinksFaultsTest {
    /** The heap of a pod of 256 MiB. */
    private static final String SMALL_HEAP = "-Xmx128m";

    /** Two sinks share their encoder, and two write to one server. A kill strikes while one is behind, or is catching up. */
    @ParameterizedTest
    @EnumSource(names = {"MYSQL_8_4", "MARIADB_10_11"})
    void eachSinkGetsEachRowOnceThroughFrozenTargetsKillsAndCutConnections(Flavor flavor) {
        var random = new Random(Long.getLong("canal.seed", flavor.label().hashCode()));
        try (MysqlServer source = MysqlServer.start(MysqlOptions.of(flavor));
                MysqlServer target = MysqlServer.start(Flavor.MYSQL_8_4);
                var frozenBroker = new KafkaServer("127.0.0.1")) {
            var ledger = new Ledger(source);
            Topic steady = Topic.create(KafkaServer.shared(), ledger.schema, 1);
            Topic frozen = Topic.create(frozenBroker, "another", 1);
            var onlyT = Map.of("include", List.of(".*\\.t"));
            Manifest manifest = ledger.manifest()
                    .withSinks(List.of(
                            sink("steady", "kafka", exactlyOnce(steady)),
                            sink("frozen", "kafka", exactlyOnce(frozen)),
                            sink("a", "mysql", ledger.mirrorIn(target, "_a"), "tables", onlyT),
                            sink("b", "mysql", ledger.mirrorIn(target, "_b"), "tables", onlyT)));
            try (Worker worker = Worker.start(manifest, SMALL_HEAP)) {
                worker.awaitStreaming();
                for (int round = 0; round < Integer.getInteger("canal.rounds", 6); round++) {
                    Consumer<String> victim = round % 2 == 0 ? target.process()::signal : frozenBroker.daemon()::signal;
                    victim.accept("STOP");
                    try {
                        for (int part = 0; part < 3; part++) {
                            ledger.write(300 + random.nextInt(600), 8000);
                            disturb(random, source, ledger);
                        }
                        ledger.awaitCaughtUp(worker, "steady");
                        if (round % 3 == 1) {
                            killAndRestart(worker);
                            ledger.write(100, 10);
                            ledger.awaitCaughtUp(worker, "steady");
                        }
                    } finally {
                        victim.accept("CONT");
                    }
                    ledger.write(random.nextInt(400), 1000);
                    if (round % 3 == 2) {
                        killAndRestart(worker);
                    }
                    ledger.awaitCaughtUp(worker, "steady", "frozen", "a", "b");
                    ledger.awaitDumps(worker, 1);
                }
                assertThat(worker.log())
                        .contains("Fell behind")
                        .doesNotContain("InternalError", "BinlogDamaged", "OutOfMemory");
            }
            assertThat(List.of(idsIn(steady), idsIn(frozen), ledger.idsIn(target, "_a"), ledger.idsIn(target, "_b")))
                    .allMatch(ledger.idsFrom(0)::equals, "all rows, once");
        }
    }

    @Test
    void eightSinksOfWhichSevenAreStalledTakeABacklogAndHugeRowsInASmallHeap() {
        try (MysqlServer source = MysqlServer.start(Flavor.MYSQL_8_4);
                MysqlServer target = MysqlServer.start(Flavor.MYSQL_8_4)) {
            var ledger = new Ledger(source);
            Topic topic = Topic.create(KafkaServer.shared(), ledger.schema, 1);
            var withoutPad =
                    Map.of("columns", List.of(Map.of("table", ledger.schema + ".t", "exclude", List.of("pad"))));
            var sinks = new ArrayList<>(List.of(sink("kafka", "kafka", exactlyOnce(topic), "tables", withoutPad)));
            IntStream.range(0, 7)
                    .forEach(i -> sinks.add(sink(
                            "m" + i,
                            "mysql",
                            ledger.mirrorIn(target, "_" + i),
                            "tables",
                            Map.of("include", List.of(".*\\.t")))));
            ledger.write(2000, 5000);
            try (Worker worker =
                    Worker.start(ledger.manifest().withSinks(sinks).with("snapshot/mode", "Initial"), SMALL_HEAP)) {
                String[] names = sinks.stream().map(sink -> sink.get("name")).toArray(String[]::new);
                ledger.awaitCaughtUp(worker, names);
                target.process().signal("STOP");
                try {
                    ledger.write(4000, 5000);
                    ledger.awaitCaughtUp(worker, "kafka");
                } finally {
                    target.process().signal("CONT");
                }
                ledger.awaitCaughtUp(worker, names);
                ledger.write(1, 12 << 20);
                ledger.write(10, 10);
                ledger.awaitCaughtUp(worker, names);
                ledger.awaitDumps(worker, 1);

                assertThat(worker.log()).doesNotContain("InternalError");
            }
            assertThat(idsIn(topic)).isEqualTo(ledger.idsFrom(0));
            IntStream.range(0, 7)
                    .forEach(i -> assertThat(ledger.idsIn(target, "_" + i)).isEqualTo(ledger.idsFrom(0)));
        }
    }

    @Test
    void aSemiSynchronousCommitWaitsForTheSlowestSinkAlsoAcrossANewConnection() throws Exception {
        try (MysqlServer source = MysqlServer.start(Flavor.MYSQL_8_4)) {
            var ledger = new Ledger(source);
            int port = Ports.free();
            source.execute("INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'");
            Manifest manifest = ledger.manifest()
                    .with("sources/0/semiSync", true)
                    .withSinks(List.of(
                            sink("printed", "stdout", Map.of()),
                            sink("clients", "tcp", Map.of("port", port, "anonymous", true))));
            try (Worker worker = Worker.streaming(manifest);
                    StockClient client = StockClient.single(
                                    new InetSocketAddress(InetAddress.getLoopbackAddress(), port),
                                    manifest.name(),
                                    "",
                                    "")
                            .subscribe("")) {
                worker.awaitReport(
                        "warn", report -> report.warnings().toString().contains("SemiSyncOff"));
                ledger.awaitDumps(worker, 1);
                source.execute(
                        "SET GLOBAL rpl_semi_sync_source_timeout = 300000, GLOBAL rpl_semi_sync_source_enabled = ON");
                var commit = new FutureTask<>(() -> ledger.write(1, 1), true);
                Thread.ofPlatform().daemon().start(commit);
                StockClient.Batch batch = client.next(1000);
                worker.awaitOutput("print the row", lines -> !lines.isEmpty());

                source.execute("KILL " + ledger.dumps().getFirst());
                worker.awaitReport(
                        "connect again",
                        report -> report.streaming() && report.warnings().isEmpty());
                ledger.awaitDumps(worker, 1);
                assertThatThrownBy(() -> commit.get(1, TimeUnit.SECONDS)).isInstanceOf(TimeoutException.class);
                client.ack(batch);

                assertThat(commit.get(1, TimeUnit.MINUTES)).isTrue();
                assertThat(source.rows("SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync_source_no_tx'")
                                .getFirst())
                        .endsWith("0");
            }
        }
    }

    @Test
    void eachSinkFailsOverWhenItCanAndALateOneBeginsAtTheNewServer() {
        try (var pair = ReplicatedPair.start(MysqlOptions.of(Flavor.MYSQL_8_4));
                MysqlServer target = MysqlServer.start(Flavor.MYSQL_8_4)) {
            var ledger = new Ledger(pair.primary());
            Topic topic = Topic.create(KafkaServer.shared(), ledger.schema, 1);
            Topic late = Topic.create(KafkaServer.shared(), ledger.schema + "_late", 1);
            var sinks = new ArrayList<>(List.of(
                    sink("kafka", "kafka", exactlyOnce(topic)),
                    sink("mirror", "mysql", ledger.mirrorIn(target, "_copy"))));
            Manifest manifest =
                    withStandby(ledger.manifest(), 0, pair.replica()).with("snapshot/mode", "Initial");
            try (Worker worker = Worker.streaming(manifest.withSinks(sinks))) {
                ledger.awaitCaughtUp(worker, "kafka", "mirror");
                ledger.write(200, 10);
                ledger.awaitCaughtUp(worker, "kafka", "mirror");
                target.stop();
                ledger.write(200, 10);
                pair.awaitReplica();
                pair.promote();
                ledger.continueAt(pair.replica());
                ledger.write(200, 10);
                await().atMost(Ledger.PATIENCE).until(() -> idsIn(topic).size() >= 600);
                target.restart();
                await().atMost(Ledger.PATIENCE)
                        .until(() -> ledger.idsIn(target, "_copy").size() >= 600);
                ledger.awaitDumps(worker, 1);

                // The old primary answers again, and gets no more writes.
                pair.primary().restart();
                sinks.add(sink("late", "kafka", exactlyOnce(late)));
                worker.restart(manifest.withSinks(sinks));
                awaitSink(
                        worker,
                        "late",
                        "has its copy",
                        sink -> sink.snapshot() != null && sink.snapshot().complete());
                ledger.write(200, 10);
                ledger.awaitCaughtUp(worker, "kafka", "mirror", "late");
                worker.awaitReport(
                        "share", report -> report.sinks().stream().allMatch(WorkerReport.Sink::sharesConnection));
            }
            assertThat(List.of(idsIn(topic), idsIn(late), ledger.idsIn(target, "_copy")))
                    .allMatch(ledger.idsFrom(0)::equals, "all rows, once");
        }
    }

    @Test
    void aGroupInCommitOrderFeedsOneSinkWhileTheOtherIsFrozen() {
        try (MysqlServer east = MysqlServer.start(Flavor.MYSQL_8_4);
                MysqlServer west =
                        MysqlServer.start(MysqlOptions.of(Flavor.MARIADB_10_11).withEncryptedBinlog());
                MysqlServer target = MysqlServer.start(Flavor.MYSQL_8_4)) {
            var ledger = new Ledger(east);
            west.execute(
                    "CREATE DATABASE " + ledger.schema,
                    "CREATE TABLE " + ledger.schema + ".t (id INT PRIMARY KEY, card CHAR(16), pad LONGTEXT)");
            Topic topic = Topic.create(KafkaServer.shared(), ledger.schema, 1);
            Manifest manifest = group(ledger.manifest(), List.of(east, west))
                    .with("ordering", "CommitTime")
                    .with("bufferMiB", 2)
                    .withSinks(List.of(
                            sink("kafka", "kafka", exactlyOnce(topic)),
                            sink("mirror", "mysql", ledger.mirrorIn(target, "_copy"))));
            try (Worker worker = Worker.start(manifest, SMALL_HEAP)) {
                worker.awaitStreaming();
                target.process().signal("STOP");
                try {
                    for (MysqlServer next : List.of(west, east, west, east)) {
                        ledger.continueAt(next);
                        ledger.write(1000, 4000);
                        next.execute("FLUSH BINARY LOGS");
                    }
                    await().atMost(Ledger.PATIENCE).until(() -> idsIn(topic).size() >= ledger.written());
                } finally {
                    target.process().signal("CONT");
                }
                await().atMost(Ledger.PATIENCE)
                        .until(() -> ledger.idsIn(target, "_copy").size() >= ledger.written());
                worker.awaitReport(
                        "share", report -> report.sinks().stream().allMatch(WorkerReport.Sink::sharesConnection));
                assertThat(worker.log()).contains("Fell behind").doesNotContain("InternalError", "BinlogDamaged");
            }
            assertThat(idsIn(topic).stream().sorted()).isEqualTo(ledger.idsFrom(0));
            assertThat(ledger.idsIn(target, "_copy")).isEqualTo(ledger.idsFrom(0));
        }
    }

    private static void disturb(Random random, MysqlServer source, Ledger ledger) {
        switch (random.nextInt(4)) {
            case 0 -> source.execute("FLUSH BINARY LOGS");
            case 1 -> source.execute("ALTER TABLE " + ledger.schema + ".other ADD c" + ledger.written() + " INT");
            case 2 -> ledger.dumps().forEach(id -> kill(source, id));
            default -> {}
        }
    }

    private static void kill(MysqlServer source, String connection) {
        try {
            source.execute("KILL " + connection);
        } catch (IllegalStateException _) {
            // It has ended by itself.
        }
    }

    private static void killAndRestart(Worker worker) {
        worker.kill();
        worker.restart();
    }
}
