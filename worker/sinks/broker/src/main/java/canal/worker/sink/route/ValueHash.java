package canal.worker.sink.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.value.StorageFormat;
import com.google.common.base.Utf8;

/** Hashes a value's text as Canal spells it, also where we deliver a better spelling, so that no key moves. */
final class ValueHash {
    private static final int DIGITS_PER_GROUP = 9;

    private final ByteWriter text = new ByteWriter();

    /** A value that is null or was not logged gives 0. */
    int of(RowImage image, Column column) {
        if (!image.has(column) || image.isNull(column)) {
            return 0;
        }
        text.reset();
        image.writeText(column, text);
        return hashOfString(text.array(), canalLength(column.format()));
    }

    /** What {@link String#hashCode} gives for that UTF-8. */
    static int hashOfString(byte[] utf8, int length) {
        if (!Utf8.isWellFormed(utf8, 0, length)) {
            return new String(utf8, 0, length, UTF_8).hashCode();
        }
        int hash = 0;
        for (int at = 0; at < length; ) {
            int codePoint = utf8[at++];
            if (codePoint < 0) {
                int following = Integer.numberOfLeadingZeros(~codePoint << 24) - 1;
                codePoint &= 0x3F >> following;
                for (int i = 0; i < following; i++) {
                    codePoint = codePoint << 6 | (utf8[at++] & 0x3F);
                }
            }
            hash = Character.isBmpCodePoint(codePoint)
                    ? 31 * hash + codePoint
                    : 31 * (31 * hash + Character.highSurrogate(codePoint)) + Character.lowSurrogate(codePoint);
        }
        return hash;
    }

    private int canalLength(StorageFormat format) {
        return switch (format.storage()) {
            case PADDED_BYTES -> lengthWithoutTrailing('\0');
            case DECIMAL -> decimalLength(format.scale());
            default -> text.length();
        };
    }

    /** Canal drops an incomplete last group of fraction digits if all are zero, but keeps one digit after the point. */
    private int decimalLength(int scale) {
        int withoutGroup = text.length() - scale % DIGITS_PER_GROUP;
        if (withoutGroup == text.length() || lengthWithoutTrailing('0') > withoutGroup) {
            return text.length();
        }
        return scale < DIGITS_PER_GROUP ? withoutGroup + 1 : withoutGroup;
    }

    private int lengthWithoutTrailing(char filler) {
        int length = text.length();
        while (length > 0 && text.array()[length - 1] == filler) {
            length--;
        }
        return length;
    }
}
