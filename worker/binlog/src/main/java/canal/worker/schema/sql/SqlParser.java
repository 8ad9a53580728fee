package canal.worker.schema.sql;

import canal.worker.schema.sql.SqlStatement.Account;
import canal.worker.schema.sql.SqlStatement.AlterDatabase;
import canal.worker.schema.sql.SqlStatement.AlterTable;
import canal.worker.schema.sql.SqlStatement.CreateDatabase;
import canal.worker.schema.sql.SqlStatement.DropDatabase;
import canal.worker.schema.sql.SqlStatement.DropTables;
import canal.worker.schema.sql.SqlStatement.Form;
import canal.worker.schema.sql.SqlStatement.IfTaken;
import canal.worker.schema.sql.SqlStatement.Move;
import canal.worker.schema.sql.SqlStatement.Other;
import canal.worker.schema.sql.SqlStatement.RenameTables;
import canal.worker.schema.sql.SqlStatement.Truncate;
import canal.worker.schema.sql.SqlStatement.Unreadable;
import java.util.ArrayList;
import java.util.List;

/** Tells from its first words what a statement is, and reads as much of it as that kind needs. */
public final class SqlParser {
    private final TokenStream in;
    private boolean redefinesTables;

    private SqlParser(TokenStream in) {
        this.in = in;
    }

    /** @param database the default database, or empty */
    public static SqlStatement parse(String text, SqlDialect dialect, String database) {
        return parse(new TokenStream(text, dialect, database), text);
    }

    static SqlStatement parse(TokenStream in, String text) {
        var parser = new SqlParser(in);
        try {
            return parser.statement();
        } catch (SqlSyntaxException _) {
            return parser.redefinesTables
                    ? new Unreadable(TokenScanner.words(text, in.dialect()))
                    : new Other(List.of());
        }
    }

    private SqlStatement statement() {
        EffectsParser.skipSettings(in);
        if (in.atAny("INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD", "WITH")) {
            return DmlParser.parse(in);
        }
        String verb = in.keyword();
        in.next();
        return switch (verb) {
            case "CREATE" -> create();
            case "ALTER" -> alter();
            case "DROP" -> drop();
            case "RENAME" -> in.takeAny("TABLE", "TABLES") ? rename() : otherObject();
            case "TRUNCATE" -> {
                in.take("TABLE");
                yield new Truncate(List.of(in.table()));
            }
            case "GRANT", "REVOKE", "CHANGE" -> new Account();
            case "SET" -> in.atAny("PASSWORD", "ROLE") || in.at("DEFAULT", "ROLE") ? new Account() : other();
            case "ANALYZE", "OPTIMIZE", "REPAIR" -> in.takeAny("TABLE", "TABLES") ? new Other(in.tables()) : other();
            default -> other();
        };
    }

    private SqlStatement create() {
        IfTaken ifTaken = in.take("OR", "REPLACE") ? IfTaken.REPLACE : IfTaken.FAIL;
        if (in.takeAny("DATABASE", "SCHEMA")) {
            ifTaken = in.take("IF", "NOT", "EXISTS") ? IfTaken.KEEP : ifTaken;
            return new CreateDatabase(in.database(), ifTaken, databaseOptions());
        }
        boolean temporary = in.take("TEMPORARY");
        if (in.atAny("TABLE", "SEQUENCE")) {
            Form form = form(temporary);
            ifTaken = in.take("IF", "NOT", "EXISTS") ? IfTaken.KEEP : ifTaken;
            return CreateTableParser.parse(in, in.table(), form, ifTaken);
        }
        in.takeAny("ONLINE", "OFFLINE");
        boolean unique = in.at("UNIQUE");
        in.takeAny("UNIQUE", "FULLTEXT", "SPATIAL", "VECTOR");
        if (!in.take("INDEX")) {
            return otherObject();
        }
        in.take("IF", "NOT", "EXISTS");
        String name = in.peek().isName() && !in.at("ON") ? in.name() : null;
        while (!in.atEnd() && !in.take("ON")) {
            in.next();
        }
        QualifiedName table = in.table();
        List<String> columns = unique ? KeyParser.plainColumns(in) : List.of();
        return new AlterTable(table, false, List.of(new DdlClause.AddIndex(unique, name, columns)));
    }

    private SqlStatement alter() {
        if (in.takeAny("DATABASE", "SCHEMA")) {
            boolean unnamed = in.atAny("DEFAULT", "CHARACTER", "CHAR", "CHARSET", "COLLATE", "READ")
                    || in.peek(1).is("=")
                    || in.peek(1).kind() == Token.Kind.STRING;
            return new AlterDatabase(unnamed ? in.defaultDatabase() : in.database(), databaseOptions());
        }
        in.skipAll("ONLINE", "OFFLINE", "IGNORE");
        if (!in.take("TABLE")) {
            return otherObject();
        }
        redefinesTables = true;
        boolean ifExists = in.take("IF", "EXISTS");
        QualifiedName table = in.table();
        in.skipWait();
        return new AlterTable(table, ifExists, AlterTableParser.parse(in));
    }

    private SqlStatement drop() {
        if (in.takeAny("DATABASE", "SCHEMA")) {
            in.take("IF", "EXISTS");
            return new DropDatabase(in.database());
        }
        boolean temporary = in.take("TEMPORARY");
        if (in.atAny("TABLE", "TABLES", "SEQUENCE")) {
            Form form = form(temporary);
            in.take("IF", "EXISTS");
            return new DropTables(in.tables(), form);
        }
        in.takeAny("ONLINE", "OFFLINE");
        if (!in.take("INDEX")) {
            return otherObject();
        }
        redefinesTables = true;
        in.take("IF", "EXISTS");
        String index = in.name();
        in.expect("ON");
        return new AlterTable(in.table(), false, List.of(new DdlClause.DropIndex(index)));
    }

    private Form form(boolean temporary) {
        redefinesTables = true;
        boolean sequence = in.next().is("SEQUENCE");
        return temporary ? Form.TEMPORARY : sequence ? Form.SEQUENCE : Form.TABLE;
    }

    private SqlStatement rename() {
        redefinesTables = true;
        boolean ifExists = in.take("IF", "EXISTS");
        var moves = new ArrayList<Move>();
        do {
            QualifiedName from = in.table();
            in.skipWait();
            in.expect("TO");
            moves.add(new Move(from, in.table()));
        } while (in.take(","));
        if (!in.atEnd()) {
            throw in.unclear();
        }
        return new RenameTables(moves, ifExists);
    }

    private List<DdlClause> databaseOptions() {
        var options = new ArrayList<DdlClause>();
        try {
            while (!in.atEnd()) {
                options.add(OptionParser.parse(in));
            }
        } catch (SqlSyntaxException e) {
            options.add(new DdlClause.Unclear(e.why()));
        }
        return options;
    }

    /** CREATE, ALTER, DROP or RENAME of something that is no table, index or database. */
    private SqlStatement otherObject() {
        if (in.atAny("USER", "ROLE", "SERVER")) {
            return new Account();
        }
        // ALGORITHM, DEFINER and SQL SECURITY may come first.
        while (!in.takeAny("VIEW", "TRIGGER", "PROCEDURE", "FUNCTION", "EVENT", "PACKAGE", "SEQUENCE", "LIBRARY")) {
            if (in.atEnd()) {
                return other();
            }
            if (in.next().is("TABLE")) {
                redefinesTables = true; // A kind of table that is new to us, such as CREATE EXTERNAL TABLE.
                throw in.unclear();
            }
        }
        if (!in.take("IF", "NOT", "EXISTS")) {
            in.take("IF", "EXISTS");
        }
        return new Other(List.of(in.table()));
    }

    private static SqlStatement other() {
        return new Other(List.of());
    }
}
