package canal.e2e.capture;

import canal.e2e.Worker;
import canal.testbed.MysqlServer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** What a worker's stdout sink has printed. */
final class Printed {
    private static final ObjectMapper JSON = new ObjectMapper();

    private Printed() {}

    /** All messages, once the worker has printed everything that the server has logged. */
    static List<JsonNode> messages(Worker worker, MysqlServer server) {
        awaitEnd(worker, server);
        return messages(worker);
    }

    static List<JsonNode> messages(Worker worker) {
        return worker.output().stream().map(Printed::parse).toList();
    }

    /** Each changed row as its type and id, such as {@code INSERT 1}. */
    static List<String> rows(Worker worker, MysqlServer server) {
        awaitEnd(worker, server);
        return rows(worker);
    }

    static List<String> rows(Worker worker) {
        var rows = new ArrayList<String>();
        for (JsonNode message : messages(worker)) {
            message.path("data")
                    .forEach(row -> rows.add(
                            message.path("type").asText() + " " + row.path("id").asText()));
        }
        return rows;
    }

    /** Each changed row with its columns, such as <code>{id:1,pad:null}</code>. */
    static List<String> data(Worker worker, MysqlServer server) {
        return messages(worker, server).stream()
                .flatMap(message -> message.path("data").valueStream())
                .map(row -> row.toString().replace("\"", ""))
                .toList();
    }

    static void awaitEnd(Worker worker, MysqlServer server) {
        worker.awaitReport("the end of the log", report -> {
            MysqlServer.Position end = server.position();
            return report.subscribers().stream()
                    .anyMatch(sink -> sink.position().equals(end.file() + ":" + end.offset()));
        });
    }

    static JsonNode parse(String line) {
        try {
            return JSON.readTree(line);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
