package canal.worker.sink.postgresql.rows;

import canal.worker.bytes.ArrayPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The lines of a group's rows. They are copies, so that the change buffer need not keep its many small objects. */
final class RowPages {
    private static final int PAGE_BYTES = 128 * 1024;

    /** A line that is longer than this gets an array of its own, so that no page has much unused room. */
    private static final int MAX_PAGED_BYTES = PAGE_BYTES / 4;

    /** The heap may have no room for a copy of a longer one. */
    private static final int MAX_COPIED_BYTES = 1024 * 1024;

    private final ArrayPool pool;
    private final List<byte[]> arrays = new ArrayList<>();
    private final List<byte[]> pooled = new ArrayList<>();
    private byte[] page = {};
    private int pageNumber;
    private int filled;
    private boolean borrows;

    RowPages(ArrayPool pool) {
        this.pool = pool;
    }

    static ArrayPool newPool() {
        return new ArrayPool(PAGE_BYTES);
    }

    /** Returns the number of its array in the upper half, and its offset there in the lower. */
    long add(byte[] bytes, int start, int size) {
        if (size > MAX_COPIED_BYTES) {
            borrows = true;
            arrays.add(bytes);
            return place(arrays.size() - 1, start);
        }
        if (size > MAX_PAGED_BYTES) {
            arrays.add(Arrays.copyOfRange(bytes, start, start + size));
            return place(arrays.size() - 1, 0);
        }
        if (size > page.length - filled) {
            page = pool.take();
            pageNumber = arrays.size();
            filled = 0;
            arrays.add(page);
            pooled.add(page);
        }
        System.arraycopy(bytes, start, page, filled, size);
        filled += size;
        return place(pageNumber, filled - size);
    }

    byte[] array(long place) {
        return arrays.get((int) (place >>> Integer.SIZE));
    }

    /** Whether a line still lies in its batch, and so must be sent before that is given back. */
    boolean borrows() {
        return borrows;
    }

    /** No line may be read afterwards. */
    void free() {
        pooled.forEach(pool::giveBack);
        pooled.clear();
        arrays.clear();
    }

    private static long place(int array, int offset) {
        return (long) array << Integer.SIZE | offset;
    }
}
