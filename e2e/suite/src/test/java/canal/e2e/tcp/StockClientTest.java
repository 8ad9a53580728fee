package canal.e2e.tcp;

import static canal.e2e.Received.rowsOf;
import static canal.e2e.tcp.Shop.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.e2e.Received;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.testbed.Ports;
import com.alibaba.otter.canal.protocol.CanalEntry.EventType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class StockClientTest {
    private final Shop shop = new Shop();

    @Test
    void aClientWithThePasswordReceivesRowsAndDdlInTheirTransactions() {
        try (var worker = Worker.streaming(shop.manifest().withTcp(Ports.free(), "reader", "pässword"));
                var client = StockClient.single(worker.address(), "shop", "reader", "pässword")) {
            assertThatThrownBy(() -> StockClient.single(worker.address(), "shop", "reader", "guess"))
                    .hasMessageContaining("Wrong username or password");
            client.subscribe("");
            shop.run(
                    "BEGIN; INSERT INTO orders VALUES (1, 'new'); UPDATE orders SET note = NULL; DELETE FROM orders; COMMIT");
            shop.run("ALTER TABLE orders ADD paid bool");

            List<Received> entries = client.takeUntil(all -> all.size() >= 6);

            assertThat(entries)
                    .map(entry -> entry.change().hasEventType()
                            ? entry.change().getEventType()
                            : entry.entry().getEntryType())
                    .map(Object::toString)
                    .containsExactly("TRANSACTIONBEGIN", "INSERT", "UPDATE", "DELETE", "TRANSACTIONEND", "ALTER");
            assertThat(rowsOf(entries).get(1).before()).isEqualTo(Map.of("id", "1", "note", "new"));
            assertThat(rowsOf(entries).get(1).after()).containsEntry("note", null);
            assertThat(worker.log()).doesNotContain("pässword");
        }
    }

    @Test
    void withNoCredentialsInTheManifestAPrivatePasswordIsGeneratedOnce() throws IOException {
        try (var worker = Worker.streaming(shop.manifest().with("sink/tcp/anonymous", false))) {
            Path folder = worker.stateFolder().resolve("credentials");
            String username = Files.readString(folder.resolve("username"));
            String password = Files.readString(folder.resolve("password"));
            worker.restart();
            worker.awaitStreaming();

            StockClient.single(worker.address(), "shop", username, password)
                    .subscribe("")
                    .close();

            assertThatThrownBy(() -> StockClient.subscribed(worker)).hasMessageContaining("Wrong username or password");
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder)))
                    .isEqualTo("rwx------");
            assertThat(worker.log()).contains(folder.toString()).doesNotContain(password);
        }
    }

    @Test
    void rollingBackOneBatchTakesTheLaterOnesWithItAndTheirAcksAreIgnored() {
        try (var worker = Worker.streaming(shop.manifest());
                var client = StockClient.subscribed(worker)) {
            shop.insert("orders", 1, 2, 3);
            var first = client.next(1);
            var second = client.next(1);

            client.connector().rollback(first.id());
            client.ack(second);
            client.connector().rollback(-1);

            assertThat(ids(client.takeRows(3))).containsExactly(1, 2, 3);
        }
    }

    @Test
    void aSecondConsumerWaitsItsTurnAndThenGetsWhatTheFirstLeftUnconfirmed() {
        try (var worker = Worker.streaming(shop.manifest())) {
            var first = StockClient.subscribed(worker);
            shop.insert("orders", 1);
            var outstanding = first.next(1);
            try (var second = StockClient.subscribed(worker)) {
                shop.insert("orders", 2);
                assertThat(second.poll().entries()).isEmpty();
                first.ack(outstanding);
                assertThat(ids(rowsOf(first.next(1).entries()))).doesNotContain(1);

                first.close();

                assertThat(ids(second.takeRows(1))).containsExactly(2);
            }
        }
    }

    @Test
    void aGetWithNoTimeoutForMoreThanTheBufferHoldsReturnsOnceItIsFull() {
        try (var worker = Worker.streaming(shop.manifest().with("bufferMiB", 1));
                var client = StockClient.subscribed(worker)) {
            for (int id = 0; id < 40; id++) {
                shop.run("INSERT INTO orders VALUES (%d, REPEAT('x', 60000))".formatted(id));
            }

            var batch = client.connector().getWithoutAck(Integer.MAX_VALUE, 0L, TimeUnit.MILLISECONDS);

            assertThat(batch.getEntries()).hasSizeBetween(3 * 10, 3 * 20);
        }
    }

    @Test
    void aWiderFilterBringsBackWhatIsUnconfirmedAndAnEmptyOneMeansAllTables() {
        try (var worker = Worker.streaming(shop.manifest());
                var client = StockClient.subscribed(worker).subscribe(shop.filter("orders"))) {
            shop.insert("orders", 1);
            shop.insert("refunds", 2);
            shop.insert("orders", 3);
            var narrow = client.connector().getWithoutAck(3, 0L, TimeUnit.MILLISECONDS);
            assertThat(narrow.getEntries())
                    .noneMatch(entry -> entry.getHeader().getTableName().equals("refunds"));

            client.subscribe("");

            assertThat(ids(client.takeRows(3))).containsExactly(1, 2, 3);
        }
    }

    @Test
    void aClientsFilterNeverWidensTheDestinations() {
        try (var worker = Worker.streaming(shop.manifest().including(shop.filter("orders")));
                var client = StockClient.subscribed(worker).subscribe(".*\\..*")) {
            shop.insert("refunds", 1);
            shop.insert("orders", 2);

            assertThat(ids(client.takeRows(1))).containsExactly(2);
        }
    }

    @Test
    void isolatedDdlTravelsAlone() {
        try (var worker = Worker.streaming(shop.manifest().with("sink/tcp/isolateDdl", true));
                var client = StockClient.subscribed(worker)) {
            shop.insert("orders", 1);
            shop.run("TRUNCATE orders");
            shop.insert("orders", 2);

            assertThat(client.connector()
                            .getWithoutAck(2, 0L, TimeUnit.MILLISECONDS)
                            .getEntries())
                    .hasSize(3);
            assertThat(client.next(1000).entries())
                    .map(entry -> entry.change().getEventType())
                    .containsExactly(EventType.TRUNCATE);
        }
    }
}
