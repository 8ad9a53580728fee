package canal.worker.verify.copy.postgresql;

import static java.util.stream.Collectors.toMap;

import canal.worker.mysql.QueryRunner;
import canal.worker.mysql.ServerVersion;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetSettings;
import canal.worker.sink.postgresql.server.TargetTable.Trait;
import canal.worker.source.BinlogSource;
import canal.worker.verify.copy.Mismatch;
import canal.worker.verify.copy.Target;
import canal.worker.verify.copy.TargetTable;
import canal.worker.verify.row.MysqlTable;
import canal.worker.verify.row.Shape;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection to the target of a PostgreSQL sink. */
final class PostgresqlTarget implements Target {
    /** How long the server may stay silent. */
    private static final int TIMEOUT_SECONDS = 600;

    /** Where row security would hide rows, a query fails instead. */
    private static final String SETTINGS = "SET lock_timeout = '60s'; SET DateStyle = ISO; SET row_security = off";

    private final TargetConnection connection;
    private final QualifiedName bookmarkTable;
    private final Mapping mapping;
    private boolean hasBookmarks;

    PostgresqlTarget(TargetSettings settings, QualifiedName bookmarkTable, Mapping mapping) {
        this.connection = new TargetConnection(settings);
        this.bookmarkTable = bookmarkTable;
        this.mapping = mapping;
        try {
            connection.execute(SETTINGS);
            connection.limitWaits(TIMEOUT_SECONDS);
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public TargetTable table(
            QualifiedName name, MysqlTable source, ServerVersion sourceServer, Shape shape, @Nullable Origin origin) {
        var table = canal.worker.sink.postgresql.server.TargetTable.read(name, connection)
                .filter(found -> !found.has(Trait.NOT_A_TABLE))
                .orElseThrow(Mismatch::noTable);
        List<String> names = shape.columns().stream()
                .map(column -> mapping.names().column(source.definition().name(), column.name()))
                .toList();
        List<String> lacking = Stream.concat(
                        names.stream(), Stream.ofNullable(origin).map(Origin::column))
                .filter(column -> table.column(column).isEmpty())
                .toList();
        if (!lacking.isEmpty()) {
            throw Mismatch.noColumns(lacking);
        }
        var layout = new PostgresqlLayout(
                table, names.stream().map(table::require).toList(), origin, mapping.softDeletes(), mapping.history());
        return asProblem(() -> new PostgresqlTargetTable(connection, layout, shape, sourceServer, mapping.values()));
    }

    @Override
    public Map<String, Long> origins(QualifiedName name, String column) {
        var table = canal.worker.sink.postgresql.server.TargetTable.read(name, connection)
                .filter(found -> found.column(column).isPresent())
                .orElseThrow(Mismatch::noTable);
        String live = new PostgresqlLayout(table, List.of(), null, mapping.softDeletes(), false).live();
        return asProblem(() -> connection.rows("SELECT %s, count(*) FROM %s WHERE %s TRUE GROUP BY 1"
                        .formatted(table.require(column).quoted(), table.quoted(), live)))
                .stream()
                .collect(toMap(
                        row -> TargetConnection.cell(row, 0),
                        row -> Long.parseLong(TargetConnection.cell(row, 1)),
                        Long::sum,
                        TreeMap::new));
    }

    @Override
    public List<StoredBookmark> bookmarks() {
        hasBookmarks = hasBookmarks
                || canal.worker.sink.postgresql.server.TargetTable.read(bookmarkTable, connection)
                        .isPresent();
        return !hasBookmarks
                ? List.of()
                : asProblem(() -> connection.rows("SELECT id, destination, bookmark FROM " + Sql.name(bookmarkTable)))
                        .stream()
                        .map(row -> new StoredBookmark(
                                TargetConnection.cell(row, 0),
                                TargetConnection.cell(row, 1),
                                TargetConnection.cell(row, 2)))
                        .toList();
    }

    @Override
    public void beginView() {
        connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    }

    /**
     * A row that is not there cannot be locked, so the table is, against writers alone. The stream's other connections
     * may be waiting behind that request, so it gives way soon.
     */
    @Override
    public void beginRepair(TargetTable table, List<? extends QueryRunner> sources) {
        asProblem(() ->
                connection.execute("BEGIN; SET LOCAL lock_timeout = '5s'; LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE"
                        .formatted(((PostgresqlTargetTable) table).quoted())));
    }

    @Override
    public Optional<String> attempt(Supplier<Optional<String>> writes) {
        return connection
                .attempt(() -> writes.get().ifPresent(why -> {
                    throw Refusal.ofRow(why);
                }))
                .map(Refusal::why);
    }

    @Override
    public void commit() {
        asProblem(() -> connection.execute("COMMIT"));
    }

    @Override
    public void rollback() {
        connection.execute("ROLLBACK");
    }

    @Override
    public boolean canMark() {
        return false;
    }

    @Override
    public boolean isOriginOf(String mark) {
        return false;
    }

    @Override
    public boolean mayFeed(QueryRunner source, ServerVersion version) {
        return false;
    }

    @Override
    public Optional<BinlogSource> binlog() {
        return Optional.empty();
    }

    @Override
    public String identity() {
        return "";
    }

    @Override
    public void close() {
        connection.close();
    }

    /** For all but the writes of a repair, which can go on after a refusal. */
    static <T> T asProblem(Supplier<T> request) {
        try {
            return request.get();
        } catch (Refusal refusal) {
            throw new Problem(Reason.SINK_FAILED, "PostgreSQL refuses a request: " + refusal.why() + ".");
        }
    }
}
