package canal.e2e.capture;

import static canal.e2e.capture.Servers.insert;
import static canal.e2e.capture.Servers.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("server")
class SemiSyncTest {
    @ParameterizedTest
    @MethodSource(Servers.SHARE)
    void aCommitWaitsForTheClientsAckAlsoAcrossANewConnection(Flavor flavor) throws Exception {
        String role = flavor.isMariaDb() || flavor == Flavor.MYSQL_5_7 ? "master" : "source";
        try (MysqlServer server = MysqlServer.start(flavor)) {
            Manifest manifest =
                    schema(server, "shop").with("sources/0/semiSync", true).withTcp(Ports.free());
            if (!flavor.isMariaDb()) {
                server.execute("INSTALL PLUGIN rpl_semi_sync_%1$s SONAME 'semisync_%1$s.so'".formatted(role));
            }
            try (Worker worker = Worker.streaming(manifest);
                    StockClient client = StockClient.subscribed(worker)) {
                worker.awaitReport(
                        "warn", report -> report.warnings().toString().contains("SemiSyncOff"));
                server.execute("SET GLOBAL rpl_semi_sync_%1$s_timeout = 300000, GLOBAL rpl_semi_sync_%1$s_enabled = ON"
                        .formatted(role));

                var commit = new FutureTask<>(() -> insert(server, "shop", 1), true);
                Thread.ofPlatform().daemon().start(commit);
                StockClient.Batch batch = client.next(1000);
                server.execute(
                        "KILL "
                                + server.value(
                                        "SELECT MAX(id) FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'"));
                worker.awaitReport(
                        "connect again",
                        report -> report.streaming() && report.warnings().isEmpty());

                assertThatThrownBy(() -> commit.get(1, TimeUnit.SECONDS)).isInstanceOf(TimeoutException.class);
                client.ack(batch);
                assertThat(commit.get(1, TimeUnit.MINUTES)).isTrue();

                // Nobody has to confirm what is not captured.
                server.execute("CREATE DATABASE other");
                assertThat(status(server, role, "yes_tx")).isEqualTo("2");
                assertThat(status(server, role, "no_tx")).isEqualTo("0");
                assertThat(client.poll().entries()).isEmpty();
            }
        }
    }

    @Test
    void aServerWithNoPluginIsReadAllTheSameWithAWarning() {
        MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
        try (Worker worker = Worker.streaming(schema(server, "unplugged").with("sources/0/semiSync", true))) {
            insert(server, "unplugged", 1);

            assertThat(Printed.rows(worker, server)).containsExactly("INSERT 1");
            assertThat(worker.awaitStreaming().warnings())
                    .map(WorkerReport.Notice::reason)
                    .contains("SemiSyncOff");
        }
    }

    private static String status(MysqlServer server, String role, String name) {
        return server.rows("SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync_%s_%s'".formatted(role, name))
                .getFirst()
                .get(1);
    }
}
