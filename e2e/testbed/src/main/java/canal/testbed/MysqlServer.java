package canal.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A real MySQL or MariaDB with an empty binlog, a server id and UUID of its own, and two accounts. */
public final class MysqlServer implements AutoCloseable {
    /** Holds SELECT, REPLICATION SLAVE and REPLICATION CLIENT, and nothing else. */
    public static final String CAPTURE_USER = "canal";

    public static final String CAPTURE_PASSWORD = "capture-secret";
    public static final String ADMIN_USER = "admin";
    public static final String ADMIN_PASSWORD = "admin-secret";

    private static final Map<MysqlOptions, MysqlServer> SHARED = new HashMap<>();

    private final Scratch scratch = new Scratch("mysql");
    private final int port = Ports.free();
    private final int serverId = ThreadLocalRandom.current().nextInt(1, 1_000_000_000);
    private final Map<String, String> environment;
    private final Path data;
    private volatile MysqlOptions options;
    private volatile Child process;

    private MysqlServer(MysqlOptions options) {
        this(options, Map.of());
    }

    private MysqlServer(MysqlOptions options, Map<String, String> environment) {
        this(options, environment, null);
    }

    private MysqlServer(MysqlOptions options, Map<String, String> environment, @Nullable Path keptData) {
        this.options = options;
        this.environment = environment;
        data = keptData == null ? scratch.resolve("data") : keptData;
        if (!Files.exists(data)) {
            scratch.run(List.of("cp", "-R", DataTemplate.of(options).toString(), data.toString()));
        }
        process = launch();
    }

    /** A server whose data outlives it, in a folder that is made on first use. */
    public static MysqlServer startIn(MysqlOptions options, Path data) {
        return new MysqlServer(options, Map.of(), data);
    }

    /** A server for the caller alone, who closes it. */
    public static MysqlServer start(MysqlOptions options) {
        return new MysqlServer(options);
    }

    /** As on a host in that time zone, which is a value for TZ. */
    public static MysqlServer startInZone(MysqlOptions options, String zone) {
        return new MysqlServer(options, Map.of("TZ", zone));
    }

    public static MysqlServer start(Flavor flavor) {
        return start(MysqlOptions.of(flavor));
    }

    /** This JVM's server with these options. Use a schema of your own, leave its settings alone and do not close it. */
    public static synchronized MysqlServer shared(MysqlOptions options) {
        return SHARED.computeIfAbsent(options, MysqlServer::new);
    }

    public static MysqlServer shared(Flavor flavor) {
        return shared(MysqlOptions.of(flavor));
    }

    public MysqlOptions options() {
        return options;
    }

    public Flavor flavor() {
        return options.flavor();
    }

    public String host() {
        return options.bindAddress();
    }

    public int port() {
        return port;
    }

    /** Holds the binlogs, which are named {@code binlog.000001} and so on. */
    public Path dataFolder() {
        return data;
    }

    public String log() {
        return scratch.read("server.log");
    }

    /** A new connection with every privilege. */
    public Connection connect() throws SQLException {
        String url =
                "jdbc:mariadb://%s:%d/?allowPublicKeyRetrieval=true&allowMultiQueries=true".formatted(host(), port);
        return DriverManager.getConnection(url, ADMIN_USER, ADMIN_PASSWORD);
    }

    /** Runs statements in turn on one new connection. */
    public void execute(String... statements) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    /** The rows of a query, each cell as text. */
    public List<List<@Nullable String>> rows(String sql) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            var rows = new ArrayList<List<@Nullable String>>();
            while (result.next()) {
                var row = new ArrayList<@Nullable String>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(result.getString(column));
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    /** The first cell of a query's first row. */
    public String value(String sql) {
        return Objects.requireNonNull(rows(sql).getFirst().getFirst(), sql);
    }

    /** Where the next event will be written. */
    public Position position() {
        boolean renamed = flavor() == Flavor.MYSQL_8_4 || flavor() == Flavor.MYSQL_9_6;
        var status =
                rows(renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS").getFirst();
        return new Position(Objects.requireNonNull(status.get(0)), Long.parseLong(status.get(1)));
    }

    /** Runs a script through the server's own client on one new connection, with its comments, and gives the output. */
    public String runScript(String script) {
        return runScript(script.getBytes(UTF_8));
    }

    public String runScript(byte[] script) {
        return scratch.run(
                List.of(
                        flavor().client().toString(),
                        "--no-defaults",
                        "--socket=" + scratch.resolve("socket"),
                        "--user=root",
                        "--comments",
                        "--binary-mode",
                        "--default-character-set=utf8mb4",
                        "--max-allowed-packet=1G"),
                script);
    }

    /** The running process, for signals and measurements. */
    public Child process() {
        return process;
    }

    /** Shuts it down in order, keeping its data. */
    public void stop() {
        process.terminate();
    }

    /** Kills it as a crash would, keeping its data. */
    public void kill() {
        process.kill();
    }

    /** Stops it if it runs, then starts it on the same port and data. */
    public void restart() {
        stop();
        process = launch();
    }

    /** As {@link #restart}, with these flags from now on. */
    public void restartWith(String... flags) {
        options = options.withFlags(flags);
        restart();
    }

    @Override
    public void close() {
        kill();
        scratch.close();
    }

    private Child launch() {
        var command = new ArrayList<>(List.of(flavor().server().toString()));
        command.addAll(options.serverFlags());
        command.addAll(List.of(
                "--datadir=" + dataFolder(),
                "--tmpdir=" + scratch.resolve("."),
                "--socket=" + scratch.resolve("socket"),
                "--pid-file=" + scratch.resolve("pid"),
                "--port=" + port,
                "--server-id=" + serverId));
        command.addAll(options.flags());
        var builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(scratch.resolve("server.log").toFile()));
        builder.environment().putAll(environment);
        // Galera looks for its state transfer script on the PATH.
        builder.environment()
                .merge(
                        "PATH",
                        Tools.repository().resolve("e2e/bin/galera").toString(),
                        (path, more) -> path + ":" + more);
        Child child = Child.start(builder);
        await(flavor().label() + " to start")
                .atMost(Duration.ofMinutes(3))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .until(() -> !child.isAlive() || answers());
        if (!child.isAlive()) {
            throw new IllegalStateException(flavor().label() + " did not start:\n" + log());
        }
        return child;
    }

    private boolean answers() {
        try (var _ = connect()) {
            return true;
        } catch (SQLException _) {
            return false;
        }
    }

    public record Position(String file, long offset) {}
}
