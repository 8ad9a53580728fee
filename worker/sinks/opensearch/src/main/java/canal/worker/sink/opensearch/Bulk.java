package canal.worker.sink.opensearch;

import static java.util.Objects.requireNonNull;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** Sends writes, each to another document, under one external version. */
final class Bulk {
    private static final String PATH = "/_bulk?require_alias=true&filter_path=items.*.status,items.*.error";
    private static final int MAX_REQUESTS = 4;
    private static final long MIN_REQUEST_BYTES = 256 * 1024;
    private static final int MAX_ATTEMPTS = 6;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);

    record Refused(Write write, SearchServer.Refusal refusal) {}

    private final SearchServer server;
    private final ThreadFactory threads;

    Bulk(SearchServer server, ThreadFactory threads) {
        this.server = server;
        this.threads = threads;
    }

    /** Gives those that the server has not taken. Their indexes must be fenced. */
    List<Refused> send(List<Write> writes, long version) {
        long bytes = 0;
        for (Write write : writes) {
            bytes += write.weight();
        }
        int requests = Math.clamp(bytes / MIN_REQUEST_BYTES, 1, MAX_REQUESTS);
        if (requests == 1) {
            return sendTogether(writes, version);
        }
        // One request for one shard is the work of one of the server's threads.
        try (ExecutorService executor = Executors.newThreadPerTaskExecutor(threads)) {
            List<Callable<List<Refused>>> parts =
                    Lists.partition(writes, Math.ceilDiv(writes.size(), requests)).stream()
                            .<Callable<List<Refused>>>map(part -> () -> sendTogether(part, version))
                            .toList();
            var refused = new ArrayList<Refused>();
            for (Future<List<Refused>> part : executor.invokeAll(parts)) {
                refused.addAll(part.get());
            }
            return refused;
        } catch (ExecutionException e) {
            throw Problem.of(Objects.requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException _) {
            throw Journal.ended();
        }
    }

    /** As {@link #send}, in one request. A full queue on the server is no fault, if it clears soon. */
    List<Refused> sendTogether(List<Write> writes, long version) {
        if (writes.isEmpty()) {
            return List.of();
        }
        var refused = new ArrayList<Refused>();
        List<Write> left = writes;
        for (int attempt = 1; ; attempt++) {
            var again = new ArrayList<Write>();
            for (Refused each : sendOnce(left, version)) {
                if (each.refusal().status() == HttpStatus.SC_TOO_MANY_REQUESTS && attempt < MAX_ATTEMPTS) {
                    again.add(each.write());
                } else {
                    refused.add(each);
                }
            }
            if (again.isEmpty()) {
                return refused;
            }
            try {
                Thread.sleep(FIRST_PAUSE.multipliedBy(1L << attempt));
            } catch (InterruptedException _) {
                throw Journal.ended();
            }
            left = again;
        }
    }

    private List<Refused> sendOnce(List<Write> writes, long version) {
        Set<Index> indexes = Write.indexesOf(writes);
        indexes.forEach(index -> index.setRefreshed(false));
        // The server looks a name up for each action that has one.
        boolean named = indexes.size() > 1;
        String prefix = named
                ? ""
                : SearchServer.path(requireNonNull(writes.getFirst().index().fence()));
        var body = new BulkBody(writes, version, named);
        return server.stream(prefix + PATH, body, answer -> refusedIn(answer, writes));
    }

    private List<Refused> refusedIn(HttpEntity answer, List<Write> writes) throws IOException {
        var refused = new ArrayList<Refused>();
        int count = 0;
        try (JsonParser in = Json.MAPPER.createParser(answer.getContent())) {
            in.nextToken();
            for (String name = Json.nextMember(in); name != null; name = Json.nextMember(in)) {
                if (!name.equals("items")) {
                    in.skipChildren();
                    continue;
                }
                for (; in.nextToken() == JsonToken.START_OBJECT; count++) {
                    SearchServer.Refusal refusal = refusalIn(in);
                    if (refusal != null && count < writes.size()) {
                        refused.add(new Refused(writes.get(count), refusal));
                    }
                }
            }
        }
        if (count != writes.size()) {
            throw new Problem(
                    Reason.SINK_FAILED,
                    "%s has answered for %d of %d documents. Check any proxy before it."
                            .formatted(server, count, writes.size()));
        }
        return refused;
    }

    /** Reads an item, whose one member is named for its action. */
    private static SearchServer.@Nullable Refusal refusalIn(JsonParser in) throws IOException {
        int status = 0;
        JsonNode error = null;
        var _ = Json.nextMember(in);
        for (String name = Json.nextMember(in); name != null; name = Json.nextMember(in)) {
            switch (name) {
                case "status" -> status = in.getIntValue();
                case "error" -> error = Json.MAPPER.readTree(in);
                default -> in.skipChildren();
            }
        }
        in.nextToken();
        return error == null ? null : SearchServer.Refusal.of(status, error);
    }
}
