package canal.worker.debezium.connect;

import canal.worker.bytes.ByteWriter;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Turns the bytes at the end of a writer into text, in place. Each works backwards, so it overwrites only what it has read. */
public enum BinaryText {
    BASE64("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"),
    BASE64_URL_SAFE("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"),
    HEX("0123456789abcdef");

    @SuppressWarnings("ImmutableEnumChecker") // Never written.
    private final byte[] digits;

    BinaryText(String digits) {
        this.digits = digits.getBytes(StandardCharsets.US_ASCII);
    }

    public void encodeFrom(int start, ByteWriter out) {
        if (this == HEX) {
            hex(start, out);
        } else {
            base64(start, out);
        }
    }

    private void hex(int start, ByteWriter out) {
        int length = out.length() - start;
        out.extend(length);
        byte[] bytes = out.array();
        for (int i = length - 1; i >= 0; i--) {
            int next = bytes[start + i];
            bytes[start + 2 * i] = digits[(next >> 4) & 15];
            bytes[start + 2 * i + 1] = digits[next & 15];
        }
    }

    private void base64(int start, ByteWriter out) {
        int length = out.length() - start;
        int groups = Math.ceilDiv(length, 3);
        int padding = 3 * groups - length;
        int end = out.extend(4L * groups - length);
        byte[] bytes = out.array();
        Arrays.fill(bytes, end, end + padding, (byte) 0);
        for (int group = groups - 1; group >= 0; group--) {
            int from = start + 3 * group;
            int bits = (bytes[from] & 0xFF) << 16 | (bytes[from + 1] & 0xFF) << 8 | (bytes[from + 2] & 0xFF);
            int to = start + 4 * group;
            bytes[to] = digits[bits >> 18];
            bytes[to + 1] = digits[(bits >> 12) & 63];
            bytes[to + 2] = digits[(bits >> 6) & 63];
            bytes[to + 3] = digits[bits & 63];
        }
        Arrays.fill(bytes, out.length() - padding, out.length(), (byte) '=');
    }
}
