package canal.worker.sink.postgresql.rows;

import java.nio.ByteBuffer;
import java.util.List;
import org.postgresql.core.Oid;
import org.postgresql.util.PGBinaryObject;
import org.postgresql.util.PGobject;

/** One column of some rows, as a parameter of type text[] or bytea[]. In the binary form no value needs a string or quotes. */
@SuppressWarnings("serial") // Never serialized.
final class ColumnArray extends PGobject implements PGBinaryObject {
    private static final int HEADER_BYTES = 5 * Integer.BYTES;

    private final List<Row> rows;
    private final int column;
    private final boolean bytea;
    private final int length;

    ColumnArray(List<Row> rows, int column, boolean bytea) {
        this.rows = rows;
        this.column = column;
        this.bytea = bytea;
        this.length = measure();
        setType(bytea ? "_bytea" : "_text");
    }

    @Override
    public int lengthInBytes() {
        return length;
    }

    private int measure() {
        int sum = HEADER_BYTES;
        for (Row row : rows) {
            sum += Integer.BYTES
                    + (!row.hasValue(column) ? 0 : bytea ? row.bytesLength(column) : row.textLength(column));
        }
        return sum;
    }

    @Override
    public void toBytes(byte[] bytes, int offset) {
        ByteBuffer out = ByteBuffer.wrap(bytes, offset, bytes.length - offset);
        // One dimension, which may have nulls and counts from 1.
        out.putInt(1)
                .putInt(1)
                .putInt(bytea ? Oid.BYTEA : Oid.TEXT)
                .putInt(rows.size())
                .putInt(1);
        int at = out.position();
        for (Row row : rows) {
            int start = at + Integer.BYTES;
            boolean present = row.hasValue(column);
            at = !present ? start : bytea ? row.putBytes(column, bytes, start) : row.putText(column, bytes, start);
            out.putInt(start - Integer.BYTES, present ? at - start : -1);
        }
    }

    @Override
    public void setByteValue(byte[] value, int offset) {
        throw new UnsupportedOperationException();
    }

    /** The driver would otherwise send NULL where it does not send the binary form. */
    @Override
    public String getValue() {
        throw new UnsupportedOperationException();
    }
}
