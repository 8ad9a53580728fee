package canal.worker.engine;

import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.worker.bytes.MemoryBudget;
import canal.worker.config.Resources;
import canal.worker.problem.Reason;
import canal.worker.state.file.FileElection;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two destinations in this process read the same server, each with its own memory and threads. */
@Tag("server")
class TwoDestinationsTest {
    private static final long MIB = 1 << 20;

    private final MysqlServer server = MysqlServer.shared(Flavor.MARIADB_10_11);
    private final OwnThreads firstThreads = new OwnThreads();
    private final OwnThreads secondThreads = new OwnThreads();

    @TempDir
    Path folder;

    @Test
    void eachRunsOnItsOwnThreadsAndGoesOnWhenTheOtherStops() {
        createWithOneRow("two_stops");
        try (var second = start("second", "two_stops", 64 * MIB, secondThreads)) {
            try (var first = start("first", "two_stops", 64 * MIB, firstThreads)) {
                assertThat(first.consumeThrough(1)).containsExactly(1);
                assertThat(second.consumeThrough(1)).containsExactly(1);
                server.execute("INSERT INTO two_stops.t VALUES (2, '')");
                assertThat(first.consumeThrough(2)).containsExactly(2);
            }
            assertThat(firstThreads.made)
                    .extracting(Thread::getName)
                    .contains("reachability", "binlog-retention", "readers", "reader-0", "snapshot")
                    .contains("encoder-0", "hand-off");
            // A probe is left to end by itself.
            assertThat(firstThreads.made)
                    .noneMatch(thread -> thread.isAlive() && !thread.getName().equals("probe"));

            server.execute("INSERT INTO two_stops.t VALUES (3, '')");
            assertThat(second.consumeThrough(3)).containsExactly(2, 3);
        }
    }

    @Test
    void aRowThatIsTooLargeForTheMemoryOfOneStopsOnlyThatOne() {
        createWithOneRow("two_budgets");
        try (var small = start("small", "two_budgets", 10 * MIB, firstThreads);
                var large = start("large", "two_budgets", 64 * MIB, secondThreads)) {
            assertThat(small.consumeThrough(1)).containsExactly(1);
            assertThat(large.consumeThrough(1)).containsExactly(1);

            server.execute(
                    "INSERT INTO two_budgets.t VALUES (2, REPEAT('x', 3000000))",
                    "INSERT INTO two_budgets.t VALUES (3, '')");

            assertThat(small.awaitProblem(Reason.EVENT_TOO_LARGE)).hasMessageContaining("allows 2 MiB");
            assertThat(large.consumeThrough(3)).containsExactly(2, 3);
            assertThat(small.consume()).isEmpty();
        }
    }

    @Test
    void aCompressedValueThatInflatesPastTheMemoryOfOneStopsOnlyThatOne() {
        createWithOneRow("two_inflates");
        server.execute("ALTER TABLE two_inflates.t MODIFY pad LONGTEXT COMPRESSED");
        try (var small = start("small", "two_inflates", 10 * MIB, firstThreads);
                var large = start("large", "two_inflates", 64 * MIB, secondThreads)) {
            assertThat(small.consumeThrough(1)).containsExactly(1);
            assertThat(large.consumeThrough(1)).containsExactly(1);

            server.execute("INSERT INTO two_inflates.t VALUES (2, REPEAT('x', 2500000))");

            assertThat(large.consumeThrough(2)).containsExactly(2);
            // A change that has no room gets one more try once the buffer is empty, so the consumer must go on.
            small.awaitHealth(
                    health -> small.consume().isEmpty() && health.problem().isPresent());
            assertThat(small.awaitProblem(Reason.EVENT_TOO_LARGE)).hasMessageContaining("has room for 2097152");
        }
    }

    private void createWithOneRow(String schema) {
        server.execute(
                "CREATE DATABASE " + schema,
                "CREATE TABLE " + schema + ".t (id INT PRIMARY KEY, pad LONGTEXT)",
                "INSERT INTO " + schema + ".t VALUES (1, '')");
    }

    private LocalWorker start(String name, String schema, long memoryBytes, ThreadFactory threads) {
        var worker = new LocalWorker(
                "bufferMiB: 1, snapshot: {mode: Initial}, tables: {include: ['%s\\.t']}, sources: [%s]"
                        .formatted(schema, LocalWorker.source(server.port(), "name: main")),
                new FileElection(folder.resolve(name)),
                new Resources(new MemoryBudget(memoryBytes), 1, threads));
        worker.awaitHealth(WorkerHealth::streaming);
        return worker;
    }

    private static final class OwnThreads implements ThreadFactory {
        final List<Thread> made = new CopyOnWriteArrayList<>();

        @Override
        public Thread newThread(Runnable task) {
            Thread thread = Thread.ofPlatform().daemon().unstarted(task);
            made.add(thread);
            return thread;
        }
    }
}
