package canal.e2e.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class RunTest {
    private final MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);

    @Test
    void aSuspendedWorkerReadsNothingAndTheNextGoesOnFromTheCheckpoint() {
        server.execute("CREATE DATABASE paused", "CREATE TABLE paused.t (word TEXT)");
        Manifest manifest = Manifest.of("paused", server).including("paused\\..*");
        try (Worker worker = Worker.streaming(manifest)) {
            worker.terminate();
            server.execute("INSERT INTO paused.t VALUES ('meanwhile')");

            worker.restart(manifest.with("suspend", true));
            assertThat(worker.awaitProblem().reason()).isEqualTo("Suspended");
            assertThat(worker.terminate()).isZero();
            assertThat(worker.output()).isEmpty();

            worker.restart(manifest);
            assertThat(worker.awaitOutput("print the row", lines -> !lines.isEmpty())
                            .getFirst())
                    .contains("meanwhile");
            assertThat(worker.log().lines()).isNotEmpty().allMatch(line -> line.matches("\\S+Z INFO  \\[paused] .*"));
        }
    }

    @Test
    void aFilterThatMatchesNothingIsAWarningUntilItsTableIsCreated() {
        server.execute("CREATE DATABASE spelled", "CREATE TABLE spelled.invoices (id INT)");
        try (Worker worker = Worker.streaming(Manifest.of("spelled", server).including("spelled\\.invoice"))) {
            WorkerReport.Notice warning = worker.awaitReport(
                            "warn", report -> !report.warnings().isEmpty())
                    .warnings()
                    .getFirst();
            assertThat(warning.reason()).isEqualTo("FilterMatchesNothing");
            assertThat(warning.message()).endsWith("The nearest are spelled.invoices.");

            server.execute("CREATE TABLE spelled.invoice (id INT)");
            worker.awaitReport("stop warning", report -> report.warnings().isEmpty());
        }
    }

    @Test
    void canalsMetricsCountWhatAClientGetsAndAcknowledges() {
        server.execute("CREATE DATABASE counted", "CREATE TABLE counted.t (id INT)");
        try (Worker worker = Worker.streaming(
                        Manifest.of("counted", server).including("counted\\..*").withTcp(Ports.free()));
                StockClient client = StockClient.subscribed(worker)) {
            assertThat(client.poll().entries()).isEmpty();
            assertThatThrownBy(() -> client.subscribe("(")).hasMessageContaining("not valid");
            server.execute("INSERT INTO counted.t VALUES (1), (2), (3)");
            client.takeRows(3);
            server.execute("INSERT INTO counted.t VALUES (4), (5)");
            client.next(1000);

            Map<String, Double> samples = samplesOf(worker);
            assertThat(samples)
                    .containsAllEntriesOf(Map.of(
                            "canal_instance{mode=spring}", 1.0,
                            "canal_instance_store{batchMode=MEMSIZE,size=16384}", 1.0,
                            "canal_instance_subscriptions{}", 1.0,
                            "canal_instance_transactions{}", 2.0,
                            "canal_instance_put_rows{}", 5.0,
                            "canal_instance_get_rows{}", 5.0,
                            "canal_instance_ack_rows{}", 3.0,
                            "canal_instance_store_produce_seq{}", 5.0,
                            "canal_instance_store_consume_seq{}", 2.0,
                            "canal_instance_client_request_error{errorCode=400}", 1.0));
            Stream.of(
                            "parser_mode{parallel=true}",
                            "received_binlog_bytes{parser=0}",
                            "store_produce_mem{}",
                            "store_consume_mem{}",
                            "put_delay{}",
                            "get_delay{}",
                            "ack_delay{}",
                            "client_packets{packetType=GET}",
                            "client_packets{packetType=CLIENTACK}",
                            "client_empty_batches{}",
                            "client_bytes{}",
                            "client_request_latency_bucket{le=+Inf}",
                            "client_request_latency_sum{}")
                    .forEach(name -> assertThat(samples.get("canal_instance_" + name))
                            .as(name)
                            .isPositive());
            assertThat(samples)
                    .containsKeys(
                            "canal_instance_traffic_delay{}",
                            "canal_instance_sink_blocking_time{}",
                            "canal_instance_publish_blocking_time{parser=0}",
                            "canal_instance_client_request_latency_bucket{le=10.0}");
        }
    }

    @Test
    void aStalledClientIsAWarningThenBlocksThenNearsThePurgeAndAllEndsWhenItAcknowledges() {
        try (MysqlServer own = MysqlServer.start(
                        MysqlOptions.of(Flavor.MYSQL_8_4).withFlags("--binlog-expire-logs-seconds=8"));
                Worker worker = Worker.streaming(Manifest.of("stalled", own)
                        .withTcp(Ports.free())
                        .with("sink/tcp/stalledAfterSeconds", 1)
                        .with("bufferMiB", 1));
                StockClient client = StockClient.subscribed(worker)) {
            worker.awaitReport(
                    "tell the time left",
                    report -> Objects.equals(report.sources().getFirst().secondsUntilPurge(), 8L));
            own.execute("CREATE DATABASE shop", "CREATE TABLE shop.t (body LONGTEXT)", "FLUSH BINARY LOGS");
            assertThat(awaitWarning(worker, "ConsumerStalled").streaming()).isTrue();

            own.execute(
                    "INSERT INTO shop.t VALUES (REPEAT('x', 600000))",
                    "INSERT INTO shop.t VALUES (REPEAT('y', 600000))");
            assertThat(worker.awaitProblem().message()).contains("Client 1001", "dropSubscriber");
            assertThat(awaitWarning(worker, "PurgeApproaching")
                            .sources()
                            .getFirst()
                            .secondsUntilPurge())
                    .isLessThan(2);
            assertThat(samplesOf(worker).get("canal_instance_sink_blocking_time{}"))
                    .isGreaterThan(500);

            client.takeRows(2);
            worker.awaitReport(
                    "recover", report -> report.streaming() && report.warnings().isEmpty());
        }
    }

    private static WorkerReport awaitWarning(Worker worker, String reason) {
        return worker.awaitReport(
                "warn of " + reason,
                report -> report.warnings().stream()
                        .anyMatch(warning -> warning.reason().equals(reason)));
    }

    /** By name and labels, without the destination's and without quotes. */
    private static Map<String, Double> samplesOf(Worker worker) {
        String label = "destination=" + worker.manifest().name();
        List<String> samples = worker.metrics()
                .replace("\"", "")
                .lines()
                .filter(line -> !line.startsWith("#"))
                .toList();
        assertThat(samples).allMatch(line -> line.contains("{" + label));
        return samples.stream()
                .collect(Collectors.toMap(
                        line -> line.substring(0, line.lastIndexOf(' ')).replaceFirst(label + ",?", ""),
                        line -> Double.parseDouble(line.substring(line.lastIndexOf(' ')))));
    }
}
