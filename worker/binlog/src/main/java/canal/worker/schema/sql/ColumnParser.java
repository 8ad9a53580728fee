package canal.worker.schema.sql;

import canal.worker.schema.sql.ColumnClause.Attribute;
import canal.worker.schema.sql.Token.Kind;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Reads a column's definition: its name, its type and its attributes. */
final class ColumnParser {
    private final TokenStream in;
    private final Set<Attribute> attributes = EnumSet.noneOf(Attribute.class);
    private @Nullable String charset;
    private @Nullable String constraint;
    private @Nullable DefaultClause defaultValue;
    private DdlClause.@Nullable AddForeignKey foreignKey;

    private ColumnParser(TokenStream in) {
        this.in = in;
    }

    static ColumnClause parse(TokenStream in) {
        return new ColumnParser(in).column();
    }

    /** MySQL 5.7 and MariaDB allow the table's name before a column's. */
    static String name(TokenStream in) {
        in.take(".");
        String name = in.name();
        while (in.take(".")) {
            name = in.name();
        }
        return name;
    }

    private ColumnClause column() {
        String name = name(in);
        if (in.peek().text().equalsIgnoreCase("SERIAL")) {
            attributes.add(Attribute.SERIAL);
        }
        if (in.atAny("BOOL", "BOOLEAN")) {
            attributes.add(Attribute.BOOLEAN);
        }
        TypeParser.Parsed type = TypeParser.parse(in);
        charset = type.charset();
        while (!in.atEnd() && !in.atAny(",", ")", "FIRST", "AFTER", "PARTITION", "REMOVE")) {
            if (!characterSet() && !key(name) && !generation() && !nullOrDefault() && !harmless()) {
                throw in.unclear();
            }
        }
        return new ColumnClause(name, type.type(), charset, attributes, foreignKey, defaultValue);
    }

    private boolean characterSet() {
        if (CharsetClauseParser.takeKeyword(in)) {
            charset = CharsetClauseParser.charset(in);
        } else if (in.take("COLLATE")) {
            String implied = CharsetClauseParser.ofCollation(in);
            charset = implied == null ? charset : implied;
        } else if (in.take("ASCII")) {
            charset = "latin1";
        } else if (in.take("UNICODE")) {
            charset = "ucs2";
        } else if (in.take("BYTE")) {
            charset = "binary";
        } else {
            return false;
        }
        return true;
    }

    private boolean key(String column) {
        if (in.take("PRIMARY", "KEY") || in.take("KEY")) {
            attributes.add(Attribute.PRIMARY_KEY);
        } else if (in.take("UNIQUE", "KEY") || in.take("UNIQUE")) {
            attributes.add(Attribute.UNIQUE);
        } else if (in.take("REFERENCES")) {
            ForeignKeyReference reference = KeyParser.references(in);
            if (in.dialect().honoursInlineReferences()) {
                foreignKey = new DdlClause.AddForeignKey(constraint, List.of(column), reference, false);
            }
        } else if (in.take("CONSTRAINT")) {
            if (!in.atAny("CHECK", "REFERENCES")) {
                String name = in.name();
                constraint = in.at("REFERENCES") ? name : null;
            }
        } else {
            return false;
        }
        return true;
    }

    private boolean generation() {
        if (in.take("AS", "ROW", "END")) {
            attributes.add(Attribute.ROW_END);
        } else if (in.take("AS", "ROW", "START")) {
            attributes.add(Attribute.ROW_START);
        } else if (in.take("WITH", "SYSTEM", "VERSIONING")) {
            attributes.add(Attribute.VERSIONED);
        } else if (in.atAny("AUTO_INCREMENT", "INVISIBLE")) {
            attributes.add(in.next().is("INVISIBLE") ? Attribute.INVISIBLE : Attribute.AUTO_INCREMENT);
        } else if (in.at("AS", "(")) {
            in.next();
            attributes.add(Attribute.GENERATED);
            defaultValue = new DefaultClause(DefaultClause.Form.EXPRESSION, namesInGroup());
        } else if (in.at("CHECK", "(")) {
            in.next();
            in.skip();
        } else {
            return in.take("GENERATED", "ALWAYS")
                    || in.take("WITHOUT", "SYSTEM", "VERSIONING")
                    || in.takeAny("VIRTUAL", "STORED", "PERSISTENT");
        }
        return true;
    }

    /** Moves past an expression in parentheses, and quotes each of its words that may be a column. */
    private String namesInGroup() {
        var names = new StringJoiner(" ", "(", ")");
        int outside = in.depth();
        do {
            Token token = in.next();
            if (token.isName() && !in.at("(")) {
                names.add(DdlRewriter.quoted(token.text()));
            }
        } while (in.depth() > outside && in.peek().kind() != Kind.END);
        return names.toString();
    }

    private boolean nullOrDefault() {
        if (in.take("SERIAL", "DEFAULT", "VALUE")) {
            attributes.add(Attribute.SERIAL);
        } else if (in.take("NOT", "NULL")) {
            attributes.add(Attribute.NOT_NULL);
        } else if (in.take("NULL")) {
            attributes.add(Attribute.NULL);
        } else if (in.take("DEFAULT")) {
            defaultValue = defaultValue == null ? DefaultClause.peek(in) : DefaultClause.UNCLEAR;
            value();
        } else if (in.take("ON", "UPDATE")) {
            attributes.add(Attribute.ON_UPDATE);
            value();
        } else {
            return false;
        }
        return true;
    }

    private boolean harmless() {
        if (in.peek().isName() && in.peek(1).is("=")) {
            in.next();
            in.next();
            in.next();
        } else if (in.takeAny(
                "COMMENT", "COLUMN_FORMAT", "STORAGE", "SRID", "ENGINE_ATTRIBUTE", "SECONDARY_ENGINE_ATTRIBUTE")) {
            in.next();
        } else {
            // BINARY here picks a collation, and leaves the character set alone.
            return in.takeAny("NOT", "ENABLE", "ENFORCED", "SECONDARY", "BINARY", "COMPRESSED", "VISIBLE");
        }
        return true;
    }

    /** A literal, a name, a call, or an expression in parentheses. */
    private void value() {
        in.skipAll("+", "-", "@");
        if (in.take("NEXT", "VALUE", "FOR") || in.take("PREVIOUS", "VALUE", "FOR")) {
            in.table();
            return;
        }
        if (in.keyword().startsWith("_") && in.peek(1).text().matches("(?i)[xb]|0[xb]\\p{XDigit}+")) {
            in.next();
        }
        boolean named = in.peek().isName();
        in.skip();
        while (named && in.take(".")) {
            in.name();
        }
        if (named && in.at("(")) {
            in.skip();
        }
        while (in.peek().kind() == Kind.STRING) {
            in.next();
        }
    }
}
