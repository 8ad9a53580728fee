package canal.worker.schema.sql;

import canal.worker.schema.sql.DdlClause.AddForeignKey;
import canal.worker.schema.sql.DdlClause.AddIndex;
import canal.worker.schema.sql.DdlClause.AddPrimaryKey;
import canal.worker.schema.sql.DdlClause.Harmless;
import canal.worker.schema.sql.ForeignKeyReference.Action;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the keys and constraints that CREATE TABLE lists and ALTER TABLE adds. */
final class KeyParser {
    private KeyParser() {}

    /** Whether one comes next, and not a column. */
    static boolean at(TokenStream in) {
        return in.atAny("CONSTRAINT", "PRIMARY", "UNIQUE", "FOREIGN", "CHECK", "KEY", "INDEX", "FULLTEXT", "SPATIAL")
                || in.at("PERIOD", "FOR")
                || in.at("PERIOD", "IF")
                || in.at("VECTOR", "INDEX")
                || in.at("VECTOR", "KEY");
    }

    static DdlClause parse(TokenStream in) {
        int depth = in.depth();
        String name = null;
        if (in.take("CONSTRAINT")) {
            in.take("IF", "NOT", "EXISTS");
            name = in.atAny("PRIMARY", "UNIQUE", "FOREIGN", "CHECK") ? null : in.name();
        }
        DdlClause clause;
        if (in.take("PRIMARY", "KEY")) {
            clause = primaryKey(in);
        } else if (in.take("FOREIGN", "KEY")) {
            clause = foreignKey(in, name);
        } else if (in.at("CHECK")) {
            clause = Harmless.CHECK;
        } else {
            clause = in.at("PERIOD") ? Harmless.OTHER : index(in, name);
        }
        in.skipItem(depth);
        return clause;
    }

    private static DdlClause index(TokenStream in, @Nullable String constraintName) {
        if (!in.take("UNIQUE")) {
            return new AddIndex(false, null, List.of());
        }
        in.takeAny("KEY", "INDEX");
        in.take("IF", "NOT", "EXISTS");
        String name = in.peek().isName() && !in.at("USING") ? in.name() : constraintName;
        return new AddIndex(true, name, plainColumns(in));
    }

    /** The columns in the next parentheses, or none if anything else is among them. It reads no further than that. */
    static List<String> plainColumns(TokenStream in) {
        while (!in.atEnd() && !in.atAny("(", ",", ")")) {
            in.next();
        }
        var columns = new ArrayList<String>();
        if (!in.take("(")) {
            return List.of();
        }
        do {
            if (!in.peek().isName()) {
                return List.of();
            }
            columns.add(in.name());
            if (in.at("(")) {
                in.skip();
            }
            in.takeAny("ASC", "DESC");
        } while (in.take(","));
        return in.take(")") ? List.copyOf(columns) : List.of();
    }

    private static DdlClause primaryKey(TokenStream in) {
        boolean conditional = in.take("IF", "NOT", "EXISTS");
        while (!in.atEnd() && !in.at("(")) {
            in.next();
        }
        return new AddPrimaryKey(columns(in), conditional);
    }

    private static List<String> columns(TokenStream in) {
        var columns = new ArrayList<String>();
        in.expect("(");
        do {
            columns.add(in.name());
            if (in.at("(")) {
                in.skip();
            }
            in.takeAny("ASC", "DESC");
        } while (in.take(","));
        in.expect(")");
        return columns;
    }

    private static DdlClause foreignKey(TokenStream in, @Nullable String constraintName) {
        boolean conditional = in.take("IF", "NOT", "EXISTS");
        String indexName = in.at("(") ? null : in.name();
        List<String> columns = columns(in);
        in.expect("REFERENCES");
        boolean namedByIndex = constraintName == null && in.dialect().server().mariaDb();
        return new AddForeignKey(namedByIndex ? indexName : constraintName, columns, references(in), conditional);
    }

    /** Reads what follows REFERENCES. */
    static ForeignKeyReference references(TokenStream in) {
        boolean qualified = in.peek(1).is(".");
        QualifiedName parent = in.table();
        List<String> columns = in.at("(") ? columns(in) : List.of();
        if (in.take("MATCH")) {
            in.next();
        }
        Action onDelete = Action.RESTRICT;
        Action onUpdate = Action.RESTRICT;
        while (in.at("ON", "DELETE") || in.at("ON", "UPDATE")) {
            in.next();
            if (in.next().is("DELETE")) {
                onDelete = action(in);
            } else {
                onUpdate = action(in);
            }
        }
        return new ForeignKeyReference(
                qualified ? parent : new QualifiedName("", parent.table()), columns, onDelete, onUpdate);
    }

    private static Action action(TokenStream in) {
        if (in.take("CASCADE")) {
            return Action.CASCADE;
        }
        if (in.take("SET")) {
            return in.next().is("NULL") ? Action.SET_NULL : Action.SET_DEFAULT;
        }
        if (!in.take("RESTRICT")) {
            in.expect("NO", "ACTION");
        }
        return Action.RESTRICT;
    }
}
