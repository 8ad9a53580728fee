package canal.worker.sink.postgresql.rows;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Some changes of one table, with at most one entry for each row, so that they can be sent in any order. The entries
 * lie in one array, since objects would live long enough to be copied by the garbage collector.
 *
 * <p>If it is {@link #unread}, each entry is a block of inserted lines, and it has no index.
 */
@SuppressWarnings("EnumOrdinal")
final class FoldedRows {
    /** What an entry takes with its share of the index. */
    static final int ENTRY_BYTES = 48;

    private static final int MIN_ENTRIES = 4;

    /** Small enough to leave little of a page unused. */
    private static final int BLOCK_BYTES = 8 * 1024;

    /** A slot has an entry's number plus one in these bits, and above them a part of its hash, which saves most looks at it. */
    private static final int NUMBER_MASK = (1 << 24) - 1;

    // An entry is four numbers. The first is its hash and its origin, and the second its length, count and effect.
    private static final int SIZES = 1;
    private static final int PLACE = 2;
    private static final int MICROS = 3;
    private static final int WIDTH = 4;
    private static final int EFFECT_BITS = 3;

    final BoundTable table;
    final boolean unread;
    private final RowPages pages;
    private long[] entries;

    /** Open addressing, with 0 for a free slot. */
    private int[] slots;

    private int size;

    FoldedRows(BoundTable table, RowPages pages, int expected, boolean unread) {
        this.table = table;
        this.unread = unread;
        this.pages = pages;
        allocate(new long[Math.max(MIN_ENTRIES, expected) * WIDTH]);
    }

    int size() {
        return size;
    }

    /** The entry of the row with this one's identity, or -1. */
    int find(Row row, int hash) {
        for (int slot = hash & (slots.length - 1); slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
            int entry = (slots[slot] & NUMBER_MASK) - 1;
            if (((slots[slot] ^ hash) & ~NUMBER_MASK) == 0
                    && hash(entry) == hash
                    && row(entry).hasSameCells(table.identity, row)) {
                return entry;
            }
        }
        return -1;
    }

    /** It reads no line, so it still works once the pages are free. */
    boolean mayHold(int hash) {
        for (int slot = hash & (slots.length - 1); slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
            if (((slots[slot] ^ hash) & ~NUMBER_MASK) == 0 && hash((slots[slot] & NUMBER_MASK) - 1) == hash) {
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
        if (!unread) {
            index(size);
        }
        return size++;
    }

    void set(int entry, Effect effect, Row row, long micros) {
        set(entry, effect, row.array(), row.start(), row.size(), micros);
    }

    /** Adds whole lines without reading them. */
    void addUnread(Effect effect, int origin, byte[] lines, int start, int end, long micros) {
        for (int from = start; from < end; ) {
            int to = Math.min(from + BLOCK_BYTES, end);
            while (lines[to - 1] != '\n') {
                to++;
            }
            set(add(0, origin), effect, lines, from, to - from, micros);
            from = to;
        }
    }

    private void set(int entry, Effect effect, byte[] bytes, int start, int length, long micros) {
        int at = entry * WIDTH;
        entries[at + SIZES] = (long) length << Integer.SIZE | 1 << EFFECT_BITS | effect.ordinal();
        entries[at + PLACE] = pages.add(bytes, start, length);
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
        return row(entry, 0);
    }

    /** @param offset of the line within the entry's */
    Row row(int entry, int offset) {
        long place = entries[entry * WIDTH + PLACE];
        return Row.at(pages.array(place), (int) place + offset, table.width);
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
        slots = new int[unread ? 0 : Integer.highestOneBit(3 * larger.length / WIDTH)];
        for (int entry = 0; !unread && entry < size; entry++) {
            index(entry);
        }
    }

    private void index(int entry) {
        int slot = hash(entry) & (slots.length - 1);
        while (slots[slot] != 0) {
            slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = (hash(entry) & ~NUMBER_MASK) | (entry + 1);
    }
}
