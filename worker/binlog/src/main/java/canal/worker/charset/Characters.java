package canal.worker.charset;

import canal.worker.bytes.ByteWriter;

/** Cuts and writes text in a column's own character set. */
public final class Characters {
    private Characters() {}

    /** Appends a letter, a digit or an asterisk, which every character set has at its ASCII code. */
    public static void putAscii(CharacterSet charset, int character, ByteWriter out) {
        if (charset.name().equals("utf16le")) {
            out.putLittleEndian(character, 2);
        } else {
            out.putBigEndian(character, minBytes(charset));
        }
    }

    /** The bytes that such a character takes. */
    public static int minBytes(CharacterSet charset) {
        return switch (charset.name()) {
            case "ucs2", "utf16", "utf16le" -> 2;
            case "utf32" -> 4;
            default -> 1;
        };
    }

    /** Where the first characters of a text end, counted as the server's LEFT counts them. */
    public static int endOfFirst(int count, CharacterSet charset, byte[] text, int from, int to) {
        int at = from;
        for (int taken = 0; taken < count && at < to; taken++) {
            at += size(charset, text, at, to);
        }
        return Math.min(at, to);
    }

    private static int size(CharacterSet charset, byte[] text, int at, int to) {
        int lead = text[at] & 0xFF;
        int next = at + 1 < to ? text[at + 1] & 0xFF : 0;
        return switch (charset.name()) {
            case "utf8mb3", "utf8mb4" -> lead < 0xC0 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
            case "ucs2", "utf32" -> minBytes(charset);
            case "utf16" -> Character.isHighSurrogate((char) (lead << Byte.SIZE)) ? 4 : 2;
            case "utf16le" -> Character.isHighSurrogate((char) (next << Byte.SIZE)) ? 4 : 2;
            // Between its two ranges of lead bytes lie the half-width kana.
            case "sjis", "cp932" -> lead <= 0x80 || (lead >= 0xA0 && lead < 0xE0) ? 1 : 2;
            case "ujis", "eucjpms" -> lead < 0x80 ? 1 : lead == 0x8F ? 3 : 2;
            case "gb18030" -> lead <= 0x80 ? 1 : next >= '0' && next <= '9' ? 4 : 2;
            default -> lead <= 0x80 ? 1 : charset.maxBytesPerCharacter();
        };
    }
}
