package canal.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.alibaba.otter.canal.client.impl.SimpleCanalConnector;
import com.alibaba.otter.canal.protocol.CanalEntry.Column;
import com.alibaba.otter.canal.protocol.CanalEntry.Entry;
import com.alibaba.otter.canal.protocol.CanalEntry.EntryType;
import com.alibaba.otter.canal.protocol.CanalEntry.EventType;
import com.alibaba.otter.canal.protocol.CanalEntry.RowChange;
import com.alibaba.otter.canal.protocol.CanalEntry.RowData;
import com.alibaba.otter.canal.protocol.Message;
import com.alibaba.otter.canal.protocol.exception.CanalClientException;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The stock client, getting and acknowledging as fast as it can.
 *
 * <p>Parsing would make the client the bottleneck, so entries are set aside off the heap and checked after the clock
 * has stopped. That memory is kept from run to run.
 */
final class TcpConsumer {
    static final String DESTINATION = "bench";
    private static final int CHUNK = 64 << 20;

    private final List<ByteBuffer> chunks = new ArrayList<>();
    private int current;

    void consume(int port, int batchSize, Stopwatch.Progress progress) {
        chunks.forEach(ByteBuffer::clear);
        current = 0;
        SimpleCanalConnector client = connector(port);
        client.setLazyParseEntry(true);
        progress.await(() -> subscribes(client));
        progress.await(() -> {
            for (Message batch = client.getWithoutAck(batchSize);
                    batch.getId() != -1;
                    batch = client.getWithoutAck(batchSize)) {
                progress.delivered();
                client.ack(batch.getId());
                batch.getRawEntries().forEach(this::setAside);
                if (batch.getRawEntries().reversed().stream().limit(2).anyMatch(TcpConsumer::isLast)) {
                    return true;
                }
            }
            return false;
        });
        client.disconnect();
    }

    Tally tally() throws InvalidProtocolBufferException {
        var tally = new Tally();
        for (ByteBuffer chunk : chunks) {
            for (chunk.flip(); chunk.hasRemaining(); ) {
                Entry entry = Entry.parseFrom(ByteString.copyFrom(chunk, chunk.getInt()));
                if (entry.getEntryType() == EntryType.ROWDATA) {
                    add(RowChange.parseFrom(entry.getStoreValue()), tally);
                }
            }
        }
        return tally;
    }

    private static void add(RowChange change, Tally tally) {
        for (RowData row : change.getRowDatasList()) {
            List<Column> columns =
                    change.getEventType() == EventType.DELETE ? row.getBeforeColumnsList() : row.getAfterColumnsList();
            tally.add(
                    change.getEventType().name(),
                    name -> columns.get(Tally.COLUMNS.indexOf(name)).getValue());
        }
    }

    private void setAside(ByteString entry) {
        if (current < chunks.size() && chunks.get(current).remaining() < Integer.BYTES + entry.size()) {
            current++;
        }
        if (current == chunks.size()) {
            chunks.add(ByteBuffer.allocateDirect(CHUNK));
        }
        entry.copyTo(chunks.get(current).putInt(entry.size()));
    }

    private static boolean isLast(ByteString entry) {
        return entry.toString(ISO_8859_1).contains(Changes.LAST_ROW);
    }

    static SimpleCanalConnector connector(int port) {
        return new SimpleCanalConnector(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), port), "", "", DESTINATION);
    }

    static boolean subscribes(SimpleCanalConnector client) {
        try {
            client.connect();
            client.subscribe();
            return true;
        } catch (CanalClientException _) {
            client.disconnect();
            return false;
        }
    }
}
