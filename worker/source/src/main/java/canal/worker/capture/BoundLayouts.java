package canal.worker.capture;

import canal.worker.capture.TableSchemaResolver.BoundLayout;
import canal.worker.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * The latest layout of each table, up to a number of columns in all. Past that it forgets tables at random. Forgetting
 * the oldest would keep none of use when the tables are written in turn.
 */
final class BoundLayouts {
    private final long maxColumns;
    private final Map<TableName, BoundLayout> byName = new HashMap<>();
    private final List<TableName> names = new ArrayList<>();
    private final SplittableRandom random = new SplittableRandom(0);
    private long columns;

    BoundLayouts(long maxColumns) {
        this.maxColumns = maxColumns;
    }

    @Nullable
    BoundLayout get(TableName name) {
        return byName.get(name);
    }

    void put(TableName name, BoundLayout bound) {
        BoundLayout replaced = byName.put(name, bound);
        columns += columnsOf(bound) - columnsOf(replaced);
        if (replaced == null) {
            names.add(name);
        }
        while (columns > maxColumns) {
            TableName forgotten = names.set(random.nextInt(names.size()), names.getLast());
            names.removeLast();
            columns -= columnsOf(byName.remove(forgotten));
        }
    }

    private static int columnsOf(@Nullable BoundLayout bound) {
        return bound == null ? 0 : bound.layout().columns().size();
    }
}
