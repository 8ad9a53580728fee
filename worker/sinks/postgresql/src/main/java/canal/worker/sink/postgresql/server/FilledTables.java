package canal.worker.sink.postgresql.server;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TargetNames;
import java.util.Map;

/**
 * The target's record of the tables that have held rows, which tells a table that has vanished from one that has never
 * been there. A table's mark commits with its first rows.
 */
public final class FilledTables {
    /** A stored format: what a release has written, every later one must read. */
    private static final String COLUMNS =
            "(id text, table_schema text, table_name text, PRIMARY KEY (id, table_schema, table_name))";

    /** Its row says that the tables which were there at first have been marked. */
    private static final QualifiedName BEGUN = new QualifiedName("", "");

    /** Those that were copied by hand, or filled by a release that kept no record. */
    private static final String THOSE_WITH_ROWS = """
            SELECT ?, n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE CASE WHEN c.relkind IN ('r', 'p') AND c.relpersistence = 'p' AND n.nspname !~ '^pg_|^information_schema$'
                            AND has_table_privilege(c.oid, 'INSERT')
                       THEN c.relkind = 'p' OR c.relpages > 0 OR pg_relation_size(c.oid) > 0 END""";

    private final String table;
    private final String streamId;
    private final TargetConnection target;

    public FilledTables(QualifiedName bookmarkTable, String streamId, TargetConnection target) {
        this.table = Sql.name(TargetNames.filled(bookmarkTable));
        this.streamId = streamId;
        this.target = target;
        TargetTables.createIfMissing(TargetNames.filled(bookmarkTable), COLUMNS, target);
        if (!has(BEGUN)) {
            target.begin();
            target.execute("INSERT INTO " + table + " " + THOSE_WITH_ROWS + " ON CONFLICT DO NOTHING", streamId);
            mark(BEGUN);
            target.commit();
        }
    }

    /** For {@code check}, which knows no stream's id. */
    public static boolean hasHeldRows(
            QualifiedName name, QualifiedName bookmarkTable, String destination, TargetConnection target) {
        return target.holds(
                "SELECT true FROM %s JOIN %s USING (id) WHERE destination = ? AND table_schema = ? AND table_name = ?"
                        .formatted(Sql.name(TargetNames.filled(bookmarkTable)), Sql.name(bookmarkTable)),
                destination,
                name.schema(),
                name.table());
    }

    public void mark(QualifiedName name) {
        target.queue(
                "INSERT INTO " + table + " VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                TargetConnection.ANY,
                streamId,
                name.schema(),
                name.table());
    }

    /** When the source has emptied or dropped it. */
    public void clear(QualifiedName name) {
        target.execute("DELETE FROM " + table + where(name));
    }

    /** @param moves the new name for each old one. Tables may trade names */
    public void follow(Map<QualifiedName, QualifiedName> moves) {
        var marked = moves.keySet().stream().filter(this::has).toList();
        marked.forEach(this::clear);
        marked.forEach(from -> mark(moves.getOrDefault(from, from)));
    }

    /** For a table that is missing. */
    void requireNeverFilled(QualifiedName name) {
        if (has(name)) {
            throw new Problem(
                    Reason.CHANGE_NOT_APPLIED,
                    "%s has no table %s. It has held rows, so it is not created empty. Restore it. Or to fill it anew, add a backfill of it to spec.operations and run: DELETE FROM %s%s"
                            .formatted(target, Sql.shown(name), table, where(name)));
        }
    }

    private boolean has(QualifiedName name) {
        return target.holds("SELECT true FROM " + table + where(name));
    }

    private String where(QualifiedName name) {
        return " WHERE id = %s AND table_schema = %s AND table_name = %s"
                .formatted(Sql.literal(streamId), Sql.literal(name.schema()), Sql.literal(name.table()));
    }
}
