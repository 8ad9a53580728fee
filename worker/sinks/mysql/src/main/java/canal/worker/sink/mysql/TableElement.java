package canal.worker.sink.mysql;

import canal.worker.schema.sql.SqlPiece;
import java.util.List;

/**
 * A column, key or constraint, as SHOW CREATE TABLE lists it.
 *
 * @param pieces all of it. None stands for a key or a check that a later statement drops, and of which only the name is known
 */
record TableElement(Kind kind, String name, List<SqlPiece> pieces) {
    enum Kind {
        COLUMN,
        PRIMARY,
        UNIQUE,
        INDEX,
        FOREIGN,
        CHECK,
        /** MariaDB's periods. */
        OTHER
    }

    static TableElement of(List<SqlPiece> pieces) {
        String name = pieces.stream()
                .filter(SqlPiece::isQuotedName)
                .map(SqlPiece::text)
                .findFirst()
                .orElse("");
        return new TableElement(pieces.getFirst().isQuotedName() ? Kind.COLUMN : kindOf(pieces), name, pieces);
    }

    /** Of a key or a constraint, by the words before its parentheses. */
    static Kind kindOf(List<SqlPiece> pieces) {
        for (SqlPiece piece : pieces) {
            for (Kind kind : List.of(Kind.PRIMARY, Kind.UNIQUE, Kind.INDEX, Kind.FOREIGN, Kind.CHECK)) {
                if (piece.is(kind.name())) {
                    return kind;
                }
            }
            if (piece.is("KEY") || piece.is("FULLTEXT") || piece.is("SPATIAL")) {
                return Kind.INDEX;
            }
        }
        return Kind.OTHER;
    }

    /** The index of the first parentheses, which hold a key's parts or a check's condition. */
    int group() {
        return SqlPiece.find(pieces, "(");
    }

    /** The columns that a key or a constraint names in its own table. */
    List<String> columns() {
        return group() < 0 ? List.of() : pieces.get(group()).quotedNames().toList();
    }

    boolean has(String word) {
        return SqlPiece.find(pieces, word) >= 0;
    }
}
