package canal.e2e.sink;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.snapshot.Copies;
import canal.testbed.Background;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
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

    /** A real server, to which the changes of one schema go. It is an {@link OrderedTarget} or a {@link StateTarget}. */
    public interface Target extends AutoCloseable {
        /** The manifest with a sink that sends all rows to one ordered place on this server. */
        Manifest addressedBy(Manifest manifest);

        /** The id of every row of {@code events} that has arrived so far. */
        List<Integer> arrived(String schema);

        void assertHasTheRowsOf(MysqlServer source, String schema);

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
    private boolean moving;

    /**
     * Starts or prepares the server.
     *
     * @param schema has the table {@code events (id INT PRIMARY KEY)}, which only gets inserts. The table
     *     {@code samples} is created while the stream runs, and so is {@code moves} for a {@link StateTarget}
     */
    protected abstract Target startTarget(String schema);

    protected abstract boolean repeatsNothing();

    @Test
    void everyExistingRowAndEveryChangeArrivesInOrderThroughKillsADeposedLeaderAndAnOutage() {
        source.execute("CREATE DATABASE " + schema, "CREATE TABLE " + schema + ".events (id INT PRIMARY KEY)");
        source.execute("INSERT INTO " + schema + ".events SELECT n + 1 FROM " + Copies.numbers(EXISTING));
        Manifest manifest = Copies.initial(Manifest.of("orders", source).including(schema + "\\..*"), EXISTING / 2);
        try (Target target = startTarget(schema);
                Worker worker = Worker.streaming(target.addressedBy(manifest));
                Worker successor = Worker.start(worker.manifest())) {
            // Killed before it has loaded anything. It runs only later, on a copy of the first worker's state.
            successor.kill();
            awaitArrival(target, worker, 1);
            worker.kill();
            worker.restart();
            Copies.awaitComplete(worker);
            if (target instanceof StateTarget) {
                startMoving();
            }
            whileWriting(() -> {
                awaitArrival(target, worker, written + 150);
                changeSamples();
                worker.kill();
            });
            worker.restart();
            whileWriting(() -> {
                awaitArrival(target, worker, written + 60);
                depose(worker, successor);
                awaitArrival(target, successor, written + 60);
                worker.process().signal("CONT");
                worker.awaitReport("wake up", _ -> true);
                awaitArrival(target, successor, written + 60);
                worker.kill();
                awaitArrival(target, successor, written + 60);
                target.stop();
            });
            holdsItsCursorAndSaysWhy(successor);

            target.restart();
            write();
            List<Integer> arrived = awaitArrival(target, successor, written);
            successor.awaitStreaming();
            assertThat(repeatsNothing() ? arrived : arrived.stream().distinct().toList())
                    .isEqualTo(IntStream.rangeClosed(1, written).boxed().toList());
            target.assertHasTheRowsOf(source, schema);
        }
    }

    /** Inserts alone would hide a repeat in a target that holds state. A row that keeps moving leaves a trace of it. */
    private void startMoving() {
        source.execute(
                "CREATE TABLE " + schema + ".moves (id INT PRIMARY KEY, step INT)",
                "INSERT INTO " + schema + ".moves VALUES (0, 0), (1, 0)");
        moving = true;
    }

    /** Every column type, nulls, a key change, a delete, and DDL that the rows after it depend on. */
    private void changeSamples() {
        String table = schema + ".samples";
        String columns = ColumnSample.ALL.stream()
                .map(column -> column.name() + " " + column.type())
                .collect(joining(", "));
        String values = ColumnSample.ALL.stream().map(ColumnSample::literal).collect(joining(", "));
        source.execute(
                "CREATE TABLE %s (id INT PRIMARY KEY, %s) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"
                        .formatted(table, columns),
                "INSERT INTO %s (id) VALUES (9)".formatted(table),
                "TRUNCATE TABLE " + table,
                "INSERT INTO %s VALUES (1, %s), (4, %2$s)".formatted(table, values),
                "INSERT INTO %s (id) VALUES (3)".formatted(table),
                "ALTER TABLE %s ADD COLUMN added INT AFTER id".formatted(table),
                "UPDATE %s SET id = 2, added = 7 WHERE id = 1".formatted(table),
                "DELETE FROM %s WHERE id = 4".formatted(table));
    }

    /** Freezes the leader, and starts its successor on a copy of its state, so that it never learns of the next term. */
    private static void depose(Worker leader, Worker successor) {
        leader.process().signal("STOP");
        successor.restartOnStateOf(leader);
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

    private List<Integer> awaitArrival(Target target, Worker worker, int id) {
        return await("row " + id)
                .atMost(PATIENCE)
                .failFast(() ->
                        assertThat(worker.process().isAlive()).as(worker::log).isTrue())
                .until(() -> target.arrived(schema), ids -> ids.contains(id));
    }

    /** A fault that strikes meanwhile finds changes in flight, and others confirmed since the last checkpoint. */
    private void whileWriting(Runnable action) {
        Background.repeatDuring(action, () -> {
            write();
            source.execute("DO SLEEP(0.02)");
        });
    }

    /** One transaction of several statements. */
    private void write() {
        String insert = "INSERT INTO " + schema + ".events VALUES ";
        int id = written;
        String move = "UPDATE " + schema + ".moves SET id = IF(id = 0, 0, id + 1), step = step + 1";
        source.execute(
                "BEGIN",
                moving ? move : "DO 0",
                insert + "(%d), (%d)".formatted(id + 1, id + 2),
                insert + "(%d)".formatted(id + 3),
                "COMMIT");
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
