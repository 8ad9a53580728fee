package canal.worker.schema;

import canal.worker.binlog.QueryEvent;
import canal.worker.schema.sql.Clause;
import canal.worker.schema.sql.Name;
import canal.worker.schema.sql.Sql;
import java.util.List;

/** A statement log holds the DDL of temporary tables too, which must not be taken for that of the tables they hide. */
record Temporaries(Draft draft, QueryEvent event) {

    /** Follows a statement that is about temporary tables alone, and tells whether it was one. */
    boolean follow(Sql sql) {
        switch (sql) {
            case Sql.CreateTable create
            when create.form() == Sql.Form.TEMPORARY -> draft.put(key(create.table()), new Entry.Temporary());
            case Sql.DropTables drop
            when drop.form() == Sql.Form.TEMPORARY -> drop.targets().forEach(table -> draft.remove(key(table)));
            // A crash leaves entries behind, and connections are numbered anew after it, so the event must agree.
            case Sql.AlterTable alter when event.threadSpecific() && exists(alter.table()) -> alter(alter);
            // Only MariaDB's applies to temporary tables, and it is not marked as depending on its connection.
            case Sql.RenameTables rename
            when event.server().mariaDb() -> {
                return rename(rename.moves());
            }
            case Sql.Dml _, Sql.Truncate _ -> {
                return event.threadSpecific()
                        && !sql.targets().isEmpty()
                        && sql.targets().stream().allMatch(this::exists);
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    /** Whether a statement names a temporary table of its connection. */
    boolean areAmong(List<Name> tables) {
        return tables.stream().anyMatch(this::exists);
    }

    private void alter(Sql.AlterTable alter) {
        for (Clause clause : alter.clauses()) {
            if (clause instanceof Clause.OtherTable(Name to, Clause.Role role) && role == Clause.Role.NEW_NAME) {
                move(alter.table(), to);
            }
        }
    }

    private boolean rename(List<Sql.Move> moves) {
        boolean allTemporary = true;
        for (Sql.Move move : moves) {
            if (exists(move.from())) {
                move(move.from(), move.to());
            } else {
                allTemporary = false;
            }
        }
        return allTemporary;
    }

    private void move(Name from, Name to) {
        draft.remove(key(from));
        draft.put(key(to), new Entry.Temporary());
    }

    private boolean exists(Name table) {
        return draft.get(key(table)) != null;
    }

    private Key key(Name table) {
        return draft.key(table).temporaryOf(event.threadId());
    }
}
