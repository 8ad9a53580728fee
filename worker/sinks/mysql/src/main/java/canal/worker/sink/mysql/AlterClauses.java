package canal.worker.sink.mysql;

import canal.worker.mysql.ServerVersion;
import canal.worker.schema.sql.SqlDialect;
import canal.worker.schema.sql.SqlPiece;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The text of a statement on a shard, cut into the clauses of an ALTER TABLE. CREATE INDEX and DROP INDEX become such clauses,
 * and any other statement has none. What concerns partitions is left out, since a merged table has none of the shards'.
 */
record AlterClauses(List<String> clauses, DdlSession session) {

    static AlterClauses of(String text, SqlDialect dialect, DdlSession session) {
        List<SqlPiece> pieces = SqlPiece.read(text, dialect);
        int end = SqlPiece.find(pieces, ";");
        // MariaDB's SET STATEMENT comes first.
        int start = !pieces.isEmpty() && pieces.getFirst().is("SET") ? SqlPiece.find(pieces, "FOR") + 1 : 0;
        List<SqlPiece> statement = pieces.subList(start, end < 0 ? pieces.size() : end);
        int table = SqlPiece.find(statement, "TABLE");
        int index = SqlPiece.find(statement, "INDEX");
        List<String> clauses = List.of();
        if (table > 0 && statement.getFirst().is("ALTER")) {
            clauses = ofAlter(statement.subList(table + 1, statement.size()));
        } else if (index > 0 && table < 0 && SqlPiece.find(statement, "ON") > index) {
            clauses = ofIndex(statement, index);
        }
        return new AlterClauses(clauses, session);
    }

    List<List<SqlPiece>> read(ServerVersion target) {
        return clauses.stream()
                .map(clause -> SqlPiece.read(clause, new SqlDialect(target, session.sqlMode())))
                .filter(clause -> !clause.isEmpty())
                .toList();
    }

    /** The pieces after any of these words at the start. */
    static List<SqlPiece> past(List<SqlPiece> pieces, String... words) {
        int at = 0;
        for (String word : words) {
            at += at < pieces.size() && pieces.get(at).is(word) ? 1 : 0;
        }
        return pieces.subList(at, pieces.size());
    }

    static String sql(List<SqlPiece> pieces) {
        return SqlPiece.join(pieces, name -> name);
    }

    private static List<String> ofAlter(List<SqlPiece> fromName) {
        List<SqlPiece> rest = pastWait(pastName(past(fromName, "IF", "EXISTS")));
        for (int at = 0; at < rest.size(); at++) {
            boolean ordering = rest.get(at).is("ORDER")
                    || (rest.get(at).is("REMOVE")
                            && at + 1 < rest.size()
                            && rest.get(at + 1).is("PARTITIONING"));
            if (ordering || rest.get(at).is("PARTITION")) {
                rest = rest.subList(0, at);
            }
        }
        var clauses = new ArrayList<String>();
        for (List<SqlPiece> clause : SqlPiece.split(rest)) {
            List<SqlPiece> added = past(clause, "ADD", "COLUMN", "IF", "NOT", "EXISTS");
            if (added.size() == 1 && added.getFirst().isGroup()) {
                SqlPiece.split(added.getFirst().inside()).forEach(each -> clauses.add("ADD " + sql(each)));
            } else {
                clauses.add(sql(clause));
            }
        }
        return clauses;
    }

    private static List<String> ofIndex(List<SqlPiece> statement, int index) {
        int on = SqlPiece.find(statement, "ON");
        String name = sql(
                past(statement.subList(index + 1, on), "IF", "NOT", "EXISTS").subList(0, 1));
        if (statement.getFirst().is("DROP")) {
            return List.of("DROP INDEX " + name);
        }
        List<SqlPiece> rest = pastName(statement.subList(on + 1, statement.size())).stream()
                .takeWhile(piece ->
                        Stream.of("ALGORITHM", "LOCK", "WAIT", "NOWAIT").noneMatch(piece::is))
                .toList();
        String add = "ADD %s INDEX %s %s"
                .formatted(
                        sql(past(statement.subList(1, index), "OR", "REPLACE", "ONLINE", "OFFLINE")), name, sql(rest));
        return statement.get(1).is("OR") ? List.of("DROP INDEX " + name, add) : List.of(add);
    }

    private static List<SqlPiece> pastName(List<SqlPiece> pieces) {
        return pieces.subList(pieces.size() > 2 && pieces.get(1).is(".") ? 3 : 1, pieces.size());
    }

    private static List<SqlPiece> pastWait(List<SqlPiece> pieces) {
        return pieces.size() > 1 && pieces.getFirst().is("WAIT")
                ? pieces.subList(2, pieces.size())
                : past(pieces, "NOWAIT");
    }
}
