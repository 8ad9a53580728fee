package canal.worker.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import org.apache.hc.core5.http.HttpStatus;

/** Sends writes, each to another document, under one external version. */
final class Bulk {
    private static final String PATH = "/_bulk?require_alias=true&filter_path=items.*.status,items.*.error";
    private static final int MAX_REQUESTS = 4;
    private static final long MIN_REQUEST_BYTES = 256 * 1024;
    private static final int MAX_ATTEMPTS = 6;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final ByteBuffer NEWLINE = ByteBuffer.wrap(new byte[] {'\n'});

    record Refused(Write write, SearchServer.Refusal refusal) {}

    private final SearchServer server;
    private final ThreadFactory threads;

    Bulk(SearchServer server, ThreadFactory threads) {
        this.server = server;
        this.threads = threads;
    }

    /** Gives those that the server has not taken. Their indexes must be fenced. */
    List<Refused> send(List<Write> writes, long version) {
        if (writes.isEmpty()) {
            return List.of();
        }
        writes.forEach(write -> write.index().setRefreshed(false));
        long bytes = writes.stream().mapToLong(Write::weight).sum();
        int requests = Math.clamp(bytes / MIN_REQUEST_BYTES, 1, MAX_REQUESTS);
        // One request for one shard is the work of one of the server's threads.
        try (ExecutorService executor = Executors.newThreadPerTaskExecutor(threads)) {
            List<Callable<List<Refused>>> parts =
                    Lists.partition(writes, Math.ceilDiv(writes.size(), requests)).stream()
                            .<Callable<List<Refused>>>map(part -> () -> sendPatiently(part, version))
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

    /** A full queue on the server is no fault, if it clears soon. */
    private List<Refused> sendPatiently(List<Write> writes, long version) throws InterruptedException {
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
            Thread.sleep(FIRST_PAUSE.multipliedBy(1L << attempt));
            left = again;
        }
    }

    private List<Refused> sendOnce(List<Write> writes, long version) {
        var pieces = new ArrayList<ByteBuffer>(3 * writes.size());
        String versioned = ",\"version\":" + version + ",\"version_type\":\"external\"}}\n";
        for (Write write : writes) {
            ByteBuffer document = write.document();
            String action = (document == null ? "{\"delete\"" : "{\"index\"") + ":{\"_index\":\""
                    + Objects.requireNonNull(write.index().fence()) + "\",\"_id\":" + Json.quote(write.id())
                    + versioned;
            pieces.add(ByteBuffer.wrap(action.getBytes(UTF_8)));
            if (document != null) {
                pieces.add(document);
                pieces.add(NEWLINE);
            }
        }
        JsonNode items = server.send("POST", PATH, pieces, true).path("items");
        if (items.size() != writes.size()) {
            throw new Problem(
                    Reason.SINK_FAILED,
                    "%s has answered for %d of %d documents. Check any proxy before it."
                            .formatted(server, items.size(), writes.size()));
        }
        var refused = new ArrayList<Refused>();
        for (int i = 0; i < writes.size(); i++) {
            JsonNode item = items.get(i).iterator().next();
            if (item.has("error")) {
                refused.add(new Refused(
                        writes.get(i),
                        SearchServer.Refusal.of(item.path("status").asInt(), item.get("error"))));
            }
        }
        return refused;
    }
}
