package canal.e2e;

import com.alibaba.otter.canal.client.CanalConnector;
import com.alibaba.otter.canal.client.CanalConnectors;
import com.alibaba.otter.canal.client.impl.ClusterCanalConnector;
import com.alibaba.otter.canal.protocol.ClientIdentity;
import com.alibaba.otter.canal.protocol.Message;
import java.lang.invoke.MethodHandles;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Canal's own client, unmodified and connected, with its entries parsed. */
public final class StockClient implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final Duration POLL = Duration.ofMillis(50);
    private static final int BATCH_SIZE = 1000;

    private final CanalConnector connector;

    private StockClient(CanalConnector connector) {
        this.connector = connector;
        connector.connect();
    }

    /** Connected anonymously, and subscribed with no filter of its own. */
    public static StockClient subscribed(Worker worker) {
        return single(worker.address(), worker.manifest().name(), "", "").subscribe("");
    }

    /** As {@link #subscribed}, under another client id than 1001, for which the client has a field and no setter. */
    public static StockClient withId(Worker worker, int id) {
        CanalConnector connector = CanalConnectors.newSingleConnector(
                worker.address(), worker.manifest().name(), "", "");
        try {
            // Reflection would resolve the type of every field, and ZooKeeper is not on the class path.
            MethodHandles.privateLookupIn(connector.getClass(), MethodHandles.lookup())
                    .findVarHandle(connector.getClass(), "clientIdentity", ClientIdentity.class)
                    .set(connector, new ClientIdentity(worker.manifest().name(), (short) id));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The client has changed", e);
        }
        return new StockClient(connector).subscribe("");
    }

    /** Throws once its connection is lost. */
    public static StockClient single(InetSocketAddress address, String destination, String user, String password) {
        return new StockClient(CanalConnectors.newSingleConnector(address, destination, user, password));
    }

    /** Reconnects and subscribes again by itself, after 5 s, for about 15 s. */
    public static StockClient cluster(
            List<InetSocketAddress> addresses, String destination, String user, String password) {
        return new StockClient(CanalConnectors.newClusterConnector(addresses, destination, user, password));
    }

    /** As {@link #cluster}, with the client's own settings turned to try often and for long. */
    public static StockClient persistent(
            List<InetSocketAddress> addresses, String destination, String user, String password) {
        var connector =
                (ClusterCanalConnector) CanalConnectors.newClusterConnector(addresses, destination, user, password);
        connector.setRetryInterval((int) POLL.toMillis());
        connector.setRetryTimes((int) PATIENCE.dividedBy(POLL));
        return new StockClient(connector);
    }

    public CanalConnector connector() {
        return connector;
    }

    public StockClient subscribe(String filter) {
        connector.subscribe(filter);
        return this;
    }

    /** Whatever comes in a short wait, which may be nothing, without acknowledging it. */
    public Batch poll() {
        return poll(BATCH_SIZE);
    }

    public Batch poll(int size) {
        Message message = connector.getWithoutAck(size, POLL.toMillis(), TimeUnit.MILLISECONDS);
        return new Batch(
                message.getId(),
                message.getEntries().stream().map(Received::parse).toList());
    }

    /** The next batch that holds anything, without acknowledging it. */
    public Batch next(int size) {
        Instant deadline = Instant.now().plus(PATIENCE);
        Batch batch = poll(size);
        while (batch.entries().isEmpty()) {
            check(deadline, List.of());
            batch = poll(size);
        }
        return batch;
    }

    public void ack(Batch batch) {
        connector.ack(batch.id());
    }

    /** Takes and acknowledges batches until all that they held meets the condition. */
    public List<Received> takeUntil(Predicate<List<Received>> enough) {
        Instant deadline = Instant.now().plus(PATIENCE);
        var entries = new ArrayList<Received>();
        while (!enough.test(entries)) {
            check(deadline, entries);
            Batch batch = poll();
            entries.addAll(batch.entries());
            ack(batch);
        }
        return entries;
    }

    /** Takes and acknowledges at least this many rows, and the end of the last one's transaction. */
    public List<Received.Row> takeRows(int count) {
        return Received.rowsOf(takeUntil(entries -> !entries.isEmpty()
                && entries.getLast().change().getRowDatasCount() == 0
                && entries.stream()
                                .mapToInt(entry -> entry.change().getRowDatasCount())
                                .sum()
                        >= count));
    }

    @Override
    public void close() {
        connector.disconnect();
    }

    private static void check(Instant deadline, List<Received> entries) {
        if (Instant.now().isAfter(deadline)) {
            throw new IllegalStateException("Still waiting after %s, with %d entries of %d rows"
                    .formatted(
                            PATIENCE, entries.size(), Received.rowsOf(entries).size()));
        }
    }

    /** An empty one has the id -1. */
    public record Batch(long id, List<Received> entries) {}
}
