package canal.worker.sink.postgresql.server;

import static canal.worker.sink.postgresql.mapping.TargetNames.CHANGED_AT;
import static canal.worker.sink.postgresql.mapping.TargetNames.DELETED_AT;
import static canal.worker.sink.postgresql.mapping.TargetNames.OPERATION;
import static canal.worker.sink.postgresql.mapping.TargetNames.VERSION;
import static java.util.stream.Collectors.joining;

import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TableShape;
import canal.worker.sink.postgresql.mapping.TargetColumn;
import canal.worker.sink.postgresql.mapping.TargetNames;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the target's tables, and creates what they lack. It needs an open transaction. */
public final class TargetTables {
    /** Marks a key that the sink has made, and so may replace. The rest of its name is random, and survives a RENAME. */
    public static final String OWN_KEY = "canal_key_";

    private static final Logger LOG = LoggerFactory.getLogger(TargetTables.class);

    private final TargetConnection target;
    private final Mapping mapping;
    private final FilledTables filled;
    private final Map<QualifiedName, TargetTable> ready = new HashMap<>();

    public TargetTables(TargetConnection target, Mapping mapping, FilledTables filled) {
        this.target = target;
        this.mapping = mapping;
        this.filled = filled;
    }

    public FilledTables filled() {
        return filled;
    }

    /** After DDL, be it the sink's or perhaps the user's. */
    public void forget() {
        ready.clear();
    }

    /** The table, ready for rows. */
    public Optional<TargetTable> find(QualifiedName name) {
        return Optional.ofNullable(ready.computeIfAbsent(
                name, _ -> TargetTable.read(name, target).map(this::prepare).orElse(null)));
    }

    /** @throws canal.worker.problem.Problem if it is missing, and has held rows */
    public Optional<TargetTable> findUnlessNeverFilled(QualifiedName name) {
        Optional<TargetTable> found = find(name);
        if (found.isEmpty()) {
            filled.requireNeverFilled(name);
        }
        return found;
    }

    public TargetTable findOrCreate(TableShape shape) {
        QualifiedName name = mapping.names().table(shape.source());
        requireNoClash(shape, name);
        return findUnlessNeverFilled(name).orElseGet(() -> create(shape, name));
    }

    public List<String> keyOf(TableShape shape) {
        return shape.key().stream()
                .map(i -> nameOf(shape, shape.fields().get(i)))
                .toList();
    }

    /** A key on a prefix of a TEXT or BLOB gets a hash index, since whole values could be too long for any other. */
    public void addKey(TargetTable table, TableShape shape) {
        List<String> key = keyOf(shape).stream()
                .map(column -> table.require(column).name())
                .toList();
        for (int i = 0; i < key.size(); i++) {
            if (shape.fields().get(shape.key().get(i)).type().isLong()) {
                target.execute("CREATE INDEX %s ON %s USING hash (%s)"
                        .formatted(unusedName(OWN_KEY), table.quoted(), Sql.name(key.get(i))));
                return;
            }
        }
        if (!key.isEmpty()) {
            target.execute("ALTER TABLE %s ADD CONSTRAINT %s PRIMARY KEY (%s)"
                    .formatted(table.quoted(), unusedName(OWN_KEY), Sql.names(key)));
        }
    }

    /** A role that finds the schema there needs no right to create one. */
    public static void createSchema(String schema, TargetConnection target) {
        if (!target.holds("SELECT true FROM pg_namespace WHERE nspname = ?::name", schema)) {
            target.execute("CREATE SCHEMA " + Sql.name(schema));
        }
    }

    /** For the sink's own tables. */
    static void createIfMissing(QualifiedName name, String columns, TargetConnection target) {
        if (TargetTable.read(name, target).isEmpty()) {
            createSchema(name.schema(), target);
            target.execute("CREATE TABLE IF NOT EXISTS " + Sql.name(name) + " " + columns);
        }
    }

    /** Gives a history's column another name, so that its values stay and a new column can have this one. */
    public void retire(TargetTable history, TargetColumn column) {
        int number = 1;
        while (history.column(TargetNames.retired(column.name(), number)).isPresent()) {
            number++;
        }
        target.execute("ALTER TABLE %s RENAME %s TO %s"
                .formatted(history.quoted(), column.quoted(), Sql.name(TargetNames.retired(column.name(), number))));
    }

    /** The columns that a version in the history has. */
    public static List<TargetColumn> versioned(TargetTable table) {
        return table.columns().stream()
                .filter(column -> !column.name().equals(DELETED_AT))
                .toList();
    }

    /** It needs no quotes if the prefix needs none. */
    public static String unusedName(String prefix) {
        return prefix + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }

    private TargetTable create(TableShape shape, QualifiedName name) {
        createSchema(name.schema(), target);
        target.execute(shape.fields().stream()
                .map(field ->
                        Sql.name(nameOf(shape, field)) + " " + field.type().postgresql())
                .collect(joining(", ", "CREATE TABLE " + Sql.name(name) + " (", ")")));
        addKey(TargetTable.read(name, target).orElseThrow(), shape);
        LOG.info("Creating {} in {}", Sql.shown(name), target);
        return find(name).orElseThrow();
    }

    private void requireNoClash(TableShape shape, QualifiedName name) {
        if (mapping.history() && name.table().endsWith(TargetNames.HISTORY_SUFFIX)) {
            throw Refusal.ofTable("its name is that of a history. Give it another with rename");
        }
        for (TableShape.Field field : shape.fields()) {
            String column = nameOf(shape, field);
            if ((mapping.keepsDeleted() && column.equals(DELETED_AT))
                    || (mapping.history()
                            && List.of(VERSION, OPERATION, CHANGED_AT).contains(column))) {
                throw Refusal.ofTable(
                        "the sink needs the name of its column " + column + ". Give that another with rename");
            }
        }
    }

    private TargetTable prepare(TargetTable found) {
        if (found.has(TargetTable.Trait.NOT_A_TABLE)) {
            throw Refusal.ofTable("it is not a table");
        }
        if (found.has(TargetTable.Trait.UNLOGGED)) {
            throw Refusal.ofTable(
                    "it is UNLOGGED, so a crash would empty it. Run ALTER TABLE %s SET LOGGED, or the same for its partitions"
                            .formatted(found.quoted()));
        }
        TargetTable table = found;
        if (mapping.softDeletes() && table.column(DELETED_AT).isEmpty()) {
            target.execute("ALTER TABLE %s ADD %s timestamptz".formatted(table.quoted(), DELETED_AT));
            table = TargetTable.read(table.name(), target).orElseThrow();
        }
        if (mapping.history()) {
            prepareHistory(table);
        }
        return table;
    }

    private void prepareHistory(TargetTable table) {
        QualifiedName name = TargetNames.history(table.name());
        TargetTable history = TargetTable.read(name, target).orElseGet(() -> {
            target.execute(
                    "CREATE TABLE %s (%s bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, %s text NOT NULL, %s timestamptz NOT NULL)"
                            .formatted(Sql.name(name), VERSION, OPERATION, CHANGED_AT));
            return TargetTable.read(name, target).orElseThrow();
        });
        for (TargetColumn column : versioned(table)) {
            Optional<TargetColumn> kept = history.columns().stream()
                    .filter(each -> each.name().equals(column.name()))
                    .findFirst();
            if (kept.filter(each -> each.type().equals(column.type())).isEmpty()) {
                kept.ifPresent(other -> retire(history, other));
                target.execute("ALTER TABLE %s ADD %s %s".formatted(history.quoted(), column.quoted(), column.type()));
            }
        }
    }

    private String nameOf(TableShape shape, TableShape.Field field) {
        return mapping.names().column(shape.source(), field.name());
    }
}
