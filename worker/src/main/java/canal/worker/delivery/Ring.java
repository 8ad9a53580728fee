package canal.worker.delivery;

import canal.worker.binlog.Cursor;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Entries in log order, bounded in bytes. An index counts from the oldest entry that is still held. */
final class Ring {
    private final long capacity;
    private @Nullable Entry[] entries = new Entry[1024];
    /** For each entry, the bytes of all that were added before it. */
    private long[] bytesBefore = new long[entries.length];

    private int oldest;
    private int size;
    private long weight;
    private long bytesAdded;
    private Cursor tail;

    Ring(long capacity, Cursor start) {
        this.capacity = capacity;
        this.tail = start;
    }

    /** The cursor before the oldest entry. */
    Cursor tail() {
        return tail;
    }

    /** The cursor after the newest entry. */
    Cursor head() {
        return size == 0 ? tail : get(size - 1).after();
    }

    int size() {
        return size;
    }

    Entry get(int index) {
        return Objects.requireNonNull(entries[slot(index)]);
    }

    /** An empty ring takes an entry of any size. */
    boolean hasRoomFor(Entry entry) {
        return size == 0 || weight + entry.weight() <= capacity;
    }

    boolean isOverfull() {
        return weight > capacity;
    }

    void add(Entry entry) {
        if (!entry.after().isAfter(head())) {
            throw new IllegalStateException("The entry at " + entry.after() + " does not follow " + head());
        }
        if (size == entries.length) {
            grow();
        }
        entries[slot(size)] = entry;
        bytesBefore[slot(size++)] = bytesAdded;
        bytesAdded += entry.length();
        weight += entry.weight();
    }

    /** The index of the first entry that a consumer at this cursor has not had, or the size. */
    int firstAfter(Cursor cursor) {
        int low = 0;
        int high = size;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (get(middle).after().isAfter(cursor)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    long bytesFrom(int index) {
        return index == size ? 0 : bytesAdded - bytesBefore[slot(index)];
    }

    void free(int count) {
        for (int i = 0; i < count; i++) {
            Entry entry = get(0);
            tail = entry.after();
            weight -= entry.weight();
            entries[oldest] = null;
            oldest = slot(1);
            size--;
        }
    }

    void restartAt(Cursor start) {
        free(size);
        tail = start;
    }

    private int slot(int index) {
        return (oldest + index) & (entries.length - 1);
    }

    private void grow() {
        @Nullable Entry[] moreEntries = new Entry[2 * size];
        long[] moreBytes = new long[2 * size];
        for (int i = 0; i < size; i++) {
            moreEntries[i] = get(i);
            moreBytes[i] = bytesBefore[slot(i)];
        }
        entries = moreEntries;
        bytesBefore = moreBytes;
        oldest = 0;
    }
}
