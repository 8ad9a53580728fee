package canal.worker.buffer;

import canal.worker.buffer.ConsumerProgress.BatchMark;
import canal.worker.change.ChangeKind;
import canal.worker.filter.TableFilter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One consumer's view of the buffer: its filter, its positions and its outstanding batches. Thread-safe. */
public final class Subscription {
    private static final int MAX_STORED_BATCHES = 4;

    /** What became of an ack, or of a rollback by id. */
    public enum Receipt {
        ACCEPTED,
        /** The batch is not outstanding: it was confirmed or rolled back, perhaps under another leader. */
        STALE,
        /** An older batch is still outstanding, or no such batch was ever handed out. Nothing was changed. */
        OUT_OF_ORDER
    }

    /**
     * How a consumer wants its batches.
     *
     * @param bytes entries are added while the total is within this, so the one that crosses it is included
     * @param isolateDdl whether table DDL travels in a batch of its own
     * @param bytesToCommit how many more bytes it may take to end where a transaction does
     */
    public record Shape(long bytes, boolean isolateDdl, long bytesToCommit) {
        public Shape(long bytes, boolean isolateDdl) {
            this(bytes, isolateDdl, 0);
        }
    }

    /**
     * A consumer's cursor, with its index in the buffer.
     *
     * @param sequence the group cursor covers all entries before it, and perhaps later ones. It only shortens searches.
     * @param heldBegin held back until its transaction has something for this consumer
     */
    private record IndexedCursor(
            GroupCursor groupCursor,
            long sequence,
            @Nullable EncodedChange heldBegin) {
        IndexedCursor(GroupCursor groupCursor) {
            this(groupCursor, 0, null);
        }

        IndexedCursor beforeSnapshots(Set<String> requests) {
            return new IndexedCursor(groupCursor.beforeSnapshots(requests), sequence, heldBegin);
        }

        IndexedCursor orLater(GroupCursor other) {
            return other.isAheadOf(groupCursor) ? new IndexedCursor(groupCursor.latest(other), sequence, null) : this;
        }
    }

    private record Outstanding(long id, IndexedCursor end) {}

    private final ChangeBuffer changeBuffer;
    private final ChangeRing ring;
    private final String id;
    private final Deque<Outstanding> outstanding = new ArrayDeque<>();
    private final Deque<BatchMark> inherited;
    private String filterText;
    private TableFilter filter;
    private boolean subscribed;
    private boolean asked;
    private IndexedCursor acked;
    private IndexedCursor read;
    /** Set while batches have been released, and not confirmed: the last cursor that the consumer has confirmed. */
    private @Nullable GroupCursor beforeReleased;

    Subscription(ChangeBuffer changeBuffer, ChangeRing ring, ConsumerProgress.Subscriber stored) {
        this.changeBuffer = changeBuffer;
        this.ring = ring;
        this.id = stored.id();
        this.filterText = stored.filter();
        this.filter = TableFilter.ofClient(filterText);
        this.subscribed = stored.subscribed();
        this.inherited = new ArrayDeque<>(stored.outstanding());
        this.acked = new IndexedCursor(stored.acked());
        this.read = acked;
    }

    /** The next batch, after those that are outstanding. Empty if nothing waits, or this worker no longer leads. */
    public Optional<Batch> take(Shape shape) {
        synchronized (changeBuffer) {
            if (!asked) {
                asked = true;
                changeBuffer.notifyAll();
            }
            if (!isReadable() || !changeBuffer.isServing()) {
                return Optional.empty();
            }
            var entries = new ArrayList<EncodedChange>();
            IndexedCursor end = scan(shape, entries);
            if (entries.isEmpty()) {
                passOver(end);
                changeBuffer.freeConfirmed();
                return Optional.empty();
            }
            long batchId = changeBuffer.nextBatchId();
            GroupCursor start = read.groupCursor();
            read = end;
            outstanding.add(new Outstanding(batchId, end));
            long length = 0;
            var held = new ArrayList<Chunk>();
            for (EncodedChange entry : entries) {
                length += entry.length();
                changeBuffer.taken.add(entry);
                Chunk chunk = entry.chunk();
                if (chunk != null && (held.isEmpty() || held.getLast() != chunk)) {
                    chunk.hold();
                    held.add(chunk);
                }
            }
            return Optional.of(new Batch(batchId, entries, length, start, end.groupCursor(), held));
        }
    }

    /** Says that nothing will read this batch's bytes again, so that their memory can be reused. It is optional. */
    public void recycle(Batch batch) {
        synchronized (changeBuffer) {
            batch.heldChunks().forEach(Chunk::release);
            batch.heldChunks().clear();
        }
    }

    /** Whether waiting could not make the next batch larger: that many bytes are buffered, or the buffer is full. */
    public boolean hasFullBatch(long bytes) {
        synchronized (changeBuffer) {
            long waiting = isReadable() ? ring.bytesFrom(next(read)) : 0;
            return waiting > 0 && (waiting >= bytes || changeBuffer.isFull());
        }
    }

    public int outstandingBatches() {
        synchronized (changeBuffer) {
            return outstanding.size();
        }
    }

    /** Confirms the oldest outstanding batch, or the oldest that an earlier leader left outstanding. */
    public Receipt ack(long batchId) {
        return settle(batchId, true);
    }

    /**
     * For the sole consumer of a transaction that may be larger than the buffer: frees the oldest outstanding batch
     * without confirming it. The next ack confirms it too, and a rollback has it read from the source again.
     */
    public Receipt release(long batchId) {
        return settle(batchId, false);
    }

    /** The target has committed this bookmark, which confirms whatever was released before it. */
    public void onCommitted(Bookmark bookmark) {
        synchronized (changeBuffer) {
            changeBuffer.onBookmarked(bookmark.groupCursor());
            if (beforeReleased != null) {
                beforeReleased = beforeReleased.latest(bookmark.groupCursor());
            }
        }
    }

    /** Rolls back, and then passes over all that the target holds already. Another id's bookmark passes over nothing. */
    public void resumeAfter(Bookmark bookmark) {
        synchronized (changeBuffer) {
            rollback();
            if (bookmark.id().equals(changeBuffer.id())) {
                // Its commit may not have been reported, and the target's loss of it must still show.
                if (!changeBuffer.isOutdated(bookmark)) {
                    changeBuffer.onBookmarked(bookmark.groupCursor());
                }
                confirm(bookmark.groupCursor());
                passOverUnwanted();
                changeBuffer.freeConfirmed();
            }
        }
    }

    /** Forgets all outstanding batches. Reading resumes after the last confirmed one, under new ids. */
    public void rollback() {
        synchronized (changeBuffer) {
            outstanding.clear();
            if (beforeReleased != null) {
                acked = new IndexedCursor(beforeReleased);
                beforeReleased = null;
            }
            read = acked;
        }
    }

    /** Forgets this outstanding batch and all later ones. */
    public Receipt rollback(long batchId) {
        synchronized (changeBuffer) {
            if (!isOutstanding(batchId)) {
                return changeBuffer.receiptForUnknown(batchId);
            }
            outstanding.removeIf(batch -> batch.id() >= batchId);
            read = outstanding.isEmpty() ? acked : outstanding.getLast().end();
            return Receipt.ACCEPTED;
        }
    }

    /** Returns whether anything changed. Under a new filter, all that is unconfirmed is read again. */
    boolean subscribe(String newFilterText, TableFilter newFilter) {
        boolean refiltered = !newFilterText.equals(filterText);
        if (refiltered) {
            filterText = newFilterText;
            filter = newFilter;
            inherited.clear();
            rollback();
        }
        boolean returned = !subscribed;
        subscribed = true;
        return refiltered || returned;
    }

    /** Patterns cannot be compared, so any change counts unless it had all tables. */
    boolean mayGainTablesBy(String newFilterText) {
        return !filterText.isEmpty() && !newFilterText.equals(filterText);
    }

    /**
     * Resets the progress of these snapshots in all of this consumer's cursors, so that they restart wherever it
     * resumes. Its positions and its batches stay.
     */
    void resetSnapshots(Set<String> requests) {
        acked = acked.beforeSnapshots(requests);
        read = read.beforeSnapshots(requests);
        List<Outstanding> batches = List.copyOf(outstanding);
        outstanding.clear();
        batches.forEach(
                batch -> outstanding.add(new Outstanding(batch.id(), batch.end().beforeSnapshots(requests))));
        List<BatchMark> stored = List.copyOf(inherited);
        inherited.clear();
        stored.forEach(
                cursor -> inherited.add(new BatchMark(cursor.id(), cursor.end().beforeSnapshots(requests))));
    }

    void unsubscribe() {
        subscribed = false;
        rollback();
    }

    /** A sink asks for no batch before it has read its bookmark. */
    boolean hasAsked() {
        return asked;
    }

    boolean isSubscribed() {
        return subscribed;
    }

    GroupCursor acked() {
        return acked.groupCursor();
    }

    GroupCursor confirmed() {
        return beforeReleased == null ? acked.groupCursor() : beforeReleased;
    }

    /** The furthest cursor that the consumer may have seen, from this leader or the one before. */
    GroupCursor furthest() {
        return inherited.stream().map(BatchMark::end).reduce(read.groupCursor(), GroupCursor::latest);
    }

    /** The oldest entry that the buffer must keep for it. */
    long firstNeeded() {
        return next(acked);
    }

    /** A consumer that comes back from before the buffer's tail must wait until the log has been read again. */
    boolean isBehindTheBuffer() {
        return ring.tail().isAheadOf(acked.groupCursor());
    }

    /**
     * Keeps the cursor moving while the consumer is not asking. What only its own filter rejects is kept for as long as
     * the buffer has room, since it may come back with a wider one.
     */
    void passOverUnwanted() {
        if (!isReadable()) {
            return;
        }
        if (changeBuffer.isFull()) {
            passOver(scan(new Shape(-1, false), new ArrayList<>()));
        }
        long from = next(read);
        long to = from;
        while (to < ring.end()
                && read.heldBegin() == null
                && ring.get(to).length() == 0
                && ring.get(to).kind() != ChangeKind.BEGIN) {
            to++;
        }
        if (to > read.sequence()) {
            passOver(readUpTo(from, to, read.heldBegin()));
        }
    }

    /** When the oldest change that waits for this consumer's ack was written. */
    OptionalLong oldestUnconfirmedSeconds() {
        long oldest = firstNeeded();
        return oldest < ring.end() ? OptionalLong.of(ring.get(oldest).epochSeconds()) : OptionalLong.empty();
    }

    ConsumerProgress.Subscriber stored() {
        List<BatchMark> stored = outstanding.isEmpty()
                ? List.copyOf(inherited)
                : outstanding.stream()
                        .limit(MAX_STORED_BATCHES)
                        .map(batch -> new BatchMark(batch.id(), batch.end().groupCursor()))
                        .toList();
        return new ConsumerProgress.Subscriber(id, filterText, subscribed, confirmed(), stored);
    }

    private Receipt settle(long batchId, boolean confirming) {
        synchronized (changeBuffer) {
            if (!outstanding.isEmpty() && outstanding.getFirst().id() == batchId) {
                beforeReleased = confirming ? null : confirmed();
                IndexedCursor end = outstanding.removeFirst().end();
                acked = end.orLater(acked.groupCursor());
                inherited.clear();
            } else if (!inherited.isEmpty() && inherited.getFirst().id() == batchId) {
                confirm(inherited.removeFirst().end());
            } else {
                return isOutstanding(batchId) ? Receipt.OUT_OF_ORDER : changeBuffer.receiptForUnknown(batchId);
            }
            passOverUnwanted();
            changeBuffer.freeConfirmed();
            return Receipt.ACCEPTED;
        }
    }

    private boolean isReadable() {
        return subscribed && !isBehindTheBuffer() && !changeBuffer.isRestartingSnapshot();
    }

    private long next(IndexedCursor cursor) {
        return ring.firstUncovered(cursor.groupCursor(), cursor.sequence());
    }

    private IndexedCursor readUpTo(long from, long to, @Nullable EncodedChange heldBegin) {
        return new IndexedCursor(ring.advance(read.groupCursor(), from, to), to, heldBegin);
    }

    private boolean isOutstanding(long batchId) {
        return outstanding.stream().anyMatch(batch -> batch.id() == batchId);
    }

    /** Collects the next entries for this consumer, and returns how far that got. */
    private IndexedCursor scan(Shape shape, List<EncodedChange> into) {
        EncodedChange heldBegin = read.heldBegin();
        long from = next(read);
        long begin = -1;
        long room = shape.bytes();
        boolean grouped = read.groupCursor().sources().size() > 1;
        long sequence = from;
        for (; sequence < ring.end(); sequence++) {
            EncodedChange entry = ring.get(sequence);
            if (grouped && read.groupCursor().covers(entry)) {
                // An earlier leader has delivered it, having merged the sources in another order.
                continue;
            }
            if (entry.kind() == ChangeKind.BEGIN) {
                begin = sequence;
                heldBegin = entry;
            } else if (entry.kind() == ChangeKind.COMMIT && heldBegin != null) {
                heldBegin = null;
            } else if (wants(entry)) {
                boolean alone = shape.isolateDdl() && entry.kind() == ChangeKind.TABLE_DDL;
                boolean unfinished = !into.isEmpty() && into.getLast().kind() == ChangeKind.DATA;
                if (room + (unfinished ? shape.bytesToCommit() : 0) < 0 || (alone && !into.isEmpty())) {
                    break;
                }
                if (heldBegin != null && heldBegin.length() > 0) {
                    into.add(heldBegin);
                    room -= heldBegin.length();
                    if (alone) {
                        return readUpTo(from, sequence, null);
                    }
                }
                heldBegin = null;
                into.add(entry);
                room = alone ? -1 : room - entry.length();
            }
        }
        // After a restart from a cursor past a held BEGIN, the consumer would not get that BEGIN. So the cursor passes
        // one only if its transaction fills the buffer.
        boolean fillsBuffer = changeBuffer.isFull() && sequence == ring.end() && Math.max(begin, from) == ring.first();
        if (heldBegin == null || fillsBuffer) {
            return readUpTo(from, sequence, heldBegin == null ? null : heldBegin.detached());
        }
        return begin < 0 ? read : readUpTo(from, begin, null);
    }

    private boolean wants(EncodedChange entry) {
        return entry.length() > 0
                && (filterText.isEmpty() || entry.tables().isEmpty() || filter.acceptsAny(entry.tables()));
    }

    private void passOver(IndexedCursor end) {
        read = end;
        if (outstanding.isEmpty()) {
            acked = end;
        } else {
            outstanding.add(new Outstanding(outstanding.removeLast().id(), end));
        }
    }

    private void confirm(GroupCursor groupCursor) {
        acked = acked.orLater(groupCursor);
        read = read.orLater(groupCursor);
    }
}
