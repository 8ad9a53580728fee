package canal.worker.sink.mysql;

import canal.worker.mysql.QueryRunner;
import canal.worker.mysql.ServerVersion;
import canal.worker.mysql.SqlLiterals;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.source.ServerNames;
import java.util.ArrayList;
import java.util.List;

/** The sink's marks, for a program that writes to its target or reads a log beside it, and holds no term. */
public final class MysqlMarks {
    private static final String REPAIRS = "repairs";

    private MysqlMarks() {}

    /**
     * The statements that keep a transaction on the target from coming back to the source. They use a row of their own in
     * the bookmarks' table, and the session must log rows.
     */
    public static List<String> ofRepair(MysqlSettings settings, QueryRunner source) {
        var hop = new Mark.Hop(ServerNames.ofSource(source, versionOf(source)), List.of(Mark.ANY));
        var mark = new Mark(Mark.FORMAT, "", 0, "", List.of(hop), SinkMemory.EMPTY, "", 0, null);
        String table = DdlRewriter.quoted(settings.bookmarkTable());
        // A server logs only an update that changes something.
        return List.of(
                "INSERT INTO %s (id) VALUES ('%s') ON DUPLICATE KEY UPDATE ddl = NULL".formatted(table, REPAIRS),
                "UPDATE %s SET ddl = %s WHERE id = '%s'".formatted(table, SqlLiterals.text(mark.text()), REPAIRS));
    }

    /** The names under which a mark may have the target: those of its server, and those that the sink has stored there. */
    public static List<String> namesOf(MysqlSettings settings, QueryRunner target) {
        var names = new ArrayList<>(ServerNames.ofTarget(target, versionOf(target)));
        var tables = new ArrayList<Object>();
        target.forEachRow(
                "SELECT 1 FROM information_schema.TABLES WHERE " + SqlText.isTable(settings.bookmarkTable()),
                tables::add);
        if (!tables.isEmpty()) {
            target.forEachRow(
                    "SELECT ddl FROM %s WHERE destination = %s"
                            .formatted(
                                    DdlRewriter.quoted(settings.bookmarkTable()),
                                    SqlLiterals.text(settings.destination())),
                    row -> Mark.parse(TargetConnection.cell(row, 0)).ifPresent(mark -> {
                        names.add(ServerNames.digest(mark.stream()));
                        names.addAll(mark.memory().target());
                    }));
        }
        return names;
    }

    /** Whether the changes of a transaction with this mark have been at the site of those names. */
    public static boolean hasBeenAt(String mark, List<String> site) {
        return Mark.parse(mark).stream().flatMap(read -> read.path().stream()).anyMatch(hop -> hop.isAt(site));
    }

    private static ServerVersion versionOf(QueryRunner server) {
        var text = new StringBuilder();
        server.forEachRow("SELECT VERSION()", row -> text.append(row.getFirst()));
        return ServerVersion.parse(text.toString());
    }
}
