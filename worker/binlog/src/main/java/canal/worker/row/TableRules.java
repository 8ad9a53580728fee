package canal.worker.row;

import canal.worker.schema.TableDefinition;

/**
 * What a destination's rules say about one table. A {@link TableLayout} carries them along with its rows, to the stage
 * that masks and filters those.
 */
@FunctionalInterface
public interface TableRules {
    /** Whether the column's values are needed: for consumers, or to decide which rows they get. */
    boolean needs(String column);

    /** Whether consumers must not learn the values of a column, although those are needed. */
    default boolean conceals(String column) {
        return false;
    }

    /** Whether a mask has made different values of the column look alike, so that a unique key on it no longer holds. */
    default boolean hasBlurred(String column) {
        return false;
    }

    /** @throws canal.worker.problem.Problem if a delivered column of this table would give a hidden one away */
    default void requireNoDisclosure(TableDefinition table) {}
}
