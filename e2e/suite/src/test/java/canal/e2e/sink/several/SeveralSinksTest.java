package canal.e2e.sink.several;

import static canal.e2e.sink.several.Ledger.awaitSink;
import static canal.e2e.sink.several.Ledger.exactlyOnce;
import static canal.e2e.sink.several.Ledger.idsIn;
import static canal.e2e.sink.several.Ledger.sink;
import static canal.e2e.sink.several.Ledger.statusOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.e2e.sink.kafka.Topic;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.broker.KafkaServer;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
@Tag("slow")
class SeveralSinksTest {
    private final MysqlServer target = MysqlServer.shared(Flavor.MYSQL_8_4);

    @Test
    void oneSinkBecomesThreeOfWhichOneStallsRejoinsGetsItsOwnOperationAndLeaves() throws SQLException, IOException {
        try (MysqlServer source = MysqlServer.start(Flavor.MYSQL_8_4)) {
            var ledger = new Ledger(source);
            Topic first = Topic.create(KafkaServer.shared(), ledger.schema, 1);
            Topic second = Topic.create(KafkaServer.shared(), ledger.schema + "_second", 1);
            Manifest one = ledger.manifest().with("bufferMiB", 3).with("sink", Map.of("kafka", exactlyOnce(first)));
            var masked = Map.of(
                    "include", List.of(".*\\.t"),
                    "columns",
                            List.of(Map.of(
                                    "table",
                                    ledger.schema + ".t",
                                    "mask",
                                    List.of(Map.of("column", "card", "with", "Truncate", "length", 4)))),
                    "rows", List.of(Map.of("table", ledger.schema + ".t", "where", "id >= 5")));
            // The old sink is not the first of the list, nor the first of its kind.
            List<Map<String, Object>> sinks = List.of(
                    sink("second", "kafka", exactlyOnce(second)),
                    sink("first", "kafka", exactlyOnce(first)),
                    sink(
                            "mirror",
                            "mysql",
                            ledger.mirrorIn(target, "_copy"),
                            "tables",
                            masked,
                            "snapshot",
                            Map.of("mode", "Initial")));
            Manifest three = one.withSinks(sinks);

            try (Worker worker = Worker.streaming(one)) {
                ledger.write(50, 10);
                assertThat(worker.metrics()).doesNotContain("sink=\"");
                worker.kill();
                ledger.write(50, 10);
                worker.restart(three);
                worker.awaitStreaming();
                // A row that is written during the copy could come both ways.
                ledger.awaitCaughtUp(worker, "mirror");
                ledger.write(50, 10);
                source.execute(
                        "INSERT INTO " + ledger.schema + ".other VALUES (-1)",
                        "ALTER TABLE " + ledger.schema + ".other ADD note INT");
                ledger.awaitCaughtUp(worker, "first", "second", "mirror");
                awaitOneConnection(ledger, worker);

                stallTheMirror(ledger, worker);
                ledger.awaitCaughtUp(worker, "mirror");
                awaitOneConnection(ledger, worker);
                assertThat(worker.log())
                        .contains("/mirror] Fell behind the other sinks")
                        .doesNotContain("/first] Fell behind", "ERROR InternalError");
                assertThat(worker.metrics())
                        .containsPattern("canal_sink_streaming\\{destination=\"[^\"]+\",sink=\"mirror\"} 1")
                        .containsPattern("canal_instance_ack_rows\\{destination=\"[^\"]+\",sink=\"second\"} [1-9]")
                        .containsOnlyOnce("# TYPE canal_instance_ack_rows")
                        .containsOnlyOnce("canal_worker_lag_seconds{");
                assertThat(ledger.idsIn(target, "_copy")).isEqualTo(ledger.idsFrom(5));
                assertThat(target.rows("SELECT DISTINCT card FROM " + ledger.schema + "_copy.t"))
                        .containsExactly(List.of("4111"));

                worker.restart(one.withSinks(sinks.subList(0, 2))
                        .with(
                                "operations",
                                List.of(
                                        Map.of(
                                                "name",
                                                "fill",
                                                "sink",
                                                "second",
                                                "backfill",
                                                Map.of("tables", List.of(".*\\.other"))),
                                        Map.of("name", "skip", "skipTransaction", Map.of("at", "binlog.000001:4")))));
                WorkerReport report = worker.awaitReport(
                        "carry out the operations",
                        now -> now.operations().size() == 2
                                && now.operations().stream()
                                        .noneMatch(each -> each.outcome() == WorkerReport.Outcome.RUNNING));
                assertThat(report.operations())
                        .map(WorkerReport.Operation::name, WorkerReport.Operation::outcome)
                        .containsExactly(
                                tuple("fill", WorkerReport.Outcome.DONE), tuple("skip", WorkerReport.Outcome.REFUSED));
                assertThat(report.operations().getLast().message()).startsWith("second, first: Set sink");
                assertThat(worker.terminate()).isZero();
                assertThat(Files.readString(worker.stateFolder().resolve("checkpoint")))
                        .contains("\"first\"")
                        .doesNotContain("mirror");
            }

            assertThat(idsIn(first))
                    .containsOnlyOnce(-1)
                    .filteredOn(id -> id >= 0)
                    .isEqualTo(ledger.idsFrom(0));
            assertThat(idsIn(second)).filteredOn(id -> id >= 0).isEqualTo(ledger.idsFrom(100));
            assertThat(idsIn(second)).filteredOn(id -> id < 0).hasSize(2);
            assertThat(first.texts().getFirst()).contains("4111111111111111");
            assertThatTheToolsKnowEachSink(three);
        }
    }

    /** The same connection for a while, so not one that is opened again and again. */
    private static void awaitOneConnection(Ledger ledger, Worker worker) {
        worker.awaitReport(
                "share a connection",
                report -> report.streaming() && report.sinks().stream().allMatch(WorkerReport.Sink::sharesConnection));
        ledger.awaitDumps(worker, 1);
        List<String> dumps = ledger.dumps();
        ledger.write(300, 100);
        ledger.awaitCaughtUp(worker, "first", "second", "mirror");
        assertThat(ledger.dumps()).isEqualTo(dumps);
    }

    private void stallTheMirror(Ledger ledger, Worker worker) throws SQLException {
        try (Connection locking = target.connect();
                Statement statement = locking.createStatement()) {
            statement.execute("LOCK TABLES " + ledger.schema + "_copy.t WRITE");
            ledger.write(4000, 5000);
            ledger.awaitCaughtUp(worker, "first", "second");
            awaitSink(worker, "mirror", "is blocked", sink -> sink.problem() != null && !sink.sharesConnection());
            WorkerReport report = worker.report().orElseThrow();
            assertThat(report.problem().message()).startsWith("Sink mirror: ");
            assertThat(statusOf(report, "first").streaming()).isTrue();
        }
    }

    private static void assertThatTheToolsKnowEachSink(Manifest three) {
        Cli.Result check = Cli.check(three);
        assertThat(check.code()).as(check.out()).isZero();
        assertThat(check.out())
                .contains("\nSink first\n", "\nSink mirror\n", "Tables, for sink mirror")
                .containsOnlyOnce("\nSource ");

        Cli.Result tail = Cli.on(List.of(three), "tail", "--sink", "mirror", "--since", "1h", "--no-follow");
        assertThat(tail.out()).as(tail.err()).contains("4111").doesNotContain("41111", ".other");
    }
}
