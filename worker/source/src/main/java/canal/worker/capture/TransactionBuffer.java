package canal.worker.capture;

import canal.worker.transaction.TransactionEvent;
import java.util.ArrayList;
import java.util.List;

/**
 * Holds a transaction's events in memory up to a size limit. Past the limit it drops them all, and the transaction must
 * be read from the server again.
 */
final class TransactionBuffer implements TransactionEvent.Receiver {
    private static final int EVENT_OVERHEAD_BYTES = 128;

    private final long limit;
    private boolean withRows;
    private final List<TransactionEvent> events = new ArrayList<>();
    private long bytes;
    private boolean complete = true;

    TransactionBuffer(long limit, boolean withRows) {
        this.withRows = withRows;
        this.limit = limit;
    }

    @Override
    public boolean wantsRows() {
        return withRows && hasRoom();
    }

    private boolean hasRoom() {
        // The event that crosses the limit is kept, so that a single huge row is not read twice.
        if (bytes > limit) {
            events.clear();
            complete = false;
        }
        return complete;
    }

    @Override
    public void accept(TransactionEvent event) {
        if (hasRoom()) {
            events.add(event);
            bytes += event.size() + EVENT_OVERHEAD_BYTES;
        }
    }

    /** Empties it for the next transaction. */
    void reset(boolean keepsRows) {
        withRows = keepsRows;
        events.clear();
        bytes = 0;
        complete = true;
    }

    boolean isComplete() {
        return complete;
    }

    boolean isEmpty() {
        return complete && events.isEmpty();
    }

    long bytes() {
        return complete ? bytes : 0;
    }

    void replay(TransactionEvent.Receiver receiver) {
        for (int i = 0; i < events.size(); i++) {
            receiver.accept(events.get(i));
        }
    }
}
