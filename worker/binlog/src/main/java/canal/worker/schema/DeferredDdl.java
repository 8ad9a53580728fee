package canal.worker.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.binlog.QueryEvent;
import canal.worker.charset.CharacterSet;
import canal.worker.mysql.ServerVersion;

/** DDL that consumers may get later, with the settings that it ran in. Its text is decoded. */
record DeferredDdl(
        String text,
        String database,
        long sqlMode,
        int clientCollation,
        int serverCollation,
        QueryEvent.Session session) {
    private static final int UTF8MB4_GENERAL_CI = 45;

    static DeferredDdl of(ParsedStatement logged) {
        QueryEvent event = logged.event();
        boolean utf8 = CharacterSet.ofCollation(event.clientCollation())
                .filter(charset -> charset.name().startsWith("utf8"))
                .isPresent();
        return new DeferredDdl(
                logged.text(),
                event.database(),
                event.sqlMode(),
                utf8 ? event.clientCollation() : UTF8MB4_GENERAL_CI,
                event.serverCollation(),
                event.session());
    }

    DeferredDdl withSql(String other) {
        return new DeferredDdl(other, database, sqlMode, clientCollation, serverCollation, session);
    }

    QueryEvent toEvent(ServerVersion server) {
        return new QueryEvent(
                server,
                0,
                database,
                text.getBytes(UTF_8),
                sqlMode,
                clientCollation,
                serverCollation,
                0,
                false,
                session);
    }
}
