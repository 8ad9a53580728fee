package canal.worker.verify.row;

import canal.worker.bytes.ByteWriter;
import canal.worker.row.Column;
import canal.worker.row.RowImage;

/** Gives the SQL that stores a source's value, which is not NULL, in one column of the target. */
@FunctionalInterface
public interface ValueWriter {

    String sql(RowImage image, Column column, ByteWriter scratch);
}
