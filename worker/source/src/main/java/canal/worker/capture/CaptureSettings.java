package canal.worker.capture;

import canal.worker.change.StreamMarks;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.RequiredTable;
import canal.worker.schema.TableName;
import java.util.List;

/**
 * What to capture.
 *
 * @param holdBytes how much of a transaction is kept in memory until its end is known
 */
public record CaptureSettings(
        ChangeSelection selection,
        List<GivenDefinition> definitions,
        long holdBytes,
        StreamMarks marks,
        List<RequiredTable> requiredTables) {
    public CaptureSettings(ChangeSelection selection, List<GivenDefinition> definitions, long holdBytes) {
        this(selection, definitions, holdBytes, StreamMarks.NONE, List.of());
    }

    /** With what a sink asks for. */
    public CaptureSettings with(StreamMarks wanted, List<RequiredTable> required) {
        return new CaptureSettings(selection, definitions, holdBytes, wanted, required);
    }

    /**
     * A table definition that the user supplies in {@code spec.tables.definitions}.
     *
     * @param at the only position, as {@code file:offset}, at which it may be used
     */
    public record GivenDefinition(String table, String at, String createTable) {
        boolean isFor(TableName name, String position) {
            return table.equalsIgnoreCase(name.toString()) && at.equals(position);
        }
    }
}
