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
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyOut;
import org.postgresql.util.PGBinaryObject;

/**
 * One session. Statements may be queued, and then share a round trip with the next one that is waited for. A call throws
 * a {@link Refusal} if the server refuses any of them, and else a {@link Problem}.
 */
public final class TargetConnection implements AutoCloseable {
    /** For a statement that may find any number of rows. */
    public static final LongConsumer ANY = _ -> {};

    /** The driver waits for answers after 256 statements, takes 65,535 parameters, and copies all of those. */
    private static final int MAX_QUEUED = 250;

    private static final int MAX_QUEUED_PARAMETERS = 50_000;
    private static final int MAX_QUEUED_BYTES = 2 * 1024 * 1024;

    /** COPY saves the server about 8 ns a byte, and costs two round trips, of which other connections hide a part. */
    private static final int ROUND_TRIP_NANOS_FOR_A_BYTE = 20;

    private record Answer(long count, List<List<@Nullable String>> rows) {}

    private record Queued(String sql, List<Object> parameters, Consumer<Answer> onAnswer) {}

    private static final int TIMEOUT_SECONDS = 10;
    private static final int MAX_PINGS = 8;
    private static final Duration MAX_PINGING = Duration.ofMillis(100);
    private static final int COPY_BYTES = 64 * 1024;

    /** A role's or a server's own settings must change no value, end no long transaction and lose no commit. */
    private static final String SETTINGS = """
            SET TimeZone = 'UTC'; SET IntervalStyle = postgres; SET bytea_output = hex; SET extra_float_digits = 3;
            SET standard_conforming_strings = on; SET default_transaction_isolation = 'read committed';
            SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0; SET client_min_messages = error;
            SELECT set_config('synchronous_commit', 'local', false) WHERE current_setting('synchronous_commit') = 'off';
            """;

    /** A statement's rows are best found one by one in the key's index, and it runs too briefly to be compiled. */
    private static final String PLANNING = "SET random_page_cost = 1; SET enable_mergejoin = off; SET jit = off";

    private final TargetSettings settings;
    private final Connection connection;
    private final byte[] copyBuffer = new byte[COPY_BYTES];
    private final boolean encrypted;
    private final long roundTripNanos;
    private final List<Queued> queue = new ArrayList<>();
    private int queuedParameters;
    private long queuedBytes;
    private boolean inTransaction;

    public TargetConnection(TargetSettings settings) {
        this(settings, null);
    }

    /** @param first another to the same server, which has found out what is the same for both */
    TargetConnection(TargetSettings settings, @Nullable TargetConnection first) {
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
            if (first == null) {
                requireUtf8();
                encrypted = holds("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()");
                roundTripNanos = measureRoundTrip();
            } else {
                encrypted = first.encrypted;
                roundTripNanos = first.roundTripNanos;
            }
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
        // Queued statements seldom meet in the same way twice, and their text can be long.
        properties.setProperty("preparedStatementCacheSizeMiB", "1");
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

    /** The best of several, since a JVM that is starting may be slow to send any one. */
    private long measureRoundTrip() {
        long best = Long.MAX_VALUE;
        long spent = 0;
        for (int i = 0; i < MAX_PINGS && (i < 2 || spent < MAX_PINGING.toNanos()); i++) {
            long start = System.nanoTime();
            execute("");
            long took = System.nanoTime() - start;
            best = Math.min(best, took);
            spent += took;
        }
        return best;
    }

    /** Fewer bytes of rows arrive sooner by an INSERT, which needs no round trip of its own. */
    public long leastBytesToCopy() {
        return Math.min(roundTripNanos / ROUND_TRIP_NANOS_FOR_A_BYTE, MAX_QUEUED_BYTES);
    }

    public Duration roundTrip() {
        return Duration.ofNanos(roundTripNanos);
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
            queue("BEGIN", ANY);
            inTransaction = true;
        }
    }

    /** Only once every queued statement's count has been checked. */
    public void commit() {
        send();
        execute("COMMIT");
        inTransaction = false;
    }

    /** The same after one more statement, which shares the commit's round trip and so must fail by itself. */
    void commitAfter(String sql, Object... parameters) {
        send();
        queue(sql, ANY, parameters);
        execute("COMMIT");
        inTransaction = false;
    }

    public void rollback() {
        takeQueue();
        execute("ROLLBACK");
        inTransaction = false;
    }

    /** Undoes what the action has done if it is refused, and leaves the transaction usable. */
    public Optional<Refusal> attempt(Runnable action) {
        execute("SAVEPOINT attempt");
        try {
            action.run();
            send();
        } catch (Refusal refusal) {
            takeQueue();
            execute("ROLLBACK TO attempt; RELEASE attempt");
            return Optional.of(refusal);
        }
        queue("RELEASE attempt", ANY);
        return Optional.empty();
    }

    /**
     * Sends a single statement by the next {@link #send} at the latest. Its parameters must stay as they are until then.
     *
     * @param count is told how many rows it has changed or found, and may throw a {@link Refusal}
     */
    public void queue(String sql, LongConsumer count, Object... parameters) {
        queue.add(new Queued(sql, List.of(parameters), answer -> count.accept(answer.count())));
        queuedParameters += parameters.length;
        for (Object parameter : parameters) {
            queuedBytes += parameter instanceof PGBinaryObject binary ? binary.lengthInBytes() : 0;
        }
        if (queue.size() >= MAX_QUEUED
                || queuedParameters >= MAX_QUEUED_PARAMETERS
                || queuedBytes >= MAX_QUEUED_BYTES) {
            send();
        }
    }

    /** Gives a query's rows, which are there after the next {@link #send}. */
    List<List<@Nullable String>> queueQuery(String sql, Object... parameters) {
        var rows = new ArrayList<List<@Nullable String>>();
        queue.add(new Queued(sql, List.of(parameters), answer -> rows.addAll(answer.rows())));
        return rows;
    }

    /** Sends all that is queued in one round trip. */
    public void send() {
        List<Queued> statements = takeQueue();
        if (statements.isEmpty()) {
            return;
        }
        try (PreparedStatement all = prepare(statements)) {
            boolean hasRows = all.execute();
            for (Queued statement : statements) {
                statement
                        .onAnswer()
                        .accept(hasRows ? read(all.getResultSet()) : new Answer(all.getLargeUpdateCount(), List.of()));
                hasRows = all.getMoreResults();
            }
        } catch (SQLException e) {
            throw ServerErrors.of(e, settings);
        }
    }

    /** Returns how many rows it has changed. */
    public long execute(String sql, Object... parameters) {
        var count = new AtomicLong();
        queue(sql, count::set, parameters);
        send();
        return count.get();
    }

    public List<List<@Nullable String>> rows(String sql, Object... parameters) {
        List<List<@Nullable String>> rows = queueQuery(sql, parameters);
        send();
        return rows;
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
        send();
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

    /** Runs {@code COPY ... TO STDOUT}, hands over each line as it arrives, and returns how many there were. */
    public long copyOut(String sql, Consumer<byte[]> action) {
        send();
        try {
            CopyOut out = connection.unwrap(PGConnection.class).getCopyAPI().copyOut(sql);
            for (byte[] line = out.readFromCopy(); line != null; line = out.readFromCopy()) {
                action.accept(line);
            }
            return out.getHandledRowCount();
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

    /** How long the server may stay silent, or 0 for ever. */
    public void limitWaits(int seconds) {
        try {
            connection.setNetworkTimeout(Runnable::run, seconds * 1000);
        } catch (SQLException e) {
            throw ServerErrors.of(e, settings);
        }
    }

    private List<Queued> takeQueue() {
        List<Queued> taken = List.copyOf(queue);
        queue.clear();
        queuedParameters = 0;
        queuedBytes = 0;
        return taken;
    }

    private PreparedStatement prepare(List<Queued> statements) throws SQLException {
        var sql = new StringJoiner(";\n");
        statements.forEach(statement -> sql.add(statement.sql()));
        PreparedStatement all = connection.prepareStatement(sql.toString());
        int number = 1;
        for (Queued statement : statements) {
            for (Object parameter : statement.parameters()) {
                all.setObject(number++, parameter);
            }
        }
        return all;
    }

    private static Answer read(ResultSet result) throws SQLException {
        int columns = result.getMetaData().getColumnCount();
        var rows = new ArrayList<List<@Nullable String>>();
        while (result.next()) {
            var row = new ArrayList<@Nullable String>(columns);
            for (int i = 1; i <= columns; i++) {
                row.add(result.getString(i));
            }
            rows.add(row);
        }
        return new Answer(rows.size(), rows);
    }
}
