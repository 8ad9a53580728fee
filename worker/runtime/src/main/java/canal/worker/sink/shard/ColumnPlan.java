package canal.worker.sink.shard;

import canal.worker.schema.ColumnDefinition;
import org.jspecify.annotations.Nullable;

/**
 * What is to become of one column of a merged table.
 *
 * @param from its name in the target, or null if it is to be added
 * @param to its new name, or null if it is to be dropped
 * @param was what suited all shards that had it, and {@code becomes} what suits them now
 * @param stated its name in the statement, if that has a definition of it whose type suits all shards
 */
public record ColumnPlan(
        @Nullable String from,
        @Nullable String to,
        ColumnDefinition was,
        ColumnDefinition becomes,
        @Nullable String stated,
        Supply before,
        Supply after) {

    /** Where a column's values come from. */
    public enum Supply {
        /** Every shard sends them. */
        ALL,
        /** Some shards have yet to add the column. Their rows must get the value that their ALTER will give them. */
        DEFAULT,
        /** Some rows have none, so it must allow NULL. */
        SOME
    }

    /** Its type no longer matters, and no shard may be left that knows it. */
    static ColumnPlan dropping(String name) {
        var unknown = new ColumnDefinition(name, "", null, false);
        return new ColumnPlan(name, null, unknown, unknown, null, Supply.SOME, Supply.SOME);
    }

    public boolean isRetyped() {
        return !CommonType.areSame(was, becomes);
    }

    public boolean isRenamed() {
        return from != null && to != null && !from.equals(to);
    }

    boolean changesAnything() {
        return from == null
                || !from.equals(to)
                || isRetyped()
                || was.nullability() != becomes.nullability()
                || stated != null
                || before != after;
    }
}
