package canal.worker.sink.mysql;

import canal.worker.filter.TableFilter;
import canal.worker.mysql.Endpoint;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.TableRenames;
import java.util.List;
import java.util.stream.Stream;

/**
 * What to apply, and where.
 *
 * @param tableDdl whether DDL on tables is applied
 * @param databaseDdl whether DDL on databases is applied
 * @param allowUnloggedRows whether a statement that changes rows is left out, and does not stop the stream
 * @param allowUnloggedCascades whether the part of a cascade that cannot be followed is left out, and does not stop it
 * @param deletes false if the target is to keep the rows that the source removes
 * @param severalSources whether each table may get rows from more than one server
 * @param sources every source and standby, to ask for the unique keys of a table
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
        List<Endpoint> sources) {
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
