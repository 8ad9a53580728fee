package canal.worker.sink.parallel;

import java.util.Arrays;

/**
 * What one change touches, as {@linkplain KeyHash hashes}. Two that collide by chance only cost speed. One object is
 * filled again for each change.
 */
public final class Footprint {
    /** A value that is not known, or that a collation may take for any other. */
    public static final long ANY = 0;

    enum Use {
        ROW,
        FREES,
        TAKES
    }

    private Use[] uses = new Use[4];
    private long[] scopes = new long[4];
    private long[] values = new long[4];
    private int size;

    /**
     * Changes of one row keep their order. The log names a row by its stored key, so exact bytes do, under any collation.
     * A table with no key counts as one row.
     */
    public void row(long key) {
        add(Use.ROW, key, ANY);
    }

    /** The change gives up a value of a unique index. */
    public void frees(long index, long value) {
        add(Use.FREES, index, value);
    }

    /** The change needs a value of a unique index, and so must follow any that frees it. */
    public void takes(long index, long value) {
        add(Use.TAKES, index, value);
    }

    public void clear() {
        size = 0;
    }

    int size() {
        return size;
    }

    Use use(int index) {
        return uses[index];
    }

    long scope(int index) {
        return scopes[index];
    }

    long value(int index) {
        return values[index];
    }

    private void add(Use use, long scope, long value) {
        if (size == uses.length) {
            uses = Arrays.copyOf(uses, 2 * size);
            scopes = Arrays.copyOf(scopes, 2 * size);
            values = Arrays.copyOf(values, 2 * size);
        }
        uses[size] = use;
        scopes[size] = scope;
        values[size++] = value;
    }
}
