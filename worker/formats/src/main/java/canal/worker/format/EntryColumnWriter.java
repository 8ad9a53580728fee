package canal.worker.format;

import canal.worker.bytes.ByteWriter;
import canal.worker.row.Column;
import canal.worker.row.RowImage;

/** Writes Canal's {@code Column} for one column of one layout. */
final class EntryColumnWriter {
    private static final int INDEX = 1;
    private static final int SQL_TYPE = 2;
    private static final int NAME = 3;
    private static final int IS_KEY = 4;
    private static final int UPDATED = 5;
    private static final int IS_NULL = 6;
    private static final int VALUE = 8;
    private static final int MYSQL_TYPE = 10;

    private static final int VALUE_HEADER_BYTES = 2;

    /** The head ends with the two flags, which are set after it is copied. */
    private static final int UPDATED_FROM_END = 3;

    private final Column column;
    private final BytesBySqlType head;
    private final byte[] tail;

    EntryColumnWriter(Column column) {
        this.column = column;
        head = new BytesBySqlType(
                column,
                sqlType -> EncodedFragment.of(out -> {
                    ProtobufWriter.number(INDEX, column.index(), out);
                    ProtobufWriter.number(SQL_TYPE, sqlType, out);
                    ProtobufWriter.string(NAME, column.name(), out);
                    ProtobufWriter.bool(IS_KEY, column.isKey(), out);
                    ProtobufWriter.bool(UPDATED, false, out);
                    ProtobufWriter.bool(IS_NULL, false, out);
                }));
        tail = EncodedFragment.of(out -> ProtobufWriter.string(MYSQL_TYPE, column.spelling(), out));
    }

    void write(int field, RowImage image, boolean updated, ByteWriter out) {
        boolean isNull = image.isNull(column);
        byte[] fixed = head.choose(image, column);
        // The stored size tells how many bytes the two lengths will need, so that the text seldom has to be moved.
        int expected = isNull ? 0 : image.storedSize(column);
        int lengthBytes = ProtobufWriter.varintSize(fixed.length + VALUE_HEADER_BYTES + tail.length + (long) expected);
        int content = ProtobufWriter.open(field, lengthBytes, out);
        out.put(fixed);
        byte[] bytes = out.array();
        bytes[out.length() - UPDATED_FROM_END] = (byte) (updated ? 1 : 0);
        if (isNull) {
            bytes[out.length() - 1] = 1;
        } else {
            int textLengthBytes = ProtobufWriter.varintSize(expected);
            int text = ProtobufWriter.open(VALUE, textLengthBytes, out);
            image.writeText(column, out);
            ProtobufWriter.close(text, textLengthBytes, out);
        }
        out.put(tail);
        ProtobufWriter.close(content, lengthBytes, out);
    }
}
