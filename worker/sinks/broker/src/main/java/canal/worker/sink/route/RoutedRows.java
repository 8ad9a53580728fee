package canal.worker.sink.route;

import canal.worker.bytes.ByteWriter;
import canal.worker.row.RowOperation;
import java.util.Arrays;

/** The rows of one event with their partitions and keys, in arrays that the next event uses again. */
final class RoutedRows {
    private static final int FIRST_CAPACITY = 64;

    /** Past this, the arrays of a huge event are not kept. */
    private static final int KEPT_CAPACITY = 16 * 1024;

    /** The keys, one after another. The caller appends a row's key before it adds the row. */
    final ByteWriter keys = new ByteWriter();

    // In the order of adding.
    private int[] offsets = new int[FIRST_CAPACITY];
    private int[] keyEnds = new int[FIRST_CAPACITY];
    private RowOperation[] operations = new RowOperation[FIRST_CAPACITY];

    // In the order of sending: each row's partition above its number, and its offset.
    private long[] order = new long[FIRST_CAPACITY];
    private int[] orderedOffsets = new int[FIRST_CAPACITY];

    private int count;

    void clear() {
        count = 0;
        keys.reset();
        if (order.length > KEPT_CAPACITY) {
            resize(FIRST_CAPACITY);
        }
    }

    void add(int offset, RowOperation operation, int partition, int keyEnd) {
        if (count == order.length) {
            resize(2 * count);
        }
        offsets[count] = offset;
        operations[count] = operation;
        keyEnds[count] = keyEnd;
        order[count] = (long) partition << Integer.SIZE | count;
        count++;
    }

    /** Orders the rows by partition, and within one as they were added. The getters then take an index in that order. */
    void sort() {
        Arrays.sort(order, 0, count);
        for (int i = 0; i < count; i++) {
            orderedOffsets[i] = offsets[(int) order[i]];
        }
    }

    int count() {
        return count;
    }

    int[] offsets() {
        return orderedOffsets;
    }

    int partition(int index) {
        return (int) (order[index] >> Integer.SIZE);
    }

    RowOperation operation(int index) {
        return operations[(int) order[index]];
    }

    int keyStart(int index) {
        int row = (int) order[index];
        return row == 0 ? 0 : keyEnds[row - 1];
    }

    /** 0 if it has no key. */
    int keyLength(int index) {
        return keyEnds[(int) order[index]] - keyStart(index);
    }

    boolean mayShareMessage(int one, int other) {
        return partition(one) == partition(other)
                && operation(one) == operation(other)
                && keyLength(one) == 0
                && keyLength(other) == 0;
    }

    private void resize(int capacity) {
        offsets = Arrays.copyOf(offsets, capacity);
        keyEnds = Arrays.copyOf(keyEnds, capacity);
        operations = Arrays.copyOf(operations, capacity);
        order = Arrays.copyOf(order, capacity);
        orderedOffsets = new int[capacity];
    }
}
