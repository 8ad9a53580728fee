package canal.e2e.sink.opensearch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.cases.Comparison;
import canal.e2e.sink.Sources;
import canal.e2e.snapshot.Copies;
import canal.testbed.Child;
import canal.testbed.MysqlServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
@Tag("long")
class FencingTest {
    private final MysqlServer source = Sources.MYSQL;
    private final IndexCopy target = IndexCopy.shared();

    /** With gc_deletes at 0 the server forgets a deleted document's version at once, as it otherwise does in a minute. */
    @Test
    void aDeposedLeadersLateWriteBringsBackNeitherAnOlderNorADeletedDocument() {
        target.request("PUT", "/os_fence.t", "{\"settings\": {\"gc_deletes\": \"0s\"}}");
        Manifest manifest = target.addressedBy(Sources.schema("os_fence"));
        var late = new CompletableFuture<Front.Request>();
        var release = new CompletableFuture<Front.Answer>();
        try (var front = new Front(target.server());
                Worker leader = Worker.streaming(manifest.with("sink/opensearch/url", front.url()));
                Worker successor = Worker.start(manifest)) {
            successor.kill();
            front.handle(
                    request -> request.isBulk() && late.complete(request) ? release.join() : front.forward(request));
            source.execute("INSERT INTO os_fence.t VALUES (1, 'old'), (2, 'old')");
            await().atMost(Duration.ofMinutes(1)).until(late::isDone);
            leader.process().signal("STOP");
            successor.restartOnStateOf(leader);
            source.execute("UPDATE os_fence.t SET pad = 'new' WHERE id = 1", "DELETE FROM os_fence.t WHERE id = 2");
            Sources.awaitConfirmed(successor);
            assertThat(target.documents("os_fence.t")).hasToString("{1={\"id\":1,\"pad\":\"new\"}}");

            await().during(Duration.ofMillis(600))
                    .until(() -> target.documents("os_fence.t").size() == 1);
            release.complete(front.forward(late.join()));
            assertThat(target.documents("os_fence.t")).hasToString("{1={\"id\":1,\"pad\":\"new\"}}");

            leader.process().signal("CONT");
            assertThat(Sources.awaitProblem(leader, "LeadershipLost")).contains("Another worker has taken over");
            source.execute("INSERT INTO os_fence.t VALUES (3, 'later')");
            Sources.awaitConfirmed(successor);
            Comparison.assertEqual(source, "os_fence", target);
        }
    }

    /** The second batch has two states of one row, so only the journal may finish it. */
    @Test
    void writesThatFailAreFinishedAndNoDocumentGoesBack() {
        Manifest manifest = target.addressedBy(Sources.schema("os_redo"));
        var bulks = new CopyOnWriteArrayList<String>();
        var failed = ConcurrentHashMap.<String>newKeySet();
        try (var front = new Front(target.server());
                Worker worker = Worker.streaming(manifest.with("sink/opensearch/url", front.url()))) {
            source.execute("INSERT INTO os_redo.t VALUES (1, 'first')");
            Sources.awaitConfirmed(worker);
            front.handle(request -> {
                boolean fails = request.isBulk()
                        && bulks.add(request.body())
                        && Stream.of("direct", "newer")
                                .anyMatch(word -> request.body().contains(word) && failed.add(word));
                return fails ? Front.Answer.error(503, "lost") : front.forward(request);
            });
            source.execute("INSERT INTO os_redo.t VALUES (2, 'direct')");
            Sources.awaitConfirmed(worker);
            // A new connection has full batches again.
            worker.restart();
            source.execute(
                    "BEGIN",
                    "INSERT INTO os_redo.t VALUES (3, 'older')",
                    "UPDATE os_redo.t SET pad = 'newer' WHERE id = 3",
                    "COMMIT");
            Sources.awaitConfirmed(worker);

            assertThat(failed).hasSize(2);
            Comparison.assertEqual(source, "os_redo", target);
            assertThat(bulks.stream().dropWhile(body -> !body.contains("newer")))
                    .noneMatch(body -> body.contains("older"));
        }
    }

    /** Were it sent, a crash would have the earlier state sent again after it. */
    @Test
    void aDocumentsNextStateWaitsForTheBookmarkOfItsLastAndOtherDocumentsDoNot() {
        Manifest manifest = target.addressedBy(Sources.schema("os_ahead"));
        var release = new CompletableFuture<Boolean>();
        try (var front = new Front(target.server());
                Worker worker = Worker.streaming(manifest.with("sink/opensearch/url", front.url()))) {
            source.execute("INSERT INTO os_ahead.t VALUES (1, 'first')");
            Sources.awaitConfirmed(worker);
            var sent = new AtomicInteger();
            front.handle(request -> {
                if (request.isBulk()) {
                    sent.incrementAndGet();
                } else if (sent.get() > 0 && request.method().equals("PUT")) {
                    release.join();
                }
                return front.forward(request);
            });
            for (int id : List.of(2, 3)) {
                source.execute("INSERT INTO os_ahead.t VALUES (%d, 'old')".formatted(id));
                await().atMost(Duration.ofSeconds(20))
                        .until(() -> target.documents("os_ahead.t").size() == id);
            }
            source.execute("UPDATE os_ahead.t SET pad = 'new' WHERE id = 2");
            await().during(Duration.ofSeconds(2)).until(() -> sent.get() == 2);

            release.complete(true);
            Sources.awaitConfirmed(worker);
            Comparison.assertEqual(source, "os_ahead", target);
        } finally {
            release.complete(true);
        }
    }

    /** Each of these would do harm if it were applied twice. */
    @Test
    void aFailureAfterASwapOrInTheMiddleOfAnEventRepeatsNeither() {
        Manifest manifest = target.addressedBy(Sources.schema("os_twice"));
        var bulks = new AtomicInteger();
        var swaps = new AtomicInteger();
        try (var front = new Front(target.server());
                Worker worker = Worker.streaming(manifest.with("sink/opensearch/url", front.url()))) {
            source.execute(
                    "USE os_twice",
                    "CREATE TABLE u (id INT PRIMARY KEY, a INT, b INT)",
                    "INSERT INTO u VALUES (1, 2, 3)",
                    "INSERT INTO t SELECT n, CONCAT(n, REPEAT(' ', 500000)) FROM " + Copies.numbers(24));
            Sources.awaitConfirmed(worker);
            front.handle(request -> {
                Front.Answer answer = front.forward(request);
                boolean lost = request.isBulk()
                        ? bulks.incrementAndGet() == 2
                        : request.body().contains("remove_index") && swaps.incrementAndGet() <= 2;
                return lost ? Front.Answer.error(503, "answer_lost") : answer;
            });
            source.execute(
                    "USE os_twice",
                    "SET binlog_row_image = MINIMAL",
                    "UPDATE t SET id = id - 1 ORDER BY id",
                    "ALTER TABLE u RENAME COLUMN a TO b, RENAME COLUMN b TO a",
                    "CREATE TABLE v LIKE u",
                    "RENAME TABLE u TO spare, v TO u, spare TO v");
            Sources.awaitConfirmed(worker);
            assertThat(swaps).hasValue(2);
            Comparison.assertEqual(source, "os_twice", target);
        }
    }

    @Test
    void aRequestThatArrivesTwiceAndAnOldCheckpointChangeNothingAndARewindEndsEqual() {
        Manifest manifest = target.addressedBy(Sources.schema("os_repeat"));
        MysqlServer.Position start = source.position();
        var bulks = new CopyOnWriteArrayList<Front.Request>();
        try (var front = new Front(target.server());
                Worker worker = Worker.streaming(manifest.with("sink/opensearch/url", front.url()));
                Worker restored = Worker.start(worker.manifest())) {
            restored.kill();
            front.handle(request -> {
                Stream.of(request).filter(Front.Request::isBulk).forEach(bulks::add);
                return front.forward(request);
            });
            source.execute(
                    "INSERT INTO os_repeat.t VALUES (9, 'emptied')",
                    "TRUNCATE os_repeat.t",
                    "INSERT INTO os_repeat.t VALUES (1, 'old')");
            Sources.awaitConfirmed(worker);
            Front.Request first = bulks.getLast();
            worker.process().signal("STOP");
            Child.start(new ProcessBuilder(
                            "cp",
                            "-RT",
                            worker.stateFolder().toString(),
                            restored.stateFolder().toString()))
                    .awaitExit(Duration.ofMinutes(1));
            worker.process().signal("CONT");
            source.execute("UPDATE os_repeat.t SET pad = 'middle'");
            Sources.awaitConfirmed(worker);
            source.execute("UPDATE os_repeat.t SET pad = 'new'");
            Sources.awaitConfirmed(worker);
            assertThat(front.forward(first).body()).contains("version_conflict_engine_exception");

            worker.kill();
            bulks.clear();
            restored.restart();
            source.execute("INSERT INTO os_repeat.t VALUES (2, 'later')");
            Sources.awaitConfirmed(restored);
            assertThat(bulks.toString()).contains("later").doesNotContain("middle", "old");

            restored.restart(restored.manifest()
                    .with(
                            "operations",
                            List.of(Map.of(
                                    "name",
                                    "back",
                                    "moveCursor",
                                    Map.of("file", start.file(), "offset", start.offset())))));
            await().atMost(Duration.ofMinutes(1)).until(() -> bulks.toString().contains("emptied"));
            Sources.awaitConfirmed(restored);
            Comparison.assertEqual(source, "os_repeat", target);
        }
    }
}
