package canal.worker.schema;

import canal.worker.mysql.ServerVersion;
import canal.worker.schema.ColumnOrder.Kept;
import canal.worker.schema.ColumnOrder.Slot;
import canal.worker.schema.ColumnOrder.Stated;
import canal.worker.schema.TableOptions.Versioning;
import canal.worker.schema.sql.ColumnClause;
import canal.worker.schema.sql.ColumnClause.Attribute;
import canal.worker.schema.sql.DdlClause;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out the definition that the clauses of one CREATE TABLE or ALTER TABLE give. */
final class TableDefinitionBuilder {
    private static final int MAX_KEYS = 64;

    private final TableDefinition old;
    private final List<DdlClause> clauses;
    private final ColumnTypes types;
    private final ColumnDetails details;
    private final @Nullable String databaseCharset;
    private final List<ColumnDefinition> oldColumns;
    private final List<Slot> slots;

    /** @throws CannotFollowException here and in {@link #result}, if the outcome is not certain */
    TableDefinitionBuilder(
            TableDefinition old, List<DdlClause> clauses, ServerVersion server, @Nullable String databaseCharset) {
        this.old = old;
        this.clauses = clauses;
        this.types = new ColumnTypes(server);
        this.details = new ColumnDetails(server);
        this.databaseCharset = databaseCharset;
        for (DdlClause clause : clauses) {
            if (clause instanceof DdlClause.Unclear(String why)) {
                throw new CannotFollowException(why);
            }
        }
        this.oldColumns = SystemVersioningColumns.declaredColumns(old);
        this.slots = GeneratedInvisibleKeys.keptFirst(old, ColumnOrder.of(oldColumns, clauses), server);
    }

    /** What CREATE TABLE starts from. */
    static TableDefinition blank(TableName name, @Nullable String databaseCharset) {
        return new TableDefinition(
                name, List.of(), 0, null, new TableOptions(databaseCharset, null, false, TableTraits.NONE));
    }

    /** @param explicitTimestamps the statement's {@code explicit_defaults_for_timestamp}, or null if it is not known */
    TableDefinition result(CatalogSettings settings, @Nullable Boolean explicitTimestamps) {
        String conversion = all(DdlClause.Convert.class)
                .map(DdlClause.Convert::charset)
                .reduce((_, last) -> last)
                .orElse(null);
        String charset = defaultCharset(conversion);
        List<String> key = primaryKey();
        boolean ordered = (key.size() == 1 && old.options().versioning() == null) || !keepsKeyOfUnknownOrder();
        var columns = new ArrayList<ColumnDefinition>();
        for (Slot slot : slots) {
            ColumnDefinition column = define(slot, charset, conversion, explicitTimestamps);
            String oldName = Objects.requireNonNullElse(slot.origin(), slot.name());
            column = details.altered(column, oldName, clauses, slot instanceof Kept && oldName.equals(slot.name()));
            int position = key.indexOf(ColumnOrder.folded(slot.name())) + 1;
            columns.add(
                    position == 0
                            ? column.outsideKey()
                            : ColumnDetails.withImpliedDefault(column.inKeyAt(ordered ? position : 0)));
        }
        Versioning versioning = versioning();
        boolean generatedKey = GeneratedInvisibleKeys.isCertain(old, slots.getFirst(), columns, clauses);
        var options = new TableOptions(
                charset, versioning, generatedKey, old.options().traits().after(clauses, slots, columns));
        return new TableDefinition(
                old.name(),
                SystemVersioningColumns.loggedColumns(columns, versioning),
                hashedKeys(),
                key.isEmpty() ? settings.implicitKey() : null,
                options);
    }

    private ColumnDefinition define(
            Slot slot, @Nullable String charset, @Nullable String conversion, @Nullable Boolean explicitTimestamps) {
        return switch (slot) {
            case Kept(String name, ColumnDefinition column) -> {
                ColumnDefinition converted =
                        conversion == null ? column : details.converted(column, types.convert(column, conversion));
                yield name.equals(column.name()) ? converted : converted.named(name);
            }
            case Stated(ColumnClause column, String origin) -> {
                ColumnDefinition stated = types.define(column, charset);
                if (conversion != null && stated.charset() != null && !conversion.equals(stated.charset())) {
                    throw new CannotFollowException("it gives column " + column.name() + " two character sets");
                }
                // MySQL then sizes the new type by the length of the old column.
                if (conversion != null && origin != null && stated.type().matches("[a-z]*(?:text|blob)")) {
                    throw new CannotFollowException("it both converts and redefines column " + column.name());
                }
                yield details.stated(stated, column, explicitTimestamps);
            }
        };
    }

    /** A new default holds for all columns that the statement states, wherever it stands among the clauses. */
    private @Nullable String defaultCharset(@Nullable String conversion) {
        String charset = conversion == null ? old.options().charset() : conversion;
        for (DdlClause.DefaultCharset option :
                all(DdlClause.DefaultCharset.class).toList()) {
            charset = option.charset() == null ? databaseCharset : option.charset();
            if (conversion != null && !conversion.equals(charset)) {
                throw new CannotFollowException("it gives the table two character sets");
            }
        }
        return charset;
    }

    private boolean keepsKeyOfUnknownOrder() {
        return clauses.stream().noneMatch(TableDefinitionBuilder::dropsPrimaryKey)
                && (oldColumns.stream().anyMatch(column -> column.key() && column.keyPosition() == 0)
                        || SystemVersioningColumns.hasRowEndInsideKey(old));
    }

    /** The folded new names of the key's columns, in the key's order. */
    private List<String> primaryKey() {
        boolean dropped = clauses.stream().anyMatch(TableDefinitionBuilder::dropsPrimaryKey);
        Set<String> key = dropped ? new LinkedHashSet<>() : survivingKey();
        for (DdlClause.AddPrimaryKey added : all(DdlClause.AddPrimaryKey.class).toList()) {
            if (!added.conditional() || oldColumns.stream().noneMatch(ColumnDefinition::key)) {
                declare(key, added.columns());
            } else if (key.isEmpty()) {
                throw new CannotFollowException("it drops the primary key and adds one if there is none");
            }
        }
        stated().filter(column -> column.has(Attribute.PRIMARY_KEY))
                .forEach(column -> declare(key, List.of(column.name())));
        return List.copyOf(key);
    }

    static boolean dropsPrimaryKey(DdlClause clause) {
        return clause instanceof DdlClause.DropPrimaryKey
                || (clause instanceof DdlClause.DropIndex(String index) && index.equalsIgnoreCase("PRIMARY"))
                || (clause instanceof DdlClause.DropConstraint(String name) && name.equalsIgnoreCase("PRIMARY"));
    }

    /** The key goes by names, so a column that is dropped and added again in one statement stays in it. */
    private Set<String> survivingKey() {
        var key = new LinkedHashSet<String>();
        List<ColumnDefinition> oldKey = oldColumns.stream()
                .filter(ColumnDefinition::key)
                .sorted(Comparator.comparingInt(ColumnDefinition::keyPosition))
                .toList();
        for (ColumnDefinition column : oldKey) {
            slots.stream()
                    .filter(slot -> column.name().equalsIgnoreCase(slot.origin() == null ? slot.name() : slot.origin()))
                    .findFirst()
                    .ifPresent(slot -> key.add(ColumnOrder.folded(slot.name())));
        }
        return key;
    }

    private void declare(Set<String> key, List<String> columns) {
        if (!key.isEmpty()) {
            throw new CannotFollowException("the table would have two primary keys");
        }
        for (String column : columns) {
            if (slots.stream().noneMatch(slot -> slot.name().equalsIgnoreCase(column))) {
                throw ColumnOrder.noSuchColumn(column);
            }
            key.add(ColumnOrder.folded(column));
        }
    }

    private @Nullable Versioning versioning() {
        Versioning before = old.options().versioning();
        boolean created = old.columns().isEmpty();
        boolean versioned = all(DdlClause.SystemVersioning.class)
                .map(DdlClause.SystemVersioning::on)
                .findFirst()
                .orElse(before != null || (created && stated().anyMatch(column -> column.has(Attribute.VERSIONED))));
        return versioned ? SystemVersioningColumns.versioning(before, slots) : null;
    }

    /** Any change of a column can turn a unique key into a hashed one, so all count, and dropped ones still do. */
    private int hashedKeys() {
        if (!types.server().mariaDb()) {
            return 0;
        }
        long added =
                all(DdlClause.AddIndex.class).filter(DdlClause.AddIndex::unique).count()
                        + stated().filter(column -> column.has(Attribute.UNIQUE))
                                .count();
        return cappedKeys(old.hashedKeys() + added);
    }

    static int cappedKeys(long count) {
        return (int) Math.min(count, MAX_KEYS);
    }

    private Stream<ColumnClause> stated() {
        return slots.stream().filter(Stated.class::isInstance).map(slot -> ((Stated) slot).column());
    }

    private <T extends DdlClause> Stream<T> all(Class<T> kind) {
        return clauses.stream().filter(kind::isInstance).map(kind::cast);
    }
}
