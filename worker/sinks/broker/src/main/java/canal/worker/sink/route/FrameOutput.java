package canal.worker.sink.route;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.MemoryBudget;
import canal.worker.change.ChangeOrigin;
import canal.worker.problem.Warnings;
import canal.worker.row.RowImage;
import canal.worker.row.TableLayout;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes single messages as {@link MessageFrames}, and allocates nothing for them. */
public final class FrameOutput implements MessageOutput {
    private final RoutingRules routes;
    private final Warnings warnings;
    private final SizeLimit limit;
    private final boolean spreadsByKey;
    private final ValueHash hashes = new ValueHash();

    private Map<String, String> lastHeaders = Map.of();
    private byte[] encodedHeaders = MessageFrames.NO_HEADERS;

    // Of the message that is open.
    private MessageRoute route = new MessageRoute("");
    private int frameStart;
    private int valueStart;
    private int keyLength;
    private int headersLength;

    public FrameOutput(RoutingRules routes, MemoryBudget memory, Warnings warnings) {
        this.routes = routes;
        this.warnings = warnings;
        limit = new SizeLimit(routes.settings(), memory, warnings);
        spreadsByKey = routes.spreadsByKey();
    }

    @Override
    public MessageRoute routeOf(TableLayout layout) {
        TableRoute table = TableRoute.of(layout, routes, warnings);
        return new MessageRoute(table.topic(), table);
    }

    @Override
    public MessageRoute routeOf(String topic) {
        return new MessageRoute(topic);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Comparing the entries would cost more than it saves.
    public void open(
            MessageRoute to, @Nullable RowImage row, Map<String, String> headers, ByteWriter key, ByteWriter out) {
        if (headers != lastHeaders) {
            lastHeaders = headers;
            encodedHeaders = MessageFrames.encodeHeaders(headers);
        }
        frameStart = out.length();
        MessageFrames.writeHeaders(encodedHeaders, out);
        openAfterHeaders(to, row, key, out);
    }

    @Override
    public void open(MessageRoute to, @Nullable RowImage row, MessageHeaders headers, ByteWriter key, ByteWriter out) {
        frameStart = out.length();
        MessageFrames.writeHeaders(headers, out);
        openAfterHeaders(to, row, key, out);
    }

    @Override
    public void close(ChangeOrigin origin, ByteWriter out) {
        MessageFrames.close(valueStart, out);
        long size = (long) out.length() - valueStart + keyLength + headersLength;
        if (size > limit.bytes()) {
            out.truncate(frameStart);
            TableRoute table = route.table();
            limit.refuse(
                    origin, table == null ? "A record for " + route.topic() : "A row of " + table.table(), size, "");
        }
    }

    private void openAfterHeaders(MessageRoute to, @Nullable RowImage row, ByteWriter key, ByteWriter out) {
        route = to;
        headersLength = out.length() - frameStart - Integer.BYTES;
        keyLength = routes.settings().recordKeys() ? key.length() : 0;
        valueStart = MessageFrames.open(to.topicBytes(), partition(row), key.array(), keyLength, out);
    }

    private int partition(@Nullable RowImage row) {
        TableRoute table = route.table();
        if (spreadsByKey && keyLength > 0) {
            return BrokerMessage.BY_KEY;
        }
        if (table == null) {
            return routes.settings().partitioning().fixedPartition();
        }
        return row == null ? table.partition() : table.partition(hashes, row, row);
    }
}
