package canal.worker.sink.parallel;

/** The footprints of changes that have not been committed, and whether another change must wait for them. */
final class Dependencies {
    private static final long SOME_VALUE = 2;

    /** An open-addressed set, in which 0 is a free slot. */
    private long[] slots = new long[1024];

    private int size;

    boolean holdUp(Footprint change) {
        for (int i = 0; i < change.size(); i++) {
            long scope = change.scope(i);
            long value = change.value(i);
            boolean waits = switch (change.use(i)) {
                case ROW -> has(scope);
                case FREES -> false;
                case TAKES ->
                    value == Footprint.ANY
                            ? has(freed(scope, SOME_VALUE))
                            : has(freed(scope, value)) || has(freed(scope, Footprint.ANY));
            };
            if (waits) {
                return true;
            }
        }
        return false;
    }

    /** A value that is taken needs no entry: only the row that holds it can free it. */
    void add(Footprint change) {
        for (int i = 0; i < change.size(); i++) {
            switch (change.use(i)) {
                case ROW -> put(change.scope(i));
                case FREES -> {
                    put(freed(change.scope(i), change.value(i)));
                    put(freed(change.scope(i), SOME_VALUE));
                }
                case TAKES -> {}
            }
        }
    }

    void addAll(Dependencies others) {
        for (long key : others.slots) {
            if (key != 0) {
                put(key);
            }
        }
    }

    private static long freed(long index, long value) {
        return KeyHash.mix(KeyHash.mix(KeyHash.START, index), value);
    }

    private boolean has(long key) {
        return slots[slotOf(key | 1)] != 0;
    }

    private void put(long key) {
        int slot = slotOf(key | 1);
        if (slots[slot] != 0) {
            return;
        }
        slots[slot] = key | 1;
        if (++size > slots.length / 2) {
            long[] old = slots;
            slots = new long[4 * old.length];
            for (long kept : old) {
                if (kept != 0) {
                    slots[slotOf(kept)] = kept;
                }
            }
        }
    }

    private int slotOf(long key) {
        int slot = (int) KeyHash.mix(0, key) & (slots.length - 1);
        while (slots[slot] != 0 && slots[slot] != key) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }
}
