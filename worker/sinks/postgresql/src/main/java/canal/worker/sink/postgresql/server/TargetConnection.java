package canal.worker.sink.postgresql.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.postgresql.mapping.Refusal;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** One session. A call throws a {@link Refusal} if the server refuses the statement, and else a {@link Problem}. */
public final class TargetConnection implements AutoCloseable {
    private static final int TIMEOUT_SECONDS = 10;
    private static final int COPY_BYTES = 64 * 1024;

    /** A role's or a server's own settings must change no value and end no long transaction. */
    private static final String SETTINGS = """
            SET TimeZone = 'UTC'; SET IntervalStyle = postgres; SET bytea_output = hex; SET extra_float_digits = 3;
            SET standard_conforming_strings = on; SET default_transaction_isolation = 'read committed';
            SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0; SET client_min_messages = error;
            """;

    /** A statement's rows are best found one by one in the key's index, and it runs too briefly to be compiled. */
    private static final String PLANNING = "SET random_page_cost = 1; SET enable_mergejoin = off; SET jit = off";

    private final TargetSettings settings;
    private final Connection connection;
    private final byte[] copyBuffer = new byte[COPY_BYTES];
    private final boolean encrypted;
    private boolean inTransaction;

    public TargetConnection(TargetSettings settings) {
        this.settings = settings;
        try {
            String url =
                    "jdbc:postgresql://" + settings.address() + "/" + URLEncoder.encode(settings.database(), UTF_8);
            connection = Objects.requireNonNull(new Driver().connect(url, properties(settings)));
        } catch (SQLException e) {
            throw ServerErrors.ofLogin(e, settings);
        }
        try {
            execute(SETTINGS + PLANNING);
            requireUtf8();
            encrypted = holds("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()");
            limitWaits(0);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private static Properties properties(TargetSettings settings) {
        var properties = new Properties();
        properties.setProperty("user", settings.username());
        properties.setProperty("password", settings.password());
        properties.setProperty("ApplicationName", "canal-operator");
        properties.setProperty("connectTimeout", Integer.toString(TIMEOUT_SECONDS));
        properties.setProperty("socketTimeout", Integer.toString(TIMEOUT_SECONDS));
        properties.setProperty("socketFactory", ProbingSocketFactory.class.getName());
        properties.setProperty("tcpKeepAlive", "true");
        properties.setProperty("binaryTransferEnable", "TEXT_ARRAY,BYTEA_ARRAY");
        // A plan that was kept would go on scanning a table that was empty when it was made.
        properties.setProperty("prepareThreshold", "0");
        PemSocketFactory.configure(settings.tls(), properties);
        return properties;
    }

    private void requireUtf8() {
        String encoding = value("SHOW server_encoding").orElseThrow();
        if (!encoding.equals("UTF8")) {
            throw new Problem(
                    Reason.SINK_FAILED,
                    "The database %s is in %s, which cannot hold all text. Name one that was created with ENCODING 'UTF8'."
                            .formatted(settings, encoding));
        }
    }

    public boolean isEncrypted() {
        return encrypted;
    }

    public boolean isInTransaction() {
        return inTransaction;
    }

    /** Unless one has begun. */
    public void begin() {
        if (!inTransaction) {
            execute("BEGIN");
            inTransaction = true;
        }
    }

    public void commit() {
        execute("COMMIT");
        inTransaction = false;
    }

    /** Undoes what the action has done if it is refused, and leaves the transaction usable. */
    public Optional<Refusal> attempt(Runnable action) {
        execute("SAVEPOINT attempt");
        try {
            action.run();
        } catch (Refusal refusal) {
            execute("ROLLBACK TO attempt; RELEASE attempt");
            return Optional.of(refusal);
        }
        execute("RELEASE attempt");
        return Optional.empty();
    }

    /** Returns how many rows it has changed. */
    public long execute(String sql, Object... parameters) {
        try (PreparedStatement statement = prepare(sql, parameters)) {
            return statement.executeLargeUpdate();
        } catch (SQLException e) {
            throw ServerErrors.of(e, settings);
        }
    }

    public List<List<@Nullable String>> rows(String sql, Object... parameters) {
        try (PreparedStatement statement = prepare(sql, parameters);
                ResultSet result = statement.executeQuery()) {
            int columns = result.getMetaData().getColumnCount();
            var rows = new ArrayList<List<@Nullable String>>();
            while (result.next()) {
                var row = new ArrayList<@Nullable String>(columns);
                for (int i = 1; i <= columns; i++) {
                    row.add(result.getString(i));
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException e) {
            throw ServerErrors.of(e, settings);
        }
    }

    /** Empty if there is no row, or its first column is NULL. */
    public Optional<String> value(String sql, Object... parameters) {
        return rows(sql, parameters).stream().findFirst().map(List::getFirst);
    }

    public boolean holds(String sql, Object... parameters) {
        return value(sql, parameters).filter("t"::equals).isPresent();
    }

    /** Runs {@code COPY ... FROM STDIN}. The server works on the first lines while the others are on their way. */
    public void copy(String sql, List<ByteBuffer> lines) {
        try {
            CopyIn in = connection.unwrap(PGConnection.class).getCopyAPI().copyIn(sql);
            int filled = 0;
            for (ByteBuffer part : lines) {
                int size = part.remaining();
                if (filled > 0 && size > COPY_BYTES - filled) {
                    in.writeToCopy(copyBuffer, 0, filled);
                    filled = 0;
                }
                if (size > COPY_BYTES) {
                    in.writeToCopy(part.array(), part.arrayOffset() + part.position(), size);
                } else {
                    part.get(part.position(), copyBuffer, filled, size);
                    filled += size;
                }
            }
            in.writeToCopy(copyBuffer, 0, filled);
            in.endCopy();
        } catch (SQLException e) {
            throw ServerErrors.of(e, settings);
        }
    }

    public void ping() {
        limitWaits(TIMEOUT_SECONDS);
        execute("");
        limitWaits(0);
    }

    /** An empty text for NULL. */
    public static String cell(List<@Nullable String> row, int index) {
        return Objects.requireNonNullElse(row.get(index), "");
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException _) {
            // The server rolls back when the socket closes.
        }
    }

    @Override
    public String toString() {
        return settings.toString();
    }

    private void limitWaits(int seconds) {
        try {
            connection.setNetworkTimeout(Runnable::run, seconds * 1000);
        } catch (SQLException e) {
            throw ServerErrors.of(e, settings);
        }
    }

    private PreparedStatement prepare(String sql, Object[] parameters) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
        return statement;
    }
}
