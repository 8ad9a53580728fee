package canal.worker.schema.sql;

import canal.worker.schema.sql.Clause.AddForeignKey;
import canal.worker.schema.sql.Clause.AddIndex;
import canal.worker.schema.sql.Clause.AddPrimaryKey;
import canal.worker.schema.sql.Clause.Harmless;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/** Reads the keys and constraints that CREATE TABLE lists and ALTER TABLE adds. */
final class KeyParser {
    private KeyParser() {}

    /** Whether one comes next, and not a column. */
    static boolean at(Tokens in) {
        return in.atAny("CONSTRAINT", "PRIMARY", "UNIQUE", "FOREIGN", "CHECK", "KEY", "INDEX", "FULLTEXT", "SPATIAL")
                || in.at("PERIOD", "FOR")
                || in.at("PERIOD", "IF")
                || in.at("VECTOR", "INDEX")
                || in.at("VECTOR", "KEY");
    }

    static Clause parse(Tokens in) {
        int depth = in.depth();
        String name = null;
        if (in.take("CONSTRAINT")) {
            in.take("IF", "NOT", "EXISTS");
            name = in.atAny("PRIMARY", "UNIQUE", "FOREIGN", "CHECK") ? null : in.name();
        }
        Clause clause;
        if (in.take("PRIMARY", "KEY")) {
            clause = primaryKey(in);
        } else if (in.take("FOREIGN", "KEY")) {
            clause = foreignKey(in, name);
        } else if (in.at("CHECK")) {
            clause = Harmless.CHECK;
        } else {
            clause = in.at("PERIOD") ? Harmless.OTHER : new AddIndex(in.at("UNIQUE"));
        }
        in.skipItem(depth);
        return clause;
    }

    private static Clause primaryKey(Tokens in) {
        boolean conditional = in.take("IF", "NOT", "EXISTS");
        while (!in.atEnd() && !in.at("(")) {
            in.next();
        }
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
        return new AddPrimaryKey(columns, conditional);
    }

    private static Clause foreignKey(Tokens in, @Nullable String constraintName) {
        in.take("IF", "NOT", "EXISTS");
        String indexName = in.at("(") ? null : in.name();
        in.skip();
        in.expect("REFERENCES");
        boolean namedByIndex = constraintName == null && in.dialect().server().mariaDb();
        return new AddForeignKey(namedByIndex ? indexName : constraintName, references(in));
    }

    /** Reads what follows REFERENCES, and tells whether it has an action that changes rows. */
    static boolean references(Tokens in) {
        in.table();
        if (in.at("(")) {
            in.skip();
        }
        if (in.take("MATCH")) {
            in.next();
        }
        boolean cascades = false;
        while (in.take("ON", "DELETE") || in.take("ON", "UPDATE")) {
            if (in.take("CASCADE") || in.take("SET", "NULL") || in.take("SET", "DEFAULT")) {
                cascades = true;
            } else if (!in.take("RESTRICT")) {
                in.expect("NO", "ACTION");
            }
        }
        return cascades;
    }
}
