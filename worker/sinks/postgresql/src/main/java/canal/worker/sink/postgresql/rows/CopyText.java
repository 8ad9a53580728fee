package canal.worker.sink.postgresql.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.Bytes;

/** The escapes of COPY's text format. */
final class CopyText {
    /** What a bytea begins with, escaped. */
    static final byte[] HEX_PREFIX = "\\\\x".getBytes(US_ASCII);

    private static final byte[] DIGITS = "0123456789abcdef".getBytes(US_ASCII);

    // For looking at eight bytes at once.
    private static final long ONES = 0x0101_0101_0101_0101L;
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

    private CopyText() {}

    /** Where the tab or the newline after a cell is. */
    static int endOfCell(byte[] bytes, int from) {
        int at = from;
        while (at <= bytes.length - Long.BYTES) {
            long found = below(Bytes.word(bytes, at), '\n' + 1);
            at += Long.numberOfTrailingZeros(found) / Byte.SIZE;
            if (found != 0) {
                break;
            }
        }
        while (bytes[at] != '\t' && bytes[at] != '\n') {
            at++;
        }
        return at;
    }

    /** Where the first backslash is, or {@code to}. */
    static int nextEscape(byte[] bytes, int from, int to) {
        int at = from;
        while (at <= to - Long.BYTES && backslashes(Bytes.word(bytes, at)) == 0) {
            at += Long.BYTES;
        }
        while (at < to && bytes[at] != '\\') {
            at++;
        }
        return at;
    }

    /** Its lowest set bit is in the first byte that is below the limit. */
    private static long below(long word, int limit) {
        return (word - ONES * limit) & ~word & HIGH_BITS;
    }

    private static long backslashes(long word) {
        return below(word ^ (ONES * '\\'), 1);
    }

    static void mark(byte letter, ByteWriter out) {
        out.put('\\');
        out.put(letter);
    }

    /** Escapes what has been written from there on, and returns whether it holds a NUL, which no escape helps. */
    static boolean escapeFrom(int start, ByteWriter out) {
        byte[] bytes = out.array();
        int from = out.length();
        int escapes = 0;
        boolean nul = false;
        int plain = start;
        while (plain <= from - Long.BYTES) {
            long word = Bytes.word(bytes, plain);
            if ((below(word, '\r' + 1) | backslashes(word)) != 0) {
                break;
            }
            plain += Long.BYTES;
        }
        for (int at = plain; at < from; at++) {
            if (bytes[at] == '\\' || (bytes[at] & 0xF0) == 0) {
                escapes += letterOf(bytes[at]) == 0 ? 0 : 1;
                nul |= bytes[at] == 0;
            }
        }
        out.extend(escapes);
        bytes = out.array();
        // Backwards, so that nothing is overwritten before it has been read.
        for (int to = out.length(); from < to; ) {
            byte letter = letterOf(bytes[--from]);
            if (letter == 0) {
                bytes[--to] = bytes[from];
            } else {
                bytes[--to] = letter;
                bytes[--to] = '\\';
            }
        }
        return nul;
    }

    /** Turns what has been written from there on into hex. */
    static void hexFrom(int start, ByteWriter out) {
        int from = out.length();
        out.extend(from - start);
        byte[] bytes = out.array();
        for (int to = out.length(); from > start; ) {
            int value = bytes[--from];
            bytes[--to] = DIGITS[value & 0xF];
            bytes[--to] = DIGITS[value >> 4 & 0xF];
        }
    }

    static byte unescaped(byte letter) {
        return switch (letter) {
            case 't' -> '\t';
            case 'n' -> '\n';
            case 'r' -> '\r';
            default -> letter;
        };
    }

    private static byte letterOf(byte value) {
        return switch (value) {
            case '\\' -> '\\';
            case '\t' -> 't';
            case '\n' -> 'n';
            case '\r' -> 'r';
            default -> 0;
        };
    }
}
