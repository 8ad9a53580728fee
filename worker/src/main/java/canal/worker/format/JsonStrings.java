package canal.worker.format;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.JsonEscapes;

/** Writes strings for flat messages. */
final class JsonStrings {
    private JsonStrings() {}

    static byte[] quoted(String text) {
        return Fragment.of(out -> write(text, out));
    }

    static void write(String text, ByteWriter out) {
        out.put('"');
        int start = out.length();
        out.putUtf8(text);
        JsonEscapes.MESSAGE.escapeFrom(start, out);
        out.put('"');
    }
}
