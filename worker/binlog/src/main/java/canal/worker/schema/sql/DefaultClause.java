package canal.worker.schema.sql;

import canal.worker.schema.sql.Token.Kind;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Set;

/**
 * The value after DEFAULT, as it was written.
 *
 * @param text of a number, string or bit value, with quotes and escapes resolved. See also {@link ColumnClause}
 */
public record DefaultClause(Form form, String text) {
    public static final DefaultClause NULL = new DefaultClause(Form.NULL, "");
    public static final DefaultClause UNCLEAR = new DefaultClause(Form.UNCLEAR, "");
    public static final DefaultClause EXPRESSION = new DefaultClause(Form.EXPRESSION, "");
    public static final DefaultClause CURRENT_TIMESTAMP = new DefaultClause(Form.CURRENT_TIMESTAMP, "");

    private static final Set<String> CLOCKS = Set.of("CURRENT_TIMESTAMP", "NOW", "LOCALTIME", "LOCALTIMESTAMP");

    /** The words before a string that leave its ASCII characters as they are. */
    private static final Set<String> INTRODUCERS =
            Set.of("N", "_UTF8", "_UTF8MB3", "_UTF8MB4", "_LATIN1", "_ASCII", "DATE", "TIME", "TIMESTAMP");

    public enum Form {
        NULL,
        NUMBER,
        STRING,
        /** Written in bits or in hex. The text is its value in decimal. */
        BITS,
        CURRENT_TIMESTAMP,
        EXPRESSION,
        UNCLEAR
    }

    /** Reads a default that {@code information_schema} shows as SQL. */
    public static DefaultClause parse(String sql, SqlDialect dialect) {
        var in = new TokenStream(sql, dialect, "");
        return in.at("(") ? EXPRESSION : peek(in);
    }

    /** Reads the value that comes next, without moving. It never throws, so a default cannot make a table unknown. */
    static DefaultClause peek(TokenStream in) {
        Token first = in.peek();
        if (first.is("(")) {
            // MariaDB takes a literal or NOW() in parentheses as if there were none.
            return !in.dialect().server().mariaDb() || isCall(in, 1) ? EXPRESSION : UNCLEAR;
        }
        if (first.is("-") || first.is("+")) {
            return in.peek(1).kind() == Kind.NUMBER
                    ? new DefaultClause(Form.NUMBER, first.text() + in.peek(1).text())
                    : UNCLEAR;
        }
        return switch (first.kind()) {
            case NUMBER -> new DefaultClause(Form.NUMBER, first.text());
            case STRING -> string(in, 0);
            case WORD -> word(in);
            case QUOTED_NAME, SYMBOL, END -> UNCLEAR;
        };
    }

    private static DefaultClause word(TokenStream in) {
        String word = in.keyword();
        if (CLOCKS.contains(word)) {
            return CURRENT_TIMESTAMP;
        }
        if (in.atAny("TRUE", "FALSE")) {
            return new DefaultClause(Form.NUMBER, in.at("TRUE") ? "1" : "0");
        }
        if (in.at("NULL")) {
            return NULL;
        }
        if (in.peek(1).kind() != Kind.STRING) {
            return isCall(in, 0) ? EXPRESSION : bits(word);
        }
        if (INTRODUCERS.contains(word)) {
            DefaultClause string = string(in, 1);
            return string.text.chars().allMatch(character -> character < 0x80) ? string : UNCLEAR;
        }
        return bits("0" + word + in.peek(1).text());
    }

    private static boolean isCall(TokenStream in, int distance) {
        Token name = in.peek(distance);
        return name.kind() == Kind.WORD
                && in.peek(distance + 1).is("(")
                && !CLOCKS.contains(name.text().toUpperCase(Locale.ROOT));
    }

    /** Strings that follow one another are one string. */
    private static DefaultClause string(TokenStream in, int first) {
        var text = new StringBuilder();
        for (int distance = first; in.peek(distance).kind() == Kind.STRING; distance++) {
            text.append(in.peek(distance).text());
        }
        return text.isEmpty() && in.dialect().emptyStringIsNull()
                ? UNCLEAR
                : new DefaultClause(Form.STRING, text.toString());
    }

    private static DefaultClause bits(String literal) {
        boolean hex = literal.matches("0[xX]\\p{XDigit}{1,16}");
        return hex || literal.matches("0[bB][01]{1,64}")
                ? new DefaultClause(Form.BITS, new BigInteger(literal.substring(2), hex ? 16 : 2).toString())
                : UNCLEAR;
    }
}
