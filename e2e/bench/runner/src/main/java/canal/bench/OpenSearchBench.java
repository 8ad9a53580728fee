package canal.bench;

import canal.e2e.Manifest;
import canal.testbed.OpenSearchServer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Gatherers;

/** The OpenSearch sink against a {@code _bulk} loader. Every run gets a new index, with the mapping that the sink makes. */
final class OpenSearchBench {
    private static final double SHARE_OF_BULK = 0.1;
    private static final String INDEX = Changes.CAPTURED + ".t";
    private static final int DOCUMENTS_IN_A_REQUEST = 5000;
    private static final int REQUESTS_AT_ONCE = 4;
    private static final ObjectMapper JSON = new ObjectMapper();

    private final OpenSearchServer server;
    private final Backlog backlog;
    private final List<String> documents = new ArrayList<>();
    private final Contents source;

    private OpenSearchBench(OpenSearchServer server, Backlog backlog) throws SQLException {
        this.server = server;
        this.backlog = backlog;
        this.source = Contents.of(backlog.server().connect(), row -> documents.add("""
                {"index":{"_id":"%1$s"}}
                {"id":%1$s,"k":%2$s,"c":"%3$s","pad":"%4$s"}
                """.formatted(row.toArray())));
    }

    static String measure(double size, int rounds) throws IOException, SQLException, InterruptedException {
        try (var backlog = Backlog.kept(Workload.BULK, size * SHARE_OF_BULK);
                var server = OpenSearchServer.withFullCompiler()) {
            return new OpenSearchBench(server, backlog).table(rounds);
        }
    }

    private String table(int rounds) throws IOException, SQLException, InterruptedException {
        // Not counted: they warm the server, and the first makes the mapping.
        worker();
        String definition =
                request("GET", "/" + INDEX + "/_mapping", "").required(INDEX).toString();
        checked(definition, this::loader).write();
        return "%d rows%n%n".formatted(source.rows())
                + new Contest()
                        .with("A _bulk loader, from memory", checked(definition, this::loader))
                        .with(SmallWorker.LABEL, checked(definition, this::worker))
                        .table(rounds);
    }

    private Contest.Writer checked(String definition, Contest.Writer writer) {
        return () -> {
            request("DELETE", "/" + INDEX + ",canal-operator*?expand_wildcards=all", "");
            request("PUT", "/" + INDEX, definition);
            Contest.Run run = writer.write();
            contents().mustEqual(source);
            return run;
        };
    }

    private Contest.Run loader() {
        List<String> bodies = documents.stream()
                .gather(Gatherers.windowFixed(DOCUMENTS_IN_A_REQUEST))
                .map(lines -> String.join("", lines))
                .toList();
        long began = System.nanoTime();
        boolean refused = bodies.stream()
                .gather(Gatherers.mapConcurrent(
                        REQUESTS_AT_ONCE, body -> request("POST", "/" + INDEX + "/_bulk?filter_path=errors", body)))
                .anyMatch(answer -> answer.required("errors").asBoolean());
        if (refused) {
            throw new IllegalStateException("OpenSearch refused some of the loader's documents");
        }
        return Contest.Run.since(began, source.rows());
    }

    private Contest.Run worker() {
        return SmallWorker.catchUp(backlog, this::addressedBy, SmallWorker.until(() -> indexed() >= source.rows()));
    }

    private Manifest addressedBy(Manifest manifest) {
        return manifest.with("sink", Map.of("opensearch", Map.of("url", server.url())));
    }

    /** Unlike a count, this needs no refresh, which would slow the writer. */
    private long indexed() {
        String total = "_all.primaries.indexing.index_total";
        return request("GET", "/" + INDEX + "*/_stats/indexing?filter_path=" + total, "")
                .at("/" + total.replace('.', '/'))
                .asLong();
    }

    private Contents contents() {
        request("POST", "/" + INDEX + "/_refresh", "");
        var contents = new Contents();
        JsonNode page = request("GET", "/" + INDEX + "/_search?scroll=1m&size=10000&sort=_doc", "");
        while (!page.at("/hits/hits").isEmpty()) {
            for (JsonNode hit : page.at("/hits/hits")) {
                contents.add(Tally.COLUMNS.stream()
                        .map(column -> hit.path("_source").path(column).asText())
                        .toList());
            }
            page = request(
                    "POST", "/_search/scroll?scroll=1m", "{\"scroll_id\":%s}".formatted(page.required("_scroll_id")));
        }
        request("DELETE", "/_search/scroll/_all", "");
        return contents;
    }

    private JsonNode request(String method, String path, String body) {
        try {
            return JSON.readTree(server.request(method, path, body));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
