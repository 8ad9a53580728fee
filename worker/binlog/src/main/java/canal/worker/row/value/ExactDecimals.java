package canal.worker.row.value;

import canal.worker.bytes.ByteWriter;

/** Writes all digits of a double, as {@code new BigDecimal(value).toPlainString()} does, with no allocation. */
final class ExactDecimals {
    private static final int MANTISSA_BITS = 52;
    private static final int MAX_DIGITS = 800;

    /** Ten times this fits a long. */
    private static final long MAX_FACTOR = 1L << 56;

    /** Lowest first. */
    private final byte[] digits = new byte[MAX_DIGITS];

    private int count;

    /** @param value finite, and not zero */
    void write(double value, ByteWriter out) {
        int exponent = Math.max(Math.getExponent(value), Double.MIN_EXPONENT) - MANTISSA_BITS;
        long mantissa = (long) Math.scalb(Math.abs(value), -exponent);
        int zeros = Long.numberOfTrailingZeros(mantissa);
        exponent += zeros;
        digits[0] = 1;
        count = 1;
        multiplyBy(mantissa >> zeros);
        // Dividing by two is multiplying by five and moving the point.
        int base = exponent < 0 ? 5 : 2;
        for (int left = Math.abs(exponent); left > 0; ) {
            long factor = 1;
            for (; left > 0 && factor <= MAX_FACTOR / base; left--) {
                factor *= base;
            }
            multiplyBy(factor);
        }
        if (value < 0) {
            out.put('-');
        }
        int scale = Math.max(0, -exponent);
        for (int i = Math.max(count - 1, scale); i >= 0; i--) {
            out.put('0' + (i < count ? digits[i] : 0));
            if (i == scale && scale > 0) {
                out.put('.');
            }
        }
    }

    private void multiplyBy(long factor) {
        long carry = 0;
        int i = 0;
        for (; i < count || carry > 0; i++) {
            carry += i < count ? digits[i] * factor : 0;
            digits[i] = (byte) (carry % 10);
            carry /= 10;
        }
        count = i;
    }
}
