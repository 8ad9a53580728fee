package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.mysql.Endpoint;
import canal.worker.mysql.MultiStatementResult;
import canal.worker.mysql.MysqlConnection;
import canal.worker.mysql.ServerVersion;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One connection to the target. Closing it rolls back what is not committed. */
final class TargetConnection implements AutoCloseable {
    private static final Pattern QUOTED_ERROR = Pattern.compile("\\((error \\d+: .*)\\)\\. ", Pattern.DOTALL);

    /** From here on, saving a round trip is worth larger packets and some work for the server. */
    private static final Duration FAR = Duration.ofMillis(2);

    private final Endpoint endpoint;
    private final MysqlConnection connection;
    private final long maxPacketBytes;
    private long roundTripNanos = Long.MAX_VALUE;
    private int sentAhead;
    private String withheldRow = "";
    private String withheldWords = "";

    TargetConnection(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.connection = MysqlConnection.openForWriting(endpoint);
        try {
            execute(SqlText.ROW_SETTINGS);
            List<@Nullable String> server =
                    rows("SELECT @@max_allowed_packet, @@binlog_format").getFirst();
            maxPacketBytes = Long.parseLong(cell(server, 0));
            if (cell(server, 1).equals("MIXED")) {
                // At this level the server logs rows, and so marks. Setting the format itself needs a privilege.
                execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
            }
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    String address() {
        return endpoint.address();
    }

    ServerVersion version() {
        return connection.version();
    }

    boolean isEncrypted() {
        return connection.isEncrypted();
    }

    long maxPacketBytes() {
        return maxPacketBytes;
    }

    /** The shortest time in which the target has answered. */
    Duration roundTrip() {
        return Duration.ofNanos(roundTripNanos);
    }

    boolean isFar() {
        return roundTripNanos > FAR.toNanos();
    }

    /** Has queries share a round trip. Exactly these must then be run, in order. */
    void sendAhead(List<String> queries) {
        connection.sendAhead(queries);
        sentAhead = queries.size();
    }

    void execute(String statement) {
        rows(statement);
    }

    List<List<@Nullable String>> rows(String query) {
        try {
            long began = System.nanoTime();
            List<List<@Nullable String>> rows = connection.rows(query);
            if (sentAhead > 0) {
                sentAhead--;
            } else {
                roundTripNanos = Math.min(roundTripNanos, System.nanoTime() - began);
            }
            return rows;
        } catch (Problem problem) {
            Matcher error = QUOTED_ERROR.matcher(problem.getMessage());
            throw problem.reason() == Reason.SINK_FAILED && error.find() ? refused(shown(error.group(1))) : problem;
        }
    }

    /** The first cell, unless there is no row or it is null. */
    Optional<String> value(String query) {
        return rows(query).stream().findFirst().map(List::getFirst);
    }

    static String cell(List<@Nullable String> row, int column) {
        return Objects.requireNonNullElse(row.get(column), "");
    }

    /** Row values are removed from the server's error message. */
    MultiStatementResult run(List<ByteBuffer> statements) {
        withheldWords = "";
        MultiStatementResult outcome = connection.run(statements);
        return new MultiStatementResult(outcome.done(), outcome.refusal().map(this::shown));
    }

    MultiStatementResult run(String statements) {
        return run(List.of(ByteBuffer.wrap(statements.getBytes(UTF_8))));
    }

    boolean has(QualifiedName table) {
        return !rows("SELECT 1 FROM information_schema.TABLES WHERE " + SqlText.isTable(table))
                .isEmpty();
    }

    boolean holdsRows(QualifiedName table) {
        return !rows("SELECT 1 FROM " + DdlRewriter.quoted(table) + " LIMIT 1").isEmpty();
    }

    /** An account that finds the table there needs no right to create it. */
    void createOwnTable(QualifiedName name, String columns) {
        if (!has(name)) {
            execute("CREATE DATABASE IF NOT EXISTS " + DdlRewriter.quoted(name.schema()) + OwnTables.TAG);
            execute("CREATE TABLE IF NOT EXISTS " + DdlRewriter.quoted(name) + " " + columns);
        }
        TargetTables.requireTransactional(name, this);
    }

    /** The server's words, if the last failure's message could not quote them. That failure is then forgotten. */
    Optional<String> takeWords() {
        Optional<String> words = Optional.of(withheldWords).filter(text -> !text.isEmpty());
        withheldRow = "";
        withheldWords = "";
        return words;
    }

    /** Notes which row has failed, for the log alone. */
    void withhold(String row) {
        withheldRow = row;
    }

    /** What the last failure's message could not say, since it holds values. Empty if there is nothing. */
    String withheld() {
        return (withheldRow + (withheldWords.isEmpty() ? "" : " The target said: " + withheldWords)).strip();
    }

    private String shown(String refusal) {
        String shown = ServerErrorRedactor.withoutValues(refusal);
        if (!shown.equals(refusal)) {
            withheldWords = refusal.replaceAll("\\p{Cntrl}", "?");
        }
        return shown;
    }

    Problem refused(String why) {
        return new Problem(
                Reason.SINK_FAILED,
                "%s failed a request (%s). Check that it accepts writes, and the grants of %s."
                        .formatted(address(), why, endpoint.username()));
    }

    @Override
    public void close() {
        connection.close();
    }
}
