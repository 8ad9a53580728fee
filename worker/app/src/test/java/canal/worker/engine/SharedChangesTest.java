package canal.worker.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.Subscription;
import canal.worker.bytes.MemoryBudget;
import canal.worker.change.Encoder;
import canal.worker.checkpoint.SinkIdentity;
import canal.worker.config.Resources;
import canal.worker.format.FlatJsonEncoder;
import canal.worker.problem.Problem;
import canal.worker.problem.Threads;
import canal.worker.sink.Sink;
import canal.worker.sink.SinkThreads;
import canal.worker.state.Election;
import canal.worker.state.file.FileElection;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three sinks of one format. Each value names its column, so a row that is read with another definition shows. */
@Tag("server")
class SharedChangesTest {
    private static final Pattern ROW = Pattern.compile("\\{\"id\":\"(\\d+)\",\"(c\\d+)\":\"(c\\d+)\"");
    private static final int ROWS_OF_A_TRANSACTION = 40;

    private final MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
    private final String schema = "relay_" + Long.toHexString(System.nanoTime());
    private final List<Consumer> sinks = List.of(new Consumer(), new Consumer(), new Consumer());
    private final AtomicLong rowsEncoded = new AtomicLong();

    @TempDir
    Path state;

    private Election election;
    private Worker worker;
    private Thread thread;
    private int written;
    private String column = "c0";

    @BeforeEach
    void createTheTable() {
        server.execute(
                "CREATE DATABASE " + schema,
                "CREATE TABLE " + schema + ".t (id INT PRIMARY KEY, c0 CHAR(9), pad TEXT)");
        start(List.of("", "", ""));
    }

    @AfterEach
    void stop() {
        Threads.stop(thread);
        election.close();
    }

    @Test
    void sinksThatStallInTurnGetEachRowOnceUnderItsOwnDefinitionAndThenShareOneEncoderAgain() {
        awaitOneEncoder();
        var random = new Random(Long.getLong("canal.seed", 1));
        for (int round = 0; round < Integer.getInteger("canal.rounds", 3); round++) {
            Consumer stalled = sinks.get(round % sinks.size());
            List<Consumer> others =
                    sinks.stream().filter(sink -> !sink.equals(stalled)).toList();
            // More than its buffer and the window of a connection hold.
            for (int megabytes = 1 + random.nextInt(8); megabytes >= 0; megabytes--) {
                write(10);
                switch (random.nextInt(4)) {
                    case 0 -> renameTheColumn();
                    case 1 -> server.execute("FLUSH BINARY LOGS");
                    default -> {}
                }
                others.get(random.nextInt(2)).consume();
            }
            consumeAll(others);
            consumeAll(sinks);
            awaitOneEncoder();
        }
        assertEachHasAllRows();
    }

    @Test
    void aSinkThatHasFollowedAnotherThroughDdlAndUnderAnotherLogNumberGoesOnByItself() {
        for (int moved = 0; moved < 2; moved++) {
            stop();
            var operations = new ArrayList<>(List.of("", "", ""));
            operations.set(
                    moved,
                    "{name: a, moveCursor: {to: Latest}}, {name: b%d, moveCursor: {to: Latest}}".formatted(moved));
            start(operations);
            awaitOneEncoder();
            renameTheColumn();
            awaitOneEncoder();
        }
        stop();
        write(1);
        renameTheColumn();
        write(1);
        start(List.of("", "", ""));
        consumeAll(sinks);

        assertEachHasAllRows();
    }

    private void start(List<String> operations) {
        List<Lane> lanes = IntStream.range(0, sinks.size())
                .mapToObj(i -> new Lane(
                        new SinkIdentity("s" + i, "test", "d" + i),
                        LocalWorker.destination(
                                "sources: [%s], tables: {include: ['%s\\..*']}, bufferMiB: 1, operations: [%s]"
                                        .formatted(LocalWorker.source(server.port(), ""), schema, operations.get(i)),
                                new Resources(
                                        new MemoryBudget(64 << 20),
                                        2,
                                        Resources.wholeProcess().threads()),
                                Timeouts.DEFAULT),
                        sinks.get(i),
                        "the same"))
                .toList();
        election = new FileElection(state);
        worker = new Worker(lanes, election);
        thread = Thread.ofPlatform().daemon().start(() -> {
            try {
                worker.run();
            } catch (InterruptedException _) {
                // Stopped.
            }
        });
        await().atMost(Duration.ofMinutes(1)).until(() -> worker.health().streaming());
    }

    private void awaitOneEncoder() {
        await().atMost(Duration.ofMinutes(1)).pollInSameThread().untilAsserted(() -> {
            long before = rowsEncoded.get();
            write(1);
            consumeAll(sinks);
            assertThat(rowsEncoded.get() - before).isEqualTo(ROWS_OF_A_TRANSACTION);
        });
        assertThat(worker.health().sinks())
                .allMatch(sink -> sink.sharesConnection() && sink.health().streaming());
    }

    private void write(int transactions) {
        for (int i = 0; i < transactions; i++) {
            server.execute(IntStream.range(written, written + ROWS_OF_A_TRANSACTION)
                    .mapToObj(id -> "(%d, '%s', REPEAT('x', 2500))".formatted(id, column))
                    .collect(Collectors.joining(",", "INSERT INTO " + schema + ".t VALUES ", "")));
            written += ROWS_OF_A_TRANSACTION;
        }
    }

    private void renameTheColumn() {
        String old = column;
        column = "c" + written;
        server.execute("ALTER TABLE %s.t RENAME COLUMN %s TO %s".formatted(schema, old, column));
    }

    private void consumeAll(List<Consumer> some) {
        await().atMost(Duration.ofMinutes(1))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .pollInSameThread()
                .until(() -> {
                    some.forEach(Consumer::consume);
                    assertThat(worker.health().problem()).isEmpty();
                    return some.stream().allMatch(sink -> sink.ids.contains(written - 1));
                });
    }

    private void assertEachHasAllRows() {
        sinks.forEach(sink -> assertThat(sink.ids)
                .isEqualTo(IntStream.range(0, written).boxed().toList()));
    }

    private final class Consumer implements Sink {
        final List<Integer> ids = new ArrayList<>();
        private volatile @Nullable Subscription subscription;

        void consume() {
            subscription.take(new Subscription.Shape(1 << 20, false)).ifPresent(batch -> {
                batch.buffers()
                        .forEach(bytes -> ROW.matcher(UTF_8.decode(bytes))
                                .results()
                                .forEach(row -> {
                                    assertThat(row.group(2)).isEqualTo(row.group(3));
                                    ids.add(Integer.valueOf(row.group(1)));
                                }));
                subscription.ack(batch.id());
                subscription.recycle(batch);
            });
        }

        @Override
        public Encoder newEncoder() {
            var encoder = new FlatJsonEncoder(ZoneOffset.UTC);
            return (change, messageId, out) -> {
                int rows = encoder.encode(change, messageId, out);
                rowsEncoded.addAndGet(rows);
                return rows;
            };
        }

        @Override
        public Session open(ChangeBuffer changeBuffer, SinkThreads threads) {
            subscription = changeBuffer.soleConsumer();
            // Reading starts once a sole consumer has asked.
            var _ = subscription.take(new Subscription.Shape(1, false));
            return new Session() {
                @Override
                public Optional<Problem> problem() {
                    return Optional.empty();
                }

                @Override
                public void close() {}
            };
        }

        @Override
        public void close() {}
    }
}
