package canal.worker.sink.mysql;

import canal.worker.schema.sql.ColumnClause;
import canal.worker.schema.sql.DdlClause;
import canal.worker.schema.sql.SqlPiece;
import canal.worker.schema.sql.SqlStatement;
import canal.worker.sink.mysql.TableElement.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What the schema history does not keep of a table: collations, secondary keys, constraints and expressions. It starts
 * as the source's present definition, from which later statements are undone. What they have overwritten is unknown.
 */
final class SourceDefinition {
    private static final Set<String> KEY_WORDS =
            Set.of("CONSTRAINT", "UNIQUE", "FULLTEXT", "SPATIAL", "INDEX", "KEY", "FOREIGN", "CHECK", "OR", "REPLACE");
    private static final Set<String> FILLERS = Set.of("IF", "NOT", "EXISTS");

    private final List<TableElement> elements = new ArrayList<>();

    /** By a column's present name, the one that it had. It is empty for a column that has come since. */
    private final Map<String, String> earlierNames = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** The present names of the columns that have been defined anew. */
    private final Set<String> redefined = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    private final Map<String, String> collations = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final String tableCollation;
    private List<SqlPiece> options = List.of();

    /**
     * @param createTable as SHOW CREATE TABLE gives it, or nothing if the table is gone
     * @param collations by column
     */
    SourceDefinition(List<SqlPiece> createTable, Map<String, String> collations, String tableCollation) {
        this.collations.putAll(collations);
        this.tableCollation = tableCollation;
        collations.keySet().forEach(column -> earlierNames.put(column, column));
        int body = SqlPiece.find(createTable, "(");
        if (body >= 0) {
            SqlPiece.split(createTable.get(body).inside()).forEach(each -> elements.add(TableElement.of(each)));
            options = createTable.subList(body + 1, createTable.size());
        }
    }

    List<TableElement> elements() {
        return elements;
    }

    /** What follows the columns and keys. */
    List<SqlPiece> options() {
        return options;
    }

    /** Empty if it is not known. */
    String tableCollation() {
        return tableCollation;
    }

    /** Empty unless the table had that column. */
    String earlierName(String present) {
        return earlierNames.getOrDefault(present, "");
    }

    /** The column that had this name, if it is still as it was. */
    Optional<TableElement> column(String earlier) {
        return presentName(earlier)
                .filter(name -> !redefined.contains(name))
                .flatMap(name -> elements.stream()
                        .filter(element ->
                                element.kind() == Kind.COLUMN && element.name().equalsIgnoreCase(name))
                        .findFirst());
    }

    /** Empty if it is not known. */
    String collationOf(String earlier) {
        return presentName(earlier).map(collations::get).orElse("");
    }

    /** Call it for the latest statement first. */
    void undo(SqlStatement.AlterTable alter, List<SqlPiece> statement) {
        List<List<SqlPiece>> clauses = SqlPiece.split(statement);
        // One statement may drop a key and add another of the same name.
        clauses.forEach(clause -> keyAfter("ADD", clause).ifPresent(this::undoAdd));
        keyAfter("CREATE", statement).ifPresent(this::undoAdd);
        clauses.forEach(clause -> keyAfter("RENAME", clause).ifPresent(this::undoRename));
        clauses.forEach(clause -> keyAfter("DROP", clause).ifPresent(this::undoDrop));
        if (SqlPiece.find(statement, "PARTITION") >= 0 && SqlPiece.find(options, "PARTITION") >= 0) {
            options = options.subList(0, SqlPiece.find(options, "PARTITION"));
        }
        undoColumns(alter.clauses(), SqlPiece.find(statement, "COLLATE") >= 0);
    }

    private void undoColumns(List<DdlClause> clauses, boolean collates) {
        var earlier = new TreeMap<String, String>();
        for (DdlClause clause : clauses) {
            switch (clause) {
                case DdlClause.AddColumn add ->
                    presentName(add.column().name()).ifPresent(name -> earlier.put(name, ""));
                case DdlClause.RenameColumn rename ->
                    presentName(rename.to()).ifPresent(name -> earlier.put(name, rename.from()));
                case DdlClause.ChangeDefault change ->
                    presentName(change.column()).ifPresent(redefined::add);
                case DdlClause.ChangeColumn change ->
                    presentName(change.column().name()).ifPresent(name -> {
                        earlier.put(name, change.from());
                        redefined.add(name);
                        if (collates) {
                            collations.remove(name);
                        }
                        if (change.column().has(ColumnClause.Attribute.UNIQUE)) {
                            removeLast(Kind.UNIQUE, List.of(change.column().name()));
                        }
                    });
                case DdlClause.Convert _ -> collations.clear();
                default -> {}
            }
        }
        earlierNames.putAll(earlier);
    }

    private void undoAdd(List<SqlPiece> key) {
        Kind kind = TableElement.kindOf(key);
        List<String> names = namesIn(key);
        int group = SqlPiece.find(key, "(");
        if (!elements.removeIf(element -> element.kind() == kind && isAmong(element.name(), names)) && group >= 0) {
            removeLast(
                    kind,
                    SqlPiece.split(key.get(group).inside()).stream()
                            .filter(part -> !part.isEmpty())
                            .map(part -> part.getFirst().text())
                            .toList());
        }
    }

    /** For a key that the server has named. */
    private void removeLast(Kind kind, List<String> columns) {
        for (int at = elements.size() - 1; at >= 0; at--) {
            TableElement element = elements.get(at);
            List<String> own = element.columns().stream().map(this::earlierName).toList();
            boolean same = own.size() == columns.size() && own.stream().allMatch(name -> isAmong(name, columns));
            if (element.kind() == kind && (same || kind == Kind.CHECK)) {
                elements.remove(at);
                return;
            }
        }
    }

    private void undoRename(List<SqlPiece> key) {
        String from = namesIn(key).getFirst();
        elements.replaceAll(element -> (element.kind() == Kind.INDEX || element.kind() == Kind.UNIQUE)
                        && element.name().equalsIgnoreCase(key.getLast().text())
                ? new TableElement(element.kind(), from, element.pieces())
                : element);
    }

    private void undoDrop(List<SqlPiece> key) {
        Kind kind = key.getFirst().is("CONSTRAINT") ? Kind.CHECK : TableElement.kindOf(key);
        for (String name : namesIn(key)) {
            if (kind != Kind.FOREIGN && !name.equalsIgnoreCase("PRIMARY")) {
                elements.add(new TableElement(kind, name, List.of()));
            }
        }
    }

    private Optional<String> presentName(String earlier) {
        return earlierNames.entrySet().stream()
                .filter(entry -> entry.getValue().equalsIgnoreCase(earlier))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /** What follows the verb, if that is a key or a constraint. */
    private static Optional<List<SqlPiece>> keyAfter(String verb, List<SqlPiece> clause) {
        int at = SqlPiece.find(clause, verb) + 1;
        return at > 0 && at < clause.size() && KEY_WORDS.contains(upper(clause.get(at)))
                ? Optional.of(clause.subList(at, clause.size()))
                : Optional.empty();
    }

    private static List<String> namesIn(List<SqlPiece> key) {
        return key.stream()
                .takeWhile(piece -> !piece.isGroup() && !piece.is("ON") && !piece.is("USING"))
                .filter(piece -> !KEY_WORDS.contains(upper(piece)) && !FILLERS.contains(upper(piece)))
                .map(SqlPiece::text)
                .toList();
    }

    private static boolean isAmong(String name, List<String> names) {
        return names.stream().anyMatch(name::equalsIgnoreCase);
    }

    private static String upper(SqlPiece piece) {
        return piece.sql().toUpperCase(Locale.ROOT);
    }
}
