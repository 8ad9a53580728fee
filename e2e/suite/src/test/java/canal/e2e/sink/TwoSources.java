package canal.e2e.sink;

import canal.e2e.Manifest;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The shared server as the source east, and one of its own as west, with the same tables. */
public final class TwoSources implements AutoCloseable {
    private final MysqlServer west = MysqlServer.start(Flavor.MYSQL_8_4);
    private final String schema;
    private final Map<String, Object> eastSpec;
    private final Map<String, Object> westSpec;

    public TwoSources(String schema, String... definitions) {
        this.schema = schema;
        for (MysqlServer server : List.of(Sources.MYSQL, west)) {
            server.execute("CREATE DATABASE " + schema);
            run(server, definitions);
        }
        eastSpec = spec("east", Sources.MYSQL);
        westSpec = spec("west", west);
    }

    public Manifest eastAlone() {
        return Manifest.of("orders", Sources.MYSQL).including(schema + "\\..*").with("sources", List.of(eastSpec));
    }

    public Manifest withBoth(Manifest manifest) {
        return manifest.with("sources", List.of(eastSpec, westSpec));
    }

    public void east(String... statements) {
        run(Sources.MYSQL, statements);
    }

    public void west(String... statements) {
        run(west, statements);
    }

    @Override
    public void close() {
        west.close();
    }

    private void run(MysqlServer server, String... statements) {
        server.execute(
                Stream.concat(Stream.of("USE " + schema), Stream.of(statements)).toArray(String[]::new));
    }

    private static Map<String, Object> spec(String name, MysqlServer server) {
        return Map.of(
                "name", name,
                "host", server.host(),
                "port", server.port(),
                "username", MysqlServer.CAPTURE_USER,
                "passwordSecretRef", Map.of("name", "orders-mysql", "key", "password"));
    }
}
