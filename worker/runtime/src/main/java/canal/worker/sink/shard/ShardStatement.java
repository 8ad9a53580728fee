package canal.worker.sink.shard;

import canal.worker.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one logged statement has done to a source's captured tables. It never leaves the process.
 *
 * @param position in the binlog, as {@code file:offset}
 * @param summary the start of the statement, with no literals
 * @param micros when it ran, since 1970
 * @param database the one that it creates or drops
 * @param like the table that a CREATE copies
 * @param attachment what the sink's own encoder has added
 */
public record ShardStatement(
        String position,
        String summary,
        long micros,
        List<Effect> effects,
        @Nullable String database,
        @Nullable TableName like,
        @Nullable Alter alter,
        String attachment) {

    /** What has become of the rows that a name stood for. */
    public enum Rows {
        KEPT,
        /** None is left. */
        REMOVED,
        /** None is left, and a snapshot sends them again. */
        REFILLED,
        /** Some have gone or come, and the log does not say which. */
        CHANGED
    }

    /**
     * What has happened under one name.
     *
     * @param exists whether there is such a table afterwards
     * @param definition afterwards. Null if there is none, or it is not known
     * @param renamedFrom the table that has taken this name, with its rows
     * @param drop the sink's own bytes for dropping the table that had this name
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Effect(
            TableName table,
            boolean existed,
            boolean exists,
            Rows rows,
            @Nullable ShardDefinition definition,
            @Nullable TableName renamedFrom,
            byte[] drop) {}

    /**
     * An ALTER of the first effect's table. The names of columns are in lower case.
     *
     * @param before null if it is not known
     * @param kept the old name for each column that was there before, by its new name
     * @param stated the columns whose whole definition is in the statement
     * @param unfilled the new columns whose default does not say what the rows hold
     */
    public record Alter(
            @Nullable ShardDefinition before, Map<String, String> kept, Set<String> stated, Set<String> unfilled) {}
}
