package canal.e2e.tcp;

import static canal.e2e.Received.rowsOf;
import static canal.e2e.tcp.Shop.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.StockClient;
import canal.e2e.Worker;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class RestartTest {
    private static final int ROWS = 6000;
    private static final int ROWS_PER_TRANSACTION = 5;
    private static final int STOPS = 2;
    private static final List<Integer> ALL = IntStream.range(0, ROWS).boxed().toList();

    private final Shop shop = new Shop();

    @Test
    void changesMadeAfterAnEarlyCrashAreNotSkipped() {
        try (var worker = Worker.streaming(shop.manifest())) {
            worker.kill();
            shop.insert("orders", 1);

            try (var client = restart(worker).subscribe("")) {
                assertThat(ids(client.takeRows(1))).containsExactly(1);
            }
        }
    }

    @Test
    void aClientsFilterOutlivesACrashThatFollowsItsSubscriptionAtOnce() {
        try (var worker = Worker.streaming(shop.manifest());
                var _ = StockClient.subscribed(worker).subscribe(shop.filter("refunds"))) {
            worker.kill();
            shop.insert("orders", 1);
            shop.insert("refunds", 2);

            try (var withoutSubscribing = restart(worker)) {
                assertThat(ids(withoutSubscribing.takeRows(1))).containsExactly(2);
            }
        }
    }

    @Test
    void aClientThatUnsubscribedKeepsItsCursor() {
        try (var worker = Worker.streaming(shop.manifest());
                var before = StockClient.subscribed(worker)) {
            shop.insert("orders", 1);
            before.takeRows(1);
            before.connector().unsubscribe();
            shop.insert("orders", 2);

            try (var after = restart(worker).subscribe("")) {
                assertThat(ids(after.takeRows(1))).containsExactly(2);
            }
        }
    }

    @Test
    void anAckFromBeforeARestartNeverConfirmsANewBatch() {
        try (var worker = Worker.streaming(shop.manifest());
                var before = StockClient.subscribed(worker)) {
            shop.insert("orders", 1);
            var old = before.next(1);
            before.connector().rollback();
            before.subscribe(shop.filter(".*"));
            worker.kill();

            try (var after = restart(worker)) {
                var fresh = after.next(1);
                after.ack(old);
                after.connector().rollback();

                assertThat(fresh.id()).isGreaterThan(old.id());
                assertThat(ids(after.takeRows(1))).containsExactly(1);
            }
        }
    }

    @Test
    void sigtermUnderLoadRepeatsNothing() {
        List<Integer> received = consumeThrough((worker, ack) -> {
            worker.process().signal("TERM");
            await().atMost(Duration.ofMinutes(1)).until(() -> turnsClientsAway(worker));
            ack.run();
            assertThat(worker.process().awaitExit(Duration.ofMinutes(1))).isZero();
            worker.restart();
        });

        assertThat(received).isEqualTo(ALL);
    }

    @Test
    void killUnderLoadLosesNothingAndOnlyEverStepsBack() {
        List<Integer> received = consumeThrough((worker, ack) -> {
            // Long enough for a checkpoint to be written while the ring holds unconfirmed rows.
            await().pollDelay(Duration.ofMillis(1500)).until(worker.process()::isAlive);
            worker.kill();
            worker.restart();
            ack.run();
        });

        assertThat(received.stream().distinct().toList()).isEqualTo(ALL);
        for (int i = 1; i < received.size(); i++) {
            assertThat(received.get(i)).isLessThanOrEqualTo(received.get(i - 1) + 1);
        }
    }

    /** Each stop begins while the client owes the ack of a batch that ends inside a transaction. */
    private List<Integer> consumeThrough(BiConsumer<Worker, Runnable> stop) {
        var received = new ArrayList<Integer>();
        try (var worker = Worker.streaming(shop.manifest());
                var client = StockClient.persistent(List.of(worker.address()), "shop", "", "")) {
            client.subscribe("");
            var load = CompletableFuture.runAsync(this::writeRows);
            int stops = 0;
            while (received.isEmpty() || received.getLast() < ROWS - 1) {
                StockClient.Batch batch = client.next(1);
                received.addAll(ids(rowsOf(batch.entries())));
                boolean due = stops < STOPS && received.size() > (stops + 1) * ROWS / (STOPS + 1);
                if (due && !batch.entries().getLast().isEnd()) {
                    stops++;
                    stop.accept(worker, () -> client.ack(batch));
                } else {
                    client.ack(batch);
                }
            }
            load.join();
            assertThat(stops).isEqualTo(STOPS);
        }
        return received;
    }

    private static boolean turnsClientsAway(Worker worker) throws IOException {
        try (var socket =
                new Socket(worker.address().getAddress(), worker.address().getPort())) {
            return socket.getInputStream().read() == -1;
        }
    }

    private void writeRows() {
        for (int first = 0; first < ROWS; first += 100) {
            shop.run(IntStream.range(first, first + 100)
                    .mapToObj(id -> (id % ROWS_PER_TRANSACTION == 0 ? "COMMIT; BEGIN; " : "")
                            + "INSERT INTO orders VALUES (%d, REPEAT('x', 300));".formatted(id))
                    .collect(Collectors.joining("", "", "COMMIT")));
        }
    }

    private static StockClient restart(Worker worker) {
        worker.restart();
        worker.awaitStreaming();
        return StockClient.single(worker.address(), "shop", "", "");
    }
}
