package canal.worker.sink.mysql;

import static java.util.stream.Collectors.joining;

import canal.worker.mysql.ServerVersion;
import canal.worker.row.DataType;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.SqlPiece;
import canal.worker.sink.mysql.TableElement.Kind;
import canal.worker.sink.mysql.TableShape.Field;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Writes the CREATE TABLE for a table that the target lacks. The stream's own layout decides the columns, their types and
 * the primary key, so every row fits. The source's definition adds the rest, but nothing that involves a column which is
 * excluded or masked.
 */
final class CreateTableWriter {
    /** What a target may refuse, and a mirror can do without. */
    enum Extra {
        OPTIONS("partitions, AUTO_INCREMENT, invisible columns and special indexes"),
        CONSTRAINTS("foreign keys and checks"),
        EXPRESSIONS("the expressions of generated columns, defaults and indexes");

        private final String words;

        Extra(String words) {
            this.words = words;
        }

        @Override
        public String toString() {
            return words;
        }
    }

    /** The words that end a default in a column's definition. */
    private static final Set<String> AFTER_DEFAULT =
            Set.of("ON", "AUTO_INCREMENT", "INVISIBLE", "COMMENT", "CHECK", "WITHOUT", "STORAGE", "COLUMN_FORMAT");

    /** The longest prefix that every server can index in any character set. */
    private static final int PREFIX = 191;

    private static final int FIRST_MYSQL_WITH_VECTORS = 90000;
    private static final int FIRST_MARIADB_WITH_VECTORS = 110700;

    private final MysqlSettings settings;
    private final TableShape shape;
    private final SourceDefinition source;
    private final ServerVersion target;
    private final TargetCollations collations;
    private final Set<Extra> without;
    private final boolean sameFlavor;

    /** What one shard's counter, checks, references and partitions say need not hold for the others. */
    private final boolean merged;

    private final Optional<String> origin;
    private final Map<String, Field> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    CreateTableWriter(
            MysqlSettings settings,
            TableShape shape,
            SourceDefinition source,
            boolean fromMariaDb,
            ServerVersion target,
            TargetCollations collations,
            Set<Extra> without) {
        this.settings = settings;
        this.shape = shape;
        this.source = source;
        this.target = target;
        this.collations = collations;
        this.without = without;
        this.origin = settings.renames().originColumn(shape.source());
        this.merged = shape.merged() || origin.isPresent();
        this.sameFlavor = fromMariaDb == target.mariaDb();
        shape.fields().forEach(field -> fields.put(field.name(), field));
    }

    /** One statement, so a crash leaves the whole table or none. */
    String write() {
        String name = DdlRewriter.quoted(shape.name());
        if (SqlPiece.find(source.options(), "SEQUENCE") >= 0) {
            return "CREATE SEQUENCE IF NOT EXISTS " + name;
        }
        var elements = new ArrayList<>(shape.fields().stream().map(this::column).toList());
        primaryKey()
                .or(() -> origin.map(column -> "KEY (" + DdlRewriter.quoted(column) + ")"))
                .ifPresent(elements::add);
        source.elements().forEach(element -> keyOrConstraint(element).ifPresent(elements::add));
        return "CREATE TABLE IF NOT EXISTS %s (%s) ENGINE=InnoDB%s%s"
                .formatted(name, String.join(", ", elements), collations.clause(source.tableCollation()), options());
    }

    private String column(Field field) {
        if (isOrigin(field)) {
            return DdlRewriter.quoted(field.name()) + " " + field.spelling()
                    + " CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL";
        }
        String start = DdlRewriter.quoted(field.name()) + " " + type(field);
        List<SqlPiece> defined = source.column(field.name())
                .filter(_ -> !field.masked())
                .map(TableElement::pieces)
                .orElse(List.of());
        int as = SqlPiece.find(defined, "AS");
        if (as >= 0 && defined.get(as + 1).isGroup()) {
            return generated(start, field, defined, defined.subList(as + 1, as + 2));
        }
        // A MINIMAL image leaves out a column that takes its default, so one whose default is lost must allow NULL.
        Optional<String> byDefault = defaultOf(field, defined);
        boolean nullable = field.nullable() || (byDefault.isEmpty() && !field.key());
        var sql = new StringBuilder(start).append(nullable ? " NULL" : " NOT NULL");
        sql.append(byDefault.orElse(""));
        int update = SqlPiece.find(defined, "UPDATE");
        if (update >= 0) {
            sql.append(" ON UPDATE ").append(sql(valueAfter(update, defined)));
        }
        if (!without.contains(Extra.OPTIONS)) {
            boolean counts = SqlPiece.find(defined, "AUTO_INCREMENT") >= 0
                    || field.defaultValue().equals(ColumnDefault.AUTO_INCREMENT);
            sql.append(counts && !nullable && !merged ? " AUTO_INCREMENT" : "");
            sql.append(SqlPiece.find(defined, "INVISIBLE") >= 0 ? " INVISIBLE" : "");
            sql.append(sameFlavor ? attribute("SRID", defined) : "");
        }
        sql.append(comment(defined));
        // This is all that makes a JSON column of MariaDB's differ from text.
        int check = SqlPiece.find(defined, "CHECK");
        if (check >= 0 && keepsChecks() && areShown(defined.get(check + 1).quotedNames())) {
            sql.append(attribute("CHECK", defined));
        }
        return sql.toString();
    }

    /** One that cannot be computed here is an ordinary column, which the stream fills. */
    private String generated(String start, Field field, List<SqlPiece> defined, List<SqlPiece> expression) {
        if (!isUsable(expression)) {
            return start + (field.key() ? " NOT NULL" : " NULL") + comment(defined);
        }
        return "%s GENERATED ALWAYS AS %s %s%s%s"
                .formatted(
                        start,
                        sql(expression),
                        SqlPiece.find(defined, "VIRTUAL") >= 0 ? "VIRTUAL" : "STORED",
                        field.nullable() || target.mariaDb() ? "" : " NOT NULL",
                        comment(defined));
    }

    private String type(Field field) {
        boolean vectors = target.number() >= (target.mariaDb() ? FIRST_MARIADB_WITH_VECTORS : FIRST_MYSQL_WITH_VECTORS);
        String text = field.charset().isEmpty() || field.type() == DataType.JSON
                ? ""
                : collations.clause(field.charset(), source.collationOf(field.name()));
        return switch (field.type()) {
            case UUID -> target.mariaDb() ? field.spelling() : "char(36) CHARACTER SET ascii";
            case INET4, INET6 -> target.mariaDb() ? field.spelling() : "varchar(45) CHARACTER SET ascii";
            case VECTOR -> vectors ? field.spelling() : "longblob";
            case GEOMCOLLECTION -> "geometrycollection";
            default -> field.spelling() + text;
        };
    }

    /** The DEFAULT clause, which is blank if the column has none. Empty if it has or may have one that cannot be given. */
    private Optional<String> defaultOf(Field field, List<SqlPiece> defined) {
        if (defined.isEmpty()) {
            return field.masked() ? maskedDefault(field) : defaultFromHistory(field);
        }
        int at = SqlPiece.find(defined, "DEFAULT");
        List<SqlPiece> value = at < 0 ? List.of() : valueAfter(at, defined);
        if (value.isEmpty() || value.getFirst().is("NULL")) {
            return Optional.of("");
        }
        String sql = sql(value);
        boolean now = value.getFirst().is("CURRENT_TIMESTAMP") && isTimestamp(field);
        boolean literal = value.stream().noneMatch(piece -> piece.isGroup() || piece.isQuotedName());
        if (sql.contains("\uFFFD")) {
            return Optional.empty();
        }
        if (now || (literal && (target.mariaDb() || !isLarge(field)))) {
            return Optional.of(" DEFAULT " + sql);
        }
        return Optional.of(" DEFAULT " + (value.size() == 1 && !literal ? sql : "(" + sql + ")"))
                .filter(_ -> isUsable(value));
    }

    private Optional<String> maskedDefault(Field field) {
        return source.column(field.name())
                .filter(column -> !column.has("DEFAULT") && !column.has("AS"))
                .map(_ -> "");
    }

    private Optional<String> defaultFromHistory(Field field) {
        String text = field.defaultValue().text();
        return switch (field.defaultValue().kind()) {
            case NONE, AUTO_INCREMENT -> Optional.of("");
            case LITERAL ->
                Optional.of(
                                field.type() == DataType.BIT && text.matches("\\d+")
                                        ? text
                                        : "'" + text.replace("\\", "\\\\").replace("'", "''") + "'")
                        .filter(_ -> !isLarge(field))
                        .map(" DEFAULT "::concat);
            case CURRENT_TIMESTAMP ->
                Optional.of(" DEFAULT CURRENT_TIMESTAMP" + field.spelling().replaceAll("[^(\\d)]", ""))
                        .filter(_ -> isTimestamp(field));
            case UNKNOWN, EXPRESSION, GENERATED -> Optional.empty();
        };
    }

    private Optional<String> primaryKey() {
        List<Field> key = shape.fields().stream()
                .filter(field -> field.key() && !isOrigin(field))
                .sorted(Comparator.comparingInt(Field::keyPosition))
                .toList();
        if (key.isEmpty()) {
            return Optional.empty();
        }
        // Only the source's own text has prefixes and directions.
        String parts = source.elements().stream()
                .filter(element -> element.kind() == Kind.PRIMARY
                        && element.columns().size() == key.size()
                        && areShown(element.columns().stream())
                        && fieldsOf(element).allMatch(Field::key))
                .findFirst()
                .map(this::parts)
                .orElseGet(() -> key.stream().map(CreateTableWriter::part).collect(joining(",", "(", ")")));
        return Optional.of("PRIMARY KEY ("
                + origin.map(column -> DdlRewriter.quoted(column) + ",").orElse("") + parts.substring(1));
    }

    private boolean isOrigin(Field field) {
        return origin.filter(field.name()::equals).isPresent();
    }

    private Optional<String> keyOrConstraint(TableElement element) {
        String name = DdlRewriter.quoted(element.name());
        if (element.pieces().isEmpty()) {
            return standIn(element.kind(), name);
        }
        return switch (element.kind()) {
            case COLUMN, PRIMARY, OTHER -> Optional.empty();
            case UNIQUE, INDEX -> index(element, name);
            case FOREIGN -> foreignKey(element, name);
            case CHECK ->
                Optional.of("CONSTRAINT %s CHECK %s".formatted(name, from(element.group(), element)))
                        .filter(_ -> keepsChecks() && areShown(element.columns().stream()));
        };
    }

    /** Gives a later DROP something to drop. */
    private Optional<String> standIn(Kind kind, String name) {
        if (!settings.tableDdl()) {
            return Optional.empty();
        }
        return kind == Kind.CHECK
                ? Optional.of("CONSTRAINT " + name + " CHECK (1 = 1)").filter(_ -> keepsChecks())
                : shape.fields().stream()
                        .filter(field -> !isLarge(field))
                        .min(Comparator.comparing(field -> !field.key()))
                        .filter(_ -> !without.contains(Extra.OPTIONS))
                        .map(field -> "KEY " + name + " (" + part(field) + ")");
    }

    private Optional<String> index(TableElement element, String name) {
        List<List<SqlPiece>> parts =
                SqlPiece.split(element.pieces().get(element.group()).inside());
        boolean shown = areShown(element.columns().stream());
        boolean functional = parts.stream().anyMatch(part -> part.getFirst().isGroup());
        boolean special =
                element.kind() == Kind.INDEX && !element.pieces().getFirst().is("KEY");
        if (fieldsOf(element).count() < element.columns().size()
                || (functional && (!shown || !sameFlavor || without.contains(Extra.EXPRESSIONS)))
                || (special && without.contains(Extra.OPTIONS))
                || (element.has("HASH") && element.kind() == Kind.UNIQUE && !sameFlavor)) {
            return Optional.empty();
        }
        // A prefix of a hash tells rows apart no better than a blurred value does.
        boolean unique = element.kind() == Kind.UNIQUE
                && fieldsOf(element).noneMatch(field -> shape.blurred().contains(field.name()))
                && (shown || parts.stream().allMatch(part -> SqlPiece.find(part, "(") < 0));
        boolean whole = sameFlavor && !shape.hidesColumns() && !without.contains(Extra.OPTIONS);
        String listed = parts(element);
        String own = unique && origin.isPresent()
                ? listed.substring(0, listed.length() - 1) + "," + DdlRewriter.quoted(origin.get()) + ")"
                : listed;
        return Optional.of("%sKEY %s %s"
                .formatted(
                        unique
                                ? "UNIQUE "
                                : special ? element.pieces().getFirst().sql() + " " : "",
                        name,
                        whole ? own + " " + optionsOf(element) : own));
    }

    /** The parent may come later, since the session checks no foreign keys. */
    private Optional<String> foreignKey(TableElement element, String name) {
        List<SqlPiece> reference = element.pieces()
                .subList(
                        SqlPiece.find(element.pieces(), "REFERENCES") + 1,
                        element.pieces().size());
        int columns = SqlPiece.find(reference, "(");
        var parent = new QualifiedName(
                columns > 1 ? reference.getFirst().text() : shape.source().schema(),
                reference.get(columns - 1).text());
        Predicate<String> shown = settings.columns().shownAsTheyAre(new TableName(parent.schema(), parent.table()));
        if (without.contains(Extra.CONSTRAINTS)
                || merged
                || settings.renames().originColumn(parent).isPresent()
                || !settings.captures(parent)
                || !areShown(element.columns().stream())
                || !reference.get(columns).quotedNames().allMatch(shown)) {
            return Optional.empty();
        }
        return Optional.of("CONSTRAINT %s FOREIGN KEY %s REFERENCES %s %s"
                .formatted(
                        name,
                        parts(element),
                        DdlRewriter.quoted(settings.renames().apply(parent)),
                        SqlPiece.join(reference.subList(columns, reference.size()), own -> own)));
    }

    /** Partitions are kept only where the statements that add more of them are applied too. */
    private String options() {
        List<SqlPiece> options = source.options();
        int partitions = SqlPiece.find(options, "PARTITION");
        List<SqlPiece> own = partitions < 0 ? options : options.subList(0, partitions);
        int comment = SqlPiece.find(own, "COMMENT");
        if (shape.hidesColumns()) {
            return "";
        }
        boolean partitioned = partitions >= 0 && !merged && settings.tableDdl() && !without.contains(Extra.OPTIONS);
        return (comment < 0 ? "" : " COMMENT=" + own.get(comment + 2).sql())
                + (partitioned ? " " + SqlPiece.join(options.subList(partitions, options.size()), name -> name) : "");
    }

    /** Any comment of a table may speak of a column that must not be seen. */
    private String comment(List<SqlPiece> defined) {
        return shape.hidesColumns() ? "" : attribute("COMMENT", defined);
    }

    private String attribute(String word, List<SqlPiece> defined) {
        int at = SqlPiece.find(defined, word);
        return at < 0 ? "" : " " + sql(defined.subList(at, at + 2));
    }

    /** The other kind of server may understand a condition differently, and then refuse a row. */
    private boolean keepsChecks() {
        return sameFlavor && !merged && !without.contains(Extra.CONSTRAINTS);
    }

    private boolean isUsable(List<SqlPiece> expression) {
        return !without.contains(Extra.EXPRESSIONS)
                && areShown(expression.stream().flatMap(SqlPiece::quotedNames));
    }

    /** Whether the target gets the real values of all these columns, which go by their present names. */
    private boolean areShown(Stream<String> columns) {
        return columns.map(name -> fields.get(source.earlierName(name)))
                .allMatch(field -> field != null && !field.masked());
    }

    private Stream<Field> fieldsOf(TableElement element) {
        return element.columns().stream().flatMap(name -> Stream.ofNullable(fields.get(source.earlierName(name))));
    }

    private String parts(TableElement element) {
        return sql(element.pieces().subList(element.group(), element.group() + 1));
    }

    /** A key's options may name a parser, which is no column. */
    private String optionsOf(TableElement element) {
        List<SqlPiece> options =
                element.pieces().subList(element.group() + 1, element.pieces().size());
        return SqlPiece.join(options, name -> name);
    }

    private String from(int start, TableElement element) {
        return sql(element.pieces().subList(start, element.pieces().size()));
    }

    private String sql(List<SqlPiece> pieces) {
        return SqlPiece.join(pieces, source::earlierName);
    }

    private static List<SqlPiece> valueAfter(int keyword, List<SqlPiece> defined) {
        return defined.stream()
                .skip(keyword + 1L)
                .takeWhile(piece -> !AFTER_DEFAULT.contains(piece.sql().toUpperCase(Locale.ROOT)))
                .toList();
    }

    private static String part(Field field) {
        return DdlRewriter.quoted(field.name()) + (isLarge(field) ? "(" + PREFIX + ")" : "");
    }

    private static boolean isTimestamp(Field field) {
        return field.type() == DataType.TIMESTAMP || field.type() == DataType.DATETIME;
    }

    /** Such a column has no plain default on MySQL, and no index on its whole value. */
    private static boolean isLarge(Field field) {
        return switch (field.type()) {
            case TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB, JSON, VECTOR -> true;
            case GEOMETRY, POINT, LINESTRING, POLYGON, MULTIPOINT, MULTILINESTRING, MULTIPOLYGON, GEOMCOLLECTION ->
                true;
            default -> false;
        };
    }
}
