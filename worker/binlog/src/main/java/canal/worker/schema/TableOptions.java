package canal.worker.schema;

import org.jspecify.annotations.Nullable;

/**
 * The options of a table that do not affect how its rows are read, but do affect what later DDL does.
 *
 * @param charset the default for new text columns, or null if that is not known
 * @param versioning null unless MariaDB keeps the history of the table's rows
 * @param generatedKey whether the first column is certain to be what MySQL takes for a generated invisible key
 */
public record TableOptions(
        @Nullable String charset, @Nullable Versioning versioning, boolean generatedKey, TableTraits traits) {
    static final TableOptions NONE = new TableOptions(null, null, false, TableTraits.NONE);

    /**
     * @param rowEnd the column that ends a row's period, which the server makes part of the primary key
     * @param implicit whether the server made up the two period columns, and so keeps them last
     */
    public record Versioning(String rowEnd, boolean implicit) {}
}
