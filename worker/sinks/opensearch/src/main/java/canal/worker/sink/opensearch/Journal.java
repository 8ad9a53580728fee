package canal.worker.sink.opensearch;

import static canal.worker.sink.opensearch.SearchServer.path;

import canal.worker.bytes.HeapGuard;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpStatus;

/**
 * The stream's document in the state index, through which every write goes.
 *
 * <p>Each store is a compare-and-set, and gives out the next version. A connection that has been replaced can store
 * nothing, so it has no version as high as its successor's. Versions owe nothing to positions in the log: they go on
 * rising through a failover of the source, a rewind, a snapshot and a group's interleaving.
 *
 * <p>Only one thread stores at a time: while {@link DirectWrites} has batches in flight, that is its own.
 */
final class Journal {

    private record Found(JournalEntry entry, String condition) {}

    private final SearchServer server;
    private final SinkTerm term;
    private final String index;
    private final String path;
    private final Bulk bulk;
    private final Refusals refusals;
    private final Indexes indexes;
    private volatile JournalEntry entry;

    /** What the next store requires of the stored document. */
    private String condition;

    /** Takes the stream over from all earlier connections. */
    Journal(OpenSearchSettings settings, SearchServer server, SinkTerm term, Bulk bulk, Refusals refusals) {
        this.server = server;
        this.term = term;
        this.refusals = refusals;
        index = settings.spec().stateIndex();
        path = path(index) + "/_doc" + path(term.streamId());
        this.bulk = bulk;
        Optional<Found> found =
                SearchServer.unless(HttpStatus.SC_NOT_FOUND, () -> server.call("GET", path, null, Journal::read));
        entry = found.map(Found::entry).orElse(JournalEntry.NONE);
        condition = found.map(Found::condition).orElse("op_type=create");
        if (entry.epoch() > term.epoch()) {
            throw replaced();
        }
        if (found.isEmpty()) {
            createIndex();
        }
        if (found.isEmpty()
                ? term.hasBookmarked()
                : bookmark().filter(term::isOutdated).isPresent()) {
            throw new Problem(
                    Reason.TARGET_BEHIND,
                    "%s has %s, so it was restored from a backup or is another cluster, and lacks changes. Delete its indexes and backfill the tables, or accept the gap. Either way, go on with: PUT %s {}"
                            .formatted(server, found.isEmpty() ? "no bookmark" : "an outdated bookmark", path));
        }

        store(entry.bookmark(), entry.begun(), entry.stale(), entry.writes());
        indexes = new Indexes(server, settings.ownPrefix("write", term.streamId()), entry.version(), settings.owner());
        indexes.shutOutPredecessors(this::requireLeading);
    }

    static Problem ended() {
        Thread.currentThread().interrupt();
        return new Problem(Reason.LEADERSHIP_LOST, "This worker's term has ended. The next leader goes on.");
    }

    Indexes indexes() {
        return indexes;
    }

    JournalEntry entry() {
        return entry;
    }

    Optional<SinkBookmark> bookmark() {
        return Optional.of(entry.bookmark())
                .filter(text -> !text.isEmpty())
                .map(text -> SinkBookmark.parse(text, "the index " + index));
    }

    /** Sends the stored writes again. They are the latest of their documents, so it does no harm if they have arrived. */
    void redo() {
        List<Write> writes = entry.writes().stream()
                .flatMap(stored -> indexes.find(stored.index()).stream()
                        .map(found -> new Write(found, stored.id(), stored.document(), null)))
                .toList();
        if (!writes.isEmpty()) {
            commit(entry.bookmark(), entry.begun(), entry.stale(), writes);
        }
    }

    /** Stores the writes with the progress that they complete, and then sends them. */
    void commit(String bookmark, Map<String, Integer> begun, List<View.Stale> stale, List<Write> writes) {
        fence(writes);
        store(
                bookmark,
                begun,
                stale,
                writes.stream()
                        .map(write -> new JournalEntry.Stored(write.index().name(), write.id(), write.document()))
                        .toList());
        refusals.settle(bulk.send(writes, entry.version()));
        // The documents may lie in a batch, which is about to be used again.
        entry = new JournalEntry(entry.epoch(), entry.version(), bookmark, entry.begun(), stale, List.of());
    }

    /** Sends writes that can be made again after a failure: those of a view, or to an index that is being built. */
    void send(List<Write> writes) {
        if (!writes.isEmpty()) {
            fence(writes);
            requireLeading();
            refusals.settle(bulk.send(writes, entry.version()));
        }
    }

    /** Stores progress whose writes have all arrived. */
    void advance(String bookmark) {
        store(bookmark, Map.of(), List.of(), List.of());
    }

    /** Leaves only the progress stored, once all else is done. */
    void clear(Map<String, Integer> begun) {
        store(entry.bookmark(), begun, List.of(), List.of());
    }

    /** Throws if another connection has taken over. */
    void requireLeading() {
        store(entry.bookmark(), entry.begun(), entry.stale(), entry.writes());
    }

    /** Throws as well if the cluster has lost the document, so that the status says so before the next change. */
    void ping() {
        JsonNode stored = SearchServer.unless(
                        HttpStatus.SC_NOT_FOUND, () -> server.call("GET", path + "?_source=false", null))
                .orElseGet(Json::object);
        if (!conditionOf(stored).equals(condition)) {
            throw replaced();
        }
    }

    private void fence(List<Write> writes) {
        indexes.fence(Write.indexesOf(writes));
    }

    private void store(
            String bookmark, Map<String, Integer> begun, List<View.Stale> stale, List<JournalEntry.Stored> writes) {
        if (!term.isLeading()) {
            throw replaced();
        }
        // The clock only makes versions pass those of an earlier stream, or of an earlier product, in the same index.
        long version = Math.max(entry.version() + 1, System.currentTimeMillis() * 1000);
        var next = new JournalEntry(term.epoch(), version, bookmark, Map.copyOf(begun), stale, writes);
        condition = conditionOf(SearchServer.unless(
                        HttpStatus.SC_CONFLICT, () -> server.send("PUT", path + "?" + condition, next.pieces(), false))
                .orElseThrow(this::replaced));
        entry = next;
    }

    private void createIndex() {
        ObjectNode definition = Json.object("mappings", Json.object().put("enabled", false));
        definition
                .putObject("settings")
                .put("index.hidden", true)
                .put("index.number_of_shards", 1)
                .put("index.auto_expand_replicas", "0-1");
        Indexes.createIfMissing(server, index, definition);
    }

    private Problem replaced() {
        return new Problem(
                Reason.LEADERSHIP_LOST,
                "Another worker has taken over this stream's document in the index %s of %s. If that lasts, two workers run on copies of one state: stop one."
                        .formatted(index, server));
    }

    private static Found read(HttpEntity body) throws IOException {
        // An entry may hold a huge row, for which there is no room twice.
        byte[] bytes = body.getContentLength() < 0
                ? body.getContent().readAllBytes()
                : HeapGuard.allocate((int) body.getContentLength());
        if (body.getContentLength() >= 0) {
            ByteStreams.readFully(body.getContent(), bytes);
        }
        ObjectNode head = Json.object();
        JournalEntry stored = JournalEntry.NONE;
        try (JsonParser in = Json.MAPPER.createParser(bytes)) {
            in.nextToken();
            for (String name = Json.nextMember(in); name != null; name = Json.nextMember(in)) {
                if (name.equals("_source")) {
                    stored = JournalEntry.read(in, bytes);
                } else {
                    head.set(name, Json.MAPPER.readTree(in));
                }
            }
        }
        return new Found(stored, conditionOf(head));
    }

    private static String conditionOf(JsonNode stored) {
        return "if_seq_no=" + stored.path("_seq_no").asLong(-1) + "&if_primary_term="
                + stored.path("_primary_term").asLong();
    }
}
