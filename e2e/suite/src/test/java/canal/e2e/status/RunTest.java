package canal.e2e.status;

import static org.assertj.core.api.Assertions.assertThat;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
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
}
