package canal.worker.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.binlog.QueryEvent;
import canal.worker.charset.CharacterSet;
import canal.worker.schema.Entry.Lost;
import canal.worker.schema.sql.Dialect;
import canal.worker.schema.sql.Parser;
import canal.worker.schema.sql.Scans;
import canal.worker.schema.sql.Sql;
import org.jspecify.annotations.Nullable;

/**
 * A logged statement, decoded and parsed.
 *
 * @param doubt why it may not have done what it says, or null
 */
record Logged(
        QueryEvent event, String text, Sql sql, @Nullable String doubt) {
    static Logged read(QueryEvent event) {
        CharacterSet client = CharacterSet.ofCollation(event.clientCollation())
                .filter(charset -> !charset.isBinary() && !charset.name().startsWith("utf8"))
                .orElse(null);
        Logged logged = parse(event, client == null ? new String(event.sql(), UTF_8) : client.decode(event.sql()));
        if (client == null || !mayBeWrittenByServer(logged.sql, logged.text)) {
            return logged;
        }
        Logged asUtf8 = parse(event, new String(event.sql(), UTF_8));
        if (asUtf8.text.contains("\uFFFD") || asUtf8.sql.equals(logged.sql)) {
            return logged;
        }
        return new Logged(event, asUtf8.text, asUtf8.sql, "its names may be in UTF-8 or in " + client.name());
    }

    static Dialect dialectOf(QueryEvent event) {
        return new Dialect(event.server(), event.sqlMode());
    }

    private static Logged parse(QueryEvent event, String text) {
        Dialect dialect = dialectOf(event);
        Sql sql = Parser.parse(text, dialect, event.database());
        String doubt = null;
        if (event.errorCode() != 0) {
            doubt = "it failed on the server with error " + event.errorCode() + ", perhaps halfway";
        } else if (Scans.setsOwnMode(text, dialect)) {
            doubt = "the sql_mode that it was parsed in is not logged";
        } else if (event.threadSpecific() && buildsOnTable(sql)) {
            doubt = "it involves a temporary table";
        } else if (mayBeWrittenByServer(sql, text)
                && text.contains("\\")
                && !sql.equals(Parser.parse(text, dialect.withBackslashEscapes(), event.database()))) {
            // The server writes escapes even in the mode that has none.
            doubt = "its backslashes may or may not be escapes";
        }
        return new Logged(event, text, sql, doubt);
    }

    private static boolean buildsOnTable(Sql sql) {
        return sql instanceof Sql.AlterTable
                || sql instanceof Sql.RenameTables
                || (sql instanceof Sql.CreateTable create && create.like() != null);
    }

    /** For CREATE TABLE ... SELECT the server logs a statement of its own, in UTF-8 whatever the client's was in. */
    private static boolean mayBeWrittenByServer(Sql sql, String text) {
        return sql instanceof Sql.CreateTable && text.startsWith("CREATE ") && text.contains(" (\n  ");
    }

    /** The server's own CREATE TABLE names no character set in some modes, nor for a copy of a temporary table. */
    boolean mayLackTableCharset() {
        return mayBeWrittenByServer(sql, text) && (dialect().omitsTableOptions() || event.threadSpecific());
    }

    Dialect dialect() {
        return dialectOf(event);
    }

    String quoted() {
        return "\"" + Scans.summary(text, dialect()) + "\"";
    }

    Lost lost(String why) {
        return new Lost("the statement " + quoted() + " could not be followed, because " + why);
    }
}
