package canal.worker.change;

import canal.worker.schema.TableName;
import canal.worker.schema.sql.ForeignKeyReference.Action;
import java.util.List;
import java.util.Set;

/**
 * The foreign keys through which a change of one table's rows reaches captured tables, with no trace in the log. Column
 * names are in lower case.
 *
 * @param captured false if the consumer gets this table's rows only to follow their cascades
 * @param links every foreign key between this table and the captured ones, at any depth. They may form cycles
 * @param source its name, for a sink that merges tables, and otherwise empty
 */
public record CascadePlan(TableName table, boolean captured, List<Link> links, String source) {
    public CascadePlan(TableName table, boolean captured, List<Link> links) {
        this(table, captured, links, "");
    }

    /**
     * One foreign key. An action that leads to no delivered change is RESTRICT here, and none is SET DEFAULT.
     *
     * @param captured whether the consumer has the child's rows
     * @param leftOut the child's columns that some link names, and that the consumer does not get
     */
    public record Link(
            String name,
            TableName parent,
            List<String> parentColumns,
            TableName child,
            List<String> columns,
            Action onDelete,
            Action onUpdate,
            boolean captured,
            Set<String> leftOut) {}

    public List<Link> from(TableName parent) {
        return links.stream().filter(link -> link.parent().equals(parent)).toList();
    }

    /** The columns of the first table that children refer to. */
    public List<String> referencedColumns() {
        return from(table).stream()
                .flatMap(link -> link.parentColumns().stream())
                .distinct()
                .toList();
    }

    public CascadePlan on(String named) {
        return new CascadePlan(table, captured, links, named);
    }
}
