package canal.worker.sink.parallel;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Hashes for a {@link Footprint}. The result for one column is the seed for the next, and {@code ANY} stays {@code ANY}. */
public final class KeyHash {
    /** The seed of a first column. */
    public static final long START = 0xCBF2_9CE4_8422_2325L;

    private static final long PRIME = 0x9E37_79B9_7F4A_7C15L;

    private KeyHash() {}

    public static long of(long seed, String name) {
        byte[] bytes = name.getBytes(UTF_8);
        return of(seed, bytes, 0, bytes.length);
    }

    /** For a value that is equal to no other spelling. */
    public static long of(long seed, byte[] bytes, int from, int to) {
        long hash = seed;
        for (int at = from; at < to; at++) {
            hash = mix(hash, bytes[at]);
        }
        return end(seed, hash);
    }

    /**
     * For text under a collation that tells the letters and digits of ASCII apart, and ignores at most their case and
     * whatever lies between them. Any other character may be equal to anything, as ß is to ss.
     */
    public static long ofText(long seed, byte[] bytes, int from, int to) {
        long hash = seed;
        for (int at = from; at < to; at++) {
            if (bytes[at] < 0) {
                return Footprint.ANY;
            }
            if (Character.isLetterOrDigit(bytes[at])) {
                hash = mix(hash, Character.toLowerCase(bytes[at]));
            }
        }
        return end(seed, hash);
    }

    static long mix(long hash, long more) {
        long mixed = (hash ^ more) * PRIME;
        return mixed ^ (mixed >>> Integer.SIZE);
    }

    private static long end(long seed, long hash) {
        return seed == Footprint.ANY ? Footprint.ANY : mix(hash, PRIME) | 1;
    }
}
