package canal.e2e.tcp;

import canal.e2e.Manifest;
import canal.e2e.Received;
import canal.e2e.StockClient;
import canal.e2e.sink.ReplayedCopy;
import com.alibaba.otter.canal.protocol.CanalEntry.Column;
import com.alibaba.otter.canal.protocol.CanalEntry.EventType;
import com.alibaba.otter.canal.protocol.CanalEntry.Header;
import com.alibaba.otter.canal.protocol.CanalEntry.RowData;
import com.alibaba.otter.canal.protocol.exception.CanalClientException;
import java.util.List;
import java.util.function.UnaryOperator;

/** Canal's own client, which applies each batch on a thread of its own before it acknowledges it. */
final class ClientCopy extends ReplayedCopy {
    private final UnaryOperator<Manifest> sink;
    private volatile boolean closed;

    ClientCopy(UnaryOperator<Manifest> sink) {
        this.sink = sink;
    }

    void readFrom(StockClient client) {
        Thread.ofPlatform().daemon().start(() -> {
            try (client) {
                while (!closed) {
                    StockClient.Batch batch = client.poll();
                    batch.entries().forEach(this::apply);
                    client.ack(batch);
                }
            } catch (CanalClientException _) {
                // Its worker has ended, and the next one gets another client.
            }
        });
    }

    private void apply(Received entry) {
        Header header = entry.entry().getHeader();
        if (entry.change().getEventType() == EventType.TRUNCATE) {
            truncate(header.getSchemaName(), header.getTableName());
        }
        for (Received.Row row : entry.rows()) {
            apply(header.getSchemaName(), header.getTableName(), keyOf(entry), row.before(), row.after());
        }
    }

    private static List<String> keyOf(Received entry) {
        RowData row = entry.change().getRowDatas(0);
        return (row.getAfterColumnsCount() > 0 ? row.getAfterColumnsList() : row.getBeforeColumnsList())
                .stream().filter(Column::getIsKey).map(Column::getName).toList();
    }

    @Override
    public Manifest addressedBy(Manifest manifest) {
        return sink.apply(manifest);
    }

    @Override
    protected void catchUp() {}

    @Override
    public void close() {
        closed = true;
    }
}
