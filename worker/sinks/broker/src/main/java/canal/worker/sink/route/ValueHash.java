package canal.worker.sink.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.value.StorageFormat;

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
        return new String(text.array(), 0, canalLength(column.format()), UTF_8).hashCode();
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
