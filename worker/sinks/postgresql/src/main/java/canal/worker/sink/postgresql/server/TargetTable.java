package canal.worker.sink.postgresql.server;

import static canal.worker.sink.postgresql.server.TargetConnection.cell;

import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TargetColumn;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table as the target's catalog has it.
 *
 * @param id its oid
 */
public record TargetTable(
        QualifiedName name, String id, List<TargetColumn> columns, List<Index> indexes, Set<Trait> traits) {
    /** In the order of the columns of {@link #TABLE}. */
    public enum Trait {
        NOT_A_TABLE,
        OWNED,
        MAY_CHANGE_ROWS,
        MAY_TRUNCATE,
        ROW_SECURITY,
        /** It has one, or another table's refers to it, and they are in force. */
        FOREIGN_KEYS,
        TRIGGERS
    }

    /** @param columns with an empty name for an expression */
    public record Index(String name, List<String> columns, boolean unique, boolean primary) {}

    /** By the catalog, and not by a cast to regclass, which fails in a schema that the role may not use. */
    private static final String TABLE = """
            SELECT c.oid, c.relkind NOT IN ('r', 'p'), pg_has_role(c.relowner, 'USAGE'),
                   has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') AND has_table_privilege(c.oid, 'INSERT')
                       AND has_table_privilege(c.oid, 'UPDATE') AND has_table_privilege(c.oid, 'DELETE'),
                   has_table_privilege(c.oid, 'TRUNCATE'), c.relrowsecurity,
                   fired AND EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgconstrrelid <> 0),
                   fired AND EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal)
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
                 (SELECT current_setting('session_replication_role') <> 'replica' AS fired) session
            WHERE n.nspname = ?::name AND c.relname = ?::name""";

    private static final String COLUMNS = """
            SELECT a.attnum, a.attname, format_type(base.oid, m.modifier), format_type(base.oid, -1), base.typname, m.modifier,
                   a.attgenerated <> '', a.attnotnull, a.attnotnull AND NOT a.atthasdef AND a.attidentity = ''
            FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
                 JOIN pg_type base ON base.oid = coalesce(nullif(t.typbasetype, 0), t.oid),
                 LATERAL (SELECT greatest(a.atttypmod, t.typtypmod) AS modifier) m
            WHERE a.attrelid = ?::oid AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum""";

    private static final String INDEXES = """
            SELECT c.relname, array_to_string(i.indkey[0:i.indnkeyatts - 1], ' '), i.indisunique AND i.indimmediate, i.indisprimary
            FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
            WHERE i.indrelid = ?::oid AND i.indisvalid AND i.indpred IS NULL""";

    public static Optional<TargetTable> read(QualifiedName name, TargetConnection target) {
        return target.rows(TABLE, name.schema(), name.table()).stream()
                .findFirst()
                .map(row -> read(name, row, target));
    }

    private static TargetTable read(QualifiedName name, List<@Nullable String> table, TargetConnection target) {
        Set<Trait> traits = EnumSet.noneOf(Trait.class);
        int position = 1;
        for (Trait trait : Trait.values()) {
            if (isTrue(table, position++)) {
                traits.add(trait);
            }
        }
        var columns = new ArrayList<TargetColumn>();
        var namesByNumber = new HashMap<String, String>();
        for (List<@Nullable String> row : target.rows(COLUMNS, cell(table, 0))) {
            namesByNumber.put(cell(row, 0), cell(row, 1));
            columns.add(new TargetColumn(
                    cell(row, 1),
                    cell(row, 2),
                    cell(row, 3),
                    cell(row, 4),
                    Integer.parseInt(cell(row, 5)),
                    isTrue(row, 6),
                    isTrue(row, 7),
                    isTrue(row, 8)));
        }
        List<Index> indexes = target.rows(INDEXES, cell(table, 0)).stream()
                .map(row -> new Index(
                        cell(row, 0),
                        List.of(cell(row, 1).split(" ")).stream()
                                .map(number -> namesByNumber.getOrDefault(number, ""))
                                .toList(),
                        isTrue(row, 2),
                        isTrue(row, 3)))
                .toList();
        return new TargetTable(name, cell(table, 0), List.copyOf(columns), indexes, traits);
    }

    private static boolean isTrue(List<@Nullable String> row, int index) {
        return "t".equals(row.get(index));
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    public String quoted() {
        return Sql.name(name);
    }

    /** The one of that name, or else one that differs only in case, as when it was created without quotes. */
    public Optional<TargetColumn> column(String wanted) {
        return columns.stream()
                .filter(column -> column.name().equals(wanted))
                .findFirst()
                .or(() -> columns.stream()
                        .filter(column -> column.name().equalsIgnoreCase(wanted))
                        .findFirst());
    }

    public TargetColumn require(String wanted) {
        return column(wanted).orElseThrow(() -> Refusal.ofTable("it has no column " + wanted));
    }

    @Override
    public String toString() {
        return Sql.shown(name);
    }
}
