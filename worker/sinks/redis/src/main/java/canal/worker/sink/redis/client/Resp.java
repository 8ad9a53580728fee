package canal.worker.sink.redis.client;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.DecimalDigits;

/** Writes commands as they go over the wire, so that a row's bytes are written once and then only copied. */
public final class Resp {
    /** Of a string with fewer than ten bytes. */
    private static final int SHORT_HEADER = "$0\r\n".length();

    private Resp() {}

    /** Begins a command with that many words, its name included. */
    public static void command(int words, ByteWriter out) {
        out.put('*');
        DecimalDigits.unsigned(words, out);
        endLine(out);
    }

    /** Words to append as they are. */
    public static byte[] words(String... raw) {
        var out = new ByteWriter();
        for (String word : raw) {
            word(word, out);
        }
        return out.toByteArray();
    }

    public static void word(String raw, ByteWriter out) {
        byte[] bytes = Raw.bytes(raw);
        word(bytes, bytes.length, out);
    }

    public static void word(ByteWriter bytes, ByteWriter out) {
        word(bytes.array(), bytes.length(), out);
    }

    /** Begins a word whose length is not known yet. Append its bytes, and give the result to {@link #endWord}. */
    public static int beginWord(ByteWriter out) {
        return out.extend(SHORT_HEADER);
    }

    public static void endWord(int begun, ByteWriter out) {
        int length = out.length() - begun - SHORT_HEADER;
        int digits = length < 10 ? 1 : DecimalDigits.count(length);
        if (digits > 1) {
            out.shift(begun + SHORT_HEADER, digits - 1);
        }
        byte[] bytes = out.array();
        bytes[begun] = '$';
        for (int at = begun + digits, rest = length; at > begun; at--, rest /= 10) {
            bytes[at] = (byte) ('0' + rest % 10);
        }
        bytes[begun + digits + 1] = '\r';
        bytes[begun + digits + 2] = '\n';
        endLine(out);
    }

    private static void word(byte[] bytes, int length, ByteWriter out) {
        out.put('$');
        DecimalDigits.unsigned(length, out);
        endLine(out);
        out.put(bytes, 0, length);
        endLine(out);
    }

    private static void endLine(ByteWriter out) {
        int at = out.extend(2);
        out.array()[at] = '\r';
        out.array()[at + 1] = '\n';
    }
}
