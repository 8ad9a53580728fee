package canal.worker.capture;

import canal.worker.binlog.Cursor;
import canal.worker.change.Change;
import canal.worker.change.ChangeKind;
import canal.worker.schema.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change with its cursor, ready to be encoded.
 *
 * @param change null if there is nothing to encode, and this only advances the cursor
 * @param size how many bytes of binlog it holds
 */
public record CapturedChange(
        ChangeKind kind,
        List<TableName> tables,
        Cursor after,
        long epochSeconds,
        @Nullable Change change,
        int size) {
    CapturedChange with(Change other) {
        return new CapturedChange(kind, tables, after, epochSeconds, other, size);
    }
}
