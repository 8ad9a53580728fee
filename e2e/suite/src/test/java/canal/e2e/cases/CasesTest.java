package canal.e2e.cases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs all scripts once on each server, and lets three workers read that one log in three ways. */
@Tag("server")
@ParameterizedClass
@MethodSource("canal.e2e.cases.Setup#chosen")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(OrderAnnotation.class)
class CasesTest {
    private static final String SMALL_HEAP = "-Xmx96m";
    private static final int MIDDLE_OF_BIG_TRANSACTION = 150_000;

    private final Map<Script, List<Snapshot>> expected = new HashMap<>();

    @Parameter
    Setup setup;

    private MysqlServer server;
    private MysqlServer.Position start;
    private Consumer live;
    private Consumer behind;

    @BeforeParameterizedClassInvocation(injectArguments = false)
    void runTheScripts() {
        server = MysqlServer.start(setup.options());
        start = server.position();
        // What is delivered must not depend on the time zone of the worker's machine.
        behind = new Consumer(Worker.start(manifest(), SMALL_HEAP + " -Duser.timezone=America/St_Johns"));
        behind.stop();
        Manifest everything = manifest().with("changes/otherDdl", true);
        live = new Consumer(Worker.start(everything, SMALL_HEAP + " -Duser.timezone=Asia/Shanghai"));
        var scripts =
                CompletableFuture.runAsync(() -> setup.scripts().forEach(script -> server.runScript(script.text())));
        live.takeUntil(1000, scripts::isDone);
        scripts.join();
        expected.clear();
        for (Script script : setup.scripts()) {
            expected.put(
                    script,
                    script.databases().stream()
                            .flatMap(database -> Snapshot.of(server, database).stream())
                            .toList());
        }
    }

    @AfterParameterizedClassInvocation(injectArguments = false)
    void stopEverything() {
        try (var _ = server;
                var _ = behind;
                var _ = live) {
            expected.clear();
        }
    }

    @TestFactory
    @Order(1)
    Stream<DynamicTest> readLive() {
        live.catchUp(server);
        return verdicts(live);
    }

    @TestFactory
    @Order(2)
    Stream<DynamicTest> readOnlyAfterTheScriptsHaveEnded() {
        behind.resume();
        behind.catchUp(server);
        return verdicts(behind);
    }

    /** This worker first sees the server afterwards. It restarts inside scripts, and dies in the big transaction. */
    @TestFactory
    @Order(3)
    Stream<DynamicTest> readFromANotedPositionWithRestarts() {
        var consumer = new Consumer(Worker.start(manifest().startingAt(start), SMALL_HEAP));
        List<Change> changes = consumer.changes();
        for (Script script : setup.scripts()) {
            List<String> databases = script.databases();
            if (script.number() == 4) {
                consumer.takeUntil(100, () -> changes.size() > MIDDLE_OF_BIG_TRANSACTION);
                consumer.crash();
                consumer.resume();
                consumer.takeUntil(100, () -> !changes.getLast().table().equals("wide"));
            } else if (Setup.WHOLE_MATRIX || script.number() % 3 == 1) {
                consumer.takeUntil(
                        1,
                        () -> changes.reversed().stream()
                                .limit(100)
                                .anyMatch(change -> databases.contains(change.database())));
                consumer.stop();
                consumer.resume();
            }
        }
        consumer.catchUp(server);
        return verdicts(consumer);
    }

    /** It comes last, because it purges the log. */
    @Test
    @Order(4)
    void aFilterHidesGhostTablesAndNoiseWhileTheStoredPositionMovesOn() {
        Manifest filtered = manifest().including("case_ghost\\.orders", "case_quiet\\.watched");
        try (var consumer = new Consumer(Worker.start(filtered))) {
            server.runScript(Script.numbered(3).text());
            server.runScript(Script.numbered(17).text());
            consumer.catchUp(server);
            String newest = server.position().file();
            await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
                consumer.take(1000);
                assertThat(StoredState.cursors(consumer.worker()))
                        .extracting(StoredState.Cursor::file)
                        .containsOnly(newest);
            });
            consumer.worker()
                    .awaitReport(
                            "show no lag", report -> report.sources().getFirst().lagSeconds() <= 1);
            consumer.crash();
            server.execute("PURGE BINARY LOGS TO '" + newest + "'", "INSERT INTO case_quiet.watched VALUES (2)");
            consumer.resume();
            consumer.catchUp(server);

            assertThat(consumer.changes()).extracting(Change::table).containsOnly("orders", "watched");
            assertThat(consumer.changes())
                    .filteredOn(change -> change.table().equals("watched"))
                    .hasSize(2);
            Rules.check(Script.numbered(3), consumer.changes(), setup.wholeRows());
            Snapshot.of(server, "case_ghost")
                    .forEach(table -> Replay.check(table, consumer.changes(), setup.wholeRows()));
        }
    }

    private Stream<DynamicTest> verdicts(Consumer consumer) {
        String status = consumer.worker().awaitStreaming().toString();
        consumer.stop();
        String exposed = status + consumer.worker().log() + consumer.statements() + StoredState.text(consumer.worker());
        consumer.close();
        Stream<DynamicTest> scripts = setup.scripts().stream()
                .map(script -> dynamicTest(script.name(), () -> {
                    expected.get(script).forEach(table -> Replay.check(table, consumer.changes(), setup.wholeRows()));
                    Rules.check(script, consumer.changes(), setup.wholeRows());
                }));
        // The column's name shows that the stored history was among what is searched.
        DynamicTest secrets = dynamicTest(
                "no password is delivered, logged or stored",
                () -> assertThat(exposed)
                        .contains("\0\0\0\11long_char")
                        .doesNotContain("example-only", "IDENTIFIED", "$A$005$", MysqlServer.CAPTURE_PASSWORD));
        return Stream.concat(scripts, Stream.of(secrets)).onClose(consumer.changes()::clear);
    }

    private Manifest manifest() {
        return Manifest.of("cases", server).withTcp(Ports.free());
    }
}
