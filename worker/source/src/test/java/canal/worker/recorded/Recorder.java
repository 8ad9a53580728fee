package canal.worker.recorded;

import canal.testbed.MysqlServer;
import canal.worker.binlog.PositionOrder;
import canal.worker.mysql.DumpRequest;
import canal.worker.mysql.Endpoint;
import canal.worker.mysql.SemiSyncAcknowledger;
import canal.worker.mysql.ServerVersion;
import canal.worker.mysql.TlsSettings;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.SchemaHistory;
import canal.worker.source.BinlogSource;
import canal.worker.source.PositionResolver;
import canal.worker.source.SourceConnection;
import canal.worker.source.StartPosition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Runs {@code script.sql} on a new server, and writes what a {@link RecordedServer} needs to play that server. */
final class Recorder {
    private final MysqlServer server;
    private final BinlogSource live;
    private final Map<String, List<List<@Nullable String>>> answers = new TreeMap<>();

    Recorder(MysqlServer server) {
        this.server = server;
        // This account sees no system schema, which keeps the stored schema small.
        server.execute(
                "SET sql_log_bin = 0",
                "CREATE USER recorder IDENTIFIED BY 'recorder'",
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO recorder",
                "GRANT SELECT ON shop.* TO recorder",
                "GRANT SELECT ON shop_archive.* TO recorder");
        var endpoint = new Endpoint(
                server.host(), server.port(), "recorder", "recorder", TlsSettings.of(TlsSettings.Mode.DISABLED));
        this.live = new BinlogSource(endpoint, Duration.ofSeconds(30), 1 << 20);
    }

    /** The real server. */
    BinlogSource live() {
        return live;
    }

    void recordInto(Path folder) throws IOException {
        Files.createDirectories(folder);
        Files.write(folder.resolve(RecordedServer.SCHEMA), storedSchema());
        String script = Files.readString(RecordedServer.recordings().resolve("script.sql"));
        for (String session : script.split("-- A new connection\\.", -1)) {
            server.runScript(session);
        }

        // Between them, these run every query that reading a binlog needs.
        var noting =
                new BinlogSource(live.address(), () -> new Noting(live.connect()), Duration.ofSeconds(30), 1 << 20);
        var _ = new PositionResolver(noting).find(new StartPosition.Earliest(), 0);
        var _ = noting.scope();
        try (SourceConnection connection = noting.connect()) {
            connection.execute("SELECT VERSION()");
        }
        Files.writeString(folder.resolve(RecordedServer.ANSWERS), answersAsText());
        for (List<@Nullable String> listed : server.rows("SHOW BINARY LOGS")) {
            String name = Objects.requireNonNull(listed.getFirst());
            Files.write(
                    folder.resolve(name), Files.readAllBytes(server.dataFolder().resolve(name)));
        }
    }

    private List<String> storedSchema() {
        PositionOrder start = new PositionResolver(live)
                .find(new StartPosition.Earliest(), 0)
                .position()
                .order();
        try (SourceConnection connection = live.connect()) {
            return SchemaHistory.first(SchemaCatalog.read(connection, connection.version()), start)
                    .persist(start, start, Base64.getEncoder()::encodeToString);
        }
    }

    /** A line for each query, and then one for each of its rows, with a tab before every cell. */
    private String answersAsText() {
        var text = new StringBuilder();
        answers.forEach((sql, rows) -> {
            text.append(sql).append('\n');
            for (List<@Nullable String> row : rows) {
                row.forEach(cell -> text.append('\t').append(Objects.requireNonNullElse(cell, RecordedServer.NULL)));
                text.append('\n');
            }
        });
        return text.toString();
    }

    private final class Noting implements SourceConnection {
        private final SourceConnection real;

        Noting(SourceConnection real) {
            this.real = real;
        }

        @Override
        public ServerVersion version() {
            return real.version();
        }

        @Override
        public boolean isEncrypted() {
            return real.isEncrypted();
        }

        @Override
        public void forEachRow(String sql, Consumer<List<@Nullable String>> action) {
            List<List<@Nullable String>> rows = real.rows(sql);
            answers.put(sql, rows);
            rows.forEach(action);
        }

        @Override
        public void forEachRawRow(String sql, int maxRowBytes, ObjIntConsumer<byte[]> action) {
            real.forEachRawRow(sql, maxRowBytes, action);
        }

        @Override
        public Dump dump(DumpRequest request, @Nullable SemiSyncAcknowledger semiSync) {
            return real.dump(request, semiSync);
        }

        @Override
        public void close() {
            real.close();
        }
    }
}
