package canal.worker.sink.postgresql.server;

import static canal.worker.sink.postgresql.server.TargetConnection.cell;

import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TargetColumn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table as the target's catalog has it.
 *
 * @param id its oid
 * @param loose the columns in which values that are spelt differently may be equal
 * @param version changes with anything that could change what becomes of a row
 */
public record TargetTable(
        QualifiedName name,
        String id,
        List<TargetColumn> columns,
        List<Index> indexes,
        Set<Trait> traits,
        Set<String> loose,
        String version) {
    /** In the order of the columns of {@link #TABLE}. */
    public enum Trait {
        NOT_A_TABLE,
        OWNED,
        MAY_CHANGE_ROWS,
        MAY_TRUNCATE,
        ROW_SECURITY,
        /** It has one, or another table's refers to it, and they are in force. */
        FOREIGN_KEYS,
        TRIGGERS,
        /** One that {@link #indexes} does not show, and that one row can break for another. */
        OTHER_CONSTRAINTS,
        /** A crash empties it, or one of its partitions. */
        UNLOGGED
    }

    /** @param columns with an empty name for an expression */
    public record Index(String name, List<String> columns, boolean unique, boolean primary) {}

    /** Of the table {@code c}. */
    private static final String VERSION = """
            concat_ws(' ', c.oid, c.relpersistence, c.relrowsecurity,
                      (SELECT count(*) FROM pg_trigger WHERE tgrelid = c.oid),
                      (SELECT count(*) FROM pg_index WHERE indrelid = c.oid AND (indisunique OR indisexclusion)),
                      (SELECT string_agg(concat_ws(' ', attname, atttypid, atttypmod, attcollation), ' ' ORDER BY attnum)
                       FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0))""";

    private static final String OID =
            "(SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = ?::name AND c.relname = ?::name)";

    /** By the catalog, and not by a cast to regclass, which fails in a schema that the role may not use. */
    private static final String TABLE = """
            SELECT c.oid, c.relkind NOT IN ('r', 'p'), pg_has_role(c.relowner, 'USAGE'),
                   has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') AND has_table_privilege(c.oid, 'INSERT')
                       AND has_table_privilege(c.oid, 'UPDATE') AND has_table_privilege(c.oid, 'DELETE'),
                   has_table_privilege(c.oid, 'TRUNCATE'), c.relrowsecurity,
                   fired AND EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgconstrrelid <> 0),
                   fired AND EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal),
                   EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid
                           AND (indisexclusion OR (indisunique AND (indpred IS NOT NULL OR NOT indimmediate)))),
                   c.relpersistence <> 'p' OR (c.relkind = 'p' AND EXISTS (
                       SELECT FROM pg_partition_tree(c.oid) JOIN pg_class p ON p.oid = relid WHERE p.relpersistence <> 'p')),
                   %s
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
                 (SELECT current_setting('session_replication_role') <> 'replica' AS fired) session
            WHERE n.nspname = ?::name AND c.relname = ?::name""".formatted(VERSION);

    private static final String COLUMNS = """
            SELECT a.attnum, a.attname, format_type(base.oid, m.modifier), format_type(base.oid, -1), base.typname, m.modifier,
                   a.attgenerated <> '', a.attnotnull, a.attnotnull AND NOT a.atthasdef AND a.attidentity = '',
                   base.typname IN ('citext', 'bpchar') OR EXISTS (SELECT FROM pg_collation WHERE oid = a.attcollation AND NOT collisdeterministic)
            FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
                 JOIN pg_type base ON base.oid = coalesce(nullif(t.typbasetype, 0), t.oid),
                 LATERAL (SELECT greatest(a.atttypmod, t.typtypmod) AS modifier) m
            WHERE a.attrelid = %s AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum""".formatted(OID);

    private static final String INDEXES = """
            SELECT c.relname, array_to_string(i.indkey[0:i.indnkeyatts - 1], ' '), i.indisunique AND i.indimmediate, i.indisprimary
            FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
            WHERE i.indrelid = %s AND i.indisvalid AND i.indpred IS NULL""".formatted(OID);

    public static Optional<TargetTable> read(QualifiedName name, TargetConnection target) {
        List<List<@Nullable String>> table = target.queueQuery(TABLE, name.schema(), name.table());
        List<List<@Nullable String>> columns = target.queueQuery(COLUMNS, name.schema(), name.table());
        List<List<@Nullable String>> indexes = target.rows(INDEXES, name.schema(), name.table());
        return table.stream().findFirst().map(row -> of(name, row, columns, indexes));
    }

    /** Queues a check. Somebody may have altered a table so that it rounds values, which no error would reveal. */
    public static void requireUnchanged(Collection<TargetTable> tables, TargetConnection target) {
        int wanted = tables.size();
        if (wanted > 0) {
            target.queue(
                    "SELECT FROM unnest(?::text[], ?::text[]) AS known (name, version) WHERE version = (SELECT "
                            + VERSION + " FROM pg_class c WHERE c.oid = to_regclass(name))",
                    found -> {
                        if (found != wanted) {
                            throw Refusal.ofTable("a table has just been altered there");
                        }
                    },
                    tables.stream().map(TargetTable::quoted).toArray(String[]::new),
                    tables.stream().map(TargetTable::version).toArray(String[]::new));
        }
    }

    private static TargetTable of(
            QualifiedName name,
            List<@Nullable String> table,
            List<List<@Nullable String>> columnRows,
            List<List<@Nullable String>> indexRows) {
        Set<Trait> traits = EnumSet.noneOf(Trait.class);
        int position = 1;
        for (Trait trait : Trait.values()) {
            if (isTrue(table, position++)) {
                traits.add(trait);
            }
        }
        var columns = new ArrayList<TargetColumn>();
        var namesByNumber = new HashMap<String, String>();
        var loose = new HashSet<String>();
        for (List<@Nullable String> row : columnRows) {
            if (isTrue(row, 9)) {
                loose.add(cell(row, 1));
            }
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
        List<Index> indexes = indexRows.stream()
                .map(row -> new Index(
                        cell(row, 0),
                        List.of(cell(row, 1).split(" ")).stream()
                                .map(number -> namesByNumber.getOrDefault(number, ""))
                                .toList(),
                        isTrue(row, 2),
                        isTrue(row, 3)))
                .toList();
        return new TargetTable(
                name, cell(table, 0), List.copyOf(columns), indexes, traits, loose, cell(table, position));
    }

    private static boolean isTrue(List<@Nullable String> row, int index) {
        return "t".equals(row.get(index));
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    public boolean comparesLoosely(TargetColumn column) {
        return loose.contains(column.name());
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
