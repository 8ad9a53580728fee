package canal.worker.sink.postgresql.ddl;

import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.sink.postgresql.mapping.DefaultValues;
import canal.worker.sink.postgresql.mapping.SourceType;
import canal.worker.sink.postgresql.mapping.TableShape;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One thing to do in the target for a statement. Tables have the source's names, and columns the target's. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
    @JsonSubTypes.Type(Step.Create.class),
    @JsonSubTypes.Type(Step.Empty.class),
    @JsonSubTypes.Type(Step.Drop.class),
    @JsonSubTypes.Type(Step.Rename.class),
    @JsonSubTypes.Type(Step.Alter.class),
    @JsonSubTypes.Type(Step.Stop.class)
})
public sealed interface Step {
    /**
     * Unless the table is there.
     *
     * @param fresh whether the source has only now got the table
     */
    record Create(TableShape shape, boolean fresh) implements Step {}

    /** @param refill whether a snapshot is about to send its rows again, so that they do not count as deleted */
    record Empty(TableName table, boolean refill) implements Step {}

    record Drop(TableName table) implements Step {}

    /** All at once, so tables may trade names. */
    record Rename(List<Move> moves) implements Step {}

    record Move(TableName from, TableName to) {}

    /**
     * @param renamed the new name for each old one
     * @param changed by the new name
     *
     */
    record Alter(
            TableShape after,
            List<String> dropped,
            Map<String, String> renamed,
            Map<String, ColumnChange> changed,
            List<Added> added,
            boolean otherKey)
            implements Step {}

    /** @param fill what the rows that were there have got, or null if the log does not say */
    record Added(String name, SourceType type, DefaultValues.@Nullable Value fill) {}

    /**
     * @param why a clause in lower case
     * @param unlessEmpty if there are some and none has a row in the target, the other steps are taken
     */
    record Stop(Reason reason, String why, List<TableName> unlessEmpty) implements Step {}
}
