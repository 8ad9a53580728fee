package canal.testbed;

import canal.testbed.kubernetes.SelfSigned;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL 18, which takes connections with TLS and without. */
public final class PostgresqlServer implements AutoCloseable {
    public static final String ADMIN_USER = "postgres";
    /** No superuser. It owns each database that {@link #createDatabase} makes. */
    public static final String USER = "canal";
    /** Logs in by {@link #clientCertificate} only, and has the rights of {@link #USER}. */
    public static final String CERTIFICATE_USER = "client";

    public static final String PASSWORD = "postgres-secret";
    public static final String DATABASE = "mirror";

    private static final String SIGN_CLIENT = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=" + CERTIFICATE_USER
            + " -CA server.crt -CAkey server.key -addext basicConstraints=CA:FALSE -keyout client.key -out client.crt";

    private final Scratch folder = new Scratch("postgresql");
    private final int port = Ports.free();
    private final String host;
    private final Daemon daemon;

    /** On loopback. */
    public PostgresqlServer() {
        this("127.0.0.1");
    }

    /** @param settings such as {@code fsync=on}, which override ours */
    public PostgresqlServer(String host, String... settings) {
        this.host = host;
        SelfSigned identity = SelfSigned.in(folder, "server");
        folder.run(List.of(SIGN_CLIENT.split(" ")));
        Path password = folder.write("password", PASSWORD);
        Path access = folder.write(
                "access.conf", "hostssl all %s all cert\nhost all all all scram-sha-256\n".formatted(CERTIFICATE_USER));
        if (isRoot()) {
            folder.run(List.of("chown", "-R", "nobody", "."));
        }
        String data = "--pgdata=" + folder.resolve("data");
        folder.run(unprivileged(
                "initdb", data, "--no-sync", "--no-locale", "-E", "UTF8", "-U", ADMIN_USER, "--pwfile=" + password));
        List<String> command =
                unprivileged("postgres", "-D", folder.resolve("data").toString());
        Stream.concat(
                        Stream.of(
                                "listen_addresses=" + host,
                                "port=" + port,
                                "unix_socket_directories=",
                                "hba_file=" + access,
                                "ssl=on",
                                "ssl_cert_file=" + identity.certificate(),
                                "ssl_ca_file=" + identity.certificate(),
                                "ssl_key_file=" + identity.key(),
                                // Nothing is then left in /dev/shm when the server is killed.
                                "dynamic_shared_memory_type=mmap",
                                "fsync=off"),
                        Stream.of(settings))
                .forEach(setting -> command.add("--" + setting));
        daemon = Daemon.logging("ready to accept connections", folder, command);
        executeIn(
                "postgres",
                "CREATE ROLE %s LOGIN PASSWORD '%s'".formatted(USER, PASSWORD),
                "CREATE ROLE %s LOGIN IN ROLE %s".formatted(CERTIFICATE_USER, USER));
        createDatabase(DATABASE);
    }

    /** Such as {@code psql}. */
    public static Path program(String name) {
        return Tools.prefix("postgresql").resolve("bin").resolve(name);
    }

    public String host() {
        return host;
    }

    public int port() {
        return port;
    }

    /** The server's own, which is for 127.0.0.1. */
    public String certificate() {
        return folder.read("server.crt");
    }

    public String clientCertificate() {
        return folder.read("client.crt");
    }

    public String clientKey() {
        return folder.read("client.key");
    }

    public String log() {
        return folder.read("log");
    }

    public void createDatabase(String name) {
        executeIn("postgres", "CREATE DATABASE \"%s\" OWNER %s".formatted(name, USER));
    }

    public String jdbcUrl(String database) {
        return "jdbc:postgresql://%s:%d/%s?sslmode=disable".formatted(host, port, database);
    }

    public Connection connect(String database, String user) throws SQLException {
        return DriverManager.getConnection(jdbcUrl(database), user, PASSWORD);
    }

    /** As the superuser. Begin with {@code SET ROLE canal} to make what the sink is to own. */
    public void executeIn(String database, String... statements) {
        try (Connection connection = connect(database, ADMIN_USER);
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** As the superuser, in UTC, with each value as the server's text. */
    public List<List<@Nullable String>> rowsIn(String database, String query) {
        try (Connection connection = connect(database, ADMIN_USER);
                Statement statement = connection.createStatement()) {
            statement.execute("SET TimeZone = 'UTC'");
            try (ResultSet result = statement.executeQuery(query)) {
                var rows = new ArrayList<List<@Nullable String>>();
                while (result.next()) {
                    var row = new ArrayList<@Nullable String>();
                    for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                        row.add(result.getString(i));
                    }
                    rows.add(row);
                }
                return rows;
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Ends it and all its sessions at once, as a crash would. Its sessions would outlive a SIGKILL. */
    public void crash() {
        daemon.stop("QUIT");
    }

    public void restart() {
        crash();
        daemon.restart();
    }

    @Override
    public void close() {
        crash();
        folder.close();
    }

    /** PostgreSQL refuses to run as root. */
    private static List<String> unprivileged(String program, String... arguments) {
        var command = new ArrayList<String>();
        if (isRoot()) {
            command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
        }
        command.add(program(program).toString());
        command.addAll(List.of(arguments));
        return command;
    }

    private static boolean isRoot() {
        return "root".equals(System.getProperty("user.name"));
    }
}
