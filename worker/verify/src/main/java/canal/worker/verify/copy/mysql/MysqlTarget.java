package canal.worker.verify.copy.mysql;

import static java.util.Objects.requireNonNullElse;

import canal.worker.bytes.MemoryBudget;
import canal.worker.mysql.MysqlConnection;
import canal.worker.mysql.QueryRunner;
import canal.worker.mysql.ServerVersion;
import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableDefinitionReader;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.mysql.MysqlMarks;
import canal.worker.sink.mysql.MysqlSettings;
import canal.worker.source.BinlogSource;
import canal.worker.source.ServerNames;
import canal.worker.verify.copy.Mismatch;
import canal.worker.verify.copy.Target;
import canal.worker.verify.copy.TargetTable;
import canal.worker.verify.row.Cells;
import canal.worker.verify.row.MysqlTable;
import canal.worker.verify.row.Shape;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection to the target of a MySQL sink. */
final class MysqlTarget implements Target {
    /**
     * As for the sink, foreign keys are off. The mode is not strict, so that an ENUM takes its error value: a repair
     * reads back what it has written. A repair that waits for the stream gives way soon.
     */
    private static final String WRITING = "SET foreign_key_checks = 0, innodb_lock_wait_timeout = 5";

    private static final Pattern ERROR_CODE = Pattern.compile("error (\\d+)");
    private static final Set<String> LOCK_ERRORS = Set.of("1205", "1213");
    private static final Duration HEARTBEAT = Duration.ofSeconds(10);

    /** The server has refused a write, and the transaction goes on. */
    private static final class Refused extends RuntimeException {
        final String why;

        Refused(String why) {
            super(why, null, false, false);
            this.why = why;
        }
    }

    private final MysqlSettings settings;
    private final MysqlConnection connection;
    private final TableDefinitionReader definitions;
    private final long maxPacketBytes;
    private final String identity;
    private final boolean logsMixed;
    private final List<String> names;
    private List<String> marks = List.of();
    private boolean hasBookmarks;

    MysqlTarget(MysqlSettings settings) {
        this.settings = settings;
        this.connection = MysqlConnection.openForWriting(settings.target());
        try {
            List.of(MysqlTable.SESSION, MysqlTable.ISOLATION, WRITING).forEach(connection::execute);
            definitions = new TableDefinitionReader(connection, connection.version());
            List<@Nullable String> facts = connection
                    .rows("SELECT @@max_allowed_packet, @@binlog_format, "
                            + (connection.version().mariaDb() ? "@@server_id" : "@@server_uuid"))
                    .getFirst();
            maxPacketBytes = Long.parseLong(cell(facts, 0));
            logsMixed = cell(facts, 1).equals("MIXED");
            identity = cell(facts, 2);
            names = MysqlMarks.namesOf(settings, connection);
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public TargetTable table(
            QualifiedName name, MysqlTable source, ServerVersion sourceServer, Shape shape, @Nullable Origin origin) {
        MysqlTable own = MysqlTable.read(
                        new TableName(name.schema(), name.table()),
                        _ -> true,
                        definitions,
                        connection,
                        connection.version())
                .orElseThrow(Mismatch::noTable);
        List<String> lacking = Stream.concat(
                        shape.columns().stream().map(Column::name),
                        Stream.ofNullable(origin).map(Origin::column))
                .filter(column -> own.column(column).isEmpty())
                .toList();
        if (!lacking.isEmpty()) {
            throw Mismatch.noColumns(lacking);
        }
        return new MysqlTargetTable(this, own, source, sourceServer, shape, origin);
    }

    @Override
    public Map<String, Long> origins(QualifiedName name, String column) {
        if (!(definitions.read(new TableName(name.schema(), name.table()))
                        instanceof TableLookup.Known(TableDefinition table))
                || table.columns().stream().noneMatch(each -> each.name().equalsIgnoreCase(column))) {
            throw Mismatch.noTable();
        }
        var counts = new TreeMap<String, Long>();
        connection.forEachRow(
                "SELECT %s, COUNT(*) FROM %s GROUP BY 1"
                        .formatted(DdlRewriter.quoted(column), DdlRewriter.quoted(name)),
                row -> counts.put(cell(row, 0), Long.parseLong(cell(row, 1))));
        return counts;
    }

    @Override
    public boolean canMark() {
        QualifiedName table = settings.bookmarkTable();
        hasBookmarks = hasBookmarks
                || !connection
                        .rows("SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s"
                                .formatted(SqlLiterals.text(table.schema()), SqlLiterals.text(table.table())))
                        .isEmpty();
        return hasBookmarks;
    }

    @Override
    public List<StoredBookmark> bookmarks() {
        return !canMark()
                ? List.of()
                : connection
                        .rows("SELECT id, destination, bookmark FROM " + DdlRewriter.quoted(settings.bookmarkTable()))
                        .stream()
                        .map(row -> new StoredBookmark(cell(row, 0), cell(row, 1), cell(row, 2)))
                        .toList();
    }

    @Override
    public void beginView() {
        connection.execute(MysqlTable.OPEN_VIEW);
    }

    /** The transaction gets its view at its first read that does not lock. */
    @Override
    public void beginRepair(TargetTable table, List<? extends QueryRunner> sources) {
        if (logsMixed) {
            // Or the mark would be logged as a statement, which no reader looks into.
            connection.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
        }
        marks = !canMark()
                ? List.of()
                : sources.stream()
                        .flatMap(source -> MysqlMarks.ofRepair(settings, source).stream())
                        .toList();
        connection.execute("BEGIN");
    }

    @Override
    public Optional<String> attempt(Supplier<Optional<String>> writes) {
        connection.execute("SAVEPOINT attempt");
        Optional<String> objection;
        try {
            objection = writes.get();
        } catch (Refused refused) {
            objection = Optional.of(refused.why);
        }
        objection.ifPresent(_ -> connection.execute("ROLLBACK TO attempt"));
        return objection;
    }

    @Override
    public void commit() {
        marks.forEach(connection::execute);
        connection.execute("COMMIT");
    }

    @Override
    public void rollback() {
        connection.execute("ROLLBACK");
    }

    @Override
    public boolean isOriginOf(String mark) {
        return MysqlMarks.hasBeenAt(mark, names);
    }

    /** A copy within one server has no way back. */
    @Override
    public boolean mayFeed(QueryRunner source, ServerVersion version) {
        return !ServerNames.ofTarget(source, version).equals(ServerNames.ofTarget(connection, connection.version()));
    }

    @Override
    public Optional<BinlogSource> binlog() {
        return Optional.of(new BinlogSource(
                settings.target(), HEARTBEAT, MemoryBudget.current().maxEventBytes()));
    }

    @Override
    public String identity() {
        return identity;
    }

    @Override
    public void close() {
        connection.close();
    }

    MysqlConnection connection() {
        return connection;
    }

    /** @param statements as bytes, one in each character */
    void write(String statements) {
        if (statements.length() >= maxPacketBytes) {
            throw new Refused("the row is larger than the target's max_allowed_packet");
        }
        connection
                .run(List.of(ByteBuffer.wrap(Cells.bytes(statements))))
                .refusal()
                .ifPresent(refusal -> {
                    // The server's words may quote values.
                    Matcher error = ERROR_CODE.matcher(refusal);
                    String code = error.lookingAt() ? error.group(1) : "";
                    if (LOCK_ERRORS.contains(code)) {
                        throw new Problem(
                                Reason.SINK_FAILED,
                                "Another session of %s holds a lock that the repair needs (error %s). Try again."
                                        .formatted(settings.target().address(), code));
                    }
                    throw new Refused(
                            switch (code) {
                                case "1062" -> "another row has the same value in a unique key (error 1062)";
                                case "1142", "1143" -> "the account may not change the table (error " + code + ")";
                                default -> "the target refuses it with error " + code;
                            });
                });
    }

    static String cell(List<@Nullable String> row, int column) {
        return requireNonNullElse(row.get(column), "");
    }
}
