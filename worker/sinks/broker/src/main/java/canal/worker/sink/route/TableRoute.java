package canal.worker.sink.route;

import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.TableLayout;
import canal.worker.schema.TableName;
import java.util.ArrayList;
import java.util.List;

/**
 * Where the rows of one version of a table go.
 *
 * @param seed what the hash starts from; with no hashed columns, it alone gives the partition
 * @param keyColumns the primary key, or none unless all of it is delivered, since a part does not tell rows apart
 */
record TableRoute(
        TableName table, String topic, int partitions, int seed, List<Column> hashedColumns, List<Column> keyColumns) {

    static TableRoute of(TableLayout layout, RoutingRules routes, Warnings warnings) {
        RoutingSettings.Partitions partitioning = routes.settings().partitioning();
        TableName table = layout.name();
        List<Column> delivered =
                layout.columns().stream().filter(Column::delivered).toList();
        List<Column> key = delivered.stream().filter(Column::isKey).toList();
        int seed = partitioning.fixedPartition();
        List<Column> hashed = List.of();
        RoutingSettings.HashRule rule = routes.hashingOf(table).orElse(null);
        if (rule != null && rule.by() == RoutingSettings.HashBy.TABLE) {
            seed = table.table().hashCode();
        } else if (rule != null) {
            seed = partitioning.hashSchema() ? table.schema().hashCode() : 0;
            hashed = rule.by() == RoutingSettings.HashBy.PRIMARY_KEY
                    ? key
                    : named(rule.columns(), table, delivered, routes.settings().format(), warnings);
        }
        String topic = routes.topicOf(table);
        boolean wholeKey = layout.columns().stream().filter(Column::isKey).count() == key.size();
        return new TableRoute(table, topic, routes.partitionsOf(topic), seed, hashed, wholeKey ? key : List.of());
    }

    /** Of what has no row, and of every row if no column is hashed. */
    int partition() {
        return partitionOf(seed);
    }

    /** @param fallback has the columns that the image lacks */
    int partition(ValueHash hashes, RowImage image, RowImage fallback) {
        int hash = seed;
        for (int i = 0; i < hashedColumns.size(); i++) {
            Column column = hashedColumns.get(i);
            hash ^= hashes.of(image.has(column) ? image : fallback, column);
        }
        return partitionOf(hash);
    }

    /** Canal's arithmetic. Neither floorMod nor masking the sign gives the same numbers. */
    private int partitionOf(int hash) {
        return Math.abs(hash % partitions);
    }

    private static List<Column> named(
            List<String> names, TableName table, List<Column> columns, MessageFormat format, Warnings warnings) {
        var found = new ArrayList<Column>();
        for (String name : names) {
            columns.stream()
                    .filter(column -> format.namesColumn(name, column.name()))
                    .findFirst()
                    .ifPresentOrElse(
                            found::add,
                            () -> warnings.raise(
                                    Reason.HASHED_COLUMN_MISSING,
                                    "%s delivers no column named %s, so that name has no effect on a row's partition. Check its spelling and case in partitioning.rules."
                                            .formatted(table, name)));
        }
        return found;
    }
}
