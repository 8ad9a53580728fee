package canal.e2e.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.MysqlServer;
import canal.testbed.broker.DebeziumProcess;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Lets Debezium and a worker read the whole binlog of one server, in each of several modes. */
final class SideBySide {
    static final String PREFIX = "p";

    private static final String END = "p.the_end.t";

    /** @param theirFailure the start of Debezium's log if it stopped before the end, and else empty */
    record Outcome(Mode mode, List<Sent> theirs, List<Sent> ours, String theirFailure) {}

    private SideBySide() {}

    static List<Outcome> read(MysqlServer server, MysqlServer.Position start, List<Mode> modes) {
        server.execute(
                "CREATE DATABASE the_end", "CREATE TABLE the_end.t (id INT)", "INSERT INTO the_end.t VALUES (1)");
        try (var debezium = new DebeziumProcess(
                modes.stream().map(mode -> connector(server, mode)).toList())) {
            List<List<Sent>> ours =
                    modes.stream().map(mode -> ours(server, start, mode)).toList();
            var outcomes = new ArrayList<Outcome>();
            for (int i = 0; i < modes.size(); i++) {
                int connector = i;
                await().atMost(Duration.ofMinutes(5))
                        .pollInterval(Duration.ofMillis(300))
                        .until(() -> debezium.hasFailed() || hasEnded(debezium.recordFile(connector)));
                Path file = debezium.recordFile(connector);
                outcomes.add(new Outcome(
                        modes.get(i),
                        records(file, Sent::theirs),
                        ours.get(i),
                        hasEnded(file) ? "" : failure(debezium.log())));
            }
            return outcomes;
        }
    }

    /** A worker that prints whole records, with these fields under {@code debezium}. */
    static Manifest printing(MysqlServer server, String options) {
        return Manifest.of("debezium", server)
                .with(
                        "sink/stdout",
                        yaml("format: DebeziumJson, topicPrefix: p, print: Records, debezium: {" + options + "}"));
    }

    static JsonNode yaml(String fields) {
        try {
            return new YAMLMapper().readTree("{" + fields + "}");
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Sent> ours(MysqlServer server, MysqlServer.Position start, Mode mode) {
        Manifest manifest = printing(server, mode.options())
                .startingAt(start)
                .with("changes/unloggedCascades", "Allow")
                .with("changes/unloggedRows", "Allow");
        try (var worker = Worker.start(manifest, "-Xmx512m")) {
            await().atMost(Duration.ofMinutes(2))
                    .until(() ->
                            hasEnded(worker.outputFile()) || !worker.process().isAlive() || isStuck(worker));
            assertThat(hasEnded(worker.outputFile())).as(worker::log).isTrue();
            return records(worker.outputFile(), Sent::ours);
        }
    }

    private static boolean isStuck(Worker worker) {
        return worker.report().filter(report -> report.problem() != null).isPresent();
    }

    /** With the row of the last table, or with the END of its transaction if there is a BEGIN. */
    private static boolean hasEnded(Path file) {
        try (var in = new RandomAccessFile(file.toFile(), "r")) {
            long length = in.length();
            byte[] bytes = new byte[(int) Math.min(length, 16_000)];
            in.seek(length - bytes.length);
            in.readFully(bytes);
            String tail = new String(bytes, UTF_8);
            int row = tail.indexOf("{\"topic\":\"" + END);
            return row >= 0
                    && tail.endsWith("\n")
                    && (!tail.contains("p.transaction") || tail.indexOf("END", row) >= 0);
        } catch (IOException _) {
            return false;
        }
    }

    /** Each is parsed when it is asked for, since the trees of a big transaction would not fit in memory. */
    private static List<Sent> records(Path file, Function<String, Sent> parser) {
        try {
            return Lists.transform(Files.readAllLines(file), parser::apply);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String failure(String log) {
        return log.lines()
                .filter(line -> line.contains("Exception") || line.contains("Error"))
                .limit(4)
                .map(line -> line.substring(0, Math.min(line.length(), 250)))
                .collect(Collectors.joining(" | ", "Debezium stopped: ", ""));
    }

    /** With no snapshot and no offset, it reads from the oldest binlog. */
    private static Map<String, String> connector(MysqlServer server, Mode mode) {
        Map<String, String> properties = DebeziumProcess.reading(server, PREFIX);
        properties.put("name", mode.name());
        properties.put("custom.metric.tags", "mode=" + mode.name().replace(' ', '-'));
        properties.put("snapshot.mode", "configuration_based");
        properties.put("snapshot.mode.configuration.based.start.stream", "true");
        properties.put("max.queue.size.in.bytes", "50000000");
        for (String property : mode.properties()) {
            String[] parts = property.split("=", 2);
            properties.put(parts[0], parts[1]);
        }
        return properties;
    }
}
