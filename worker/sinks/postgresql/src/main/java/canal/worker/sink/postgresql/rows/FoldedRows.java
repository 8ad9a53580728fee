package canal.worker.sink.postgresql.rows;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Some changes of one table, with at most one entry for each row, so that they can be sent in any order. The entries
 * lie in one array, since objects would live long enough to be copied by the garbage collector.
 */
@SuppressWarnings("EnumOrdinal")
final class FoldedRows {
    /** What an entry takes with its share of the index. */
    static final int ENTRY_BYTES = 48;

    private static final int MIN_ENTRIES = 4;

    // An entry is four numbers. The first is its hash and its origin, and the second its length, count and effect.
    private static final int SIZES = 1;
    private static final int PLACE = 2;
    private static final int MICROS = 3;
    private static final int WIDTH = 4;
    private static final int EFFECT_BITS = 3;

    final BoundTable table;
    private final RowPages pages;
    private long[] entries;

    /** Open addressing. Each is an entry's number plus one, or 0. */
    private int[] slots;

    private int size;

    FoldedRows(BoundTable table, RowPages pages, int expected) {
        this.table = table;
        this.pages = pages;
        allocate(new long[Math.max(MIN_ENTRIES, expected) * WIDTH]);
    }

    int size() {
        return size;
    }

    /** The entry of the row with this one's identity, or -1. */
    int find(Row row, int hash) {
        for (int slot = hash & (slots.length - 1); slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
            int entry = slots[slot] - 1;
            if (hash(entry) == hash && row(entry).hasSameCells(table.identity, row)) {
                return entry;
            }
        }
        return -1;
    }

    /** It reads no line, so it still works once the pages are free. */
    boolean mayHold(int hash) {
        for (int slot = hash & (slots.length - 1); slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
            if (hash(slots[slot] - 1) == hash) {
                return true;
            }
        }
        return false;
    }

    /** Returns a new entry, which is then {@linkplain #set set}. */
    int add(int hash, int origin) {
        if (size * WIDTH == entries.length) {
            allocate(Arrays.copyOf(entries, 2 * entries.length));
        }
        entries[size * WIDTH] = (long) origin << Integer.SIZE | Integer.toUnsignedLong(hash);
        index(size);
        return size++;
    }

    void set(int entry, Effect effect, Row row, long micros) {
        int at = entry * WIDTH;
        entries[at + SIZES] = (long) row.size() << Integer.SIZE | 1 << EFFECT_BITS | effect.ordinal();
        entries[at + PLACE] = pages.add(row);
        entries[at + MICROS] = micros;
    }

    /** Changes the number of equal rows that it stands for. With none, its changes have cancelled each other. */
    void addToCount(int entry, int more) {
        entries[entry * WIDTH + SIZES] += (long) more << EFFECT_BITS;
    }

    int count(int entry) {
        return (int) entries[entry * WIDTH + SIZES] >>> EFFECT_BITS;
    }

    int hash(int entry) {
        return (int) entries[entry * WIDTH];
    }

    int origin(int entry) {
        return (int) (entries[entry * WIDTH] >>> Integer.SIZE);
    }

    Effect effect(int entry) {
        return Effect.ALL[(int) entries[entry * WIDTH + SIZES] & ((1 << EFFECT_BITS) - 1)];
    }

    int length(int entry) {
        return (int) (entries[entry * WIDTH + SIZES] >>> Integer.SIZE);
    }

    long micros(int entry) {
        return entries[entry * WIDTH + MICROS];
    }

    Row row(int entry) {
        long place = entries[entry * WIDTH + PLACE];
        return Row.at(pages.array(place), (int) place, table.columns.size());
    }

    /** The bytes of these entries' lines, each as often as it counts. */
    long length(BitSet chosen) {
        long length = 0;
        for (int entry = chosen.nextSetBit(0); entry >= 0; entry = chosen.nextSetBit(entry + 1)) {
            length += (long) length(entry) * count(entry);
        }
        return length;
    }

    /** Views of those lines, with neighbours joined. */
    List<ByteBuffer> lines(BitSet chosen) {
        var lines = new ArrayList<ByteBuffer>();
        long start = 0;
        int length = 0;
        for (int entry = chosen.nextSetBit(0); entry >= 0; entry = chosen.nextSetBit(entry + 1)) {
            long place = entries[entry * WIDTH + PLACE];
            for (int left = count(entry); left > 0; left--) {
                if (place != start + length) {
                    addView(start, length, lines);
                    start = place;
                    length = 0;
                }
                length += length(entry);
            }
        }
        addView(start, length, lines);
        return lines;
    }

    private void addView(long place, int length, List<ByteBuffer> lines) {
        if (length > 0) {
            lines.add(ByteBuffer.wrap(pages.array(place), (int) place, length));
        }
    }

    private void allocate(long[] larger) {
        entries = larger;
        slots = new int[Integer.highestOneBit(3 * larger.length / WIDTH)];
        for (int entry = 0; entry < size; entry++) {
            index(entry);
        }
    }

    private void index(int entry) {
        int slot = hash(entry) & (slots.length - 1);
        while (slots[slot] != 0) {
            slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = entry + 1;
    }
}
