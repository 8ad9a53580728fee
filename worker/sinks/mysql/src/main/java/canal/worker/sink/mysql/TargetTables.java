package canal.worker.sink.mysql;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.UniqueIndex;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.mysql.TargetTable.Definition;
import canal.worker.sink.mysql.TargetTable.Triggers;
import canal.worker.sink.shard.MergedTables;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** What one connection knows of the target's tables. It reads them again when somebody may have altered them. */
final class TargetTables {
    private static final int MAX_KNOWN_COLUMNS = 20_000;
    private static final long NANOS_BETWEEN_REVIEWS = Duration.ofMillis(10).toNanos();
    /** A server counts DDL when it begins, not when it ends, so the definitions are read again at growing intervals. */
    private static final long SHORTEST_TTL = Duration.ofMillis(100).toNanos();

    private static final long LONGEST_TTL = Duration.ofMinutes(5).toNanos();
    private static final String ALTERATIONS =
            "SHOW GLOBAL STATUS WHERE Variable_name IN ('Com_alter_table', 'Com_rename_table', 'Com_create_trigger')";
    /** A session's counters include the statements of the triggers that it sets off. */
    private static final String WRITES = """
            SHOW SESSION STATUS WHERE Variable_name IN ('Com_insert', 'Com_insert_select', 'Com_replace', 'Com_replace_select',
                'Com_update', 'Com_update_multi', 'Com_delete', 'Com_delete_multi')""";

    private static final int MAX_NAMED = 5;

    /** Over a long link both intervals grow, so that looking takes only a small share of the time. */
    private static final int ROUND_TRIPS_BETWEEN_REVIEWS = 12;

    private static final int ROUND_TRIPS_IN_SHORTEST_TTL = 40;

    /** Each event has its table's shape, and a checksum is much faster than a buffer's own hash. */
    private record Shape(ByteBuffer bytes) {
        @Override
        public int hashCode() {
            var checksum = new CRC32C();
            checksum.update(bytes.duplicate());
            return (int) checksum.getValue();
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Shape shape && bytes.equals(shape.bytes);
        }
    }

    private final MysqlSettings settings;
    private final @Nullable MergedTables merged;
    private final TargetConnection target;
    private final StatementBatch statements;
    private final TargetGrants grants;
    private final UniqueKeys uniqueKeys;
    private final Map<QualifiedName, Definition> byName = new HashMap<>();
    private final Map<Shape, TargetTable> byShape = new HashMap<>();
    private final Map<QualifiedName, TargetTable> lastMade = new HashMap<>();
    /** The tables that the open transaction has written to, and whose triggers the account cannot see. */
    private final Set<QualifiedName> mayHaveTriggers = new LinkedHashSet<>();

    private int knownColumns;
    private long writesNotOurs = -1;
    private long alterations = -1;
    private long ttl = LONGEST_TTL;
    private long readAt = System.nanoTime();
    private long reviewedAt = readAt;

    TargetTables(
            MysqlSettings settings, @Nullable MergedTables merged, TargetConnection target, StatementBatch statements) {
        this.merged = merged;
        this.settings = settings;
        this.target = target;
        this.statements = statements;
        this.grants = new TargetGrants(target);
        this.uniqueKeys = new UniqueKeys(settings, merged, target);
    }

    /** Call it before each batch. */
    void review() {
        long now = System.nanoTime();
        long roundTrip = target.roundTrip().toNanos();
        if (alterations >= 0
                && now - reviewedAt < Math.max(NANOS_BETWEEN_REVIEWS, ROUND_TRIPS_BETWEEN_REVIEWS * roundTrip)) {
            return;
        }
        reviewedAt = now;
        long count = sum(ALTERATIONS);
        if (count != alterations || now - readAt > ttl) {
            ttl = count == alterations
                    ? Math.min(2 * ttl, LONGEST_TTL)
                    : Math.max(SHORTEST_TTL, ROUND_TRIPS_IN_SHORTEST_TTL * roundTrip);
            alterations = count;
            forget();
        }
    }

    /** Call it after DDL, between two transactions. */
    void reset() {
        forget();
        uniqueKeys.forget();
        writesNotOurs = -1;
    }

    /** For a table that is about to be written. */
    TargetTable of(ByteBuffer shape) {
        TargetTable table = byShape.get(new Shape(shape));
        if (table != null) {
            definitionOf(table.name());
            return table;
        }
        TableShape read =
                merged == null ? TableShape.read(shape) : TableShape.read(shape).in(merged);
        Definition definition = definitionOf(read.name());
        table = new TargetTable(read, definition, lastMade.get(read.name()));
        lastMade.put(read.name(), table);
        // A copy, since the shape lies in an array that holds many rows too.
        byShape.put(
                new Shape(ByteBuffer.allocate(shape.remaining())
                        .put(shape.duplicate())
                        .flip()),
                table);
        knownColumns += table.columns();
        return table;
    }

    void compareKeys(TargetTable table) {
        table.compareKeys(uniqueKeys);
    }

    /** The target's columns of a table that is about to be written. */
    SortedMap<String, TargetColumn> columnsOf(QualifiedName table) {
        return definitionOf(table).columns();
    }

    boolean exists(QualifiedName table) {
        return byName.containsKey(table) || target.has(table);
    }

    TargetRows rowsOf(QualifiedName table) {
        Definition definition = definitionOf(table);
        return new TargetRows(target, table, definition.columns(), definition.uniqueIndexes(), settings.conflicts());
    }

    /** Whether {@link #requireNoTriggerWrote} has something to check. */
    boolean mayHaveSetOffTriggers() {
        return !mayHaveTriggers.isEmpty();
    }

    private Definition definitionOf(QualifiedName table) {
        if (knownColumns > MAX_KNOWN_COLUMNS) {
            forget();
        }
        Definition known = byName.computeIfAbsent(table, this::read);
        if (known.triggers() == Triggers.HIDDEN) {
            mayHaveTriggers.add(table);
            if (writesNotOurs < 0) {
                writesNotOurs = sum(WRITES) - statements.writesSent();
            }
        }
        return known;
    }

    /** Call it before COMMIT, after all statements have been sent. */
    void requireNoTriggerWrote() {
        if (mayHaveTriggers.isEmpty()) {
            // Triggers that were found harmless may have written.
            writesNotOurs = -1;
        } else if (sum(WRITES) - statements.writesSent() > writesNotOurs) {
            throw TargetTriggerCheck.unseen(
                    mayHaveTriggers.stream().limit(MAX_NAMED).toList(), target);
        }
        mayHaveTriggers.clear();
    }

    static void requireTransactional(QualifiedName table, TargetConnection target) {
        List<List<@Nullable String>> found = target.rows(engineQuery(table));
        String fault;
        if (found.isEmpty()) {
            fault =
                    "has no table %s, or hides it from this account. Grant the account CREATE on it and in the schema of bookmarkTable, create it, or leave it out of spec.tables.";
        } else if (!List.of("BASE TABLE", "SEQUENCE").contains(TargetConnection.cell(found.getFirst(), 0))) {
            fault =
                    "has %s as a view or with system versioning, which cannot take logged rows. Leave it out of spec.tables.";
        } else if (!TargetConnection.cell(found.getFirst(), 2).equals("YES")) {
            fault =
                    "keeps %s in an engine that cannot roll back, so a crash would repeat changes. Alter it to ENGINE=InnoDB.";
        } else {
            return;
        }
        throw new Problem(Reason.CHANGE_NOT_APPLIED, target.address() + " " + fault.formatted(SqlText.shown(table)));
    }

    private static String engineQuery(QualifiedName table) {
        return "SELECT TABLE_TYPE, t.ENGINE, TRANSACTIONS FROM information_schema.TABLES t"
                + " LEFT JOIN information_schema.ENGINES e ON e.ENGINE = t.ENGINE WHERE "
                + SqlText.isTable(table);
    }

    private Definition read(QualifiedName table) {
        String quoted = DdlRewriter.quoted(table);
        var queries = new ArrayList<>(List.of(engineQuery(table), TargetColumn.query(table)));
        queries.addAll(UniqueIndex.queries(quoted));
        queries.add(TargetTriggerCheck.query(table));
        target.sendAhead(queries);
        requireTransactional(table, target);
        SortedMap<String, TargetColumn> columns = TargetColumn.readAll(table, target);
        List<UniqueIndex> indexes =
                UniqueIndex.readAll((sql, action) -> target.rows(sql).forEach(action), quoted);
        Triggers seen = TargetTriggerCheck.requireHarmless(table, settings, target) ? Triggers.HARMLESS : Triggers.NONE;
        knownColumns += columns.size();
        return new Definition(
                columns,
                indexes,
                seen == Triggers.NONE && !grants.allow("TRIGGER", table) ? Triggers.HIDDEN : seen,
                settings.comparesBeforeImages());
    }

    private void forget() {
        byName.clear();
        byShape.clear();
        lastMade.clear();
        knownColumns = 0;
        readAt = System.nanoTime();
    }

    private long sum(String show) {
        return target.rows(show).stream()
                .mapToLong(row -> Long.parseLong(TargetConnection.cell(row, 1)))
                .sum();
    }
}
