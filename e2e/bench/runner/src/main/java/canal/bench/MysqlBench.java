package canal.bench;

import static canal.bench.Changes.CAPTURED;
import static canal.testbed.MysqlServer.ADMIN_PASSWORD;
import static canal.testbed.MysqlServer.ADMIN_USER;

import canal.e2e.Manifest;
import canal.testbed.DelayingRelay;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The MySQL sink against MySQL's own replica. Every run gets a new server, with the tables as they were before the load. */
final class MysqlBench implements AutoCloseable {
    /** This release always logs dependencies by WRITESET. The tables fit in memory. */
    private static final MysqlOptions OPTIONS = MysqlOptions.of(Flavor.MYSQL_8_4)
            .withFlags(
                    "--innodb-buffer-pool-size=768M",
                    "--innodb-redo-log-capacity=256M",
                    "--replica-parallel-workers=4");

    private static final Duration LONG_LINK = Duration.ofMillis(30);
    private static final String REPLICA = "MySQL's replica, 4 workers";
    private static final String FAR = SmallWorker.LABEL + ", 30 ms away";

    /** @param sourceSeconds how long the source took to write the load */
    record Written(Backlog.Content content, double sourceSeconds, List<List<@Nullable String>> checksums) {}

    private interface Applier {
        Contest.Run apply(MysqlServer target, Stopwatch.Consumer awaitEnd) throws IOException;
    }

    private final ApplyLoad load;
    private final Path folder;
    private final Written written;
    private final Backlog backlog;
    private final Map<String, Double> targetMicros = new LinkedHashMap<>();

    /** As with {@link Backlog#kept}, the data stays for later runs. */
    private MysqlBench(ApplyLoad load, double size) throws IOException, SQLException {
        this.load = load;
        folder = Tools.folder()
                .resolve("backlogs")
                .resolve("apply-%s-%s".formatted(load, size).toLowerCase(Locale.ROOT));
        Path description = folder.resolve("content.json");
        var json = new ObjectMapper();
        if (!Files.exists(description)) {
            json.writeValue(description.toFile(), write(size));
        }
        written = json.readValue(description.toFile(), Written.class);
        backlog = new Backlog(MysqlServer.startIn(OPTIONS, folder.resolve("source")), written.content());
    }

    static String measure(ApplyLoad load, double size, int rounds)
            throws IOException, SQLException, InterruptedException {
        try (var bench = new MysqlBench(load, size)) {
            return bench.contest(rounds);
        }
    }

    @Override
    public void close() {
        backlog.close();
    }

    private String contest(int rounds) throws IOException, SQLException, InterruptedException {
        var contest = new Contest();
        enter(contest, REPLICA, this::replicate);
        enter(contest, SmallWorker.LABEL, (target, end) -> worker(target.port(), Map.of(), end));
        boolean oneTransaction = load == ApplyLoad.LARGE_UPDATE || load == ApplyLoad.LARGE_DELETE;
        if (!oneTransaction) {
            enter(
                    contest,
                    SmallWorker.LABEL + ", one connection",
                    (target, end) -> worker(target.port(), Map.of("connections", 1), end));
            enter(contest, FAR, (target, end) -> {
                try (var link = new DelayingRelay(target.port(), LONG_LINK)) {
                    return worker(link.port(), Map.of(), end);
                }
            });
        }
        String table = contest.table(rounds);
        String finding = oneTransaction
                ? String.format(
                        Locale.ROOT,
                        "The source took %.1f s, and the worker %.1f s.",
                        written.sourceSeconds(),
                        backlog.rows() / contest.median(SmallWorker.LABEL, Contest.Run::rowsPerSecond))
                : String.format(
                        Locale.ROOT,
                        "Over the long link the worker has %.2f of its rate.",
                        contest.median(FAR, Contest.Run::rowsPerSecond)
                                / contest.median(SmallWorker.LABEL, Contest.Run::rowsPerSecond));
        return "%d rows%n%n%s%n%s The target's CPU in the last round, in µs a row: %s.%n"
                .formatted(
                        backlog.rows(),
                        table,
                        finding,
                        targetMicros.entrySet().stream()
                                .map(each -> String.format(Locale.ROOT, "%.1f (%s)", each.getValue(), each.getKey()))
                                .collect(Collectors.joining(", ")));
    }

    private void enter(Contest contest, String label, Applier applier) {
        contest.with(label, () -> {
            try (var scratch = new Scratch("target")) {
                scratch.run(List.of(
                        "cp",
                        "-R",
                        folder.resolve("before").toString(),
                        scratch.resolve("data").toString()));
                try (MysqlServer target = MysqlServer.startIn(OPTIONS, scratch.resolve("data"));
                        Connection watcher = target.connect()) {
                    // Reads the tables into memory.
                    var _ = checksums(target);
                    Duration before = cpuOf(target);
                    Contest.Run run = applier.apply(target, SmallWorker.until(hasEnded(watcher)));
                    targetMicros.put(label, cpuOf(target).minus(before).toNanos() / 1e3 / backlog.rows());
                    if (!checksums(target).equals(written.checksums())) {
                        throw new IllegalStateException("After " + label + " the target differs from the source");
                    }
                    return run;
                }
            }
        });
    }

    private Contest.Run replicate(MysqlServer target, Stopwatch.Consumer awaitEnd) {
        MysqlServer source = backlog.server();
        target.execute("""
                CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = '%s', SOURCE_PASSWORD = '%s',
                    GET_SOURCE_PUBLIC_KEY = 1, SOURCE_LOG_FILE = '%s', SOURCE_LOG_POS = %d""".formatted(
                        source.host(),
                        source.port(),
                        ADMIN_USER,
                        ADMIN_PASSWORD,
                        backlog.start().file(),
                        backlog.start().offset()));
        var stopwatch = new Stopwatch(backlog);
        Measurement measured = stopwatch.time(target.process(), target::log, progress -> {
            target.execute("START REPLICA");
            awaitEnd.consume(progress);
        });
        return new Contest.Run(measured.rowsPerSecond(), 0, 0);
    }

    private Contest.Run worker(int port, Map<String, Object> settings, Stopwatch.Consumer awaitEnd) {
        var sink = new LinkedHashMap<String, Object>(settings);
        sink.putAll(Map.of(
                "host", OPTIONS.bindAddress(),
                "port", port,
                "username", ADMIN_USER,
                "passwordSecretRef", Map.of("name", "target", "key", "password"),
                "tls", Map.of("mode", "Disabled")));
        return SmallWorker.catchUp(
                backlog,
                (Manifest manifest) -> manifest.with("sink", Map.of("mysql", sink))
                        .withSecret("target", Map.of("password", ADMIN_PASSWORD)),
                awaitEnd);
    }

    private Written write(double size) throws IOException, SQLException {
        Path data = folder.resolve("source");
        try (var scratch = new Scratch("load")) {
            scratch.run(List.of("rm", "-rf", folder.toString()));
            Files.createDirectories(folder);
            try (MysqlServer source = MysqlServer.startIn(OPTIONS, data)) {
                source.execute(
                        "CREATE DATABASE " + CAPTURED, "CREATE TABLE " + CAPTURED + ".ended (id INT PRIMARY KEY)");
                try (Connection connection = source.connect()) {
                    var out = new Changes(connection);
                    load.prepare(out, size);
                    out.flush();
                }
                source.execute("RESET BINARY LOGS AND GTIDS");
                source.stop();
                scratch.run(List.of(
                        "cp", "-R", data.toString(), folder.resolve("before").toString()));
                Files.delete(folder.resolve("before/auto.cnf"));
                source.restart();
                return writeLoad(source, size);
            }
        }
    }

    private Written writeLoad(MysqlServer source, double size) throws SQLException {
        var _ = checksums(source);
        MysqlServer.Position start = source.position();
        long began = System.nanoTime();
        long rows;
        try (Connection connection = source.connect()) {
            var out = new Changes(connection);
            rows = load.write(out, size);
            out.run("INSERT INTO " + CAPTURED + ".ended VALUES (1)");
            out.flush();
        }
        double seconds = (System.nanoTime() - began) / 1e9;
        long bytes = source.rows("SHOW BINARY LOGS").stream()
                .mapToLong(file -> Long.parseLong(file.get(1)))
                .sum();
        var result =
                new Written(new Backlog.Content(start, bytes, rows, new Tally().total()), seconds, checksums(source));
        source.stop();
        return result;
    }

    private List<List<@Nullable String>> checksums(MysqlServer server) {
        return server.rows("CHECKSUM TABLE " + String.join(", ", load.tables()));
    }

    private static Duration cpuOf(MysqlServer server) {
        return server.process().process().info().totalCpuDuration().orElseThrow();
    }

    private static BooleanSupplier hasEnded(Connection watcher) {
        return () -> {
            try (Statement query = watcher.createStatement();
                    ResultSet row = query.executeQuery("SELECT 1 FROM " + CAPTURED + ".ended")) {
                return row.next();
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        };
    }
}
