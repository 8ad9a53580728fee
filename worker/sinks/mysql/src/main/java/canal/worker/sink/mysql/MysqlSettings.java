package canal.worker.sink.mysql;

import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ColumnFilter;
import canal.worker.filter.TableFilter;
import canal.worker.mysql.Endpoint;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.TableRenames;
import canal.worker.sink.shard.ShardPolicy;
import canal.worker.sink.shard.ShardSql.OwnTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to apply, and where.
 *
 * @param tableDdl whether DDL on tables is applied
 * @param databaseDdl whether DDL on databases is applied
 * @param allowUnloggedRows whether a statement that changes rows is left out, and does not stop the stream
 * @param allowUnloggedCascades whether the part of a cascade that cannot be followed is left out, and does not stop it
 * @param deletes false if the target is to keep the rows that the source removes
 *
 * @param sources by name, each with its standbys, to ask for the definition of a table
 * @param connections how many may apply changes at once
 * @param deadLetters null if a refused row stops the stream
 * @param allOperations whether inserts, updates and deletes are all delivered
 */
public record MysqlSettings(
        String destination,
        TableFilter captured,
        Endpoint target,
        TableRenames renames,
        boolean tableDdl,
        boolean databaseDdl,
        QualifiedName bookmarkTable,
        boolean allowUnloggedRows,
        boolean allowUnloggedCascades,
        boolean deletes,

        Map<String, List<Endpoint>> sources,
        ColumnFilter columns,
        int connections,
        @Nullable Letters deadLetters,
        boolean allOperations,
        ConflictRule conflicts) {
    private static final int MAX_NAME = 64;
    static final String FILLED_SUFFIX = "_tables";

    public record Letters(QualifiedName table, int limit) {}

    /** Whether an update or delete must find its {@linkplain BeforeImages before-image}, and not only its key. */
    boolean comparesBeforeImages() {
        // A target that is allowed to miss changes holds older values through nobody's fault.
        return conflicts.resolves() || (allOperations && !allowUnloggedRows && !allowUnloggedCascades);
    }

    /** Whether the target is meant to hold just what this table of the source's does, so that a row may be read from there. */
    boolean mirrors(QualifiedName source) {
        var table = new TableName(source.schema(), source.table());
        return allOperations
                && !columns.narrows(table)
                && columns.conditionsOn(table).isEmpty()
                && renames.originColumn(source).isEmpty();
    }

    QualifiedName conflictTable() {
        return new QualifiedName(bookmarkTable.schema(), "conflicts");
    }

    /** See {@link FilledTables}. */
    QualifiedName filledTable() {
        return besideBookmarks(FILLED_SUFFIX);
    }

    QualifiedName besideBookmarks(String suffix) {
        String name = bookmarkTable.table();
        int room = MAX_NAME - suffix.length();
        return new QualifiedName(bookmarkTable.schema(), name.substring(0, Math.min(name.length(), room)) + suffix);
    }

    /** Whether it is one of the target's tables in which the sink keeps its own records. */
    public boolean isOwn(QualifiedName table) {
        return table.equals(bookmarkTable)
                || table.equals(filledTable())
                || (conflicts.resolves() && table.equals(conflictTable()))
                || (table.schema().equals(bookmarkTable.schema())
                        && Stream.of(OwnTable.values()).anyMatch(own -> table.equals(besideBookmarks(own.suffix()))))
                || (deadLetters != null && table.equals(deadLetters.table()));
    }

    boolean captures(QualifiedName source) {
        return captured.accepts(new TableName(source.schema(), source.table()));
    }

    /** Whether a captured name may stand for this table of the target's, whether or not the source has such a table. */
    boolean feeds(QualifiedName table) {
        Stream<QualifiedName> own =
                Stream.of(table).filter(name -> renames.apply(name).equals(name));
        return renames.mayMatchTo(table)
                || Stream.concat(own, renames.renamedTo(table).stream()).anyMatch(this::captures);
    }

    /** Null unless several tables may go to one. */
    @Nullable
    ShardPolicy shardPolicy() {
        if (sources.size() == 1 && !renames.mayMerge(this::captures)) {
            return null;
        }
        return new ShardPolicy(
                List.copyOf(sources.keySet()),
                new ChangeSelection(captured, columns, Set.of()),
                renames,
                table -> renames.apply(new QualifiedName(table.schema(), table.table())),
                this::isOwn,
                tableDdl ? ShardPolicy.Ddl.APPLY : ShardPolicy.Ddl.SKIP,
                databaseDdl,
                deletes,
                allowUnloggedRows);
    }
}
