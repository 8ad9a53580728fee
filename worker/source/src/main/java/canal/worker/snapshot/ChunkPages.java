package canal.worker.snapshot;

import canal.worker.bytes.ArrayPool;
import canal.worker.row.RowsEvent;
import canal.worker.row.SnapshotEventBuilder;
import canal.worker.row.TableLayout;
import java.util.ArrayList;
import java.util.List;

/**
 * The bytes of one chunk while it waits for its turn. They lie in pages that later chunks use again: a chunk outlives a
 * young collection, and as garbage in the old generation chunks would cause several full collections a second.
 *
 * <p>One thread fills it, and then another reads it. One that is never released is simply collected.
 */
final class ChunkPages {
    private static final int PAGE_BYTES = 32 * 1024;

    /** A larger event is not copied, since its row may be so huge that it fits in memory only once more. */
    private static final int MAX_EVENT_BYTES = 256 * 1024;

    private final ArrayPool pool;
    private final List<byte[]> pages = new ArrayList<>();
    private int length;

    /** @param pool from {@link #newPool} */
    ChunkPages(ArrayPool pool) {
        this.pool = pool;
    }

    static ArrayPool newPool() {
        return new ArrayPool(PAGE_BYTES);
    }

    /** Takes the builder's rows. */
    ChunkEvent keep(SnapshotEventBuilder builder, TableLayout layout, int rows, List<String> lastKey) {
        int start = length;
        int size = builder.size();
        if (size > MAX_EVENT_BYTES) {
            return new ChunkEvent(builder.take(), rows, lastKey);
        }
        builder.drainTo(this::append);
        return new ChunkEvent(() -> SnapshotEventBuilder.eventOf(copy(start, size), layout), size, rows, lastKey);
    }

    /** @param part as a builder has made it, and not narrowed to some of its rows */
    ChunkEvent keep(ChunkEvent part) {
        int start = length;
        int size = part.size();
        if (size > MAX_EVENT_BYTES) {
            return part;
        }
        RowsEvent event = part.event();
        TableLayout layout = event.layout();
        append(event.body(), size);
        return new ChunkEvent(
                () -> SnapshotEventBuilder.eventOf(copy(start, size), layout), size, part.rows(), part.lastKey());
    }

    /** Its events cannot be got afterwards. Those that have been are copies, and stay valid. */
    void release() {
        pages.forEach(pool::giveBack);
        pages.clear();
    }

    private void append(byte[] bytes, int count) {
        for (int done = 0; done < count; ) {
            int offset = length % PAGE_BYTES;
            if (offset == 0) {
                pages.add(pool.take());
            }
            int piece = Math.min(count - done, PAGE_BYTES - offset);
            System.arraycopy(bytes, done, pages.getLast(), offset, piece);
            done += piece;
            length += piece;
        }
    }

    private byte[] copy(int start, int size) {
        byte[] bytes = new byte[size];
        for (int done = 0; done < size; ) {
            int offset = (start + done) % PAGE_BYTES;
            int piece = Math.min(size - done, PAGE_BYTES - offset);
            System.arraycopy(pages.get((start + done) / PAGE_BYTES), offset, bytes, done, piece);
            done += piece;
        }
        return bytes;
    }
}
