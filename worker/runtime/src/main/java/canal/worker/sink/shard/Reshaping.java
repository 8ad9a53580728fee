package canal.worker.sink.shard;

import static canal.worker.sink.shard.ShardDefinition.folded;

import canal.worker.schema.sql.QualifiedName;
import java.util.List;
import java.util.Set;

/** What one statement means for the definition of a merged table. */
public final class Reshaping {
    /** Whether a shard is the first to run a clause, and whether all have run it now. */
    public record Turn(boolean first, boolean last) {}

    private final ShardStatement statement;
    private final Shard shard;
    private final QualifiedName table;
    private final List<ColumnPlan> columns;
    private final MergeState state;
    private final Set<Shard> shards;

    Reshaping(
            ShardStatement statement,
            Shard shard,
            QualifiedName table,
            List<ColumnPlan> columns,
            MergeState state,
            Set<Shard> shards) {
        this.statement = statement;
        this.shard = shard;
        this.table = table;
        this.columns = columns;
        this.state = state;
        this.shards = shards;
    }

    public ShardStatement statement() {
        return statement;
    }

    /** The one that the statement has altered, or else one that it has created or dropped. */
    public Shard shard() {
        return shard;
    }

    public QualifiedName table() {
        return table;
    }

    public List<ColumnPlan> columns() {
        return columns;
    }

    /** The name that a column of the shard's has in the target afterwards. */
    public String nameOf(String column) {
        return state.aliasesOf(shard).getOrDefault(folded(column), column);
    }

    /** Notes that the shard has run a clause. The same text stands for the same clause on every shard. */
    public Turn turn(String clause) {
        return state.turn(clause, shard, shards);
    }

    /** Notes that the shard has undone each clause whose text ends so. */
    public void undo(String ending) {
        state.rollouts().stream()
                .filter(rollout -> rollout.clause().endsWith(ending))
                .forEach(rollout -> rollout.shards().remove(shard.origin()));
        state.rollouts().removeIf(rollout -> rollout.shards().isEmpty());
    }

    /** What the target must store for the table once it has its new definition. */
    public String state() {
        return ShardJson.write(state);
    }
}
