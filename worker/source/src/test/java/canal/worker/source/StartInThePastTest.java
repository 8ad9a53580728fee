package canal.worker.source;

import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.worker.binlog.BinlogPosition;
import canal.worker.mysql.Endpoint;
import canal.worker.mysql.TlsSettings;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How much of a long binlog a first start reads, and that no shortcut gives a table a later definition. */
@Tag("server")
class StartInThePastTest {
    private static final long BACKLOG_BYTES = 48 << 20;
    private static final String COLUMNS = "(a int, b int, e enum('x','y'), s varchar(8) CHARSET latin1)";
    private static final String AS_CREATED = "[a, b, e enum('x','y'), s latin1]";
    private static final String UNKNOWN = "unknown";

    /** None of them changes what a table map says. */
    private static final String[] CHANGES = {
        "ALTER TABLE shop.renamed CHANGE a c int",
        "ALTER TABLE shop.labelled MODIFY e enum('y','x')",
        "ALTER TABLE shop.recoded MODIFY s varchar(8) CHARSET greek",
        "RENAME TABLE shop.swapped TO shop.away, shop.other TO shop.swapped, shop.away TO shop.other"
    };

    private static final List<String> CHANGED = List.of("renamed", "labelled", "recoded", "swapped");

    private record Start(SchemaCatalog catalog, long bytesSent) {
        String shown(String table) {
            return catalog.lookup(new TableName("shop", table)) instanceof TableLookup.Known known
                    ? known.definition().columns().stream()
                            .map(column -> switch (column.name()) {
                                case "e" -> "e " + column.type();
                                case "s" -> "s " + column.charset();
                                default -> column.name();
                            })
                            .toList()
                            .toString()
                    : UNKNOWN;
        }

        void assertReadLittle() {
            // A server fills the socket's buffers for a dump that is closed at once.
            assertThat(bytesSent).isLessThan(BACKLOG_BYTES / 2);
            assertThat(shown("same")).isEqualTo(AS_CREATED);
        }
    }

    @Test
    void readsOnlyAsFarAsNothingCheaperProvesTheTables() {
        tryEachProof(Flavor.MYSQL_8_0);
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "MYSQL_8_0")
    void soItDoesOnEveryServer(Flavor flavor) {
        tryEachProof(flavor);
    }

    private static void tryEachProof(Flavor flavor) {
        try (var server = MysqlServer.start(flavor)) {
            MysqlServer.Position empty = server.position();
            server.execute("CREATE DATABASE shop", "CREATE TABLE shop.filler (b longblob)");
            server.execute("CREATE TABLE shop.other (b int, a int, e enum('x','y'), s varchar(8) CHARSET latin1)");
            server.execute("CREATE TABLE shop.same " + COLUMNS, "CREATE TABLE shop.unlogged " + COLUMNS);
            CHANGED.forEach(table -> server.execute("CREATE TABLE shop." + table + COLUMNS));
            MysqlServer.Position created = server.position();
            fill(server);
            server.restart();

            // The log has created every table, before the start or soon after it.
            start(server, created).assertReadLittle();
            assertThat(start(server, empty).bytesSent()).isLessThan(BACKLOG_BYTES / 2);

            // The server has changed no table since it was started.
            MysqlServer.Position restarted = server.position();
            server.execute("FLUSH BINARY LOGS", "DO SLEEP(2)");
            fill(server);
            start(server, restarted).assertReadLittle();

            server.execute(CHANGES[3]);
            assertThat(start(server, restarted).shown("swapped")).isEqualTo(UNKNOWN);
            server.execute(CHANGES[0], CHANGES[1], CHANGES[2]);
            assertThat(CHANGED).map(start(server, created)::shown).containsOnly(AS_CREATED);
            assertThat(CHANGED).map(start(server, restarted)::shown).containsOnly(UNKNOWN);

            // The counters are zero again.
            server.restart();
            assertThat(CHANGED).map(start(server, restarted)::shown).containsOnly(UNKNOWN);

            // Nothing says whether this came before the start, and the server's word counts, as for a short log.
            server.execute("SET sql_log_bin = 0", "ALTER TABLE shop.unlogged CHANGE a c int");
            assertThat(start(server, created).shown("unlogged")).startsWith("[c, ");
        }
    }

    private static void fill(MysqlServer server) {
        for (long bytes = 0; bytes < BACKLOG_BYTES; bytes += 4 << 20) {
            server.execute("INSERT INTO shop.filler VALUES (REPEAT('x', 4 << 20))");
        }
    }

    private static Start start(MysqlServer server, MysqlServer.Position at) {
        var endpoint = new Endpoint(
                server.host(),
                server.port(),
                MysqlServer.CAPTURE_USER,
                MysqlServer.CAPTURE_PASSWORD,
                TlsSettings.of(TlsSettings.Mode.DISABLED));
        var source = new BinlogSource(endpoint, Duration.ofSeconds(30), 1 << 24);
        BinlogPosition position = new PositionResolver(source)
                .find(new StartPosition.Offset(at.file(), at.offset()), 0)
                .position();
        long before = bytesSent(server);
        SchemaCatalog catalog = new HistoricalSchemaResolver(source, position)
                .firstCatalog(table -> table.schema().equals("shop"));
        return new Start(catalog, bytesSent(server) - before);
    }

    private static long bytesSent(MysqlServer server) {
        return Long.parseLong(
                server.rows("SHOW GLOBAL STATUS LIKE 'Bytes_sent'").getFirst().get(1));
    }
}
