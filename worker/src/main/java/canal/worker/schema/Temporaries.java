package canal.worker.schema;

import canal.worker.binlog.QueryEvent;
import canal.worker.schema.sql.Clause;
import canal.worker.schema.sql.Name;
import canal.worker.schema.sql.Sql;

/** A statement log holds the DDL of temporary tables too, which must not be taken for that of the tables they hide. */
record Temporaries(Draft draft, QueryEvent event) {

    /** Follows a statement that is about temporary tables alone, and tells whether it was one. */
    boolean follow(Sql sql) {
        if (sql instanceof Sql.CreateTable create && create.form() == Sql.Form.TEMPORARY) {
            draft.put(key(create.table()), new Entry.Temporary());
        } else if (sql instanceof Sql.DropTables drop && drop.form() == Sql.Form.TEMPORARY) {
            drop.targets().forEach(table -> draft.remove(key(table)));
        } else if (sql instanceof Sql.AlterTable alter && hides(alter.table())) {
            for (Clause clause : alter.clauses()) {
                if (clause instanceof Clause.OtherTable(Name to, Clause.Role role) && role == Clause.Role.NEW_NAME) {
                    move(alter.table(), to);
                }
            }
        } else if (sql instanceof Sql.RenameTables rename) {
            boolean allTemporary = true;
            for (Sql.Move move : rename.moves()) {
                // MariaDB does not mark this statement as one that depends on its connection.
 if (draft.get(key(move.from())) != null) {
                    move(move.from(), move.to());
                } else {
                    allTemporary = false;
                }
            }
            return allTemporary;
        } else {
            return false;
        }
        return true;
    }

    /** A crash leaves entries behind, and connections are numbered anew after it, so the event must agree. */
    private boolean hides(Name table) {
        return event.threadSpecific() && draft.get(key(table)) != null;
    }

    private void move(Name from, Name to) {
        draft.remove(key(from));
        draft.put(key(to), new Entry.Temporary());
    }

    private Key key(Name table) {
        return draft.key(table).temporaryOf(event.threadId());
    }
}
