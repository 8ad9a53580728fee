package canal.e2e.capture;

import static canal.api.WorkerReport.Outcome.DONE;
import static canal.e2e.capture.Servers.insert;
import static canal.e2e.capture.Servers.schema;
import static canal.e2e.capture.Specs.operate;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An event bears the time at which its statement began, which may be long before its commit. */
@Tag("server")
@Tag("slow")
class TimesTest {
    @ParameterizedTest
    @MethodSource(Servers.SHARE)
    void aStartOrRewindByTimeIncludesAStatementThatWasStillRunning(Flavor flavor) {
        MysqlServer server = MysqlServer.shared(flavor);
        Manifest manifest = schema(server, "slow");
        try (Worker running = Worker.streaming(manifest)) {
            server.execute("INSERT INTO slow.t SELECT 1, SLEEP(2.1)");
            String whileItRan = Instant.ofEpochSecond(Long.parseLong(server.value("SELECT UNIX_TIMESTAMP()")) - 1)
                    .toString();
            insert(server, "slow", 2);
            Printed.awaitEnd(running, server);

            try (Worker late = Worker.start(manifest.with("sources/0/start/time", whileItRan))) {
                assertThat(Printed.rows(late, server)).containsExactly("INSERT 1", "INSERT 2");
            }

            assertThat(operate(running, "again", "moveCursor", Map.of("time", whileItRan))
                            .outcome())
                    .isEqualTo(DONE);
            assertThat(Printed.rows(running, server)).containsExactly("INSERT 1", "INSERT 2", "INSERT 1", "INSERT 2");
        }
    }
}
