package canal.worker.sink.route;

import static java.util.Objects.requireNonNull;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.MemoryBudget;
import canal.worker.change.Change;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.Encoder;
import canal.worker.problem.Warnings;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import canal.worker.schema.TableName;
import canal.worker.sink.route.Partitioner.RoutedRow;
import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes all messages of a change as {@link MessageFrames}, for a format that is {@link MessageFormat.ByEvent}. */
public final class MessageEncoder implements Encoder {

    private static final int MAX_SHOWN_KEY = 300;
    private static final TableName NO_TABLE = new TableName("", "");

    private final RoutingRules routes;
    private final RoutingSettings settings;
    private final Warnings warnings;
    private final MessageFormat.ByEvent format;
    private final SizeLimit limit;
    private final MessageFormat.MessageWriter writer;
    private final RowReader rows;
    private final Partitioner partitioner;
    private final Map<TableLayout, TableRoute> tables = new WeakHashMap<>();

    /** The outcome of writing one message. A message that does not fit is taken back. */
    private record Attempt(int rows, long size, boolean fits) {}

    /** @param zone in which a TIMESTAMP is shown */
    public MessageEncoder(RoutingRules routes, ZoneId zone, MemoryBudget memory, Warnings warnings) {
        this.routes = routes;
        this.settings = routes.settings();
        this.warnings = warnings;
        format = (MessageFormat.ByEvent) settings.format();
        limit = new SizeLimit(settings, memory, warnings);
        writer = format.newWriter(zone);
        rows = new RowReader(zone);
        partitioner = new Partitioner(routes, writer);
    }

    @Override
    public int encode(Change change, long messageId, ByteWriter out) {
        var output = new Output(change.origin(), messageId, out);
        switch (change) {
            case Change.Rows event -> {
                try {
                    return output.writeRows(event);
                } finally {
                    rows.release();
                }
            }
            case Change.Sql sql
            when sql.refilled() != null -> output.writeBeforeRows(sql, requireNonNull(sql.refilled()));
            case Change.Sql sql ->
                output.writeWhole(
                        sql, sql.statement().named(), settings.partitioning().fixedPartition(), "A statement");
            case Change.Begin _, Change.Commit _ -> {
                if (format.hasTransactionMarkers() && routes.isOneStream()) {
                    int partition = routes.spreadsByKey()
                            ? BrokerMessage.ONLY_PARTITION
                            : settings.partitioning().fixedPartition();
                    output.writeWhole(change, NO_TABLE, partition, "A transaction's marker");
                }
            }
        }
        return 0;
    }

    /** The messages of one change. */
    private final class Output {
        private final ChangeOrigin origin;
        private final long messageId;
        private final ByteWriter out;

        Output(ChangeOrigin origin, long messageId, ByteWriter out) {
            this.origin = origin;
            this.messageId = messageId;
            this.out = out;
        }

        void writeWhole(Change change, TableName table, int partition, String subject) {
            boolean statement = change instanceof Change.Sql sql && sql.refilled() == null;
            String topic = statement ? routes.statementTopicOf(table) : routes.topicOf(table);
            Attempt attempt = attempt(change, topic, partition, keyWithoutRow(table));
            if (!attempt.fits()) {
                limit.refuse(origin, subject, attempt.size(), "");
            }
        }

        /** Sends a snapshot's TRUNCATE to every partition that gets the table's rows, since only a partition keeps order. */
        void writeBeforeRows(Change.Sql truncate, TableLayout layout) {
            TableRoute route = tables.computeIfAbsent(layout, _ -> TableRoute.of(layout, routes, warnings));
            IntStream partitions = route.hashedColumns().isEmpty()
                    ? IntStream.of(route.partition(_ -> 0))
                    : IntStream.range(0, route.partitions());
            partitions.forEach(partition -> writeWhole(truncate, route.table(), partition, "A statement"));
        }

        private byte @Nullable [] keyWithoutRow(TableName table) {
            return settings.recordKeys() ? writer.keyWithoutRow(table) : null;
        }

        int writeRows(Change.Rows change) {
            RowsEvent event = change.event();
            TableRoute route =
                    tables.computeIfAbsent(event.layout(), layout -> TableRoute.of(layout, routes, warnings));
            if (route.hashedColumns().isEmpty() && !settings.recordKeys() && event.size() <= limit.bytes()) {
                Attempt whole = attempt(change, route.topic(), route.partition(_ -> 0), null);
                if (whole.fits()) {
                    return whole.rows();
                }
            }
            rows.open(event);
            List<RoutedRow> routed = partitioner.assign(rows, event.operation(), route);
            int count = rows.rowsRead();
            for (int from = 0, to = 1; to <= routed.size(); to++) {
                if (to == routed.size() || !routed.get(to).maySharePayloadWith(routed.get(from))) {
                    writeSplit(event, route, routed.subList(from, to));
                    from = to;
                }
            }
            return count;
        }

        private void writeSplit(RowsEvent event, TableRoute route, List<RoutedRow> run) {
            RoutedRow first = run.getFirst();
            int[] offsets = new int[run.size()];
            for (int i = 0; i < offsets.length; i++) {
                offsets[i] = run.get(i).offset();
            }
            RowsEvent part = rows.part(event, first.operation(), offsets);
            byte[] key = first.key() != null ? first.key() : keyWithoutRow(route.table());
            Attempt attempt = attempt(new Change.Rows(origin, part), route.topic(), first.partition(), key);
            if (attempt.fits()) {
                if (format.hasTombstones() && first.operation() == RowOperation.DELETE && first.key() != null) {
                    MessageFrames.writeHeaders(Map.of(), out);
                    MessageFrames.close(MessageFrames.open(route.topic(), first.partition(), key, out), out);
                }
                return;
            }
            if (run.size() == 1) {
                limit.refuse(origin, "A row of " + route.table(), attempt.size(), describeKey(route, first));
                return;
            }
            int pieces = (int) Math.ceilDiv(attempt.size(), limit.bytes());
            Lists.partition(run, Math.ceilDiv(run.size(), pieces)).forEach(piece -> writeSplit(event, route, piece));
        }

        private Attempt attempt(Change change, String topic, int partition, byte @Nullable [] key) {
            int start = out.length();
            int headerBytes = MessageFrames.writeHeaders(writer.headers(change), out);
            int payload = MessageFrames.open(topic, partition, key, out);
            int count = writer.writeValue(change, messageId, out);
            if (out.length() == payload) {
                out.truncate(start);
                return new Attempt(count, 0, true);
            }
            MessageFrames.close(payload, out);
            long size = (long) out.length()
                    - payload
                    + (key == null ? 0 : key.length)
                    + headerBytes
                    + format.envelopeBytes();
            boolean fits = size <= limit.bytes();
            if (!fits) {
                out.truncate(start);
            }
            return new Attempt(count, size, fits);
        }

        private String describeKey(TableRoute route, RoutedRow row) {
            if (route.keyColumns().isEmpty()) {
                return "";
            }
            rows.moveTo(row.offset());
            return " Its key is " + Ascii.truncate(partitioner.describeKey(rows, route), MAX_SHOWN_KEY, "...");
        }
    }
}
