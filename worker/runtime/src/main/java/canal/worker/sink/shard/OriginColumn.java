package canal.worker.sink.shard;

import canal.worker.charset.CharacterSet;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.row.Labels;
import canal.worker.row.TableLayout;
import canal.worker.row.value.StorageFormat;
import canal.worker.row.value.StorageType;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.Nullability;
import canal.worker.schema.TableName;
import canal.worker.schema.TableTraits;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The column that says where a row is from. */
public final class OriginColumn {
    /** A source's name, two of MySQL's, and what stands between them. */
    public static final int LENGTH = 200;

    private static final String TYPE = "varchar(" + LENGTH + ")";
    private static final StorageFormat FORMAT = StorageFormat.variable(StorageType.STRING, 2, CharacterSet.utf8mb4());

    private OriginColumn() {}

    /** The same columns and this one after them. It comes first in the key, so that a shard's rows lie together. */
    static TableLayout addTo(TableLayout layout, String name, String source) {
        requireFree(name, layout.name(), layout.columns().stream().map(Column::name));
        var columns = new ArrayList<Column>();
        for (Column column : layout.columns()) {
            columns.add(column.isKey() ? atKeyPosition(column, Math.max(column.keyPosition(), 1) + 1) : column);
        }
        boolean keyed = columns.stream().anyMatch(Column::isKey);
        columns.add(new Column(
                columns.size(),
                name,
                DataType.VARCHAR,
                TYPE,
                keyed ? Column.Key.DECLARED : Column.Key.NONE,
                true,
                FORMAT,
                keyed ? 1 : 0,
                false,
                ColumnDefault.NONE,
                new Labels(List.of(), true)));
        TableTraits.UniqueKey standIn = layout.traits().uniqueKey();
        return layout.asShard(
                source,
                columns,
                standIn == null
                        ? layout.traits()
                        : new TableTraits(
                                new TableTraits.UniqueKey(standIn.name(), before(name, standIn.columns())),
                                layout.traits().booleans()));
    }

    static ShardDefinition addTo(ShardDefinition table, String name) {
        boolean keyed = table.columns().stream().anyMatch(ColumnDefinition::key)
                && !table.key().isEmpty();
        var column = new ColumnDefinition(
                name, TYPE, "utf8mb4", keyed, keyed ? 1 : 0, Nullability.NOT_NULL, ColumnDefault.NONE);
        return new ShardDefinition(
                Stream.concat(table.columns().stream(), Stream.of(column)).toList(),
                table.key().isEmpty() ? List.of() : before(name, table.key()),
                table.masked(),
                table.excluded());
    }

    static void requireFree(String name, TableName table, Stream<String> columns) {
        if (columns.anyMatch(name::equalsIgnoreCase)) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "%s has a column %s of its own, so that cannot hold its origin. Choose another originColumn in rename."
                            .formatted(table, name));
        }
    }

    private static List<String> before(String first, List<String> others) {
        return Stream.concat(Stream.of(first), others.stream()).toList();
    }

    private static Column atKeyPosition(Column column, int position) {
        return new Column(
                column.index(),
                column.name(),
                column.type(),
                column.spelling(),
                column.key(),
                column.delivered(),
                column.format(),
                position,
                column.nullable(),
                column.defaultValue(),
                column.labels());
    }
}
