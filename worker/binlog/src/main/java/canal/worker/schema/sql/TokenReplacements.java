package canal.worker.schema.sql;

import canal.worker.schema.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Replaces single tokens of table DDL, and leaves the rest of its text as it is. */
public final class TokenReplacements {
    private record Span(Token token, int start, int end) {}

    private final String text;
    private final List<Span> spans = new ArrayList<>();
    private final StringBuilder result = new StringBuilder();
    private int copied;

    private TokenReplacements(String text, SqlDialect dialect) {
        this.text = text;
        var lexer = new SqlLexer(text, dialect);
        for (Token token = lexer.next(); token.kind() != Kind.END; token = lexer.next()) {
            spans.add(new Span(token, lexer.start(), Math.min(lexer.end(), text.length())));
        }
    }

    /** The quoted names after CONSTRAINT, as SHOW CREATE TABLE writes them. */
    public static List<String> constraintsIn(String text, SqlDialect dialect) {
        var ddl = new TokenReplacements(text, dialect);
        return IntStream.range(0, ddl.spans.size())
                .filter(at -> ddl.is(at - 1, "CONSTRAINT") && ddl.token(at).kind() == Kind.QUOTED_NAME)
                .mapToObj(at -> ddl.token(at).text())
                .toList();
    }

    /** With other names for the foreign keys and checks that an ALTER drops. */
    public static String withDroppedConstraints(String text, SqlDialect dialect, UnaryOperator<String> rename) {
        var ddl = new TokenReplacements(text, dialect);
        for (int at = 0; at < ddl.spans.size(); at++) {
            if (ddl.is(at, "DROP") && ddl.is(at + 1, "FOREIGN", "CONSTRAINT", "CHECK")) {
                int name = ddl.past(at + 2, "KEY", "IF", "EXISTS");
                String other = rename.apply(ddl.token(name).text());
                if (!other.equals(ddl.token(name).text())) {
                    ddl.replace(name, DdlRewriter.quoted(other));
                }
            }
        }
        return ddl.finish();
    }

    /** With blanks for the literals in these columns' defaults. An ENUM's or SET's is one of its labels, and stays. */
    public static String withoutDefaults(String text, SqlDialect dialect, Predicate<String> columns) {
        var ddl = new TokenReplacements(text, dialect);
        var in = new TokenStream(text, dialect, "");
        SqlParser.parse(in, text);
        int first = in.mentions().isEmpty() ? 0 : in.mentions().getFirst().end();
        if (ddl.is(first, "WAIT", "NOWAIT")) {
            first += ddl.is(first, "WAIT") ? 2 : 1;
        }
        ddl.blankItems(first, columns);
        return ddl.finish();
    }

    /** Goes through a list of clauses or columns, and returns the index of the parenthesis that closes it. */
    private int blankItems(int first, Predicate<String> columns) {
        int at = first;
        while (at < spans.size() && !is(at, ")")) {
            boolean renames = is(past(at, ","), "CHANGE");
            at = past(at, ",", "ADD", "MODIFY", "CHANGE", "ALTER", "COLUMN", "IF", "NOT", "EXISTS");
            if (is(at, "(")) {
                at = blankItems(at + 1, columns) + 1;
            } else {
                int name = unqualified(at);
                boolean withheld = columns.test(token(name).text())
                        || (renames && columns.test(token(unqualified(name + 1)).text()));
                at = blankItem(at, withheld);
            }
        }
        return at;
    }

    /** MySQL 5.7 and MariaDB allow the table's name before a column's. */
    private int unqualified(int first) {
        int at = past(first, ".");
        while (is(at + 1, ".")) {
            at += 2;
        }
        return at;
    }

    private int blankItem(int first, boolean withheld) {
        boolean inDefault = false;
        boolean labelled = false;
        int depth = 0;
        int at = first;
        for (; at < spans.size() && (depth > 0 || !is(at, ",", ")")); at++) {
            depth += is(at, "(") ? 1 : is(at, ")") ? -1 : 0;
            labelled |= is(at, "ENUM", "SET") && is(at + 1, "(");
            inDefault = is(at, "DEFAULT") || (inDefault && !is(at, "COMMENT", "CHECK", "SRID", "PARTITION"));
            boolean precision = is(at - 1, "(") && is(at - 2, "CURRENT_TIMESTAMP", "NOW");
            if (withheld && inDefault && !labelled && !precision) {
                if (token(at).kind() == Kind.STRING) {
                    replace(at, "''");
                } else if (token(at).kind() == Kind.NUMBER || token(at).text().matches("0[xb]\\p{XDigit}+")) {
                    replace(at, "0");
                }
            }
        }
        return at;
    }

    private void replace(int at, String other) {
        result.append(text, copied, spans.get(at).start()).append(other);
        copied = spans.get(at).end();
    }

    private String finish() {
        return result.append(text, copied, text.length()).toString();
    }

    private int past(int first, String... words) {
        int at = first;
        while (is(at, words)) {
            at++;
        }
        return at;
    }

    private boolean is(int at, String... choices) {
        return Stream.of(choices).anyMatch(token(at)::is);
    }

    private Token token(int at) {
        return at >= 0 && at < spans.size() ? spans.get(at).token() : Token.END;
    }
}
