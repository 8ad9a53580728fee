package canal.worker.binlog;

import java.util.Arrays;
import java.util.stream.LongStream;

/** An immutable set of positive numbers, as sorted closed ranges that neither overlap nor touch. */
final class IntervalSet {
    static final IntervalSet NONE = new IntervalSet(new long[0]);

    /** First, last, first, last and so on. The very last is not read, so that a set and its successors share the array. */
    private final long[] bounds;

    private final long highest;

    private IntervalSet(long[] bounds) {
        this(bounds, bounds.length == 0 ? 0 : bounds[bounds.length - 1]);
    }

    private IntervalSet(long[] bounds, long highest) {
        this.bounds = bounds;
        this.highest = highest;
    }

    /** The numbers in these ranges, given as first, last, first, last in any order. */
    static IntervalSet of(long[] ranges) {
        // With firsts and lasts sorted apart, a gap lies wherever a last falls short of the next first.
        long[] firsts = new long[ranges.length / 2];
        long[] lasts = new long[firsts.length];
        Arrays.setAll(firsts, i -> ranges[2 * i]);
        Arrays.setAll(lasts, i -> ranges[2 * i + 1]);
        Arrays.sort(firsts);
        Arrays.sort(lasts);
        LongStream.Builder merged = LongStream.builder();
        for (int i = 0; i < firsts.length; i++) {
            merged.add(firsts[i]);
            while (i + 1 < firsts.length && firsts[i + 1] - 1 <= lasts[i]) {
                i++;
            }
            merged.add(lasts[i]);
        }
        return new IntervalSet(merged.build().toArray());
    }

    IntervalSet with(long number) {
        if (bounds.length > 0 && highest == number - 1) {
            return new IntervalSet(bounds, number);
        }
        return union(new IntervalSet(new long[] {number, number}));
    }

    IntervalSet union(IntervalSet other) {
        return of(LongStream.concat(Arrays.stream(ranges()), Arrays.stream(other.ranges()))
                .toArray());
    }

    boolean contains(long number) {
        if (bounds.length == 0 || number > highest) {
            return false;
        }
        int found = Arrays.binarySearch(bounds, 0, bounds.length - 1, number);
        return found >= 0 || (-found - 1) % 2 == 1;
    }

    int size() {
        return bounds.length / 2;
    }

    int bytes() {
        return Long.BYTES * bounds.length;
    }

    long first(int range) {
        return bounds[2 * range];
    }

    long last(int range) {
        return range == size() - 1 ? highest : bounds[2 * range + 1];
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof IntervalSet intervals && Arrays.equals(ranges(), intervals.ranges());
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(ranges());
    }

    private long[] ranges() {
        long[] ranges = bounds.clone();
        if (ranges.length > 0) {
            ranges[ranges.length - 1] = highest;
        }
        return ranges;
    }
}
