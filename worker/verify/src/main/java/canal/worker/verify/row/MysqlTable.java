package canal.worker.verify.row;

import canal.worker.mysql.QueryRunner;
import canal.worker.mysql.ServerVersion;
import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.row.TableLayout;
import canal.worker.row.TableMap;
import canal.worker.row.TableRules;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableDefinitionReader;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.schema.UniqueIndex;
import canal.worker.schema.sql.DdlRewriter;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A table of a MySQL or MariaDB server, be that a source or a target, as it was defined when this was read. */
public record MysqlTable(TableDefinition definition, TableLayout layout, List<UniqueIndex> indexes) {
    /** Values come as they are stored, and times in UTC. A read may wait long for a slow comparison. */
    public static final String SESSION = """
            SET time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO', character_set_results = NULL,
            group_concat_max_len = 8388608, sql_notes = 0, lock_wait_timeout = 60, wait_timeout = 86400,
            net_write_timeout = 3600""";

    /** Under SERIALIZABLE a read would lock its rows, and under a lower level it has no one view. */
    public static final String ISOLATION = "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ";

    public static final String OPEN_VIEW = "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY";

    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?(E-?\\d+)?");
    private static final Pattern TIME =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)? ?(-?\\d{2,3}:\\d\\d:\\d\\d(\\.\\d+)?)?");
    private static final Pattern SYMBOL = Pattern.compile("[-\\da-f:.]+");

    /** Empty if the server does not have it, or hides it. */
    public static Optional<MysqlTable> read(
            TableName name,
            TableRules rules,
            TableDefinitionReader definitions,
            QueryRunner server,
            ServerVersion version) {
        if (!(definitions.read(name) instanceof TableLookup.Known(TableDefinition definition))) {
            return Optional.empty();
        }
        return Optional.of(new MysqlTable(
                definition,
                TableLayout.bind(TableMap.describing(definition, version), definition, rules),
                UniqueIndex.readAll(server, quoted(name))));
    }

    public static String quoted(TableName name) {
        return DdlRewriter.quoted(name.schema()) + "." + DdlRewriter.quoted(name.table());
    }

    /** As a query names it. The log has the past versions of rows too, and so does the target. */
    public String from() {
        return quoted(definition.name()) + (definition.options().versioning() == null ? "" : " FOR SYSTEM_TIME ALL");
    }

    public Optional<Column> column(String name) {
        return layout.columns().stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .findFirst();
    }

    /** The primary key, or else the first unique one that allows no NULL. */
    public Optional<UniqueIndex> identity() {
        return indexes.stream()
                .filter(MysqlTable::identifies)
                .min(Comparator.comparing(index -> !index.name().equals("PRIMARY")));
    }

    public static boolean identifies(UniqueIndex index) {
        return !index.hashed()
                && index.parts().stream()
                        .noneMatch(part -> part.nullable() || part.column().isEmpty());
    }

    /** Whether the server can be told to use it. */
    public static boolean isVisible(UniqueIndex index, ServerVersion server) {
        return !index.visibility().equals(server.mariaDb() ? "YES" : "NO");
    }

    /** Empty unless the column is text in a unique key. */
    public String collationOf(Column column) {
        return indexes.stream()
                .flatMap(index -> index.parts().stream())
                .filter(part -> part.column().equalsIgnoreCase(column.name()))
                .map(UniqueIndex.KeyPart::collation)
                .findFirst()
                .orElse("");
    }

    /**
     * Empty if a cell of the key does not tell the stored value.
     *
     * @param parts of the index that serves the key, as far as they are for its columns
     */
    public Optional<KeySql> keySql(List<Column> key, List<Reading> readings, List<UniqueIndex.KeyPart> parts) {
        List<UnaryOperator<String>> literals = IntStream.range(0, key.size())
                .mapToObj(i -> literals(key.get(i), readings.get(i)))
                .flatMap(Optional::stream)
                .<UnaryOperator<String>>map(literal -> cell -> Cells.isValue(cell) ? literal.apply(cell) : "NULL")
                .toList();
        boolean ordered = parts.size() == key.size()
                && IntStream.range(0, key.size()).allMatch(i -> isOrdered(key.get(i), parts.get(i)));
        return key.isEmpty() || literals.size() < key.size()
                ? Optional.empty()
                : Optional.of(new KeySql(
                        key.stream()
                                .map(column -> DdlRewriter.quoted(column.name()))
                                .toList(),
                        literals,
                        false,
                        ordered));
    }

    /** An index sorts the other types otherwise than they compare, and MariaDB's pads a CHAR under any collation. */
    private static boolean isOrdered(Column column, UniqueIndex.KeyPart part) {
        Family family = Family.of(column);
        return part.column().equalsIgnoreCase(column.name())
                && part.prefix().isEmpty()
                && !part.descending()
                && !(column.type() == DataType.CHAR && part.collation().contains("_nopad_"))
                && (family == Family.INTEGER || family == Family.DECIMAL || family.isTemporal() || family.isString());
    }

    private Optional<UnaryOperator<String>> literals(Column column, Reading reading) {
        boolean exact = reading.form() == Form.EXACT;
        UnaryOperator<String> number = cell -> NUMBER.matcher(cell).matches() ? cell : "NULL";
        return switch (Family.of(column)) {
            case INTEGER, DECIMAL -> Optional.of(number).filter(_ -> reading.form() == Form.NUMBER);
            case BIT ->
                Optional.of(number).filter(_ -> reading.form() == Form.NUMBER && column.declaredLength() < Long.SIZE);
            case DATE, TIME ->
                Optional.<UnaryOperator<String>>of(MysqlTable::time).filter(_ -> reading.form() == Form.TIME);
            case BYTES ->
                Optional.<UnaryOperator<String>>of(cell -> "X'" + Cells.hex(cell) + "'")
                        .filter(_ -> reading.isVerbatim());
            case TEXT ->
                Optional.of(text(column, reading))
                        .filter(_ -> exact && !collationOf(column).isEmpty())
                        .filter(_ -> reading.as() == Reading.As.BYTES || Family.convertsExactly(column));
            case LABELS ->
                Optional.of(reading.as() == Reading.As.LABELS ? text(column, reading) : number)
                        .filter(_ -> exact
                                && column.type() == DataType.ENUM
                                && !collationOf(column).isEmpty());
            case SYMBOLIC ->
                Optional.<UnaryOperator<String>>of(cell -> SYMBOL.matcher(cell).matches() ? "'" + cell + "'" : "NULL")
                        .filter(_ -> exact);
            case FLOATING, JSON -> Optional.empty();
        };
    }

    /** In the column's own collation, or its index would be of no use. */
    private UnaryOperator<String> text(Column column, Reading reading) {
        String collation = collationOf(column);
        String charset = collation.replaceFirst("_.*", "");
        return reading.as() == Reading.As.BYTES && !Family.isUtf8(column)
                ? cell -> "_%s X'%s' COLLATE %s".formatted(charset, Cells.hex(cell), collation)
                : cell -> "CONVERT(_utf8mb4 X'" + Cells.hex(cell) + "' USING " + charset + ") COLLATE " + collation;
    }

    /** PostgreSQL has its own spellings for the zero date and the year 0. */
    private static String time(String cell) {
        String own = cell.equals("-infinity") ? "0000-00-00" : cell.replaceFirst("^0001(.*) BC$", "0000$1");
        return !own.isEmpty() && TIME.matcher(own).matches() ? "'" + own + "'" : "NULL";
    }
}
