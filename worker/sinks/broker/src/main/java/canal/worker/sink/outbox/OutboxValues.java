package canal.worker.sink.outbox;

import canal.api.OutboxSpec.Encoding;
import canal.worker.bytes.ByteWriter;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.util.Base64;

/** Writes a column's value, which is not NULL, as a part of a message. It belongs to one thread. */
final class OutboxValues {
    private final ByteWriter scratch = new ByteWriter();

    void write(RowImage row, Column column, Encoding encoding, ByteWriter out) {
        if (encoding == Encoding.PLAIN || isNumber(column)) {
            writePlain(row, column, out);
        } else {
            out.put('"');
            out.put(JsonStringEncoder.getInstance().quoteAsUTF8(text(row, column)));
            out.put('"');
        }
    }

    /** Bytes come in Base64, as in the headers of Kafka Connect. */
    String text(RowImage row, Column column) {
        try {
            writePlain(row, column, scratch);
            return isBinary(column) ? Base64.getEncoder().encodeToString(scratch.toByteArray()) : scratch.toString();
        } finally {
            scratch.reset();
        }
    }

    boolean isBlank(RowImage row, Column column) {
        return text(row, column).isBlank();
    }

    private static void writePlain(RowImage row, Column column, ByteWriter out) {
        switch (column.type()) {
            case ENUM, SET -> row.writeLabels(column, out);
            default -> {
                if (isBinary(column)) {
                    row.writeBytes(column, out);
                } else {
                    row.writeText(column, out);
                }
            }
        }
    }

    private static boolean isBinary(Column column) {
        return switch (column.type()) {
            case BINARY, VARBINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB -> true;
            default -> false;
        };
    }

    private static boolean isNumber(Column column) {
        return switch (column.type()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, FLOAT, DOUBLE -> true;
            default -> false;
        };
    }
}
