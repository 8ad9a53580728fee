package canal.worker.capture;

import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.MysqlServer;
import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.PositionOrder;
import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.filter.ColumnFilter;
import canal.worker.filter.TableFilter;
import canal.worker.mysql.Endpoint;
import canal.worker.mysql.TlsSettings;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.SchemaHistory;
import canal.worker.source.BinlogSource;
import canal.worker.source.HistoricalSchemaResolver;
import canal.worker.source.PositionResolver;
import canal.worker.source.StartPosition;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs SQL in one session of a real server, and captures it in this process. Each capture resumes from a stored
 * history. The tables of the database {@code seen} are captured, and those of {@code unseen} are not.
 */
final class Trial implements AutoCloseable {
    final Set<Kind> kinds = EnumSet.of(Kind.INSERTS, Kind.UPDATES, Kind.DELETES, Kind.TABLE_DDL, Kind.STATEMENTS);
    final Warnings warnings = new Warnings();
    TableFilter filter = TableFilter.of(List.of("seen\\..*"), List.of());
    List<ColumnFilter.Rule> rules = List.of();
    /** Whether a change is given as its rows' delivered columns or its statement's text. */
    boolean verbose;

    long holdBytes = 1 << 20;
    BinlogStreamReader.Observer observer = BinlogStreamReader.Observer.NONE;

    private final MysqlServer server;
    private final BinlogSource source;
    private final Set<String> skipped = new HashSet<>();
    private Connection session;
    private SchemaHistory history;
    private BinlogPosition reached;

    private static final class CaughtUpException extends RuntimeException {}

    Trial(MysqlServer server) throws SQLException {
        this(server, MysqlServer.CAPTURE_USER, MysqlServer.CAPTURE_PASSWORD);
    }

    Trial(MysqlServer server, String user, String password) throws SQLException {
        this.server = server;
        this.source = new BinlogSource(
                new Endpoint(server.host(), server.port(), user, password, TlsSettings.of(TlsSettings.Mode.DISABLED)),
                Duration.ofSeconds(30),
                1 << 24);
        this.session = server.connect();
        run("CREATE DATABASE seen; CREATE DATABASE unseen; USE seen");
    }

    void run(String script) throws SQLException {
        try (Statement statement = session.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(script);
        }
    }

    void restartServer() throws SQLException {
        session.close();
        server.restart();
        session = server.connect();
    }

    BinlogPosition end() {
        return new PositionResolver(source).find(new StartPosition.Latest(), 0).position();
    }

    SchemaCatalog catalog() {
        return history.current();
    }

    void start() {
        startAt(end());
    }

    void startAt(BinlogPosition position) {
        reached = position;
        history = SchemaHistory.first(
                new HistoricalSchemaResolver(source, position).firstCatalog(filter::accepts), position.order());
    }

    /** Goes on elsewhere with a new history, as after a source failover or a moved cursor. */
    void jumpTo(BinlogPosition position) {
        reached = position;
        history = SchemaHistory.first(
                new HistoricalSchemaResolver(source, position).continuing(history.current(), filter::accepts),
                position.order());
    }

    /** Goes back within the history. */
    void rewindTo(BinlogPosition position) {
        reached = position;
    }

    /** Starts at the end of the log, with the newest catalog of a stored history. */
    void startWith(List<String> chunksInBase64) {
        reached = end();
        SchemaHistory stored = SchemaHistory.restore(chunksInBase64, Base64.getDecoder()::decode);
        history = SchemaHistory.first(stored.catalogAt(new PositionOrder(1, 0, 0)), reached.order());
    }

    /** Gives what was delivered since the last capture, such as {@code DELETE seen.t}. */
    List<String> passes(String script) throws SQLException {
        run(script);
        var delivered = new ArrayList<String>();
        assertThat(capture(delivered)).as(script).isEmpty();
        return delivered;
    }

    /** The stream stops with nothing delivered, and goes on once that one transaction is skipped. */
    void stops(String script, Reason reason, String... words) throws SQLException {
        run(script);
        var delivered = new ArrayList<String>();
        List<Problem> problems = capture(delivered);
        assertThat(problems).as(script).hasSize(1);
        Problem problem = problems.getFirst();
        assertThat(problem.reason()).as(script + ": " + problem.getMessage()).isEqualTo(reason);
        assertThat(problem.getMessage())
                .as(script)
                .contains(words)
                .contains("skipTransaction")
                .doesNotContain("hush");
        assertThat(delivered).as(script).isEmpty();

        String[] place = problem.getMessage().split("[ :]", -1);
        skipped.add(new PositionResolver(source)
                .transactionAt(new StartPosition.Offset(place[1], Long.parseLong(place[2])), reached.file())
                .start()
                .toString());
        assertThat(capture(delivered)).as("skipping " + script).isEmpty();
    }

    List<Problem> capture(List<String> delivered) {
        PositionOrder end = end().order();
        if (reached.order().equals(end)) {
            return List.of();
        }
        history = SchemaHistory.restore(
                history.persist(reached.order(), reached.order(), Base64.getEncoder()::encodeToString),
                Base64.getDecoder()::decode);
        var selection = new ChangeSelection(filter, new ColumnFilter(rules), kinds);
        var changeReceiver = new ChangeReceiver() {
            @Override
            public void accept(CapturedChange captured) {
                if (verbose) {
                    delivered.addAll(inFull(captured.change()));
                } else if (captured.change() instanceof Change.Rows rows) {
                    delivered.add(rows.event().operation() + " "
                            + rows.event().layout().name());
                } else if (captured.change() instanceof Change.Sql sql) {
                    delivered.add(sql.statement().kind() + " " + sql.statement().named());
                }
                if (captured.after().position().order().compareTo(end) >= 0) {
                    reached = captured.after().position();
                    throw new CaughtUpException();
                }
            }

            @Override
            public void flush() {}
        };
        var input = new BinlogStreamReader.Input(
                source, history, GtidSet.parse("", server.flavor().isMariaDb()), skipped);
        var settings = new CaptureSettings(selection, List.of(), holdBytes);
        try {
            ColumnRuleCheck.require(selection.columns(), input, reached, List.of(input));
            new BinlogStreamReader(input, settings, Cursor.at(reached), changeReceiver, warnings, observer).run();
            throw new AssertionError("a capture ends only by throwing");
        } catch (CaughtUpException _) {
            return List.of();
        } catch (Problem problem) {
            return List.of(problem);
        }
    }

    /** Such as {@code UPDATE t id=1 a=x}, for each row. */
    private static List<String> inFull(@Nullable Change change) {
        if (!(change instanceof Change.Rows rows)) {
            return change instanceof Change.Sql sql ? List.of(sql.statement().sql()) : List.of();
        }
        var lines = new ArrayList<String>();
        var reader = new RowReader(ZoneOffset.UTC);
        reader.open(rows.event());
        while (reader.next()) {
            RowImage image = rows.event().operation() == RowOperation.DELETE ? reader.before() : reader.after();
            var line = new StringBuilder(rows.event().operation() + " "
                    + rows.event().layout().name().table());
            for (int i = 0; i < image.count(); i++) {
                var text = new ByteWriter();
                if (!image.isNull(image.column(i))) {
                    image.writeText(image.column(i), text);
                }
                line.append(" " + image.column(i).name() + "="
                        + new String(text.array(), 0, text.length(), StandardCharsets.UTF_8));
            }
            lines.add(line.toString());
        }
        return lines;
    }

    @Override
    public void close() throws SQLException {
        session.close();
        server.execute("SET foreign_key_checks = 0", "DROP DATABASE seen", "DROP DATABASE unseen");
    }
}
