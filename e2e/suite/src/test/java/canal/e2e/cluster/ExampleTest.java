package canal.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import canal.api.DestinationStatus;
import canal.api.WorkerReport;
import canal.e2e.Received;
import canal.e2e.StockClient;
import canal.e2e.demo.Ledger;
import canal.e2e.demo.Shop;
import com.alibaba.otter.canal.protocol.CanalEntry.EventType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("cluster")
class ExampleTest {
    @RegisterExtension
    final SharedCluster shared = new SharedCluster();

    @Test
    void theStockClientGetsEveryKindOfChangeAndEveryRowThroughAnEviction() {
        Destination orders = shared.apply(shared.example());
        orders.awaitReady();
        DestinationStatus before = orders.awaitSettled();
        assertThat(shared.kubectl().run("get", "destinations").lines())
                .satisfiesExactly(
                        header -> assertThat(header).matches("NAME +READY +PHASE +LEADER +POSITION +LAG +AGE"),
                        row -> assertThat(row)
                                .matches(
                                        "orders +True +Streaming +orders-worker-[01] +binlog\\.\\d+:\\d+ +\\d+ +\\w+"));

        try (StockClient client = orders.client()) {
            receivesEveryKindOfChange(client);
            var ledger = new Ledger(_ -> {});
            try (var shop = new Shop(shared.mysql(), Duration.ofMillis(1))) {
                ledger.readTo(1000, client);
                shared.kubectl().evict(before.leader());
                ledger.readTo(shop.committed() + 3000, client);
                long last = shop.stop();
                ledger.readTo(last, client);
                assertThat(ledger.last())
                        .isEqualTo(last)
                        .hasToString(shared.mysql().value("SELECT COUNT(*) FROM shop.orders"));
            }
        }

        DestinationStatus after = orders.awaitStatus(
                "a new leader",
                status -> Destination.isSettled(status)
                        && status.epoch() > before.epoch()
                        && status.summary().purgeIn() != null);
        assertThat(after.leader()).isEqualTo(before.standbys().getFirst());
        assertThat(after.subscribers()).extracting(WorkerReport.Subscriber::id).containsExactly("1001");
        assertThat(shared.kubectl().run("get", "destinations", "--output=wide").lines())
                .satisfiesExactly(
                        header -> assertThat(header)
                                .matches(".* LAG +STANDBYS +SUBSCRIBERS +PURGE-IN +COPIED +REASON +HEALTH +AGE"),
                        row -> assertThat(row)
                                .matches(
                                        ".* \\[\"orders-worker-[01]\"] +1001=binlog\\S+s\\) +30d +Streaming +Healthy +\\w+"));
        assertThat(orders.pods())
                .allMatch(
                        pod -> pod.getStatus().getContainerStatuses().getFirst().getRestartCount() == 0);
        checkRunsInAPodAsTheManualSays(after.standbys().getFirst());
    }

    private void checkRunsInAPodAsTheManualSays(String standby) {
        String manifests = shared.kubectl().run("get", "destination/orders", "secret/mysql", "--output=yaml");

        assertThat(shared.kubectl().pipe(manifests, "exec", "-i", standby, "--", "canal-worker", "check", "-f", "-"))
                .contains("shop.orders", "Failures: 0. Warnings: 0.");
    }

    private void receivesEveryKindOfChange(StockClient client) {
        shared.mysql()
                .execute(
                        "CREATE DATABASE IF NOT EXISTS shop",
                        "CREATE TABLE shop.stock (id INT PRIMARY KEY, item VARCHAR(20)) CHARSET utf8mb4",
                        "INSERT INTO shop.stock VALUES (1, '茶')",
                        "UPDATE shop.stock SET item = 'tea'",
                        "ALTER TABLE shop.stock ADD amount INT DEFAULT 3",
                        "DELETE FROM shop.stock");

        List<Received> entries = client.takeUntil(all -> Received.rowsOf(all).size() == 3);

        assertThat(entries.stream()
                        .filter(entry -> entry.table().equals("shop.stock"))
                        .map(entry -> entry.change().getEventType()))
                .containsExactly(
                        EventType.CREATE, EventType.INSERT, EventType.UPDATE, EventType.ALTER, EventType.DELETE);
        assertThat(Received.rowsOf(entries))
                .containsExactly(
                        new Received.Row("shop.stock", EventType.INSERT, Map.of(), Map.of("id", "1", "item", "茶")),
                        new Received.Row(
                                "shop.stock",
                                EventType.UPDATE,
                                Map.of("id", "1", "item", "茶"),
                                Map.of("id", "1", "item", "tea")),
                        new Received.Row(
                                "shop.stock",
                                EventType.DELETE,
                                Map.of("id", "1", "item", "tea", "amount", "3"),
                                Map.of()));
    }
}
