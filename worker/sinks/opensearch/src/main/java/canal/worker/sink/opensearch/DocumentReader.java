package canal.worker.sink.opensearch;

import static canal.worker.sink.opensearch.SearchServer.path;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.hc.core5.http.HttpStatus;

/** Reads documents back. Each is handed on as it arrives, so memory does not depend on how many there are. */
final class DocumentReader {
    private static final int PAGE = 1000;
    private static final String KEEP_ALIVE = "10m";

    /** What an answer says beside its documents. */
    private static final class Page {
        String scroll = "";
        long total;
        long read;
        boolean complete = true;
    }

    private final SearchServer server;

    DocumentReader(SearchServer server) {
        this.server = server;
    }

    /** Gives those that exist, as they are now, whether or not the index has been refreshed. */
    void get(String index, Collection<String> ids, BiConsumer<String, Row> found) {
        server.call("POST", path(index) + "/_mget", Json.object().putPOJO("ids", ids), body -> {
            try (JsonParser in = Json.MAPPER.createParser(body.getContent())) {
                in.nextToken();
                long answered = 0;
                for (String name = Json.nextMember(in); name != null; name = Json.nextMember(in)) {
                    answered += name.equals("docs") ? documents(index, in, found) : skip(in);
                }
                requireComplete(index, answered == ids.size());
                return answered;
            }
        });
    }

    /** Makes all that this connection has written searchable. */
    void refresh(Index index) {
        if (!index.isRefreshed()) {
            refresh(index.concrete());
            index.setRefreshed(true);
        }
    }

    void refresh(String index) {
        JsonNode shards = server.call("POST", path(index) + "/_refresh", null).path("_shards");
        requireComplete(index, shards.path("failed").asInt() == 0);
    }

    /** Gives every match as of the last refresh, whatever is written meanwhile. */
    void search(String index, JsonNode query, BiConsumer<String, Row> found) {
        scroll(index, Json.object("query", query), found);
    }

    /** As {@link #search}, for these fields of all documents. */
    void list(String index, List<String> fields, BiConsumer<String, Row> found) {
        scroll(index, Json.object("query", TermQueries.all()).putPOJO("_source", fields), found);
    }

    private void scroll(String index, ObjectNode request, BiConsumer<String, Row> found) {
        request.put("size", PAGE).put("track_total_hits", true);
        request.putArray("sort").add("_doc");
        var page = new Page();
        try {
            read(
                    index,
                    path(index) + "/_search?allow_partial_search_results=false&scroll=" + KEEP_ALIVE,
                    request,
                    page,
                    found);
            while (page.read < page.total) {
                long before = page.read;
                read(
                        index,
                        "/_search/scroll",
                        Json.object().put("scroll", KEEP_ALIVE).put("scroll_id", page.scroll),
                        page,
                        found);
                requireComplete(index, page.read > before);
            }
        } finally {
            release(page.scroll);
        }
    }

    boolean isEmpty(Index index) {
        refresh(index);
        JsonNode answer = server.call("GET", path(index.concrete()) + "/_count", null);
        requireComplete(index.name(), answer.path("_shards").path("failed").asInt() == 0);
        return answer.path("count").asLong() == 0;
    }

    private void release(String scroll) {
        try {
            if (!scroll.isEmpty()) {
                server.call("DELETE", "/_search/scroll", Json.object().put("scroll_id", scroll));
            }
        } catch (Problem _) {
            // It ends by itself, and this must not hide the failure that has ended the search.
        }
    }

    private void read(String index, String path, JsonNode request, Page page, BiConsumer<String, Row> found) {
        server.call("POST", path, request, body -> {
            try (JsonParser in = Json.MAPPER.createParser(body.getContent())) {
                in.nextToken();
                members(index, in, page, found);
                return page;
            }
        });
        requireComplete(index, page.complete);
    }

    /** The answer's own, and those of its "hits", which has an array of the same name. */
    private void members(String index, JsonParser in, Page page, BiConsumer<String, Row> found) throws IOException {
        for (String name = Json.nextMember(in); name != null; name = Json.nextMember(in)) {
            switch (name) {
                case "_scroll_id" -> page.scroll = in.getText();
                case "timed_out" -> page.complete &= !in.getBooleanValue();
                case "_shards" -> page.complete &= tree(in).path("failed").asInt() == 0;
                case "total" ->
                    page.total = Math.max(page.total, tree(in).path("value").asLong());
                case "hits" -> {
                    if (in.isExpectedStartArrayToken()) {
                        page.read += documents(index, in, found);
                    } else {
                        members(index, in, page, found);
                    }
                }
                default -> in.skipChildren();
            }
        }
    }

    private int documents(String index, JsonParser in, BiConsumer<String, Row> found) throws IOException {
        int count = 0;
        for (; in.nextToken() == JsonToken.START_OBJECT; count++) {
            String id = "";
            Row row = null;
            boolean exists = true;
            for (String name = Json.nextMember(in); name != null; name = Json.nextMember(in)) {
                switch (name) {
                    case "_id" -> id = in.getText();
                    case "_source" -> row = Row.read(in, Set.of());
                    case "found" -> exists = in.getBooleanValue();
                    case "error" ->
                        throw server.problem(
                                "a read of " + index,
                                SearchServer.Refusal.of(HttpStatus.SC_INTERNAL_SERVER_ERROR, tree(in)),
                                false);
                    default -> in.skipChildren();
                }
            }
            if (row != null) {
                found.accept(id, row);
            } else if (exists) {
                throw new Problem(
                        Reason.SINK_FAILED,
                        "The index %s does not keep _source, from which this change must be worked out. Delete it and backfill its table."
                                .formatted(index));
            }
        }
        return count;
    }

    private static JsonNode tree(JsonParser in) throws IOException {
        return Json.MAPPER.readTree(in);
    }

    private static int skip(JsonParser in) throws IOException {
        in.skipChildren();
        return 0;
    }

    private void requireComplete(String index, boolean complete) {
        if (!complete) {
            throw new Problem(
                    Reason.SINK_FAILED,
                    "Some shards of the index %s in %s have not answered. Check the cluster's health."
                            .formatted(index, server));
        }
    }
}
