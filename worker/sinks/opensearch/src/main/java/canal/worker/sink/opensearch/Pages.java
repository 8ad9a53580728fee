package canal.worker.sink.opensearch;

import canal.worker.bytes.MemoryBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/** Gathers items, and hands them on a page at a time. A page is bounded in bytes too. */
final class Pages<T> {
    private final int maxItems;
    private final long maxBytes = MemoryBudget.current().bytes() / 128;
    private final ToLongFunction<T> weight;
    private final Consumer<List<T>> receiver;
    private List<T> items = new ArrayList<>();
    private long bytes;

    Pages(int maxItems, ToLongFunction<T> weight, Consumer<List<T>> receiver) {
        this.maxItems = maxItems;
        this.weight = weight;
        this.receiver = receiver;
    }

    void add(T item) {
        items.add(item);
        bytes += weight.applyAsLong(item);
        if (items.size() >= maxItems || bytes >= maxBytes) {
            finish();
        }
    }

    /** Hands on what is left. */
    void finish() {
        List<T> page = items;
        items = new ArrayList<>();
        bytes = 0;
        if (!page.isEmpty()) {
            receiver.accept(page);
        }
    }
}
