package canal.e2e.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.e2e.chaos.History.Cursor;
import canal.e2e.chaos.History.Place;
import canal.e2e.chaos.History.Write;
import canal.testbed.Child;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Every version of a checkpoint, as the etcd that holds it reports them. For a ConfigMap that is the API server's own
 * etcd, so the log goes on while the API server is down.
 */
final class StateLog implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern RECORD = Pattern.compile("canal-state/1 \\S+ epoch=(\\d+) writer=(\\S+) .*\n");

    private final List<Write> writes = Collections.synchronizedList(new ArrayList<>());
    private final Child watch;
    private final CompletableFuture<?> running;

    /** The key must exist. */
    StateLog(String endpoint, String key) {
        String etcdctl = Tools.prefix("kubernetes").resolve("bin/etcdctl").toString();
        JsonNode present;
        try (var folder = new Scratch("etcdctl")) {
            present = parse(folder.run(List.of(etcdctl, "--endpoints=" + endpoint, "--write-out=json", "get", key)));
        }
        record(present.requiredAt("/kvs/0"));
        long next = present.requiredAt("/header/revision").asLong() + 1;
        watch = Child.start(new ProcessBuilder(
                        etcdctl, "--endpoints=" + endpoint, "--write-out=json", "watch", "--rev=" + next, key)
                .redirectError(Redirect.DISCARD));
        running = CompletableFuture.runAsync(
                () -> watch.process()
                        .inputReader()
                        .lines()
                        .forEach(line -> parse(line).path("Events").forEach(event -> record(event.path("kv")))),
                Thread.ofPlatform().daemon()::start);
    }

    private void record(JsonNode stored) {
        long seenAt = System.nanoTime();
        String value =
                new String(Base64.getDecoder().decode(stored.path("value").asText()), UTF_8);
        Matcher header = RECORD.matcher(value);
        if (!header.find()) {
            throw new IllegalStateException("Not a checkpoint: " + value);
        }
        var cursors = new HashMap<String, Cursor>();
        for (JsonNode subscriber : parse(value.substring(header.end())).required("subscribers")) {
            JsonNode acked = subscriber.required("acked").elements().next();
            var place = new Place(
                    acked.required("file").asText(), acked.required("offset").asLong());
            cursors.put(
                    subscriber.required("id").asText(),
                    new Cursor(place, acked.required("skip").asLong()));
        }
        writes.add(new Write(
                stored.required("version").asLong(),
                seenAt,
                Long.parseLong(header.group(1)),
                header.group(2),
                cursors));
    }

    private static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<Write> writes() {
        if (running.isDone()) {
            running.join();
            throw new IllegalStateException("The watch on the checkpoint has ended");
        }
        return List.copyOf(writes);
    }

    @Override
    public void close() {
        watch.close();
    }
}
