package canal.worker.row.value;

import canal.worker.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/** FLOAT and DOUBLE as Java prints them, through a reused builder. */
final class Floats {
    private final StringBuilder text = new StringBuilder(32);
    private @Nullable ExactDecimals exact;

    void writeFloat(float value, ByteWriter out) {
        text.append(value);
        drain(out);
    }

    void writeDouble(double value, ByteWriter out) {
        text.append(value);
        drain(out);
    }

    /** As {@link #writeDouble}, but with all of its digits where that would use an exponent. */
    void writeWithoutExponent(double value, ByteWriter out) {
        double size = Math.abs(value);
        if (size == 0 || (size >= 1e-3 && size < 1e7)) {
            writeDouble(value, out);
            return;
        }
        if (exact == null) {
            exact = new ExactDecimals();
        }
        exact.write(value, out);
    }

    private void drain(ByteWriter out) {
        int at = out.extend(text.length());
        byte[] target = out.array();
        for (int i = 0; i < text.length(); i++) {
            target[at + i] = (byte) text.charAt(i);
        }
        text.setLength(0);
    }
}
