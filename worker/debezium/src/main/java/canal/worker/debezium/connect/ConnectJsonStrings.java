package canal.worker.debezium.connect;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.Bytes;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Escapes strings exactly as Connect's JSON converter does, with upper-case hex and a pair of escapes for a character
 * beyond U+FFFF. A key's bytes choose its partition, so an equivalent spelling would not do.
 */
public final class ConnectJsonStrings {
    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int UNICODE_ESCAPE_BYTES = 6;
    private static final byte[] HEX = "0123456789ABCDEF".getBytes(StandardCharsets.US_ASCII);

    /** By byte: the letter of its short escape, or 0. */
    private static final byte[] LETTERS = new byte[256];

    /** By byte: how many bytes its escape adds. */
    private static final byte[] GROWTH = new byte[256];

    static {
        Arrays.fill(GROWTH, 0, ' ', (byte) (UNICODE_ESCAPE_BYTES - 1));
        Arrays.fill(GROWTH, 0xF0, 0x100, (byte) (2 * UNICODE_ESCAPE_BYTES - 4));
        String shortened = "\"\\\n\r\t\b\f";
        for (int i = 0; i < shortened.length(); i++) {
            LETTERS[shortened.charAt(i)] = (byte) "\"\\nrtbf".charAt(i);
            GROWTH[shortened.charAt(i)] = 1;
        }
    }

    private ConnectJsonStrings() {}

    public static void write(String text, ByteWriter out) {
        out.put('"');
        int start = out.length();
        out.putUtf8(text);
        escapeFrom(start, out);
        out.put('"');
    }

    /** Escapes the valid UTF-8 at the end of a writer, in place. */
    public static void escapeFrom(int start, ByteWriter out) {
        int end = out.length();
        byte[] bytes = out.array();
        int first = endOfPlainWords(bytes, start, end);
        long growth = 0;
        for (int at = first; at < end; at++) {
            growth += GROWTH[bytes[at] & 0xFF];
        }
        if (growth > 0) {
            out.extend(growth);
            bytes = out.array();
            // Moved to the very end first, so that the escapes never overtake what is still to be read.
            int from = first + (int) growth;
            System.arraycopy(bytes, first, bytes, from, end - first);
            escape(bytes, from, first);
        }
    }

    private static void escape(byte[] bytes, int source, int target) {
        int from = source;
        int to = target;
        while (to < from) {
            int next = bytes[from++] & 0xFF;
            if (GROWTH[next] == 0) {
                bytes[to++] = (byte) next;
            } else if (LETTERS[next] != 0) {
                bytes[to++] = '\\';
                bytes[to++] = LETTERS[next];
            } else if (next < ' ') {
                to = unicodeEscape(next, bytes, to);
            } else {
                int character = (next & 7) << 18
                        | (bytes[from] & 63) << 12
                        | (bytes[from + 1] & 63) << 6
                        | (bytes[from + 2] & 63);
                from += 3;
                to = unicodeEscape(Character.highSurrogate(character), bytes, to);
                to = unicodeEscape(Character.lowSurrogate(character), bytes, to);
            }
        }
    }

    private static int unicodeEscape(int unit, byte[] bytes, int at) {
        bytes[at] = '\\';
        bytes[at + 1] = 'u';
        for (int i = 0; i < 4; i++) {
            bytes[at + 2 + i] = HEX[(unit >> (12 - 4 * i)) & 15];
        }
        return at + UNICODE_ESCAPE_BYTES;
    }

    /** Skips eight bytes at a time for as long as none of them needs an escape. */
    private static int endOfPlainWords(byte[] bytes, int from, int to) {
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            long word = Bytes.word(bytes, at);
            long suspects = below(word, ' ')
                    | below(word ^ ('"' * EACH_BYTE), 1)
                    | below(word ^ ('\\' * EACH_BYTE), 1)
                    | below(~word, 0x10);
            if (suspects != 0) {
                break;
            }
        }
        return at;
    }

    /** Not zero if any byte of the word is less than the bound. */
    private static long below(long word, int bound) {
        return (word - bound * EACH_BYTE) & ~word & HIGH_BITS;
    }
}
