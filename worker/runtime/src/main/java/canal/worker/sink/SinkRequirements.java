package canal.worker.sink;

import canal.worker.change.StreamMarks;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.filter.RequiredTable;
import canal.worker.schema.TableName;
import java.util.List;
import java.util.Set;

/** What a sink asks of the capture that feeds it. */
public interface SinkRequirements {
    /** For a tool that reads the sources and has no sink. */
    SinkRequirements NONE = new SinkRequirements() {};

    /** The kinds of change that it must be given, where {@code spec.changes} has chosen these. */
    default Set<Kind> kinds(Set<Kind> chosen) {
        return chosen;
    }

    default StreamMarks marks() {
        return StreamMarks.NONE;
    }

    /** The stream waits until each of these has matched a captured table. */
    default List<RequiredTable> requiredTables() {
        return List.of();
    }

    /** The table in the target that gets this table's rows. A snapshot must know when two tables share one. */
    default TableName targetOf(TableName table) {
        return table;
    }

    /** Whether the sink can empty this table in the target and leave the rows of others that share it. */
    default boolean keepsApart(TableName table) {
        return false;
    }
}
