package canal.e2e.cases;

import static canal.testbed.Flavor.MARIADB_10_11;
import static canal.testbed.Flavor.MYSQL_5_7;
import static canal.testbed.Flavor.MYSQL_8_0;
import static canal.testbed.Flavor.MYSQL_8_4;
import static canal.testbed.Flavor.MYSQL_9_6;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** For the scripts whose rules name the place of a restart: between PREPARE and COMMIT, at a gap in the GTIDs. */
@Tag("server")
@Tag("slow")
class RestartAfterEveryTransactionTest {
    static Stream<Arguments> scripts() {
        var share = Stream.of(arguments(MYSQL_8_4, List.of(11, 16)));
        var rest = Stream.of(
                arguments(MYSQL_5_7, List.of(1)),
                arguments(MYSQL_8_0, List.of(10)),
                arguments(MYSQL_9_6, List.of(16)),
                arguments(MARIADB_10_11, List.of(11, 15)));
        return Setup.WHOLE_MATRIX ? Stream.concat(share, rest) : share;
    }

    @ParameterizedTest
    @MethodSource("scripts")
    void nothingIsLostOrRepeatedAndTheStoredGtidsAreTheServers(Flavor flavor, List<Integer> numbers)
            throws SQLException {
        try (MysqlServer server = MysqlServer.start(flavor);
                var consumer =
                        new Consumer(Worker.start(Manifest.of("cases", server).withTcp(Ports.free())))) {
            for (int number : numbers) {
                Script script = Script.numbered(number);
                runWithRestarts(script, server, consumer);

                Rules.check(script, consumer.changes(), true);
                Snapshot.of(server, script.databases().getFirst())
                        .forEach(table -> Replay.check(table, consumer.changes(), true));
            }
            try (Worker fresh = Worker.streaming(Manifest.of("fresh", server))) {
                assertThat(fresh.awaitStreaming().problem()).isNull();
            }
        }
    }

    private static void runWithRestarts(Script script, MysqlServer server, Consumer consumer) throws SQLException {
        try (Connection connection = server.connect();
                var statement = connection.createStatement()) {
            boolean hasRows = false;
            for (String sql : script.statements()) {
                MysqlServer.Position before = server.position();
                statement.execute(sql);
                hasRows |= sql.startsWith("INSERT");
                if (hasRows && !server.position().equals(before)) {
                    consumer.catchUp(server);
                    consumer.stop();
                    assertStoredGtidsAreTheServers(server, consumer.worker());
                    consumer.resume();
                }
            }
        }
        consumer.catchUp(server);
    }

    private static void assertStoredGtidsAreTheServers(MysqlServer server, Worker worker) {
        String executed = server.value(
                server.flavor().isMariaDb() ? "SELECT @@gtid_binlog_pos" : "SELECT @@GLOBAL.gtid_executed");
        assertThat(StoredState.cursors(worker).getLast().gtidSet().split(","))
                .containsExactlyInAnyOrder(executed.split(",\\s*"));
    }
}
