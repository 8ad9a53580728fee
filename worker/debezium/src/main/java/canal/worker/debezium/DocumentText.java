package canal.worker.debezium;

import canal.worker.bytes.ByteWriter;

/** Respells a JSON column's text as Debezium prints it from the binlog: with no spaces, and with its own escapes. */
final class DocumentText {
    private static final int UNICODE_ESCAPE_BYTES = 6;

    private DocumentText() {}

    /** Works in place, on the text at the end of the writer. */
    static void compactFrom(int start, ByteWriter out) {
        byte[] text = out.array();
        int end = out.length();
        int to = start;
        boolean inString = false;

        for (int at = start; at < end; at++) {
            byte next = text[at];
            if (inString && next == '\\') {
                if (text[at + 1] == 'u') {
                    to = respellEscape(text, at, to);
                    at += UNICODE_ESCAPE_BYTES - 1;
                    continue;
                }
                text[to++] = next;
                next = text[++at];
            } else if (next == '"') {
                inString = !inString;
            } else if (!inString && next == ' ') {
                continue;
            }
            text[to++] = next;
        }
        out.truncate(to);
    }

    /** No character up to U+00A0, which are all that come escaped, gets longer. */
    private static int respellEscape(byte[] text, int from, int start) {
        int character = Character.digit(text[from + 4], 16) << 4 | Character.digit(text[from + 5], 16);
        int to = start;
        if (character == '\b' || character == '\f') {
            text[to++] = '\\';
            text[to++] = (byte) (character == '\b' ? 'b' : 'f');
        } else if (character < ' ') {
            System.arraycopy(text, from, text, to, UNICODE_ESCAPE_BYTES);
            to += UNICODE_ESCAPE_BYTES;
            text[to - 1] = (byte) Character.toUpperCase(text[to - 1]);
        } else {
            if (character >= 0x80) {
                text[to++] = (byte) 0xC2;
            }
            text[to++] = (byte) character;
        }
        return to;
    }
}
