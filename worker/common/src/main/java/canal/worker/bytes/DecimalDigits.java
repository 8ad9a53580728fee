package canal.worker.bytes;

/** Writes integers in decimal, with no string in between. */
public final class DecimalDigits {
    private static final long[] POWERS_OF_TEN = new long[19];
    private static final byte[] PAIRS = new byte[200];

    /** Multiplying by it and shifting divides any int that is not negative by 100, exactly. */
    private static final long RECIPROCAL_OF_100 = 1_374_389_535;

    private static final int RECIPROCAL_BITS = 37;

    static {
        POWERS_OF_TEN[0] = 1;
        for (int i = 1; i < POWERS_OF_TEN.length; i++) {
            POWERS_OF_TEN[i] = POWERS_OF_TEN[i - 1] * 10;
        }
        for (int i = 0; i < 100; i++) {
            PAIRS[2 * i] = (byte) ('0' + i / 10);
            PAIRS[2 * i + 1] = (byte) ('0' + i % 10);
        }
    }

    private DecimalDigits() {}

    public static long powerOfTen(int exponent) {
        return POWERS_OF_TEN[exponent];
    }

    public static void signed(long value, ByteWriter out) {
        if (value < 0) {
            out.put('-');
        }
        unsigned(value < 0 ? -value : value, out);
    }

    /** Reads all 64 bits as magnitude. */
    public static void unsigned(long value, ByteWriter out) {
        if (value >= 0) {
            padded(value, count(value), out);
        } else {
            unsigned(Long.divideUnsigned(value, 10), out);
            padded(Long.remainderUnsigned(value, 10), 1, out);
        }
    }

    /** Writes exactly {@code width} digits of a value that is not negative, with leading zeros. */
    public static void padded(long value, int width, ByteWriter out) {
        int start = out.extend(width);
        byte[] bytes = out.array();
        int at = start + width;
        long rest = value;
        while (at - start >= 2) {
            // Until the second compiler has run, dividing a long is a call into the runtime.
            long quotient = rest <= Integer.MAX_VALUE ? (rest * RECIPROCAL_OF_100) >>> RECIPROCAL_BITS : rest / 100;
            int pair = (int) (rest - quotient * 100) * 2;
            rest = quotient;
            bytes[--at] = PAIRS[pair + 1];
            bytes[--at] = PAIRS[pair];
        }
        if (at > start) {
            bytes[start] = (byte) ('0' + (rest < 10 ? rest : rest % 10));
        }
    }

    /** The number of digits in a value that is not negative. */
    public static int count(long value) {
        // 1233 / 4096 is just under log10(2), so the estimate is right or one too low.
        int estimate = ((Long.SIZE - Long.numberOfLeadingZeros(value)) * 1233) >>> 12;
        return Math.max(1, value >= POWERS_OF_TEN[estimate] ? estimate + 1 : estimate);
    }
}
