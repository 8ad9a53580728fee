package canal.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import canal.api.DestinationStatus;
import canal.api.DestinationStatus.Phase;
import canal.api.Names;
import canal.e2e.Manifest;
import canal.e2e.StockClient;
import canal.e2e.demo.Ledger;
import canal.e2e.demo.Shop;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("cluster")
class LifecycleTest {
    @RegisterExtension
    final SharedCluster shared = new SharedCluster();

    @Test
    void scalingToZeroAndDeletingBothKeepThePlaceAndTheCredentials() {
        Manifest manifest = shared.example().with("replicas", 1);
        Destination orders = shared.apply(manifest);
        orders.awaitReady();
        String credentials = shared.kubectl()
                .get(Secret.class, "orders-credentials")
                .getData()
                .toString();
        var ledger = new Ledger(_ -> {});

        try (var shop = new Shop(shared.mysql(), Duration.ofMillis(20))) {
            readTo(10, orders, ledger);

            shared.kubectl().run("scale", "destination/orders", "--replicas=0");
            orders.awaitStatus("the stop", status -> status.phase() == Phase.STOPPED && status.replicas() == 0);
            shared.kubectl().run("scale", "destination/orders", "--replicas=1");
            orders.awaitReady();
            readTo(shop.committed(), orders, ledger);

            orders.delete();
            shared.apply(manifest).awaitReady();
            readTo(shop.stop(), orders, ledger);
        }
        assertThat(shared.kubectl().get(Secret.class, "orders-credentials").getData())
                .hasToString(credentials);
    }

    @Test
    void aDeletedCheckpointStopsTheStreamUntilTheUserStartsAfresh() {
        Destination orders = shared.apply(shared.example().with("replicas", 1));
        orders.awaitReady();

        shared.kubectl().run("delete", "configmap", "orders-checkpoint");
        shared.kubectl().run("delete", "pod", "orders-worker-0");
        DestinationStatus blocked = orders.awaitStatus(
                "a new pod that may not lead",
                status -> status.phase() == Phase.BLOCKED
                        && status.leader() == null
                        && Destination.condition(status, DestinationStatus.PROGRESSING)
                                .getReason()
                                .equals("UpToDate"));
        Condition ready = Destination.condition(blocked, DestinationStatus.READY);
        assertThat(ready.getReason()).isEqualTo("StateMissing");

        String remedy = ready.getMessage().substring(ready.getMessage().indexOf("kubectl ") + "kubectl ".length());
        shared.kubectl().run(remedy.split(" ", -1));
        orders.awaitReady();
    }

    @Test
    void aLongNameStreamsAndTheDeletePolicyLeavesNothingBehind() {
        String name = "9." + "long-name.".repeat(24) + "x";
        Destination destination = shared.apply(
                Manifest.of(name, shared.mysqlHost(), shared.mysql().port())
                        .with("replicas", 1)
                        .with("state/deletionPolicy", "Delete"));
        String leader = destination.awaitSettled().leader();

        shared.mysql()
                .execute(
                        "CREATE DATABASE named",
                        "CREATE TABLE named.t (word TEXT)",
                        "INSERT INTO named.t VALUES ('heard')");
        Patience.await("the row")
                .until(() -> shared.kubectl().run("logs", leader).contains("{\"word\":\"heard\"}"));

        destination.delete();
        Patience.await("the collection")
                .untilAsserted(() -> assertThat(shared.kubectl()
                                .run(
                                        "get",
                                        "configmaps,leases,secrets,statefulsets,poddisruptionbudgets,roles,rolebindings,serviceaccounts",
                                        "--output=name",
                                        "--selector=" + Names.DESTINATION_LABEL))
                        .isEmpty());
    }

    private static void readTo(long order, Destination destination, Ledger ledger) {
        try (StockClient client = destination.client()) {
            ledger.readTo(order, client);
        }
    }
}
