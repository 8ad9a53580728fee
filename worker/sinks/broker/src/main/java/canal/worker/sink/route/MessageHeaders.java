package canal.worker.sink.route;

import canal.worker.bytes.ByteWriter;
import java.util.Arrays;

/** Headers that differ from row to row, as UTF-8 in one reused array. It belongs to one thread. */
public final class MessageHeaders {
    private final ByteWriter text = new ByteWriter();

    /** Where each name and each value starts. */
    private int[] starts = new int[2];

    private int parts;

    public void clear() {
        text.reset();
        parts = 0;
    }

    /** Begins a header, and returns the writer to which the caller appends its value. */
    public ByteWriter add(byte[] name) {
        if (parts == starts.length) {
            starts = Arrays.copyOf(starts, 2 * parts);
        }
        starts[parts++] = text.length();
        text.put(name);
        starts[parts++] = text.length();
        return text;
    }

    /** How many names and values there are. A name has an even number, and its value the next. */
    public int parts() {
        return parts;
    }

    public int length(int part) {
        return (part + 1 < parts ? starts[part + 1] : text.length()) - starts[part];
    }

    public void write(int part, ByteWriter out) {
        out.put(text.array(), starts[part], starts[part] + length(part));
    }
}
