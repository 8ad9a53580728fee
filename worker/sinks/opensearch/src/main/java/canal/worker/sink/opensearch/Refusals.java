package canal.worker.sink.opensearch;

import static canal.worker.sink.opensearch.SearchServer.path;
import static java.nio.charset.StandardCharsets.UTF_8;

import canal.api.DeadLettersSpec;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.sink.DeadLetter;
import canal.worker.sink.DeadLetters;
import canal.worker.sink.SinkTerm;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hc.core5.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of a document that cannot be written: it stops the stream, or on request is a dead letter. */
final class Refusals {
    /** These are about one document. Any other error is about the index or the cluster. */
    private static final Set<String> ABOUT_A_DOCUMENT = Set.of(
            "mapper_parsing_exception",
            "document_parsing_exception",
            "mapper_exception",
            "strict_dynamic_mapping_exception");

    private static final int MAX_LETTER_ROW_BYTES = 128 * 1024;

    private final OpenSearchSettings settings;
    private final SearchServer server;
    private final SinkTerm term;
    private final @Nullable DeadLetters letters;
    private final Map<String, TableName> tables = new HashMap<>();
    private boolean hasIndex;

    Refusals(OpenSearchSettings settings, SearchServer server, SinkTerm term) {
        this.settings = settings;
        this.server = server;
        this.term = term;
        DeadLettersSpec spec = settings.spec().deadLetters();
        letters = spec == null ? null : new DeadLetters(term, spec.limit());
    }

    /** Names the table whose rows a view's documents stand for. */
    void onView(String index, TableName root) {
        tables.put(index, root);
    }

    void settle(List<Bulk.Refused> refused) {
        for (Bulk.Refused each : refused) {
            SearchServer.Refusal refusal = each.refusal();
            boolean itsOwnFault = ABOUT_A_DOCUMENT.contains(refusal.type())
                    || refusal.reason().contains("immense term");
            if (!itsOwnFault) {
                throw failure(each.write().index().name(), refusal);
            }
        }
        refuseAll(refused.stream()
                .sorted(Comparator.comparingLong(each ->
                        each.write().cause() == null ? 0 : each.write().cause().order()))
                .map(each -> letter(
                        each.write(),
                        each.refusal().type() + ": " + each.refusal().reason(),
                        "the server says %s. Change the index's mapping"
                                .formatted(each.refusal().type())))
                .toList());
    }

    /**
     * For a document that cannot even be made.
     *
     * @param why with its remedy, and with no value
     */
    void refuse(Write write, String why) {
        refuseAll(List.of(letter(write, why, why)));
    }

    void removeLetters(int beforeRound) {
        settings.letterIndex().ifPresent(name -> {
            ObjectNode query = Json.object();
            ArrayNode filters = query.putObject("bool").putArray("filter");
            filters.addObject().putObject("term").put("stream", term.streamId());
            filters.addObject().putObject("range").putObject("round").put("lt", beforeRound);
            var ids = new ArrayList<String>();
            var reader = new DocumentReader(server);
            var _ = SearchServer.unless(HttpStatus.SC_NOT_FOUND, () -> {
                reader.refresh(name);
                reader.search(name, query, (id, _) -> ids.add(id));
                return ids;
            });
            Lists.partition(ids, 1000).forEach(part -> send(name, part.stream().map(id -> action("delete", id))));
        });
    }

    private DeadLetter letter(Write write, String reason, String why) {
        Index.Copy copy = write.index().notes().copy();
        String index = write.index().name();
        TableName table = copy != null ? copy.shape().table() : tables.getOrDefault(index, new TableName("", index));
        if (letters == null) {
            term.addFailureDetail(
                    "The document %s of %s is refused: %s".formatted(Json.quote(write.id()), index, reason));
            throw new Problem(
                    Reason.CHANGE_NOT_APPLIED,
                    "A document for a row of %s cannot be written to the index %s: %s, or set deadLetters. The worker's log has its id."
                            .formatted(table, index, why));
        }
        Write.Cause cause = write.cause();
        if (cause != null) {
            return letters.refuse(cause.batch(), cause.change(), cause.draft(), reason);
        }
        ByteBuffer document = write.document();
        return letters.refuseStored(
                table,
                index + " " + write.id(),
                Json.object().put("_index", index).put("_id", write.id()).toString(),
                document == null || document.remaining() > MAX_LETTER_ROW_BYTES
                        ? null
                        : UTF_8.decode(document.duplicate()).toString(),
                reason);
    }

    private void refuseAll(List<DeadLetter> refused) {
        if (letters == null || refused.isEmpty()) {
            return;
        }
        String name = settings.letterIndex().orElseThrow();
        if (!hasIndex
                && SearchServer.unless(HttpStatus.SC_NOT_FOUND, () -> server.call("GET", path(name), null))
                        .isEmpty()) {
            Indexes.createIfMissing(server, name, letterIndex());
        }
        hasIndex = true;
        Lists.partition(refused, 16)
                .forEach(part ->
                        send(name, part.stream().map(letter -> action("index", letter.id()) + letter.json() + "\n")));
        try {
            letters.store();
        } catch (InterruptedException _) {
            throw Journal.ended();
        }
    }

    private void send(String index, Stream<String> lines) {
        List<ByteBuffer> body =
                lines.map(line -> ByteBuffer.wrap(line.getBytes(UTF_8))).toList();
        for (JsonNode item :
                server.send("POST", path(index) + "/_bulk", body, true).path("items")) {
            JsonNode result = item.iterator().next();
            if (result.has("error")) {
                throw failure(
                        index, SearchServer.Refusal.of(result.path("status").asInt(), result.get("error")));
            }
        }
    }

    private Problem failure(String index, SearchServer.Refusal refusal) {
        if (refusal.status() == HttpStatus.SC_CONFLICT) {
            return new Problem(
                    Reason.SINK_FAILED,
                    "A document in the index %s has a higher version than this stream's. Let nothing else write to that index, or delete it and backfill its table."
                            .formatted(index));
        }
        return server.problem("a write to " + index, refusal, true);
    }

    private static String action(String kind, String id) {
        return Json.object(kind, Json.object().put("_id", id)) + "\n";
    }

    private static ObjectNode letterIndex() {
        ObjectNode mappings = Json.object().put("dynamic", false);
        ObjectNode fields = mappings.putObject("properties");
        Stream.of("stream", "source", "database", "table", "operation", "position")
                .forEach(name -> fields.set(name, Mapping.KEYWORD.searched()));
        fields.set("round", Mapping.LONG.searched());
        fields.set("time", Mapping.DATE.searched());
        fields.set("reason", Mapping.LONG_TEXT.searched());
        fields.set("key", Mapping.JSON.searched());
        fields.set("row", Mapping.JSON.searched());
        return Json.object("mappings", mappings);
    }
}
