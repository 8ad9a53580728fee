package canal.worker.snapshot;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The results of reads in the order in which the reads were handed out, with a place for each that is still running. It
 * is used under the fetcher's lock.
 *
 * <p>Its length adapts. It grows while the reader has to wait for results, and shrinks while results have to wait for the
 * reader. So a slow consumer costs the source no more connections, and the worker no more memory, than it needs.
 */
final class ResultQueue {
    private static final int MIN_LENGTH = 2;

    /** The place of one result. */
    static final class Slot {
        /** Null unless its read is part of a schedule. */
        final ScanSchedule.@Nullable Scheduled<ChunkRead> scheduled;

        /** The watermark of a read that had ended before this one, and all that follow it, began. */
        private final @Nullable LowWatermark floor;

        /** Slots whose reads share a chunk's memory have one number, and count as one towards the queue's length. */
        private final long group;

        private @Nullable FetchResult result;

        private Slot(ScanSchedule.@Nullable Scheduled<ChunkRead> scheduled, @Nullable LowWatermark floor, long group) {
            this.group = group;

            this.scheduled = scheduled;
            this.floor = floor;
        }
    }

    private final SnapshotSettings settings;
    private final int maxLength;
    private final List<Slot> slots = new ArrayList<>();

    /** Includes reads that have been dropped, since they hold memory until they end. */
    private final Set<Slot> running = new HashSet<>();

    private int length = MIN_LENGTH;
    private long groups;
    private @Nullable LowWatermark lastRemoved;

    ResultQueue(SnapshotSettings settings) {
        this.settings = settings;
        this.maxLength =
                settings.connections() == 1 ? MIN_LENGTH : SnapshotSettings.chunksInMemory(settings.connections());
    }

    /** How many reads are worth having under way. */
    int length() {
        return length;
    }

    /** @param streaming whether the results come from one query, so that more places would gain nothing */
    boolean hasRoom(boolean streaming) {
        var taken = new HashSet<Long>();
        slots.forEach(slot -> taken.add(slot.group));
        running.forEach(slot -> taken.add(slot.group));
        return slots.isEmpty()
                || (taken.size() < (streaming ? MIN_LENGTH : length)
                        && slots.stream().noneMatch(this::mustBeTakenFirst));
    }

    /** Whether a read that began now would have the memory for a huge row to itself. */
    boolean isQuiet() {
        return running.stream()
                .noneMatch(slot -> slots.contains(slot)
                        || (slot.scheduled != null && slot.scheduled.step().takesHugeRows()));
    }

    Slot begin(ScanSchedule.@Nullable Scheduled<ChunkRead> scheduled) {
        return begin(scheduled, groups++);
    }

    List<Slot> beginTogether(List<ScanSchedule.Scheduled<ChunkRead>> reads) {
        long group = groups++;
        return reads.stream().map(read -> begin(read, group)).toList();
    }

    /** Returns false if the read has been dropped meanwhile. */
    boolean end(Slot slot, @Nullable FetchResult result) {
        running.remove(slot);
        slot.result = result;
        return slots.contains(slot);
    }

    /** Adds a result that has had no place. */
    void add(FetchResult result) {
        end(begin(null), result);
    }

    void dropAfter(Slot slot) {
        slots.subList(slots.indexOf(slot) + 1, slots.size()).clear();
    }

    void dropFrom(Slot slot) {
        slots.subList(slots.indexOf(slot), slots.size()).clear();
    }

    void clear() {
        slots.clear();
    }

    boolean isEmpty() {
        return slots.isEmpty();
    }

    /** Null unless the first read has ended. */
    @Nullable
    FetchResult first() {
        return slots.isEmpty() ? null : slots.getFirst().result;
    }

    /** A watermark that is no later than that of any result from the first on, or null if none is known. */
    @Nullable
    LowWatermark floor() {
        return slots.isEmpty() ? null : slots.getFirst().floor;
    }

    void removeFirst() {
        Slot removed = slots.removeFirst();
        if (removed.result instanceof FetchResult.Fetched fetched) {
            lastRemoved = fetched.lowWatermark();
            if (fetched.findings() instanceof FetchFindings.Chunk chunk) {
                chunk.pages().release();
            }
        }
        if (!slots.isEmpty() && slots.getFirst().group == removed.group) {
            return;
        }
        if (first() == null) {
            length = Math.min(length + 1, maxLength);
        } else if (running.isEmpty()) {
            length = Math.max(length - 1, MIN_LENGTH);
        }
    }

    private Slot begin(ScanSchedule.@Nullable Scheduled<ChunkRead> scheduled, long group) {
        var slot = new Slot(scheduled, lastRemoved, group);
        slots.add(slot);
        running.add(slot);
        return slot;
    }

    private boolean mustBeTakenFirst(Slot slot) {
        return slot.result instanceof FetchResult.Fetched fetched
                && (fetched.findings() instanceof FetchFindings.View
                        || (fetched.findings() instanceof FetchFindings.Chunk chunk
                                && chunk.bytes() > 2L * settings.chunkBytes()));
    }
}
