package canal.worker.sink.mysql;

import canal.worker.filter.ColumnFilter;
import canal.worker.filter.TableFilter;
import canal.worker.mysql.Endpoint;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.TableRenames;
import java.util.List;
import java.util.Map;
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
 * @param severalSources whether each table may get rows from more than one server
 * @param sources by name, each with its standbys, to ask for the definition of a table
 * @param connections how many may apply changes at once
 * @param deadLetters null if a refused row stops the stream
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
        boolean severalSources,
        Map<String, List<Endpoint>> sources,
        ColumnFilter columns,
        int connections,
        @Nullable Letters deadLetters) {
    private static final int MAX_NAME = 64;
    private static final String FILLED_SUFFIX = "_tables";

    public record Letters(QualifiedName table, int limit) {}

    /** Whether an update or delete must find its {@linkplain BeforeImages before-image}, and not only its key. */
    boolean comparesBeforeImages() {
        return false;
    }

    /** See {@link FilledTables}. */
    QualifiedName filledTable() {
        String name = bookmarkTable.table();
        int room = MAX_NAME - FILLED_SUFFIX.length();
        return new QualifiedName(
                bookmarkTable.schema(), name.substring(0, Math.min(name.length(), room)) + FILLED_SUFFIX);
    }

    /** Whether it is one of the target's tables in which the sink keeps its own records. */
    public boolean isOwn(QualifiedName table) {
        return table.equals(bookmarkTable)
                || table.equals(filledTable())
                || (deadLetters != null && table.equals(deadLetters.table()));
    }

    boolean captures(QualifiedName source) {
        return captured.accepts(new TableName(source.schema(), source.table()));
    }

    /** The captured names that stand for this table of the target's, whether or not the source has such tables. */
    List<QualifiedName> sourcesOf(QualifiedName table) {
        Stream<QualifiedName> own =
                Stream.of(table).filter(name -> renames.apply(name).equals(name));
        return Stream.concat(own, renames.renamedTo(table).stream())
                .filter(this::captures)
                .toList();
    }
}
