package canal.worker.format;

import canal.worker.bytes.ByteWriter;
import canal.worker.row.Column;
import canal.worker.row.RowImage;

/** Writes Canal's {@code Column} for one column of one layout. */
final class EntryColumn {
    private static final int INDEX = 1;
    private static final int SQL_TYPE = 2;
    private static final int NAME = 3;
    private static final int IS_KEY = 4;
    private static final int UPDATED = 5;
    private static final int IS_NULL = 6;
    private static final int VALUE = 8;
    private static final int MYSQL_TYPE = 10;

    private final Column column;
    private final BySqlType head;
    private final byte[] tail;

    EntryColumn(Column column) {
        this.column = column;
        head = new BySqlType(
                column,
                sqlType -> Fragment.of(out -> {
                    Protobuf.number(INDEX, column.index(), out);
                    Protobuf.number(SQL_TYPE, sqlType, out);
                    Protobuf.string(NAME, column.name(), out);
                    Protobuf.bool(IS_KEY, column.isKey(), out);
                }));
        tail = Fragment.of(out -> Protobuf.string(MYSQL_TYPE, column.spelling(), out));
    }

    void write(int field, RowImage image, boolean updated, ByteWriter out) {
        boolean isNull = image.isNull(column);
        int content = Protobuf.open(field, out);
        out.put(head.choose(image, column));
        Protobuf.bool(UPDATED, updated, out);
        Protobuf.bool(IS_NULL, isNull, out);
        if (!isNull) {
            int text = Protobuf.open(VALUE, out);
            image.writeText(column, out);
            Protobuf.close(text, out);
        }
        out.put(tail);
        Protobuf.close(content, out);
    }
}
