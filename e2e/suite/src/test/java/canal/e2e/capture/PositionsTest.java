package canal.e2e.capture;

import static canal.e2e.capture.Servers.insert;
import static canal.e2e.capture.Servers.schema;
import static canal.e2e.sink.Sources.awaitProblem;
import static org.assertj.core.api.Assertions.assertThat;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.sink.kafka.Topic;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.Scratch;
import canal.testbed.broker.KafkaServer;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("server")
@Tag("slow")
class PositionsTest {
    @ParameterizedTest
    @MethodSource(Servers.SHARE)
    void aDestinationStartsWhereItIsToldToAndThenItsCursorWins(Flavor flavor) {
        try (MysqlServer server = MysqlServer.start(flavor)) {
            Manifest manifest = schema(server, "shop");
            insert(server, "shop", 1);
            server.execute("FLUSH BINARY LOGS");
            insert(server, "shop", 2);
            MysqlServer.Position afterTwo = server.position();
            String gtidsOfTwo = executedGtids(server);
            server.execute("DO SLEEP(1.1)");
            Instant beforeThree = Instant.ofEpochSecond(Long.parseLong(server.value("SELECT UNIX_TIMESTAMP()")));
            insert(server, "shop", 3);
            server.execute("FLUSH BINARY LOGS");
            insert(server, "shop", 4);
            var insideThree = new MysqlServer.Position(afterTwo.file(), afterTwo.offset() + 90);

            assertThat(rowsFrom(server, manifest, Map.of("from", "Earliest")))
                    .containsExactly("INSERT 1", "INSERT 2", "INSERT 3", "INSERT 4");
            assertThat(rowsFrom(server, manifest, Map.of("file", afterTwo.file())))
                    .containsExactly("INSERT 2", "INSERT 3", "INSERT 4");
            for (Map<String, ?> start : List.of(
                    Map.of("file", insideThree.file(), "offset", insideThree.offset()),
                    Map.of("gtidSet", gtidsOfTwo))) {
                assertThat(rowsFrom(server, manifest, start)).as("%s", start).containsExactly("INSERT 3", "INSERT 4");
            }
            // Where the log has no times of commit, the last statement before that second may have been running still.
            boolean logsCommitTimes = !flavor.isMariaDb() && flavor != Flavor.MYSQL_5_7;
            assertThat(rowsFrom(server, manifest, Map.of("time", beforeThree.toString())))
                    .isEqualTo(
                            logsCommitTimes
                                    ? List.of("INSERT 3", "INSERT 4")
                                    : List.of("INSERT 2", "INSERT 3", "INSERT 4"));

            try (Worker worker = Worker.start(manifest.startingAt(afterTwo))) {
                assertThat(Printed.rows(worker, server)).containsExactly("INSERT 3", "INSERT 4");
                worker.terminate();
                insert(server, "shop", 5);
                worker.restart(manifest.with("sources/0/start/from", "Earliest"));

                assertThat(Printed.rows(worker, server)).containsExactly("INSERT 3", "INSERT 4", "INSERT 5");
                assertThat(worker.awaitStreaming().sources().getFirst().gtidSet())
                        .isEqualTo(executedGtids(server));
            }
        }
    }

    @Test
    void aGtidSetWithTagsAndGapsLeavesOutExactlyItsTransactions() {
        String other = "11111111-1111-1111-1111-111111111111";
        try (MysqlServer server = MysqlServer.start(Flavor.MYSQL_8_4)) {
            Manifest manifest = schema(server, "shop");
            server.execute("SET gtid_next = '" + other + ":fix:300'", "INSERT INTO shop.t (id) VALUES (1)");
            server.execute("FLUSH BINARY LOGS");
            String before = executedGtids(server);
            server.execute("SET gtid_next = '" + other + ":2'", "INSERT INTO shop.t (id) VALUES (2)");
            server.execute("SET gtid_next = '" + other + ":3'", "INSERT INTO shop.t (id) VALUES (3)");
            server.execute("SET gtid_next = '" + other + ":1'", "INSERT INTO shop.t (id) VALUES (4)");

            try (Worker worker = Worker.start(manifest.with("changes/gtid", true)
                    .with("sources/0/start/gtidSet", before + ",\n" + other + ":3"))) {
                List<JsonNode> messages = Printed.messages(worker, server);

                assertThat(Printed.rows(worker)).containsExactly("INSERT 2", "INSERT 4");
                assertThat(messages.getLast().path("gtid").asText()).isEqualTo(executedGtids(server));
            }
        }
    }

    @ParameterizedTest
    @MethodSource(Servers.SHARE)
    void aPurgedPositionIsPassedOnlyIfGtidsProveThatNothingLayThere(Flavor flavor) {
        try (MysqlServer server = MysqlServer.start(flavor);
                Worker worker = Worker.streaming(schema(server, "shop"))) {
            worker.terminate();
            server.execute("FLUSH BINARY LOGS");
            Servers.purgeAllButNewest(server);
            insert(server, "shop", 1);
            worker.restart();
            assertThat(Printed.rows(worker, server)).containsExactly("INSERT 1");

            worker.terminate();
            insert(server, "shop", 2);
            server.execute("FLUSH BINARY LOGS");
            Servers.purgeAllButNewest(server);
            insert(server, "shop", 3);
            worker.restart();

            WorkerReport.Notice problem = worker.awaitProblem();
            assertThat(problem.reason()).isEqualTo("BinlogPurged");
            assertThat(problem.message()).contains(server.position().file());
            assertThat(Printed.rows(worker)).containsExactly("INSERT 1");
        }
    }

    @Test
    void anotherServerBehindTheSourceIsRefusedThoughItHasThePosition() {
        MysqlOptions options = MysqlOptions.of(Flavor.MYSQL_8_4).withGtids(false);
        try (MysqlServer first = MysqlServer.start(options);
                MysqlServer second = MysqlServer.start(options);
                Worker worker = Worker.streaming(schema(first, "shop"))) {
            Manifest moved = schema(second, "shop");
            insert(second, "shop", 1);
            worker.restart(moved);

            WorkerReport.Notice problem = worker.awaitProblem();
            assertThat(problem.reason()).isEqualTo("SourceChanged");
            assertThat(problem.message()).contains(second.value("SELECT @@server_uuid"));
            assertThat(worker.output()).isEmpty();
        }
    }

    @Test
    void aLogThatWasResetAndHasGrownBackIsRefused() {
        try (MysqlServer server =
                        MysqlServer.start(MysqlOptions.of(Flavor.MYSQL_8_4).withGtids(false));
                Worker worker = Worker.streaming(schema(server, "shop"))) {
            worker.terminate();
            server.execute("DO SLEEP(1.1)", "RESET BINARY LOGS AND GTIDS");
            schema(server, "shop");
            insert(server, "shop", 1);
            insert(server, "shop", 2);
            worker.restart();

            WorkerReport.Notice problem = worker.awaitProblem();
            assertThat(problem.reason()).isEqualTo("SourceChanged");
            assertThat(problem.message()).contains("another file of that name");
            assertThat(worker.output()).isEmpty();
        }
    }

    @Test
    void aBookmarkBeyondTheEndOfARestoredLogHidesNoNewChange() {
        Topic topic = Topic.create(KafkaServer.shared(), "once_restored", 1);
        try (MysqlServer server = MysqlServer.start(Flavor.MYSQL_5_7);
                var backup = new Scratch("backup");
                Worker worker = Worker.streaming(
                        topic.addressedBy(schema(server, "shop")).with("sink/kafka/exactlyOnce", true))) {
            String state = worker.stateFolder().toString();
            Path log = server.dataFolder().resolve(server.position().file());
            backup.run(List.of("cp", "-R", state, log.toString(), "."));
            server.execute("INSERT INTO shop.t VALUES (1, REPEAT('x', 5000))");
            Printed.awaitEnd(worker, server);
            worker.kill();
            server.stop();

            backup.run(List.of("rm", "-r", state));
            backup.run(List.of("cp", "-R", "state", state));
            backup.run(List.of("cp", log.getFileName().toString(), log.toString()));
            server.restart();
            insert(server, "shop", 2);
            worker.restart();

            assertThat(awaitProblem(worker, "SourceChanged")).contains("reset, restored or cut short");
            assertThat(topic.texts()).hasSize(1);
        }
    }

    @Test
    void aStartThatTheLogDoesNotHaveIsNamed() {
        MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
        Manifest manifest = schema(server, "nowhere");
        try (Worker worker = Worker.start(manifest.with("sources/0/start/file", "binlog.999999"))) {
            assertThat(worker.awaitProblem().message()).contains("has no binlog binlog.999999");

            worker.restart(manifest.startingAt(
                    new MysqlServer.Position(server.position().file(), 1L << 40)));
            assertThat(worker.awaitProblem().message()).contains("there is no offset");

            worker.restart(manifest.with("sources/0/start/time", "2999-01-01T00:00:00Z"));
            assertThat(worker.awaitProblem().message()).contains("in the future");
        }
    }

    private static List<String> rowsFrom(MysqlServer server, Manifest manifest, Map<String, ?> start) {
        try (Worker worker = Worker.start(manifest.with("sources/0/start", start))) {
            return Printed.rows(worker, server);
        }
    }

    private static String executedGtids(MysqlServer server) {
        return server.value(server.flavor().isMariaDb() ? "SELECT @@gtid_binlog_pos" : "SELECT @@GLOBAL.gtid_executed")
                .replace("\n", "");
    }
}
