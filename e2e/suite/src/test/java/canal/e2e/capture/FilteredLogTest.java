package canal.e2e.capture;

import static canal.e2e.capture.Servers.insert;
import static canal.e2e.capture.Servers.schema;
import static canal.e2e.sink.Sources.awaitProblem;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.ReplicatedPair;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Servers that do not log all that is captured. */
@Tag("server")
@Tag("slow")
class FilteredLogTest {
    @ParameterizedTest
    @CsvSource({"MYSQL_5_7, binlog-ignore-db, shop", "MARIADB_10_11, binlog-do-db, other"})
    void aFilterThatComesWithARestartStopsTheStreamUntilTheTablesAreLeftOut(
            Flavor flavor, String setting, String database) {
        try (MysqlServer server = MysqlServer.start(flavor);
                Worker worker = Worker.streaming(schema(server, "shop"))) {
            Manifest other = schema(server, "other");
            server.restartWith("--" + setting + "=" + database);

            assertThat(awaitProblem(worker, "BinlogFiltered")).contains("the database shop", setting);
            assertRefusedByCheck(worker.manifest(), setting);

            worker.restart(other);
            insert(server, "other", 1);
            assertThat(Printed.rows(worker, server)).containsExactly("INSERT 1");
        }
    }

    @ParameterizedTest
    @MethodSource(Servers.SHARE)
    void aReplicaThatDoesNotLogWhatItAppliesIsRefused(Flavor flavor) {
        try (var pair = ReplicatedPair.start(MysqlOptions.of(flavor))) {
            schema(pair.primary(), "shop");
            pair.awaitReplica();
            pair.replica().restartWith("--log-slave-updates=OFF");

            try (Worker worker = Worker.start(Manifest.of("orders", pair.replica()))) {
                assertThat(awaitProblem(worker, "BinlogFiltered")).contains("log_replica_updates");
                assertRefusedByCheck(worker.manifest(), "log_replica_updates");
            }
        }
    }

    private static void assertRefusedByCheck(Manifest manifest, String setting) {
        Cli.Result check = Cli.check(manifest);
        assertThat(check.code()).isOne();
        assertThat(check.out()).contains("FAIL  BinlogFiltered", setting);
    }
}
