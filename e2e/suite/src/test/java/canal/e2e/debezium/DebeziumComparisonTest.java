package canal.e2e.debezium;

import static canal.e2e.sink.Sources.resource;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.cases.Script;
import canal.e2e.values.RandomRows;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.broker.DebeziumProcess;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Debezium reads the same binlog, and every topic, key, header, schema and value must equal ours but for {@link Allowed}. */
@Tag("server")
class DebeziumComparisonTest {
    private static final MysqlOptions USUAL = MysqlOptions.of(Flavor.MYSQL_8_4);
    private static final String TOUR = resource("/debezium/tour.sql");

    @Test
    void everyTypeAndKindOfChangeIsAsInDebezium() {
        compare(USUAL, server -> server.runScript(TOUR), List.of(Mode.DEFAULT, Mode.EVERYTHING));
    }

    @Test
    @Tag("long")
    void soAreTheyInEveryOtherMode() {
        Stream<Mode> modes = Stream.of(Mode.REWRITTEN, Mode.CONNECT, Mode.NANOSECONDS, Mode.STRINGS);
        compare(
                USUAL,
                server -> server.runScript(TOUR),
                Stream.concat(modes, Mode.FLATTENED.stream()).toList());
    }

    @Test
    @Tag("long")
    void soAreTheyWithNoGtidsAndWithFullRowMetadata() {
        compare(
                USUAL.withGtids(false).withFullRowMetadata(true),
                server -> server.runScript(TOUR),
                List.of(Mode.EVERYTHING));
    }

    @Test
    @Tag("long")
    void soAreRandomValuesOfEveryType() {
        long seed = Long.getLong("canal.seed", 1);
        compare(
                MysqlOptions.of(Flavor.MYSQL_9_6),
                server -> server.execute(RandomRows.statements(seed, 40, server).toArray(String[]::new)),
                List.of(Mode.DEFAULT.lenient(), Mode.EVERYTHING.lenient(), Mode.REWRITTEN.lenient()));
    }

    @Test
    @Tag("long")
    void soAreASnapshotsRowsAndAHeartbeat() {
        try (var server = MysqlServer.start(USUAL)) {
            server.runScript(TOUR);
            Map<String, String> connector = DebeziumProcess.reading(server, SideBySide.PREFIX);
            connector.putAll(Map.of(
                    "table.include.list", "tour.pair,tour.types,tour.uniq",
                    "include.schema.changes", "false",
                    "heartbeat.interval.ms", "100"));
            Manifest manifest = SideBySide.printing(server, "heartbeatMillis: 100")
                    .including("tour\\.(pair|types|uniq)")
                    .with("snapshot/mode", "Initial");
            try (var debezium = new DebeziumProcess(List.of(connector));
                    var worker = Worker.start(manifest)) {
                await().atMost(Duration.ofMinutes(2)).until(() -> hasRowsAndThenAHeartbeat(debezium.records(0)));
                worker.awaitOutput("copy the tables", DebeziumComparisonTest::hasRowsAndThenAHeartbeat);

                assertThat(Allowed.unexplained(
                                withoutClocks(debezium.records(0).stream().map(Sent::theirs)),
                                withoutClocks(worker.output().stream().map(Sent::ours))))
                        .isEmpty();
            }
        }
    }

    static List<Script> cases() {
        Stream<Script> ofSinks =
                Script.in("/mysql-sink").stream().filter(script -> script.name().matches("0[5-7]-.*"));
        return Stream.concat(Script.all().stream(), ofSinks)
                .filter(script -> script.runsOn(serverFor(script)))
                .toList();
    }

    /** The cases that only MariaDB runs are left out, since this is Debezium's connector for MySQL. */
    @Tag("long")
    @ParameterizedTest
    @MethodSource("cases")
    void soIsEachCaseWhereDebeziumGetsItRight(Script script) {
        try (var server = MysqlServer.start(serverFor(script))) {
            MysqlServer.Position start = server.position();
            server.runScript(script.text());
            Mode mode = (script.name().equals("04-big-transaction") ? Mode.COMPACT : Mode.DEFAULT).lenient();
            KnownFaults.check(
                    script, SideBySide.read(server, start, List.of(mode)).getFirst());
        }
    }

    private static MysqlOptions serverFor(Script script) {
        return script.runsOn(USUAL) ? USUAL : USUAL.withGtids(false);
    }

    private static void compare(MysqlOptions options, Consumer<MysqlServer> work, List<Mode> modes) {
        try (var server = MysqlServer.start(options)) {
            MysqlServer.Position start = server.position();
            work.accept(server);
            assertThat(SideBySide.read(server, start, modes)).allSatisfy(outcome -> {
                assertThat(outcome.theirFailure()).isEmpty();
                assertThat(Allowed.unexplained(outcome.theirs(), outcome.ours()))
                        .as(outcome.mode().name())
                        .isEmpty();
            });
        }
    }

    private static boolean hasRowsAndThenAHeartbeat(List<String> lines) {
        return lines.stream().filter(line -> line.contains("p.tour.uniq")).count() == 2
                && lines.getLast().contains("__debezium-heartbeat");
    }

    /** The rows, and one heartbeat. */
    private static List<Sent> withoutClocks(Stream<Sent> records) {
        List<Sent> all = records.toList();
        List<Sent> kept = Stream.concat(
                        all.stream().filter(sent -> sent.topic().startsWith("p.")), Stream.of(all.getLast()))
                .toList();
        for (Sent sent : kept) {
            var stamped =
                    (ObjectNode) (sent.payload().has("source") ? sent.payload().get("source") : sent.payload());
            stamped.remove(List.of("ts_ms", "ts_us", "ts_ns"));
        }
        return kept;
    }
}
