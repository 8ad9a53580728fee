package canal.worker.sink.mysql;

import canal.worker.change.Change;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Knows the tables in which a MySQL sink keeps its records. A source has some if it is itself a target. Their names are
 * that other sink's choice, so they are known by their columns.
 */
public final class OwnTables {
    /** Ends the statement by which a sink creates a schema for them. */
    static final String TAG = " /* for canal-operator's own tables */";

    private static final Set<String> COLUMNS = Set.of(
            "id destination epoch bookmark ddl skipped",
            "id table_schema table_name filled",
            "id table_schema table_name state",
            "merged_table row_key shard",
            "id stream round source_database source_table operation row_key reason position letter",
            "id stream destination resolved_at source_database source_table kind winner row_key source_before source_row target_row position");

    private OwnTables() {}

    /** @param columns all of a table's, in order */
    public static boolean hasColumnsOfOne(List<String> columns) {
        return COLUMNS.contains(String.join(" ", columns));
    }

    static boolean areSubjectOf(Change.Sql change) {
        List<TableName> tables = change.statement().targets();
        return change.statement().sql().endsWith(TAG)
                || (!tables.isEmpty() && tables.stream().allMatch(table -> isOne(table, change)));
    }

    private static boolean isOne(TableName table, Change.Sql change) {
        return Stream.concat(Stream.ofNullable(change.schema()), Stream.ofNullable(change.before()))
                .anyMatch(schema -> isOne(table, schema));
    }

    private static boolean isOne(TableName table, SchemaCatalog schema) {
        return schema.lookup(table) instanceof TableLookup.Known known
                && hasColumnsOfOne(known.definition().columns().stream()
                        .map(ColumnDefinition::name)
                        .toList());
    }
}
