package canal.worker.sink.route;

import canal.worker.bytes.ByteWriter;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import java.util.Arrays;

/** Finds the partition and the record key of each row. */
final class Partitioner {
    private final RoutedRows routed = new RoutedRows();
    private final ValueHash hashes = new ValueHash();
    private final MessageFormat.MessageWriter writer;
    private final boolean recordKeys;
    private final boolean spreadsByKey;
    private final boolean splitKeyChanges;

    Partitioner(RoutingRules routes, MessageFormat.MessageWriter writer) {
        this.writer = writer;
        spreadsByKey = routes.spreadsByKey();
        recordKeys = routes.settings().recordKeys();
        splitKeyChanges = routes.settings().partitioning().splitKeyChanges();
    }

    /** All rows of an open event, valid until the next call. */
    RoutedRows assign(RowReader rows, RowsEvent event, TableRoute route) {
        RowOperation operation = event.operation();
        routed.clear();
        while (rows.next()) {
            if (operation == RowOperation.UPDATE) {
                assignUpdate(rows, event.layout(), route);
            } else {
                RowImage image = operation == RowOperation.INSERT ? rows.after() : rows.before();
                routed.add(
                        rows.offset(),
                        operation,
                        partition(route, image, image),
                        appendKey(rows, event.layout(), route, image));
            }
        }
        routed.sort();
        return routed;
    }

    /** The primary key of the reader's current row, as a JSON object. */
    String describeKey(RowReader rows, TableRoute route) {
        var json = new ByteWriter();
        CanalMessageWriter.writePrimaryKey(route.keyColumns(), rows.after(), rows.before(), json);
        return json.toString();
    }

    private void assignUpdate(RowReader rows, TableLayout layout, TableRoute route) {
        // A MINIMAL after image leaves out a key that did not change.
        int to = partition(route, rows.after(), splitKeyChanges ? rows.before() : rows.after());
        // An update with a partial after image stays an update, since an insert needs the whole row.
        if (!splitKeyChanges || !rows.after().isComplete()) {
            routed.add(rows.offset(), RowOperation.UPDATE, to, appendKey(rows, layout, route, rows.after()));
            return;
        }
        int from = partition(route, rows.before(), rows.after());
        int start = routed.keys.length();
        int oldEnd = appendKey(rows, layout, route, rows.before());
        int newEnd = appendKey(rows, layout, route, rows.after());
        byte[] keys = routed.keys.array();
        if (from == to && Arrays.equals(keys, start, oldEnd, keys, oldEnd, newEnd)) {
            routed.keys.truncate(oldEnd);
            routed.add(rows.offset(), RowOperation.UPDATE, to, oldEnd);
        } else {
            routed.add(rows.offset(), RowOperation.DELETE, from, oldEnd);
            routed.add(rows.offset(), RowOperation.INSERT, to, newEnd);
        }
    }

    private int partition(TableRoute route, RowImage image, RowImage fallback) {
        return isKeyed(route) && spreadsByKey ? BrokerMessage.BY_KEY : route.partition(hashes, image, fallback);
    }

    /** Returns where the key ends. */
    private int appendKey(RowReader rows, TableLayout layout, TableRoute route, RowImage image) {
        if (isKeyed(route)) {
            writer.writeKey(layout, route.keyColumns(), image, rows.before(), routed.keys);
        }
        return routed.keys.length();
    }

    private boolean isKeyed(TableRoute route) {
        return recordKeys && !route.keyColumns().isEmpty();
    }
}
