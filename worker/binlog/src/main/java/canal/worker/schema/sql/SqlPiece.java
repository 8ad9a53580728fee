package canal.worker.schema.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A token, or a pair of parentheses with all that is between them, for putting DDL together from parts of other DDL.
 * Comments are gone, so none can come alive on another server.
 *
 * @param sql as it was written; for parentheses, the opening one
 * @param text with quotes and escapes resolved
 * @param spaced whether something stood between it and the piece before
 */
public record SqlPiece(String sql, String text, boolean spaced, List<SqlPiece> inside) {
    public static List<SqlPiece> read(String text, SqlDialect dialect) {
        return readGroup(new SqlLexer(text, dialect), text);
    }

    /** The parts between commas. */
    public static List<List<SqlPiece>> split(List<SqlPiece> pieces) {
        var parts = new ArrayList<List<SqlPiece>>();
        for (int from = 0, to = 0; to <= pieces.size(); to++) {
            if (to == pieces.size() || pieces.get(to).is(",")) {
                parts.add(pieces.subList(from, to));
                from = to + 1;
            }
        }
        return parts;
    }

    /** @param names gives what to write for each name in backticks */
    public static String join(List<SqlPiece> pieces, UnaryOperator<String> names) {
        var sql = new StringBuilder();
        for (SqlPiece piece : pieces) {
            sql.append(piece.spaced && !sql.isEmpty() ? " " : "");
            if (piece.isGroup()) {
                sql.append('(').append(join(piece.inside, names)).append(')');
            } else {
                sql.append(piece.isQuotedName() ? DdlRewriter.quoted(names.apply(piece.text)) : piece.sql);
            }
        }
        return sql.toString();
    }

    /** The index of the first that is this keyword, or -1. */
    public static int find(List<SqlPiece> pieces, String word) {
        for (int at = 0; at < pieces.size(); at++) {
            if (pieces.get(at).is(word)) {
                return at;
            }
        }
        return -1;
    }

    /** Whether it is this keyword or symbol. */
    public boolean is(String word) {
        return sql.equalsIgnoreCase(word);
    }

    public boolean isGroup() {
        return is("(");
    }

    public boolean isQuotedName() {
        return sql.startsWith("`");
    }

    /** The names in backticks, at any depth. */
    public Stream<String> quotedNames() {
        return isQuotedName() ? Stream.of(text) : inside.stream().flatMap(SqlPiece::quotedNames);
    }

    private static List<SqlPiece> readGroup(SqlLexer lexer, String text) {
        var pieces = new ArrayList<SqlPiece>();
        while (true) {
            int end = lexer.end();
            Token token = lexer.next();
            if (token.kind() == Token.Kind.END || token.is(")")) {
                return pieces;
            }
            boolean spaced = lexer.start() > end;
            String sql = text.substring(lexer.start(), Math.min(lexer.end(), text.length()));
            pieces.add(new SqlPiece(sql, token.text(), spaced, token.is("(") ? readGroup(lexer, text) : List.of()));
        }
    }
}
