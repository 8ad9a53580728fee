package canal.worker.sink.shard;

import canal.worker.filter.ChangeSelection;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.TableRenames;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * What the destination's spec says of merging.
 *
 * @param sources their names, in the spec's order
 * @param targetNames gives the target's name for a table or a schema
 * @param own whether the sink keeps its records in a table of the target's
 * @param deletes false if the target is to keep the rows that a source removes
 */
public record ShardPolicy(
        List<String> sources,
        ChangeSelection selection,
        TableRenames renames,
        Function<TableName, QualifiedName> targetNames,
        Predicate<QualifiedName> own,
        Ddl ddl,
        boolean databaseDdl,
        boolean deletes,
        boolean allowUnloggedRows) {

    /** What becomes of DDL that changes a merged table's columns. */
    public enum Ddl {
        APPLY,
        /** The user alters the target. */
        SKIP,
        STOP
    }

    public QualifiedName targetOf(TableName table) {
        return targetNames.apply(table);
    }

    public Optional<String> originColumn(TableName table) {
        return renames.originColumn(new QualifiedName(table.schema(), table.table()));
    }

    boolean captures(TableName table) {
        return !table.table().isEmpty() && selection.tables().accepts(table) && !own.test(targetOf(table));
    }

    /** False if no other table can ever go where this one does. */
    boolean mayShare(TableName table) {
        var name = new QualifiedName(table.schema(), table.table());
        return sources.size() > 1
                || renames.ruleOf(name).isPresent()
                || renames.mayMatchTo(name)
                || !renames.renamedTo(name).isEmpty();
    }
}
