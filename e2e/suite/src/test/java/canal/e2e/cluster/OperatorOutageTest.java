package canal.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import canal.api.DestinationStatus;
import canal.api.DestinationStatus.Phase;
import canal.e2e.StockClient;
import canal.e2e.demo.Ledger;
import canal.e2e.demo.Shop;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("cluster")
class OperatorOutageTest {
    @RegisterExtension
    final SharedCluster shared = new SharedCluster();

    @AfterEach
    void restoreTheOperator() {
        shared.chart().upgrade();
    }

    @Test
    void failoverNeedsNoOperatorAndTwoConfinedOnesThenCatchUpWithoutReplacingAPod() {
        Destination orders = shared.apply(shared.example());
        Kubectl doomed = shared.cluster().kubectl("doomed").createNamespace();
        Destination.apply(shared.cluster(), doomed, shared.example().with("replicas", 0));
        DestinationStatus before = orders.awaitSettled();
        assertThat(doomed.run("get", "statefulsets", "--output=name")).contains("orders-worker");
        Chart chart = shared.chart();

        var ledger = new Ledger(_ -> {});
        try (StockClient client = orders.client();
                var shop = new Shop(shared.mysql(), Duration.ofMillis(20))) {
            chart.upgrade("operator.replicas=0");
            Patience.await("the operator to go").until(() -> chart.pods().isEmpty());
            doomed.run("delete", "namespace", "doomed", "--wait=false");
            ledger.readTo(shop.committed(), client);
            orders.signal(before.leader(), "KILL");
            ledger.readTo(shop.committed() + 10, client);
            ledger.readTo(shop.stop(), client);
        }

        Patience.await("a namespace to go with no operator")
                .until(() -> !doomed.run("get", "namespaces").contains("doomed"));
        chart.upgrade(
                "operator.replicas=2", "watchNamespaces={" + shared.kubectl().namespace() + "}");
        DestinationStatus after = orders.awaitStatus(
                "the news", status -> Destination.isSettled(status) && status.epoch() > before.epoch());
        assertThat(after.epoch()).isEqualTo(before.epoch() + 1);
        assertThat(orders.pods())
                .extracting(
                        pod -> pod.getStatus().getContainerStatuses().getFirst().getRestartCount())
                .containsExactlyInAnyOrder(0, 1);
        assertThat(chart.kubectl().run("get", "clusterroles", "--output=name")).doesNotContain(Chart.RELEASE);

        String elected =
                chart.kubectl().get(Lease.class, Chart.RELEASE).getSpec().getHolderIdentity();
        assertThat(chart.pods())
                .hasSize(2)
                .extracting(pod -> pod.getMetadata().getName())
                .contains(elected);
        chart.kubectl().run("delete", "pod", elected);
        orders.patch("{replicas: 0}");
        orders.awaitStatus("another replica to take over", status -> status.phase() == Phase.STOPPED);
    }
}
