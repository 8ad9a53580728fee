package canal.bench;

import static canal.testbed.PostgresqlServer.ADMIN_USER;
import static canal.testbed.PostgresqlServer.PASSWORD;
import static canal.testbed.PostgresqlServer.USER;
import static java.nio.charset.StandardCharsets.UTF_8;

import canal.e2e.Manifest;
import canal.testbed.DelayingRelay;
import canal.testbed.PostgresqlServer;
import canal.testbed.Scratch;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The PostgreSQL sink against {@code psql} and JDBC. Every run gets a new database with the same empty table. */
final class PostgresqlBench implements AutoCloseable {
    private static final String DATABASE = "bench";
    private static final int WARM_UP_CHANGES = 20_000;
    private static final Duration ROUND_TRIP = Duration.ofMillis(30);
    private static final String FAR = SmallWorker.LABEL + ", 30 ms from the target";

    private final PostgresqlServer server = new PostgresqlServer("127.0.0.1", "fsync=on");
    private final DelayingRelay link = new DelayingRelay(server.port(), ROUND_TRIP);

    private PostgresqlBench() throws IOException {}

    static String copy(double size, int rounds) throws IOException, SQLException, InterruptedException {
        try (var bench = new PostgresqlBench()) {
            return bench.measureCopy(size, rounds);
        }
    }

    static String changes(double size, int rounds) throws IOException, SQLException, InterruptedException {
        try (var bench = new PostgresqlBench()) {
            return bench.measureChanges(size, rounds);
        }
    }

    private String measureCopy(double size, int rounds) throws IOException, SQLException, InterruptedException {
        try (var backlog = Backlog.kept(Workload.BULK, size);
                var scratch = new Scratch("copy")) {
            Path file = scratch.resolve("rows.tsv");
            Contents source;
            try (var out = new PrintWriter(file.toFile(), UTF_8)) {
                source = Contents.of(backlog.server().connect(), row -> out.println(String.join("\t", row)));
            }
            // The ids begin at -1, and a copy goes in their order.
            long lastId = source.rows() - 2;
            return "%d rows%n%n".formatted(source.rows())
                    + new Contest()
                            .with("psql \\copy, from a file", checked(source, () -> psql(scratch, file, source.rows())))
                            .with(SmallWorker.LABEL, checked(source, () -> copy(backlog, server.port(), lastId)))
                            .with(FAR, checked(source, () -> copy(backlog, link.port(), lastId)))
                            .table(rounds);
        }
    }

    private String measureChanges(double size, int rounds) throws IOException, SQLException, InterruptedException {
        try (var backlog = Backlog.kept(Workload.MIXED, size)) {
            Contents source = Contents.of(backlog.server().connect());
            var writer = new UpsertWriter(Mix.transactions(backlog.rows() - 1));
            String rewritten = "&reWriteBatchedInserts=true";
            // Not counted: it has the driver compiled.
            for (String options : List.of("", rewritten)) {
                empty();
                jdbc(new UpsertWriter(Mix.transactions(WARM_UP_CHANGES)), options);
            }
            return "%d changes, which leave %d rows%n%n".formatted(backlog.rows(), source.rows())
                    + new Contest()
                            .with("JDBC, batches of " + UpsertWriter.BATCH, checked(source, () -> jdbc(writer, "")))
                            .with("JDBC, with reWriteBatchedInserts", checked(source, () -> jdbc(writer, rewritten)))
                            .with(SmallWorker.LABEL, checked(source, () -> catchUp(backlog, server.port())))
                            .with(FAR, checked(source, () -> catchUp(backlog, link.port())))
                            .table(rounds);
        }
    }

    private Contest.Run copy(Backlog backlog, int port, long lastId) throws SQLException {
        try (Connection watcher = connect("")) {
            return SmallWorker.copy(backlog, manifest -> addressedBy(manifest, port), untilItHas(watcher, lastId));
        }
    }

    private Contest.Run catchUp(Backlog backlog, int port) throws SQLException {
        try (Connection watcher = connect("")) {
            return SmallWorker.catchUp(
                    backlog, manifest -> addressedBy(manifest, port), untilItHas(watcher, Changes.Row.LAST.id()));
        }
    }

    @Override
    public void close() throws IOException {
        link.close();
        server.close();
    }

    private Contest.Writer checked(Contents source, Contest.Writer writer) {
        return () -> {
            empty();
            Contest.Run run = writer.write();
            Contents.of(server.connect(DATABASE, ADMIN_USER)).mustEqual(source);
            return run;
        };
    }

    private void empty() {
        server.executeIn("postgres", "DROP DATABASE IF EXISTS " + DATABASE + " WITH (FORCE)");
        server.createDatabase(DATABASE);
        server.executeIn(
                DATABASE,
                "CHECKPOINT",
                "SET ROLE " + USER,
                "CREATE SCHEMA shop",
                "CREATE TABLE shop.t (id int PRIMARY KEY, k int NOT NULL, c varchar(120) NOT NULL, pad varchar(60) NOT NULL)");
    }

    private Contest.Run psql(Scratch scratch, Path file, long rows) {
        String login = "host=%s port=%d dbname=%s user=%s password=%s sslmode=disable"
                .formatted(server.host(), server.port(), DATABASE, USER, PASSWORD);
        List<String> command = List.of(
                PostgresqlServer.program("psql").toString(),
                "--no-psqlrc",
                "--command=\\copy shop.t FROM '%s'".formatted(file),
                login);
        long launched = System.nanoTime();
        scratch.run(command);
        return Contest.Run.since(launched, rows);
    }

    private Contest.Run jdbc(UpsertWriter writer, String options) throws SQLException {
        try (Connection connection = connect(options)) {
            return writer.write(connection);
        }
    }

    private Connection connect(String options) throws SQLException {
        return DriverManager.getConnection(server.jdbcUrl(DATABASE) + options, USER, PASSWORD);
    }

    private Manifest addressedBy(Manifest manifest, int port) {
        Map<String, Object> sink = Map.of(
                "host",
                server.host(),
                "port",
                port,
                "database",
                DATABASE,
                "username",
                USER,
                "passwordSecretRef",
                Map.of("name", "postgresql", "key", "password"),
                "tls",
                Map.of("mode", "Disabled"));
        return manifest.with("sink", Map.of("postgresql", sink)).withSecret("postgresql", Map.of("password", PASSWORD));
    }

    private static Stopwatch.Consumer untilItHas(Connection watcher, long id) {
        return SmallWorker.until(() -> {
            try (PreparedStatement query = watcher.prepareStatement("SELECT FROM shop.t WHERE id = " + id);
                    ResultSet row = query.executeQuery()) {
                return row.next();
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        });
    }
}
