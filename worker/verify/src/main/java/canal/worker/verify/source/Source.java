package canal.worker.verify.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import canal.worker.binlog.BinlogPosition;
import canal.worker.filter.ChangeSelection;
import canal.worker.mysql.ServerVersion;
import canal.worker.mysql.SqlLiterals;
import canal.worker.row.TableRules;
import canal.worker.schema.ForeignKey;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableDefinitionReader;
import canal.worker.schema.TableName;
import canal.worker.snapshot.TableListing;
import canal.worker.source.BinlogSource;
import canal.worker.source.SourceConnection;
import canal.worker.verify.row.MysqlTable;
import com.google.common.base.Suppliers;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One of a destination's sources. */
public final class Source implements AutoCloseable {
    private static final int FIRST_TO_CACHE_STATISTICS = 80003;
    private static final Duration MAX_WAIT_FOR_GTIDS = Duration.ofSeconds(15);
    private static final Duration MAX_WAIT_WITHOUT_GTIDS = Duration.ofMillis(100);

    private final String name;
    private final ServerLog log;
    private final SourceConnection connection;
    private final Supplier<SchemaCatalog> catalog;
    private final ChangeSelection selection;
    private final TableDefinitionReader definitions;
    private final QuietSpan quiet = new QuietSpan();
    private final Supplier<Map<TableName, List<ForeignKey>>> cascades = Suppliers.memoize(this::cascadesByChild);

    /** @param history the stream's catalog, which knows former names. Without one the server's is read */
    public Source(
            String name, BinlogSource server, ChangeSelection selection, @Nullable Supplier<SchemaCatalog> history) {
        this.name = name;
        this.log = new ServerLog(server);
        this.connection = log.connection();
        try {
            connection.execute(MysqlTable.SESSION);
            connection.execute(MysqlTable.ISOLATION);
            if (!version().mariaDb() && version().number() >= FIRST_TO_CACHE_STATISTICS) {
                // Or else asking for a table's size would store it.
                connection.execute("SET information_schema_stats_expiry = 0");
            }
            definitions = new TableDefinitionReader(connection, version());
            SchemaCatalog present = history == null ? SchemaCatalog.read(connection, version()) : null;
            catalog = history == null ? () -> requireNonNull(present) : history;
        } catch (RuntimeException e) {
            log.close();
            throw e;
        }
        this.selection = new ChangeSelection(
                        selection.tables(), selection.columns(), EnumSet.allOf(ChangeSelection.Kind.class))
                .following(catalog);
    }

    public String name() {
        return name;
    }

    public ServerLog log() {
        return log;
    }

    public SourceConnection connection() {
        return connection;
    }

    public ServerVersion version() {
        return connection.version();
    }

    public SchemaCatalog catalog() {
        return catalog.get();
    }

    /** With every kind of change, whatever the sink gets. */
    public ChangeSelection selection() {
        return selection;
    }

    /** Where no captured table changes. */
    public QuietSpan quiet() {
        return quiet;
    }

    public List<TableName> tables() {
        return TableListing.namesAt(connection).stream()
                .map(catalog()::storedName)
                .toList();
    }

    /** Those that have exactly these columns, and that the account sees. */
    public List<TableName> tablesWithColumns(List<String> columns) {
        return tables().stream()
                .filter(table -> catalog().columnNames(table).equals(columns))
                .toList();
    }

    /** The server's guess of the rows in each table of a schema. */
    public Map<String, Long> estimates(String schema) {
        var rows = new HashMap<String, Long>();
        connection.forEachRow(
                "SELECT TABLE_NAME, COALESCE(TABLE_ROWS, 0) FROM information_schema.TABLES WHERE TABLE_SCHEMA = "
                        + SqlLiterals.text(schema),
                row -> rows.put(requireNonNull(row.get(0)), Long.parseLong(requireNonNull(row.get(1)))));
        return rows;
    }

    public Optional<MysqlTable> table(TableName table, TableRules rules) {
        return MysqlTable.read(table, rules, definitions, connection, version());
    }

    /** The foreign keys that can change a table's rows with no trace in the log, by that table. */
    public Map<TableName, List<ForeignKey>> cascades() {
        return cascades.get();
    }

    /** Begins a transaction, and returns a position before which that sees every commit. */
    public BinlogPosition openView() {
        return version().mariaDb() ? openViewOnMariaDb() : openViewOnMysql();
    }

    public void closeView() {
        connection.execute("COMMIT");
    }

    @Override
    public void close() {
        log.close();
    }

    private BinlogPosition openViewOnMariaDb() {
        while (true) {
            connection.execute(MysqlTable.OPEN_VIEW);
            List<List<@Nullable String>> view = connection.rows("SHOW STATUS LIKE 'Binlog_snapshot_%'");
            BinlogPosition end = log.end();
            if (end.file().name().equals(view.getFirst().get(1))) {
                return end.movedTo(
                        end.file(), Long.parseLong(requireNonNull(view.getLast().get(1))));
            }
            Pace.sleep(Duration.ofMillis(1));
        }
    }

    /** A transaction is logged before it is visible, and far earlier if it waits for a semi-synchronous replica. */
    private BinlogPosition openViewOnMysql() {
        BinlogPosition end = log.end();
        Set<String> committing = committing();
        long deadline =
                System.nanoTime() + (committing.contains("") ? MAX_WAIT_WITHOUT_GTIDS : MAX_WAIT_FOR_GTIDS).toNanos();
        while (!committing.isEmpty() && System.nanoTime() - deadline < 0) {
            Pace.sleep(Duration.ofMillis(1));
            committing.retainAll(committing());
        }
        connection.execute(MysqlTable.OPEN_VIEW);
        return end;
    }

    /** Each that has a GTID as its number and its thread, and an empty text for all that have none. */
    private Set<String> committing() {
        String owned = requireNonNullElse(
                connection.rows("SELECT @@global.gtid_owned").getFirst().getFirst(), "");
        Set<String> all = Stream.of(owned.split("[:,]", -1))
                .filter(part -> part.contains("#"))
                .collect(toCollection(HashSet::new));
        connection.forEachRow("SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'", row -> {
            if (!"0".equals(row.get(1))) {
                all.add("");
            }
        });
        return all;
    }

    private Map<TableName, List<ForeignKey>> cascadesByChild() {
        return catalog().logsCascades()
                ? Map.of()
                : catalog().foreignKeys().stream().filter(ForeignKey::cascades).collect(groupingBy(ForeignKey::table));
    }
}
