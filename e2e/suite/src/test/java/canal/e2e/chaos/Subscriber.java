package canal.e2e.chaos;

import canal.e2e.Received;
import canal.e2e.StockClient;
import canal.e2e.chaos.History.Batch;
import canal.e2e.chaos.History.Change;
import canal.e2e.chaos.History.Place;
import com.alibaba.otter.canal.client.impl.ClusterCanalConnector;
import com.alibaba.otter.canal.protocol.CanalEntry.Header;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Canal's stock cluster connector, behind the Service. It records each batch, and then acknowledges it. */
final class Subscriber implements Downstream {
    private static final int BATCH_SIZE = 40;

    /** With the connector's default it would wait a minute for a frozen leader. */
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(1);

    private final InetSocketAddress service;
    private final String destination;
    private final List<Batch> batches = Collections.synchronizedList(new ArrayList<>());
    private final CompletableFuture<?> running;
    private volatile boolean open = true;
    private volatile boolean crashing;
    private volatile long highest;

    Subscriber(InetSocketAddress service, String destination) {
        this.service = service;
        this.destination = destination;
        this.running = CompletableFuture.runAsync(this::run, Thread.ofPlatform().daemon()::start);
    }

    private void run() {
        while (open) {
            try (StockClient client = StockClient.persistent(List.of(service), destination, "", "")) {
                var connector = (ClusterCanalConnector) client.connector();
                connector.setSoTimeout((int) READ_TIMEOUT.toMillis());
                connector.disconnect();
                connector.connect();
                consume(client.subscribe(""));
            }
        }
    }

    private void consume(StockClient client) {
        while (open) {
            StockClient.Batch batch = client.poll(BATCH_SIZE);
            if (batch.entries().isEmpty()) {
                continue;
            }
            if (crashing) {
                crashing = false;
                return;
            }
            List<Change> changes =
                    batch.entries().stream().flatMap(Subscriber::changesOf).toList();
            batches.add(new Batch(batch.id(), System.nanoTime(), changes));
            changes.forEach(change -> highest = Math.max(highest, change.number()));
            client.ack(batch);
        }
    }

    static Stream<Change> changesOf(Received received) {
        Header header = received.entry().getHeader();
        var place = new Place(header.getLogfileName(), header.getLogfileOffset());
        if (received.change().getIsDdl()) {
            String sql = received.change().getSql();
            return Stream.of(new Change(Long.parseLong(sql.substring(sql.lastIndexOf('c') + 1)), place, Map.of()));
        }
        return received.rows().stream().map(row -> {
            var columns = new HashMap<>(row.after());
            return new Change(Long.parseLong(columns.remove("number")), place, Map.copyOf(columns));
        });
    }

    /** Makes it drop its next batch, unprocessed and unacknowledged, and start again with a new connector. */
    @Override
    public void crash() {
        crashing = true;
    }

    @Override
    public boolean hasReached(long number) {
        if (running.isDone()) {
            running.join();
        }
        return !crashing && highest >= number;
    }

    @Override
    public List<Batch> batches() {
        return List.copyOf(batches);
    }

    /** Does not wait, because the connector may be retrying. */
    @Override
    public void close() {
        open = false;
    }
}
