package canal.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.snapshot.Copies;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What every sink that pushes to a server promises. Its own test extends this, and says how to reach that server. */
@Tag("server")
public abstract class SinkContract {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final int EXISTING = 300;
    /** Longer than the time between two checkpoints. */
    private static final Duration WATCH = Duration.ofMillis(1500);

    /** A real server, to which the changes of one table go. */
    public interface Target extends AutoCloseable {
        /** The manifest with a sink that sends all rows to one ordered place on this server. */
        Manifest addressedBy(Manifest manifest);

        /** The id of every row that has arrived so far, in the order of arrival, repeats included. */
        List<Integer> arrived();

        /** Returns once the server accepts nothing. */
        void stop();

        /** Starts it again on the same port and data. */
        void restart();

        @Override
        void close();
    }

    private final MysqlServer source = MysqlServer.shared(Flavor.MYSQL_8_4);
    private final String schema = "contract_" + UUID.randomUUID().toString().substring(0, 8);
    private volatile int written = EXISTING;

    /** @param schema has the one table {@code events (id INT PRIMARY KEY)}, which only gets inserts */
    protected abstract Target startTarget(String schema);

    protected abstract boolean repeatsNothing();

    @Test
    void everyExistingRowAndEveryChangeArrivesInOrderThroughWorkerKillsAndAnOutage() {
        source.execute("CREATE DATABASE " + schema, "CREATE TABLE " + schema + ".events (id INT PRIMARY KEY)");
        source.execute("INSERT INTO " + schema + ".events SELECT n + 1 FROM " + Copies.numbers(EXISTING));
        Manifest manifest = Copies.initial(Manifest.of("orders", source).including(schema + "\\..*"), EXISTING / 2);
        try (Target target = startTarget(schema);
                Worker worker = Worker.streaming(target.addressedBy(manifest))) {
            awaitArrival(target, worker, 1);
            worker.kill();
            worker.restart();
            Copies.awaitComplete(worker);
            whileWriting(() -> {
                awaitArrival(target, worker, written + 200);
                worker.kill();
            });
            worker.restart();
            whileWriting(() -> {
                awaitArrival(target, worker, written + 200);
                target.stop();
            });

            holdsItsCursorAndSaysWhy(worker);

            target.restart();
            write();
            List<Integer> arrived = awaitArrival(target, worker, written);
            worker.awaitStreaming();
            assertThat(repeatsNothing() ? arrived : arrived.stream().distinct().toList())
                    .isEqualTo(IntStream.rangeClosed(1, written).boxed().toList());
        }
    }

    private void holdsItsCursorAndSaysWhy(Worker worker) {
        MysqlServer.Position before = source.position();
        write();
        MysqlServer.Position after = source.position();
        WorkerReport blocked = worker.awaitReport(
                "read on, and report the outage",
                report -> report.problem() != null
                        && !report.sources().isEmpty()
                        && !isBefore(parse(report.sources().getFirst().position()), after));
        assertThat(blocked.streaming()).isFalse();
        assertThat(blocked.problem().reason()).startsWith("Sink");
        await("the cursor to stay before what is unconfirmed")
                .during(WATCH)
                .atMost(WATCH.multipliedBy(20))
                .until(
                        () -> worker.report()
                                .orElseThrow()
                                .subscribers()
                                .getFirst()
                                .position(),
                        confirmed -> !isBefore(before, parse(confirmed)));
    }

    private static List<Integer> awaitArrival(Target target, Worker worker, int id) {
        return await("row " + id)
                .atMost(PATIENCE)
                .failFast(() ->
                        assertThat(worker.process().isAlive()).as(worker::log).isTrue())
                .until(target::arrived, ids -> ids.contains(id));
    }

    /** A fault that strikes meanwhile finds changes in flight, and others confirmed since the last checkpoint. */
    private void whileWriting(Runnable action) {
        var done = new AtomicBoolean();
        var writer = CompletableFuture.runAsync(
                () -> {
                    while (!done.get()) {
                        write();
                        source.execute("DO SLEEP(0.02)");
                    }
                },
                Thread.ofPlatform().daemon()::start);
        try {
            action.run();
        } finally {
            done.set(true);
            writer.join();
        }
    }

    /** One transaction of two statements. */
    private void write() {
        String insert = "INSERT INTO " + schema + ".events VALUES ";
        int id = written;
        source.execute(
                "BEGIN", insert + "(%d), (%d)".formatted(id + 1, id + 2), insert + "(%d)".formatted(id + 3), "COMMIT");
        written = id + 3;
    }

    private static boolean isBefore(MysqlServer.Position one, MysqlServer.Position other) {
        int byFile = one.file().compareTo(other.file());
        return byFile == 0 ? one.offset() < other.offset() : byFile < 0;
    }

    private static MysqlServer.Position parse(String position) {
        int colon = position.lastIndexOf(':');
        return new MysqlServer.Position(position.substring(0, colon), Long.parseLong(position.substring(colon + 1)));
    }
}
