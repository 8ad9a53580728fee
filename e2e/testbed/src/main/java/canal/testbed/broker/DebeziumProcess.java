package canal.testbed.broker;

import canal.testbed.Child;
import canal.testbed.MysqlServer;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Debezium's MySQL connector in a process of its own, with Kafka Connect's JSON converter. Several connectors can share
 * the process. A connector sends its records to Kafka if it has the property {@link #KAFKA}, and else to a file.
 */
public final class DebeziumProcess implements AutoCloseable {
    /** The property that names the brokers. */
    public static final String KAFKA = "run.kafka";

    private final Scratch folder = new Scratch("debezium");
    private final Child child;

    /** @param connectors the properties of each, which add to {@link #reading} */
    public DebeziumProcess(List<Map<String, String>> connectors) {
        var arguments = new ArrayList<>(List.of(
                "-Duser.timezone=UTC",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                Tools.repository().resolve("e2e/artifacts/DebeziumRun.java").toString()));
        for (int i = 0; i < connectors.size(); i++) {
            arguments.add(folder.write(i + ".properties", properties(i, connectors.get(i)))
                    .toString());
        }
        child = Child.start(new ProcessBuilder(Jvm.command("debezium", arguments.toArray(String[]::new)))
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile()));
    }

    /** The properties that a connector needs to read this server. The map can be added to. */
    public static Map<String, String> reading(MysqlServer server, String topicPrefix) {
        return new HashMap<>(Map.of(
                "name",
                topicPrefix,
                "topic.prefix",
                topicPrefix,
                "connector.class",
                "io.debezium.connector.mysql.MySqlConnector",
                "database.hostname",
                server.host(),
                "database.port",
                Integer.toString(server.port()),
                "database.user",
                MysqlServer.ADMIN_USER,
                "database.password",
                MysqlServer.ADMIN_PASSWORD,
                "database.server.id",
                Integer.toString(ThreadLocalRandom.current().nextInt(1_000_000_000, Integer.MAX_VALUE)),
                "database.ssl.mode",
                "disabled",
                "driver.allowPublicKeyRetrieval",
                "true"));
    }

    /** A connector's whole lines so far. Each is a JSON object with topic, key, value and headers, all as text. */
    public List<String> records(int connector) {
        String text = folder.read(connector + ".records");
        return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
    }

    public Path recordFile(int connector) {
        return folder.resolve(connector + ".records");
    }

    /** The file of Kafka Connect's FileOffsetBackingStore. */
    public Path offsetFile(int connector) {
        return folder.resolve(connector + ".offsets");
    }

    public boolean hasFailed() {
        return !child.isAlive() || log().contains(".properties failed: ");
    }

    public String log() {
        return folder.read("log");
    }

    /** Stops in order, so that the offsets are stored. The files stay until this is closed. */
    public void stop() {
        try {
            child.process().getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        child.awaitExit(Duration.ofMinutes(2));
    }

    @Override
    public void close() {
        child.kill();
        folder.close();
    }

    private String properties(int connector, Map<String, String> given) {
        var all = new Properties();
        all.putAll(Map.of(
                "run.file", folder.resolve(connector + ".records").toString(),
                "offset.storage.file.filename", offsetFile(connector).toString(),
                "offset.flush.interval.ms", "0",
                "schema.history.internal", "io.debezium.relational.history.MemorySchemaHistory",
                "record.processing.threads", "1",
                "errors.max.retries", "0",
                "poll.interval.ms", "50"));
        all.putAll(given);
        var text = new StringWriter();
        try {
            all.store(text, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }
}
