package canal.worker.format;

import canal.worker.bytes.ByteWriter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.schema.TableName;

/** Writes the labels of an ENUM or SET, and stops at one that may not be the server's. */
public final class ExactLabels {
    private ExactLabels() {}

    public static void write(TableName table, Column column, RowImage image, ByteWriter out) {
        int start = out.length();
        image.writeLabels(column, out);
        for (int at = start; !column.labels().exact() && at < out.length(); at++) {
            if (out.array()[at] == '?') {
                throw new Problem(
                        Reason.VALUE_DOES_NOT_FIT,
                        "A value in column %s of %s has a label with a question mark, which is also how information_schema shows an emoji or a raw byte. Set binlog_row_metadata=FULL, give the table's CREATE TABLE again with ALTER TABLE, or exclude the column."
                                .formatted(column.name(), table));
            }
        }
    }
}
