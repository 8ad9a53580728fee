package canal.worker.row;

import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableName;
import canal.worker.schema.TableTraits;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One version of a table, with all that is needed to read and label its rows. Compared by identity. */
public final class TableLayout {
    private final TableName name;
    private final List<Column> columns;

    /** What encoders have prepared for it, each after its owner. */
    private volatile Object[] plans = {};

    private final TableTraits traits;
    private final TableRules rules;

    /** Another table's layout whose columns it shares, or null. */
    private final @Nullable TableLayout model;

    private final @Nullable Shard shard;

    /**
     * What a sink that merges tables knows beyond the table's name.
     *
     * @param original the layout without any column for the rows' origin
     */
    private record Shard(String source, TableLayout original) {}

    private TableLayout(
            TableName name, List<Column> columns, TableTraits traits, TableRules rules, @Nullable TableLayout model) {
        this(name, columns, traits, rules, model, null);
    }

    private TableLayout(
            TableName name,
            List<Column> columns,
            TableTraits traits,
            TableRules rules,
            @Nullable TableLayout model,
            @Nullable Shard shard) {
        this.shard = shard;
        this.model = model;
        this.traits = traits;
        this.rules = rules;
        this.name = name;
        this.columns = List.copyOf(columns);
    }

    /**
     * Checks a table map against a definition. A map with FULL metadata wins where the two disagree.
     *
     * @param rules say by name which columns are delivered, at least as far as the stage that applies them
     * @throws canal.worker.problem.Problem if they do not fit, or the map cannot do without a definition
     */
    public static TableLayout bind(TableMap map, @Nullable TableDefinition definition, TableRules rules) {
        if (definition != null) {
            rules.requireNoDisclosure(definition);
        }
        TableTraits traits =
                definition == null ? TableTraits.NONE : definition.options().traits();
        return new TableLayout(
                map.name(), new ColumnBinder(map, rules::needs).columns(definition), traits, rules, null);
    }

    /** Only what the table map says: its columns have no names, and none is delivered. */
    public static TableLayout unnamed(TableMap map) {
        return new TableLayout(
                map.name(), new ColumnBinder(map, _ -> false).unnamed(), TableTraits.NONE, _ -> false, null);
    }

    /** Whether the table map has FULL metadata, and that gives the definition's names, types and key. */
    public static boolean isConfirmedBy(TableMap map, TableDefinition definition) {
        return map.hasFullMetadata() && new ColumnBinder(map, _ -> true).confirms(definition);
    }

    /** The layout of the rows that remain once the rules have been applied. */
    public TableLayout afterRules(List<Column> remaining, TableRules applied) {
        return new TableLayout(name, remaining, traits, applied, null);
    }

    /** For a table whose map, columns and rules are the same as this one's. */
    public TableLayout forTwin(TableName twin, TableTraits twinsTraits) {
        return new TableLayout(twin, columns, twinsTraits, rules, model());
    }

    /** For a sink that merges tables. The columns are this one's, and perhaps one more for the rows' origin. */
    public TableLayout asShard(String source, List<Column> all, TableTraits own) {
        return new TableLayout(name, all, own, rules, null, new Shard(source, this));
    }

    /** The name of its source, for a sink that merges tables, and otherwise empty. */
    public String source() {
        return shard == null ? "" : shard.source();
    }

    /** The table as its source has it. */
    public TableLayout withoutOrigin() {
        return shard == null ? this : shard.original();
    }

    /** The one layout that stands for all of its {@linkplain #forTwin twins}. Only its columns are theirs. */
    public TableLayout model() {
        return model == null ? this : model;
    }

    /** Whether consumers get the column with its real values. */
    public boolean reveals(Column column) {
        return column.delivered() && !rules.conceals(column.name());
    }

    public TableRules rules() {
        return rules;
    }

    public TableName name() {
        return name;
    }

    /** Every column of a row image, delivered or not. */
    public List<Column> columns() {
        return columns;
    }

    /** They go by name, and may name a column that a table map with FULL metadata lacks. */
    public TableTraits traits() {
        return traits;
    }

    /** For a {@code LayoutCache}: what that owner has attached, or null. */
    @SuppressWarnings("ReferenceEquality") // An owner is only an identity.
    public @Nullable Object planOf(Object owner) {
        Object[] known = plans;
        for (int i = 0; i < known.length; i += 2) {
            if (known[i] == owner) {
                return known[i + 1];
            }
        }
        return null;
    }

    public synchronized void attachPlan(Object owner, Object plan) {
        Object[] more = Arrays.copyOf(plans, plans.length + 2);
        more[plans.length] = owner;
        more[plans.length + 1] = plan;
        plans = more;
    }
}
