package canal.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import canal.api.DestinationStatus;
import canal.api.DestinationStatus.Phase;
import canal.e2e.Manifest;
import canal.e2e.StockClient;
import canal.e2e.demo.Ledger;
import canal.e2e.demo.Shop;
import canal.testbed.MysqlServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("cluster")
class RolloutTest {
    @RegisterExtension
    final SharedCluster shared = new SharedCluster();

    @Test
    void aChangedSpecReplacesEveryPodHandsOverOnceAndLosesNothing() {
        Destination orders = shared.apply(shared.example().with("replicas", 3));
        DestinationStatus before = orders.awaitSettled();
        List<String> oldPods = uids(orders);

        var ledger = new Ledger(_ -> {});
        try (StockClient client = orders.client();
                var shop = new Shop(shared.mysql(), Duration.ofMillis(20))) {
            ledger.readTo(10, client);
            orders.patch("{bufferMiB: 8}");
            CompletableFuture<String> inForce = CompletableFuture.supplyAsync(orders::awaitReady);
            ledger.readUntil(inForce::isDone, client);
            assertThat(inForce).isCompleted();
            assertThat(orders.awaitStatus("a status", _ -> true).leader()).isNotEqualTo(before.leader());
            ledger.readTo(shop.stop(), client);
        }

        assertThat(orders.awaitSettled().epoch()).isEqualTo(before.epoch() + 1);
        assertThat(uids(orders)).hasSize(3).doesNotContainAnyElementsOf(oldPods);
    }

    @Test
    void aWrongPasswordShowsInTheStatusAndMendingItsSecretReplacesThePods() {
        Manifest right = shared.example().with("replicas", 1);
        Destination orders = shared.apply(right.withSecret("mysql", Map.of("password", "not-this-one")));

        DestinationStatus blocked = orders.awaitStatus("the refusal", status -> status.phase() == Phase.BLOCKED);
        assertThat(Destination.condition(blocked, DestinationStatus.READY).getReason())
                .isEqualTo("LoginRefused");
        assertThat(orders.describe()).doesNotContain("not-this-one");
        List<String> oldPods = uids(orders);

        shared.apply(right);
        orders.awaitSettled();
        assertThat(uids(orders)).doesNotContainAnyElementsOf(oldPods);
    }

    @Test
    void aSpecThatCannotStartLeavesTheLeaderWithItsOwnSpecAndSecretsUntilItIsMended() {
        Destination orders = shared.apply(shared.example());
        DestinationStatus before = orders.awaitSettled();

        shared.apply(shared.example()
                .withSecret("rotated", Map.of("password", MysqlServer.CAPTURE_PASSWORD))
                .with("sources/0/passwordSecretRef/name", "rotated")
                .with("pod/nodeSelector", Map.of("disk", "none-has-it")));
        DestinationStatus held = orders.awaitStatus(
                "the unschedulable standby",
                status -> Destination.condition(status, DestinationStatus.DEGRADED)
                        .getReason()
                        .equals("PodUnschedulable"));
        assertThat(held.phase()).isEqualTo(Phase.STREAMING);
        assertThat(held.epoch()).isEqualTo(before.epoch());

        orders.signal(before.leader(), "KILL");
        DestinationStatus restarted = orders.awaitStatus(
                "the restarted container to stream",
                status -> status.phase() == Phase.STREAMING && status.epoch() > before.epoch());
        assertThat(restarted.leader()).isEqualTo(before.leader());

        orders.patch("{pod: {nodeSelector: null}}");
        assertThat(orders.awaitSettled().leader()).isNotEqualTo(before.leader());
    }

    private static List<String> uids(Destination destination) {
        return destination.pods().stream()
                .map(pod -> pod.getMetadata().getUid())
                .toList();
    }
}
