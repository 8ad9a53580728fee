package canal.worker.sink.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.api.OutboxSpec;
import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.Encoder;
import canal.worker.change.LayoutCache;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowReader;
import canal.worker.row.TableLayout;
import canal.worker.schema.LoggedStatement;
import canal.worker.schema.TableName;
import canal.worker.sink.outbox.Outboxes.Outbox;
import canal.worker.sink.route.BrokerMessage;
import canal.worker.sink.route.MessageFrames;
import canal.worker.sink.route.SizeLimit;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes a message for each row that is inserted into an outbox table, and leaves other tables to the sink's format. */
final class OutboxEncoder implements Encoder {
    /** The columns that make the messages of one version of a table. */
    private record Parts(
            TableName table, Outbox outbox, List<Column> topic, Column key, Column body, List<Column> headers) {}

    private final Outboxes outboxes;
    private final Encoder others;
    private final SizeLimit limit;
    private final Warnings warnings;
    private final RowReader rows;
    private final OutboxValues values = new OutboxValues();
    private final ByteWriter key = new ByteWriter();
    private final LayoutCache<Optional<Outbox>> outboxOf;
    private final LayoutCache<Parts> parts = new LayoutCache<>(this::findParts);

    OutboxEncoder(Outboxes outboxes, Encoder others, ZoneId zone, SizeLimit limit, Warnings warnings) {
        this.outboxes = outboxes;
        this.others = others;
        this.limit = limit;
        this.warnings = warnings;
        rows = new RowReader(zone);
        outboxOf = new LayoutCache<>(layout -> outboxes.find(layout.name()));
    }

    @Override
    public int encode(Change change, long messageId, ByteWriter out) {
        if (change instanceof Change.Sql sql
                && sql.statement().kind() == LoggedStatement.Kind.TRUNCATE
                && outboxes.find(sql.statement().named()).isPresent()) {
            // Like a delete, it only clears away what has been sent.
            return 0;
        }
        if (!(change instanceof Change.Rows event)
                || outboxOf.get(event.event().layout()).isEmpty()) {
            return others.encode(change, messageId, out);
        }
        TableLayout layout = event.event().layout();
        return switch (event.event().operation()) {
            case INSERT -> writeRows(event, parts.get(layout), out);
            case UPDATE -> {
                onUpdate(layout.name(), outboxOf.get(layout).orElseThrow());
                yield 0;
            }
            case DELETE -> 0;
        };
    }

    private void onUpdate(TableName table, Outbox outbox) {
        switch (outbox.spec().updates()) {
            case IGNORE -> {}
            case WARN ->
                warnings.raise(
                        Reason.OUTBOX_UPDATED,
                        "A row of the outbox table %s was updated, and no message is sent for that. Insert a row for each message, or set updates: Ignore."
                                .formatted(table));
            case STOP -> throw refusal(table, "it was updated, and updates is Stop");
        }
    }

    private int writeRows(Change.Rows change, Parts parts, ByteWriter out) {
        try {
            rows.open(change.event());
            while (rows.next()) {
                write(rows.after(), parts, change.origin(), out);
            }
            return rows.rowsRead();
        } finally {
            rows.release();
            key.reset();
        }
    }

    private void write(RowImage row, Parts parts, ChangeOrigin origin, ByteWriter out) {
        OutboxSpec spec = parts.outbox().spec();
        byte[] topic = topicOf(row, parts).getBytes(UTF_8);
        key.reset();
        if (hasValue(row, parts.key(), parts)) {
            values.write(row, parts.key(), spec.keyEncoding(), key);
        }
        boolean tombstone = !hasValue(row, parts.body(), parts)
                || (spec.tombstoneOnEmptyBody() && values.isBlank(row, parts.body()));

        int start = out.length();
        int headerBytes = MessageFrames.writeHeaders(headersOf(row, parts), out);
        if (headerBytes > parts.outbox().maxHeaderBytes()) {
            throw refusal(
                    parts.table(),
                    "its headers take more than %d bytes"
                            .formatted(parts.outbox().maxHeaderBytes()));
        }
        int afterHeaders = out.length();
        int body = MessageFrames.open(topic, BrokerMessage.FROM_OUTBOX, key.array(), key.length(), out);
        if (!tombstone) {
            values.write(row, parts.body(), spec.bodyEncoding(), out);
            if (out.length() == body) {
                out.truncate(afterHeaders);
                body = MessageFrames.open(topic, BrokerMessage.EMPTY_FROM_OUTBOX, key.array(), key.length(), out);
            }
        }
        MessageFrames.close(body, out);
        long size = (long) out.length() - body + key.length() + headerBytes;
        if (size > limit.bytes()) {
            out.truncate(start);
            limit.refuse(origin, "A row of " + parts.table(), size, "");
        }
    }

    private String topicOf(RowImage row, Parts parts) {
        var names = new ArrayList<String>(parts.topic().size());
        for (Column column : parts.topic()) {
            String name = hasValue(row, column, parts) ? values.text(row, column) : "";
            if (name.isEmpty()) {
                throw refusal(parts.table(), "its %s is NULL or empty, so it has no topic".formatted(column.name()));
            }
            names.add(name);
        }
        TopicTemplate template = parts.outbox().topic();
        String topic = template.fill(names);
        template.objectionTo(topic).ifPresent(why -> {
            throw refusal(parts.table(), why);
        });
        return topic;
    }

    private Map<String, String> headersOf(RowImage row, Parts parts) {
        var headers = new LinkedHashMap<String, String>();
        boolean plain = parts.outbox().plainHeaders();
        for (int i = 0; i < parts.headers().size(); i++) {
            Column column = parts.headers().get(i);
            if (hasValue(row, column, parts)) {
                String value = values.text(row, column);
                // With those two characters a row could add properties of its choice, and so redirect its message.
                if (plain && (value.indexOf(1) >= 0 || value.indexOf(2) >= 0)) {
                    throw refusal(
                            parts.table(),
                            "its %s has a control character that no header can hold".formatted(column.name()));
                }
                if (!plain || !value.trim().isEmpty()) {
                    headers.put(parts.outbox().spec().headers().get(i).name(), value);
                }
            }
        }
        return headers;
    }

    private static boolean hasValue(RowImage row, Column column, Parts parts) {
        if (!row.has(column)) {
            throw refusal(
                    parts.table(),
                    "the log lacks its %s, which got its default under binlog_row_image=MINIMAL or NOBLOB. Set that to FULL"
                            .formatted(column.name()));
        }
        return !row.isNull(column);
    }

    private Parts findParts(TableLayout layout) {
        Outbox outbox = outboxOf.get(layout).orElseThrow();
        return new Parts(
                layout.name(),
                outbox,
                outbox.topic().columns().stream()
                        .map(name -> column(layout, name))
                        .toList(),
                column(layout, outbox.spec().key()),
                column(layout, outbox.spec().body()),
                outbox.spec().headers().stream()
                        .map(header -> column(layout, header.column()))
                        .toList());
    }

    private static Column column(TableLayout layout, String name) {
        return layout.columns().stream()
                .filter(column -> column.delivered() && column.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> Outboxes.lacks(layout.name(), name));
    }

    private static Problem refusal(TableName table, String why) {
        return new Problem(
                Reason.OUTBOX_ROW_REFUSED,
                "A row of the outbox table %s cannot be sent: %s. Change outbox, leave such rows out with tables.rows, or pass over this transaction with skipTransaction."
                        .formatted(table, why));
    }
}
