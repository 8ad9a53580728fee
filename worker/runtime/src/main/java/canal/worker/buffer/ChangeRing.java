package canal.worker.buffer;

import canal.worker.binlog.Cursor;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The circular array behind a {@link ChangeBuffer}: entries in delivery order, bounded in bytes. Each has a sequence
 * number that is valid only in this array, because another leader may merge the same sources in another order.
 */
final class ChangeRing {
    private final long capacity;
    private @Nullable EncodedChange[] entries = new EncodedChange[1024];

    /** For each entry, the bytes of all that were added before it. */
    private long[] bytesBefore = new long[entries.length];

    private int[] weights = new int[entries.length];

    private final Cursor[] newest;
    final ChangeCounter added = new ChangeCounter();
    final ChangeCounter freed = new ChangeCounter();
    private long first;
    private long end;
    private long weight;
    private long bytesAdded;
    private GroupCursor tail;

    ChangeRing(long capacity, GroupCursor start) {
        this.capacity = capacity;
        this.tail = start;
        this.newest = new Cursor[start.sources().size()];
        Arrays.setAll(newest, start::cursor);
    }

    long weight() {
        return weight;
    }

    long capacity() {
        return capacity;
    }

    /** The cursor before the oldest entry. */
    GroupCursor tail() {
        return tail;
    }

    /** The cursor after the newest entry. */
    GroupCursor head() {
        GroupCursor head = tail;
        for (int source = 0; source < newest.length; source++) {
            head = head.with(source, newest[source]);
        }
        return head;
    }

    /** The sequence number of the oldest entry. */
    long first() {
        return first;
    }

    /** The sequence number that the next entry will get. */
    long end() {
        return end;
    }

    boolean isEmpty() {
        return first == end;
    }

    EncodedChange get(long sequence) {
        return Objects.requireNonNull(entries[slot(sequence)]);
    }

    boolean isOverfull() {
        return weight > capacity;
    }

    /** Returns false if there is no room. An empty ring takes an entry of any size. */
    boolean offer(EncodedChange entry) {
        int entryWeight = (int) Math.min(entry.weight(), Integer.MAX_VALUE);
        if (weight + entryWeight > capacity && !isEmpty()) {
            return false;
        }
        if (!entry.after().isAfter(newest[entry.source()])) {
            throw new IllegalStateException(
                    "The entry at " + entry.after() + " does not follow " + newest[entry.source()]);
        }
        if (end - first == entries.length) {
            grow();
        }
        newest[entry.source()] = entry.after();
        entries[slot(end)] = entry;
        weights[slot(end)] = entryWeight;
        bytesBefore[slot(end++)] = bytesAdded;
        bytesAdded += entry.length();
        weight += entryWeight;
        added.add(entry);
        return true;
    }

    /** A consumer's cursor once it has received these entries too. Only each source's last entry matters. */
    GroupCursor advance(GroupCursor groupCursor, long from, long to) {
        GroupCursor advanced = groupCursor;
        long unseen = (1L << newest.length) - 1;
        for (long sequence = to - 1; sequence >= from && unseen != 0; sequence--) {
            EncodedChange entry = get(sequence);
            if ((unseen & 1L << entry.source()) != 0) {
                unseen &= ~(1L << entry.source());
                advanced = advanced.past(entry);
            }
        }
        return advanced;
    }

    /** The first entry from there on that a consumer at this group cursor has not received, or the end. */
    long firstUncovered(GroupCursor groupCursor, long from) {
        long sequence = Math.max(from, first);
        while (sequence < end && groupCursor.covers(get(sequence))) {
            sequence++;
        }
        return sequence;
    }

    long bytesFrom(long sequence) {
        return sequence == end ? 0 : bytesAdded - bytesBefore[slot(sequence)];
    }

    void freeBefore(long sequence) {
        tail = advance(tail, first, sequence);
        int run = 0;
        for (; first < sequence; first++) {
            EncodedChange entry = get(first);
            weight -= weights[slot(first)];
            freed.add(entry);
            Chunk chunk = entry.chunk();
            run = chunk == null ? 0 : run + 1;
            if (chunk != null
                    && (first + 1 == sequence || !chunk.equals(get(first + 1).chunk()))) {
                chunk.changeHolds(-run);
                run = 0;
            }
            entries[slot(first)] = null;
        }
    }

    void restartAt(GroupCursor start) {
        freeBefore(end);
        tail = start;
        Arrays.setAll(newest, start::cursor);
    }

    private int slot(long sequence) {
        return (int) sequence & (entries.length - 1);
    }

    private void grow() {
        int size = 2 * entries.length;
        @Nullable EncodedChange[] moreEntries = new EncodedChange[size];
        long[] moreBytes = new long[size];
        int[] moreWeights = new int[size];
        for (long sequence = first; sequence < end; sequence++) {
            moreEntries[(int) sequence & (size - 1)] = get(sequence);
            moreBytes[(int) sequence & (size - 1)] = bytesBefore[slot(sequence)];
            moreWeights[(int) sequence & (size - 1)] = weights[slot(sequence)];
        }
        weights = moreWeights;
        entries = moreEntries;
        bytesBefore = moreBytes;
    }
}
