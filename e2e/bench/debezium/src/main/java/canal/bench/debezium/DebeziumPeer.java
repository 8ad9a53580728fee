package canal.bench.debezium;

import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.JsonByteArray;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.StringReader;
import java.util.Properties;

/** The embedded engine, printing each change as a line of JSON. The benchmark sets it up by system properties. */
final class DebeziumPeer {
    // With no snapshot it reads from the oldest binlog, which begins with the workload's table definitions.
    private static final String SETTINGS = """
            name=bench
            topic.prefix=bench
            connector.class=io.debezium.connector.mysql.MySqlConnector
            database.hostname=127.0.0.1
            database.ssl.mode=disabled
            driver.allowPublicKeyRetrieval=true
            snapshot.mode=configuration_based
            snapshot.mode.configuration.based.start.stream=true
            offset.storage=org.apache.kafka.connect.storage.MemoryOffsetBackingStore
            schema.history.internal=io.debezium.relational.history.MemorySchemaHistory
            include.schema.changes=false
            tombstones.on.delete=false
            converter.schemas.enable=false
            max.batch.size=8192
            max.queue.size=32768
            poll.interval.ms=10
            """;

    private DebeziumPeer() {}

    static void main() throws IOException {
        var settings = new Properties();
        settings.load(new StringReader(SETTINGS));
        settings.setProperty("database.port", setting("port"));
        settings.setProperty("database.user", setting("user"));
        settings.setProperty("database.password", setting("password"));
        settings.setProperty(
                "database.server.id", Long.toString(ProcessHandle.current().pid()));
        settings.setProperty("table.include.list", setting("include"));

        var out = new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16));
        try (var engine = DebeziumEngine.create(JsonByteArray.class)
                .using(settings)
                .notifying((changes, committer) -> {
                    for (var change : changes) {
                        out.writeBytes(change.value());
                        out.write('\n');
                    }
                    out.flush();
                    if (!changes.isEmpty()) {
                        committer.markProcessed(changes.getLast());
                    }
                    committer.markBatchFinished();
                })
                .build()) {
            engine.run();
        }
    }

    private static String setting(String name) {
        return System.getProperty("bench." + name);
    }
}
