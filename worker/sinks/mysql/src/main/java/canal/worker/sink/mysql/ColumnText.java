package canal.worker.sink.mysql;

import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.sql.SqlPiece;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A column's definition after its name, without what cannot hold across shards: a counter, a key, a check or a reference.
 *
 * @param unique whether it declared a unique key
 * @param first whether it is to be the first column
 * @param after the column that it is to follow
 */
record ColumnText(List<SqlPiece> pieces, boolean unique, boolean first, Optional<String> after) {
    private static final Set<String> OF_A_TYPE = Set.of("UNSIGNED", "ZEROFILL");
    private static final Set<String> AFTER_DEFAULT =
            Set.of("ON", "INVISIBLE", "COMMENT", "NOT", "STORAGE", "COLUMN_FORMAT");

    static ColumnText of(List<SqlPiece> all) {
        boolean first = all.getLast().is("FIRST");
        boolean follows = all.size() > 2 && all.get(all.size() - 2).is("AFTER");
        int end = all.size() - (follows ? 2 : first ? 1 : 0);
        var kept = new ArrayList<SqlPiece>();
        for (int at = 0; at < end && !all.get(at).is("REFERENCES"); at++) {
            SqlPiece piece = all.get(at);
            if (piece.is("CONSTRAINT")) {
                at += at + 1 < end
                                && !all.get(at + 1).is("CHECK")
                                && !all.get(at + 1).is("REFERENCES")
                        ? 1
                        : 0;
            } else if (piece.is("CHECK")
                    || (piece.is("NOT") && at + 1 < end && all.get(at + 1).is("ENFORCED"))) {
                at++;
            } else if (Stream.of("AUTO_INCREMENT", "PRIMARY", "UNIQUE", "KEY", "ENFORCED")
                    .noneMatch(piece::is)) {
                kept.add(piece);
            }
        }
        return new ColumnText(
                kept,
                SqlPiece.find(all, "UNIQUE") >= 0,
                first && !follows,
                Optional.of(all.getLast().text()).filter(_ -> follows));
    }

    /** A column of this type, and no more. */
    static String typeOf(ColumnDefinition column) {
        return column.type()
                + (column.charset() == null
                        ? ""
                        : " CHARACTER SET " + column.charset().replace("utf8mb3", "utf8"));
    }

    boolean has(String word) {
        return SqlPiece.find(pieces, word) >= 0;
    }

    boolean isGenerated() {
        return has("AS");
    }

    boolean allowsNull() {
        return notNull() < 0;
    }

    ColumnText allowingNull() {
        int at = notNull();
        return at < 0 ? this : isGenerated() ? without(at, at + 2) : without(at, at + 1);
    }

    ColumnText withoutDefault() {
        int at = SqlPiece.find(pieces, "DEFAULT");
        int end = at + 1;
        while (end < pieces.size()
                && !AFTER_DEFAULT.contains(pieces.get(end).sql().toUpperCase(Locale.ROOT))) {
            end++;
        }
        return at < 0 ? this : without(at, end);
    }

    /** For a definition as SHOW CREATE TABLE gives it. The collation stays if the character set does. */
    String retyped(ColumnDefinition was, ColumnDefinition becomes) {
        int end = 1;
        while (end < pieces.size()
                && (pieces.get(end).isGroup()
                        || OF_A_TYPE.contains(pieces.get(end).sql().toUpperCase(Locale.ROOT)))) {
            end++;
        }
        List<SqlPiece> rest = pieces.subList(end, pieces.size());
        if (Objects.equals(was.charset(), becomes.charset())) {
            return becomes.type() + " " + AlterClauses.sql(rest);
        }
        rest = !rest.isEmpty() && rest.getFirst().is("CHARACTER") ? rest.subList(3, rest.size()) : rest;
        rest = !rest.isEmpty() && rest.getFirst().is("COLLATE") ? rest.subList(2, rest.size()) : rest;
        return typeOf(becomes) + " " + AlterClauses.sql(rest);
    }

    private int notNull() {
        return IntStream.range(0, pieces.size() - 1)
                .filter(at -> pieces.get(at).is("NOT") && pieces.get(at + 1).is("NULL"))
                .findFirst()
                .orElse(-1);
    }

    private ColumnText without(int from, int to) {
        var kept = new ArrayList<>(pieces);
        kept.subList(from, to).clear();
        return new ColumnText(kept, unique, first, after);
    }
}
