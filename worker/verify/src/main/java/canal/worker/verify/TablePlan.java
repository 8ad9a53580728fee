package canal.worker.verify;

import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.verify.copy.Target;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One table of the target, or one shard's part of it, with the tables that feed it.
 *
 * @param origin null unless the target's table has a column for it
 * @param rows the servers' guess
 */
record TablePlan(QualifiedName target, List<Member> members, Target.@Nullable Origin origin, String name, long rows) {

    record Member(String source, TableName table) {}

    /** Stands for the rows of a table with an origin column that are of no shard. It has no members. */
    static TablePlan strays(QualifiedName target, String originColumn) {
        return new TablePlan(
                target, List.of(), new Target.Origin(originColumn, ""), shown(target) + ", rows of no shard", 0);
    }

    /** The rows of no shard come last. */
    String place() {
        return shown(target) + (members.isEmpty() ? " ~" : origin == null ? "" : " " + origin.value());
    }

    static String shown(QualifiedName table) {
        return table.schema() + "." + table.table();
    }
}
