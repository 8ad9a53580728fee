package canal.worker.sink.mysql;

import static java.util.stream.Collectors.joining;

import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.SqlPiece;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A secondary index, as an ALTER or SHOW CREATE TABLE has it. A foreign key counts as the index that it brings.
 *
 * @param kind UNIQUE, FULLTEXT, SPATIAL, VECTOR or FOREIGN, or else empty
 * @param name empty if the server is to make one up
 */
record IndexText(String kind, String name, List<List<SqlPiece>> parts, List<SqlPiece> options) {
    static final String UNIQUE = "UNIQUE";
    static final String FOREIGN = "FOREIGN";

    /** Empty for anything else, such as a column, the primary key or a check. */
    static Optional<IndexText> of(List<SqlPiece> pieces) {
        int group = SqlPiece.find(pieces, "(");
        if (group <= 0) {
            return Optional.empty();
        }
        List<SqlPiece> head = pieces.subList(0, group);
        String symbol = "";
        if (head.getFirst().is("CONSTRAINT")) {
            head = AlterClauses.past(head, "CONSTRAINT", "IF", "NOT", "EXISTS");
            if (head.size() > 1 && Stream.of(UNIQUE, FOREIGN, "PRIMARY").noneMatch(head.getFirst()::is)) {
                symbol = head.getFirst().text();
                head = head.subList(1, head.size());
            }
        }
        boolean keyed = head.size() > 1 && (head.get(1).is("KEY") || head.get(1).is("INDEX"));
        Optional<String> kind = Stream.of(
                        UNIQUE, FOREIGN, "FULLTEXT", "SPATIAL", keyed ? "VECTOR" : UNIQUE, "KEY", "INDEX")
                .filter(head.getFirst()::is)
                .findFirst();
        if (kind.isEmpty()) {
            return Optional.empty();
        }
        List<SqlPiece> named = AlterClauses.past(head.subList(1, head.size()), "KEY", "INDEX", "IF", "NOT", "EXISTS");
        return Optional.of(new IndexText(
                kind.filter(word -> !word.equals("KEY") && !word.equals("INDEX"))
                        .orElse(""),
                named.isEmpty() || named.getFirst().is("USING")
                        ? symbol
                        : named.getFirst().text(),
                SqlPiece.split(pieces.get(group).inside()),
                kind.get().equals(FOREIGN) ? List.of() : pieces.subList(group + 1, pieces.size())));
    }

    /** Those that it has as they are, and not in an expression. */
    List<String> columns() {
        return parts.stream()
                .map(List::getFirst)
                .filter(piece -> !piece.isGroup())
                .map(SqlPiece::text)
                .toList();
    }

    /** Equal for two indexes that do the same. */
    String signature() {
        return (kind.equals(FOREIGN) ? "" : kind)
                + parts.stream()
                        .map(part -> AlterClauses.sql(
                                part.stream().filter(piece -> !piece.is("ASC")).toList()))
                        .collect(joining(",", "(", ")"))
                        .replaceAll("[`\\s]", "")
                        .toLowerCase(Locale.ROOT);
    }

    IndexText with(String otherKind, List<List<SqlPiece>> otherParts) {
        return new IndexText(otherKind, name, otherParts, options);
    }

    String clause() {
        return "ADD %s INDEX %s (%s) %s"
                .formatted(
                        kind.equals(FOREIGN) ? "" : kind,
                        name.isEmpty() ? "" : DdlRewriter.quoted(name),
                        parts.stream().map(AlterClauses::sql).collect(joining(", ")),
                        AlterClauses.sql(options));
    }
}
