package canal.worker.capture;

import canal.worker.mysql.ServerVersion;
import canal.worker.row.TableLayout;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.TableDefinition;
import canal.worker.transaction.MappedTable;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets tables with the same columns, such as the shards of one, share them and all that encoders prepare for them. With
 * thousands of tables, preparing each would take as long as encoding a few hundred of its rows.
 */
final class TwinLayouts {
    /** What it remembers is not counted as a table's layout, so it is kept small. */
    private static final int MAX_COLUMNS = 4096;

    /** All that the columns of a table with no rules are made from. */
    private record Shape(
            ServerVersion server,
            ByteBuffer logged,
            List<ColumnDefinition> defined,
            int hashedKeys,
            @Nullable String implicitKey) {}

    private final Map<Shape, TableLayout> models = new HashMap<>();
    private int columns;

    /** @param bind makes the layout if no twin is known */
    TableLayout of(MappedTable table, TableDefinition definition, Supplier<TableLayout> bind) {
        var shape = new Shape(
                table.server(),
                table.columnBytes(),
                definition.columns(),
                definition.hashedKeys(),
                definition.implicitKey());
        TableLayout model = models.get(shape);
        if (model != null) {
            return model.forTwin(table.name(), definition.options().traits());
        }
        TableLayout layout = bind.get();
        columns += layout.columns().size();
        if (columns > MAX_COLUMNS) {
            models.clear();
            columns = layout.columns().size();
        }
        models.put(shape, layout);
        return layout;
    }
}
