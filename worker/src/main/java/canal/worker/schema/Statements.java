package canal.worker.schema;

import canal.worker.binlog.QueryEvent;
import canal.worker.schema.Statement.Kind;
import canal.worker.schema.sql.Clause;
import canal.worker.schema.sql.Clause.Harmless;
import canal.worker.schema.sql.Name;
import canal.worker.schema.sql.Scans;
import canal.worker.schema.sql.Sql;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Classifies logged statements as Canal does. It needs no schema, so names keep the case that they were typed in. */
public final class Statements {
    private static final Name NO_NAME = new Name("", "");
    private static final Pattern PASSWORD = Pattern.compile("IDENTIFIED|PASSWORD", Pattern.CASE_INSENSITIVE);
    private static final Set<String> ACCOUNT_TABLES =
            Set.of("user", "global_priv", "password_history", "servers", "slave_master_info");

    private Statements() {}

    public static Statement describe(QueryEvent event) {
        Logged logged = Logged.read(event);
        if (mayHoldPassword(logged)) {
            return new Statement(Kind.ACCOUNT, "", event.database(), tableName(NO_NAME), List.of());
        }
        Sql sql = logged.sql();
        List<TableName> targets =
                sql.targets().stream().map(Statements::tableName).toList();
        Kind kind = kind(sql);
        return new Statement(kind, logged.text(), event.database(), tableName(named(sql, kind)), targets);
    }

    /** Whether it can change what a catalog holds. */
    static boolean redefines(Sql sql) {
        return switch (sql) {
            case Sql.CreateDatabase _, Sql.DropDatabase _, Sql.Unreadable _ -> true;
            case Sql.CreateTable _, Sql.DropTables _, Sql.RenameTables _ -> true;
            case Sql.AlterDatabase alter -> !alter.options().stream().allMatch(Harmless.class::isInstance);
            case Sql.AlterTable alter -> !alter.clauses().stream().allMatch(Statements::leavesNoTrace);
            case Sql.Truncate _, Sql.Dml _, Sql.Account _, Sql.Other _ -> false;
        };
    }

    private static boolean leavesNoTrace(Clause clause) {
        return clause instanceof Harmless || (clause instanceof Clause.AddIndex index && !index.unique());
    }

    private static boolean mayHoldPassword(Logged logged) {
        return switch (logged.sql()) {
            case Sql.Account _ -> true;
            case Sql.Other _, Sql.Unreadable _ ->
                PASSWORD.matcher(logged.text()).find() || Scans.namesRemoteLogin(logged.text(), logged.dialect());
            case Sql.CreateTable _, Sql.AlterTable _ -> Scans.namesRemoteLogin(logged.text(), logged.dialect());
            case Sql.Dml dml -> dml.targets().stream().anyMatch(Statements::holdsAccounts);
            case Sql.CreateDatabase _, Sql.AlterDatabase _, Sql.DropDatabase _ -> false;
            case Sql.DropTables _, Sql.RenameTables _, Sql.Truncate _ -> false;
        };
    }

    private static boolean holdsAccounts(Name table) {
        return table.schema().equalsIgnoreCase("mysql")
                && ACCOUNT_TABLES.contains(table.table().toLowerCase(Locale.ROOT));
    }

    private static Kind kind(Sql sql) {
        return switch (sql) {
            case Sql.CreateDatabase _, Sql.DropDatabase _ -> Kind.DATABASE;
            case Sql.CreateTable create -> create.form() == Sql.Form.SEQUENCE ? Kind.OTHER : Kind.CREATE_TABLE;
            case Sql.DropTables drop -> drop.form() == Sql.Form.SEQUENCE ? Kind.OTHER : Kind.DROP_TABLE;
            case Sql.AlterTable alter -> kind(alter.clauses());
            case Sql.RenameTables _ -> Kind.RENAME;
            case Sql.Truncate _ -> Kind.TRUNCATE;
            case Sql.Dml dml ->
                switch (dml.verb()) {
                    case INSERT -> Kind.INSERT;
                    case REPLACE -> Kind.REPLACE;
                    case UPDATE -> Kind.UPDATE;
                    case DELETE -> Kind.DELETE;
                };
            case Sql.Account _ -> Kind.ACCOUNT;
            case Sql.AlterDatabase _, Sql.Other _, Sql.Unreadable _ -> Kind.OTHER;
        };
    }

    /** The first clause for which Canal gives an entry decides, and a table option counts as first. */
    private static Kind kind(List<Clause> clauses) {
        if (clauses.stream()
                .anyMatch(clause -> clause == Harmless.TABLE_OPTION || clause instanceof Clause.DefaultCharset)) {
            return Kind.ALTER_TABLE;
        }
        return clauses.stream()
                .map(Statements::kind)
                .filter(kind -> kind != Kind.MINOR_ALTER_TABLE)
                .findFirst()
                .orElse(Kind.MINOR_ALTER_TABLE);
    }

    private static Kind kind(Clause clause) {
        if (clause instanceof Clause.AddIndex || clause instanceof Clause.AddPrimaryKey) {
            return Kind.CREATE_INDEX;
        }
        if (clause instanceof Clause.DropIndex || clause instanceof Clause.DropConstraint) {
            return Kind.DROP_INDEX;
        }
        if (clause instanceof Clause.OtherTable other && other.role() == Clause.Role.NEW_NAME) {
            return Kind.RENAME;
        }
        boolean minor =
                clause instanceof Clause.AddForeignKey || clause == Harmless.CHECK || clause == Harmless.PARTITIONING;
        return minor ? Kind.MINOR_ALTER_TABLE : Kind.ALTER_TABLE;
    }

    private static Name named(Sql sql, Kind kind) {
        if (sql instanceof Sql.RenameTables rename) {
            return rename.moves().getFirst().to();
        }
        List<Name> targets = sql.targets();
        return targets.isEmpty() ? NO_NAME : kind == Kind.RENAME ? targets.getLast() : targets.getFirst();
    }

    private static TableName tableName(Name name) {
        return new TableName(name.schema(), name.table());
    }
}
