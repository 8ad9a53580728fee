package canal.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import canal.api.DestinationStatus;
import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.StockClient;
import canal.e2e.demo.Ledger;
import canal.e2e.demo.Shop;
import canal.testbed.MysqlServer;
import canal.testbed.Tools;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("cluster")
@Tag("long")
class OperationsTest {
    @RegisterExtension
    final SharedCluster shared = new SharedCluster();

    @AfterEach
    void restoreTheChart() {
        shared.chart().upgrade();
    }

    @Test
    void aRewindHappensOnceWithOneEventAndAnUpgradeUnderLoadRepeatsNeitherAndLosesNothing() {
        Manifest manifest = shared.example().with("replicas", 1);
        Destination orders = shared.apply(manifest);
        orders.awaitReady();
        MysqlServer.Position before = shared.mysql().position();
        Manifest rewinding = manifest.with(
                "operations",
                List.of(Map.of(
                        "name", "again", "moveCursor", Map.of("file", before.file(), "offset", before.offset()))));
        var firstOrders = new AtomicInteger();
        var ledger = new Ledger(entry -> entry.rows().stream()
                .filter(row -> "1".equals(row.get("id")))
                .forEach(_ -> firstOrders.incrementAndGet()));

        try (StockClient client = orders.client();
                var shop = new Shop(shared.mysql(), Duration.ofMillis(20))) {
            ledger.readTo(10, client);
            shared.apply(rewinding);
            ledger.readUntil(() -> firstOrders.get() == 2, client);
            DestinationStatus rewound = awaitReading(
                    () -> orders.awaitStatus(
                            "the outcome",
                            status -> Destination.isSettled(status)
                                    && !status.operations().isEmpty()),
                    ledger,
                    client);
            assertThat(rewound.operations())
                    .extracting("name", "outcome")
                    .containsExactly(tuple("again", WorkerReport.Outcome.DONE));
            assertThat(orders.eventReasons()).containsOnlyOnce("OperationDone");

            // Events expire, so the operator cannot go by them.
            shared.kubectl().run("delete", "events", "--field-selector=involvedObject.kind=CanalDestination");
            shared.apply(rewinding);
            DestinationStatus upgraded = awaitReading(
                    () -> {
                        shared.kubectl()
                                .run(
                                        "apply",
                                        "--server-side",
                                        "--force-conflicts",
                                        "--filename=" + Tools.repository().resolve("charts/canal-operator/crds"));
                        shared.chart().upgrade("logFormat=json");
                        return orders.awaitStatus(
                                "a new pod",
                                status -> Destination.isSettled(status) && status.epoch() > rewound.epoch());
                    },
                    ledger,
                    client);
            ledger.readTo(shop.stop(), client);

            assertThat(firstOrders).hasValue(2);
            assertThat(upgraded.operations()).isEqualTo(rewound.operations());
            assertThat(orders.eventReasons())
                    .containsOnlyOnce("Leading")
                    .doesNotContain("OperationDone", "LeaderNotReporting");
            assertThat(shared.kubectl().run("logs", upgraded.leader()).lines())
                    .isNotEmpty()
                    .allMatch(line -> line.matches("\\{.*\"destination\":\"orders\"}"));
            assertThat(shared.chart().log()).contains("\"resource.name\":\"orders\"");
        }
    }

    private static <T> T awaitReading(Supplier<T> step, Ledger ledger, StockClient client) {
        CompletableFuture<T> result = CompletableFuture.supplyAsync(step);
        ledger.readUntil(result::isDone, client);
        return result.join();
    }
}
