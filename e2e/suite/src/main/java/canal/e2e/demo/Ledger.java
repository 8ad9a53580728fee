package canal.e2e.demo;

import static java.util.Objects.requireNonNull;

import canal.e2e.Received;
import canal.e2e.StockClient;
import canal.e2e.cluster.Patience;
import com.alibaba.otter.canal.protocol.CanalEntry.EventType;
import java.time.Instant;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A consumer of the shop's orders. It allows an order to come again, and fails on one that comes before its turn. */
public final class Ledger {
    private final Consumer<Received> observer;
    private long last;
    private long repeats;

    public Ledger(Consumer<Received> observer) {
        this.observer = observer;
    }

    /** The highest order so far. Every lower one came before it. */
    public long last() {
        return last;
    }

    public long repeats() {
        return repeats;
    }

    public void readTo(long order, StockClient client) {
        readUntil(() -> last >= order, client);
    }

    public void readUntil(BooleanSupplier enough, StockClient client) {
        Instant deadline = Instant.now().plus(Patience.LIMIT);
        while (!enough.getAsBoolean()) {
            if (Instant.now().isAfter(deadline)) {
                throw new IllegalStateException("Still waiting, after order " + last);
            }
            StockClient.Batch batch = client.poll();
            batch.entries().forEach(this::enter);
            client.ack(batch);
        }
    }

    private void enter(Received entry) {
        observer.accept(entry);
        for (Received.Row row : entry.rows()) {
            if (row.table().equals(Shop.ORDERS) && row.type() == EventType.INSERT) {
                enter(Long.parseLong(requireNonNull(row.get("id"))));
            }
        }
    }

    void enter(long order) {
        if (order > last + 1) {
            throw new IllegalStateException(
                    "Order %d came after %d, so some are lost or out of turn".formatted(order, last));
        }
        if (order <= last) {
            repeats++;
        } else {
            last = order;
        }
    }
}
