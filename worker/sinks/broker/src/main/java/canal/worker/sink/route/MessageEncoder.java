package canal.worker.sink.route;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.MemoryBudget;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.change.LayoutCache;
import canal.worker.problem.Warnings;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowWindow;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import canal.worker.schema.TableName;
import com.google.common.base.Ascii;
import java.time.ZoneId;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes all messages of a change as {@link MessageFrames}, for a format that is {@link MessageFormat.ByEvent}. */
public final class MessageEncoder implements Encoder {

    private static final int MAX_SHOWN_KEY = 300;
    private static final TableName NO_TABLE = new TableName("", "");

    private final RoutingRules routes;
    private final RoutingSettings settings;

    private final MessageFormat.ByEvent format;
    private final SizeLimit limit;
    private final MessageFormat.MessageWriter writer;
    private final RowReader rows;
    private final Partitioner partitioner;
    private final LayoutCache<MessageRoute> tables;

    /** The key of the message that is being written. Empty for none. */
    private final ByteWriter key = new ByteWriter();

    /** In the last message that was tried. */
    private int rowsWritten;

    /** @param zone in which a TIMESTAMP is shown */
    public MessageEncoder(RoutingRules routes, ZoneId zone, MemoryBudget memory, Warnings warnings) {
        this.routes = routes;
        this.settings = routes.settings();
        tables = new LayoutCache<>(layout -> {
            TableRoute table = TableRoute.of(layout, routes, warnings);
            return new MessageRoute(table.topic(), table);
        });
        format = (MessageFormat.ByEvent) settings.format();
        limit = new SizeLimit(settings, memory, warnings);
        writer = format.newWriter(zone);
        rows = new RowReader(zone);
        partitioner = new Partitioner(routes, writer);
    }

    @Override
    public int encode(Change change, long messageId, ByteWriter out) {
        switch (change) {
            case Change.Rows event -> {
                try {
                    return writeRows(event, messageId, out);
                } finally {
                    rows.release();
                }
            }
            case Change.Sql sql
            when sql.refilled() != null -> writeBeforeRows(sql, requireNonNull(sql.refilled()), messageId, out);
            case Change.Sql sql ->
                writeWhole(sql, sql.statement().named(), settings.partitioning().fixedPartition(), messageId, out);
            case Change.Begin _, Change.Commit _ -> {
                if (format.hasTransactionMarkers() && routes.isOneStream()) {
                    int partition = routes.spreadsByKey()
                            ? BrokerMessage.ONLY_PARTITION
                            : settings.partitioning().fixedPartition();
                    writeWhole(change, NO_TABLE, partition, messageId, out);
                }
            }
        }
        return 0;
    }

    private void writeWhole(Change change, TableName table, int partition, long messageId, ByteWriter out) {
        boolean statement = change instanceof Change.Sql sql && sql.refilled() == null;
        String topic = statement ? routes.statementTopicOf(table) : routes.topicOf(table);
        useKeyWithoutRow(table);
        long size = attempt(change, topic.getBytes(UTF_8), partition, messageId, out);
        if (size > limit.bytes()) {
            limit.refuse(
                    change.origin(), change instanceof Change.Sql ? "A statement" : "A transaction's marker", size, "");
        }
    }

    /** Sends a snapshot's TRUNCATE to every partition that gets the table's rows, since only a partition keeps order. */
    private void writeBeforeRows(Change.Sql truncate, TableLayout layout, long messageId, ByteWriter out) {
        TableRoute route = requireNonNull(tables.get(layout).table());
        IntStream partitions = route.hashedColumns().isEmpty()
                ? IntStream.of(route.partition())
                : IntStream.range(0, route.partitions());
        partitions.forEach(partition -> writeWhole(truncate, route.table(), partition, messageId, out));
    }

    private int writeRows(Change.Rows change, long messageId, ByteWriter out) {
        RowsEvent event = change.event();
        MessageRoute to = tables.get(event.layout());
        TableRoute route = requireNonNull(to.table());
        if (route.hashedColumns().isEmpty() && !settings.recordKeys() && event.size() <= limit.bytes()) {
            key.reset();
            if (attempt(change, to.topicBytes(), route.partition(), messageId, out) <= limit.bytes()) {
                return rowsWritten;
            }
        }
        rows.open(event);
        RoutedRows routed = partitioner.assign(rows, event, route);
        // Most events hold one row, and need no window.
        RowWindow window = routed.count() > 1 ? rows.window(event) : null;
        Change shown = window == null ? change : new Change.Rows(change.origin(), window.event());
        for (int first = 0, end = 1; end <= routed.count(); end++) {
            if (end == routed.count() || !routed.mayShareMessage(first, end)) {
                writeRun(shown, window, to, routed, first, end, messageId, out);
                first = end;
            }
        }
        return rows.rowsRead();
    }

    /** Writes the routed rows from one index up to another, in as few messages as they fit. */
    private void writeRun(
            Change shown,
            @Nullable RowWindow window,
            MessageRoute to,
            RoutedRows routed,
            int first,
            int end,
            long messageId,
            ByteWriter out) {
        TableRoute route = requireNonNull(to.table());
        if (window != null) {
            window.show(routed.operation(first), routed.offsets(), first, end);
        }
        boolean keyed = routed.keyLength(first) > 0;
        if (keyed) {
            key.reset();
            key.put(routed.keys.array(), routed.keyStart(first), routed.keyStart(first) + routed.keyLength(first));
        } else {
            useKeyWithoutRow(route.table());
        }
        long size = attempt(shown, to.topicBytes(), routed.partition(first), messageId, out);
        if (size <= limit.bytes()) {
            if (keyed && format.hasTombstones() && routed.operation(first) == RowOperation.DELETE) {
                MessageFrames.writeHeaders(Map.of(), out);
                MessageFrames.close(
                        MessageFrames.open(to.topicBytes(), routed.partition(first), key.array(), key.length(), out),
                        out);
            }
        } else if (end - first == 1) {
            limit.refuse(
                    shown.origin(), "A row of " + route.table(), size, describeKey(route, routed.offsets()[first]));
        } else {
            int rowsEach = Math.ceilDiv(end - first, (int) Math.ceilDiv(size, limit.bytes()));
            for (int from = first; from < end; from += rowsEach) {
                writeRun(shown, window, to, routed, from, Math.min(from + rowsEach, end), messageId, out);
            }
        }
    }

    private void useKeyWithoutRow(TableName table) {
        key.reset();
        if (settings.recordKeys()) {
            writer.writeKeyWithoutRow(table, key);
        }
    }

    /** Writes one message and returns its size. One that is past the limit is taken back. */
    private long attempt(Change change, byte[] topic, int partition, long messageId, ByteWriter out) {
        int start = out.length();
        int headerBytes = MessageFrames.writeHeaders(writer.headers(change), out);
        int payload = MessageFrames.open(topic, partition, key.array(), key.length(), out);
        rowsWritten = writer.writeValue(change, messageId, out);
        if (out.length() == payload) {
            out.truncate(start);
            return 0;
        }
        MessageFrames.close(payload, out);
        long size = (long) out.length() - payload + key.length() + headerBytes + format.envelopeBytes();
        if (size > limit.bytes()) {
            out.truncate(start);
        }
        return size;
    }

    private String describeKey(TableRoute route, int offset) {
        if (route.keyColumns().isEmpty()) {
            return "";
        }
        rows.moveTo(offset);
        return " Its key is " + Ascii.truncate(partitioner.describeKey(rows, route), MAX_SHOWN_KEY, "...");
    }
}
