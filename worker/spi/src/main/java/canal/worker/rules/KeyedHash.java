package canal.worker.rules;

import canal.worker.bytes.Bytes;
import javax.crypto.Mac;
import javax.crypto.ShortBufferException;

/** HMAC-SHA256 of bytes, and a permutation of the integers that is built on it. It belongs to one thread. */
final class KeyedHash {
    static final int BYTES = 32;

    /** The bits of each integer type, signed and unsigned. No value leaves the smallest type that holds it. */
    private static final int[] WIDTHS = {0, 7, 8, 15, 16, 23, 24, 31, 32, 63, 64};

    private static final int ROUNDS = 10;

    /** No UTF-8 text starts with it, so the hash of a text column cannot be used to work a round out. */
    private static final byte ROUND_MARK = (byte) 0xFF;

    private final Mac mac;
    private final byte[] digest = new byte[BYTES];

    KeyedHash(HashKey key) {
        mac = key.newMac();
    }

    /** Valid until the next call. */
    byte[] of(byte[] bytes, int from, int to) {
        mac.update(bytes, from, to - from);
        return finish();
    }

    /**
     * Another integer of the same sign and size. No two give the same, and the result does not depend on the column's type,
     * so keys stay apart and still match after an ALTER widens them. It leaves 0 and -1 as they are.
     */
    long permute(long value, boolean unsigned) {
        return value < 0 && !unsigned ? ~permute(~value) : permute(value);
    }

    private long permute(long magnitude) {
        if (magnitude == 0) {
            return 0;
        }
        int range = 1;
        while (WIDTHS[range] < bits(magnitude)) {
            range++;
        }
        // A permutation of all numbers up to this width is repeated until it gives one that no narrower type holds.
        long result = magnitude;
        do {
            result = feistel(result, WIDTHS[range]);
        } while (bits(result) <= WIDTHS[range - 1]);
        return result;
    }

    private long feistel(long input, int width) {
        long low = (1L << (width / 2)) - 1;
        long high = (-1L >>> (Long.SIZE - width)) & ~low;
        long value = input;
        for (int round = 0; round < ROUNDS; round++) {
            long kept = value & (round % 2 == 0 ? low : high);
            mac.update(ROUND_MARK);
            mac.update((byte) width);
            mac.update((byte) round);
            for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
                mac.update((byte) (kept >>> shift));
            }
            value ^= Bytes.littleEndian(finish(), 0, Long.BYTES) & (round % 2 == 0 ? high : low);
        }
        return value;
    }

    private byte[] finish() {
        try {
            mac.doFinal(digest, 0);
            return digest;
        } catch (ShortBufferException e) {
            throw new IllegalStateException("SHA-256 gives " + BYTES + " bytes", e);
        }
    }

    private static int bits(long magnitude) {
        return Long.SIZE - Long.numberOfLeadingZeros(magnitude);
    }
}
