package canal.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.cases.Comparison;
import canal.e2e.sink.SourceTable;
import canal.e2e.sink.TableCopy;
import canal.e2e.snapshot.Copies;
import canal.testbed.Background;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A sink in a pod with the default memory limit. Its own test extends this, and has a name that ends in EvictionTest. */
@Tag("cluster")
@Tag("long")
public abstract class SinkEviction {
    protected static final String DATABASE = "CREATE DATABASE evicted CHARACTER SET utf8mb4";
    protected static final String TABLE = "CREATE TABLE evicted.parcels (id INT PRIMARY KEY, state VARCHAR(200))";

    private static final SourceTable PARCELS =
            new SourceTable("evicted", "parcels", Map.of("id", "int", "state", "varchar"), List.of("id"));
    private static final int EXISTING = 10_000;
    private static final int STRETCH = 40;

    @RegisterExtension
    protected final SharedCluster shared = new SharedCluster();

    private volatile int written = EXISTING;

    /** @param address where the server must listen, and where pods and this JVM reach it */
    protected abstract TableCopy startTarget(String address);

    /** Called once the pods run, and before the leader is evicted. */
    protected void started(Destination destination) {}

    @Test
    protected void aCopyUnderWritesEndsEqualToTheSourceThroughAnEvictionOfTheLeader() {
        shared.mysql()
                .execute(
                        "DROP DATABASE IF EXISTS evicted",
                        DATABASE,
                        TABLE,
                        "INSERT INTO evicted.parcels SELECT n + 1, RPAD('packed', 200, '.') FROM "
                                + Copies.numbers(EXISTING));
        Manifest manifest = Copies.initial(
                Manifest.of("orders", shared.mysqlHost(), shared.mysql().port()).including("evicted\\..*"));
        try (TableCopy target = startTarget(shared.cluster().bindAddress())) {
            Destination orders = shared.apply(target.addressedBy(manifest));
            String evicted = orders.awaitSettled().leader();
            started(orders);
            whileWriting(() -> {
                awaitArrival(target, written + STRETCH);
                assertStayedWithinTheLimit(orders);
                shared.kubectl().evict(evicted);
                orders.awaitStatus(
                        "another leader", status -> Destination.isSettled(status) && !evicted.equals(status.leader()));
                awaitArrival(target, written + STRETCH);
            });

            Patience.await("the target to equal the source")
                    .untilAsserted(() -> Comparison.assertEqual(shared.mysql(), PARCELS.database(), target));
            assertStayedWithinTheLimit(orders);
            orders.delete();
        }
    }

    private static void assertStayedWithinTheLimit(Destination destination) {
        List<Pod> pods = destination.pods();
        assertThat(pods).isNotEmpty().allSatisfy(pod -> {
            var limits = pod.getSpec().getContainers().getFirst().getResources().getLimits();
            assertThat(limits.get("memory")).hasToString("256Mi");
            assertThat(pod.getStatus().getContainerStatuses().getFirst().getRestartCount())
                    .isZero();
        });
    }

    private static void awaitArrival(TableCopy target, int id) {
        Patience.await("parcel " + id)
                .until(() -> target.rows(PARCELS).stream().anyMatch(row -> Integer.parseInt(row.get("id")) >= id));
    }

    private void whileWriting(Runnable action) {
        Background.repeatDuring(action, this::write);
    }

    /** No later transaction touches the same rows, so none hides the loss of this one. */
    private void write() {
        int id = written + 1;
        int old = 3 * (id - EXISTING);
        shared.mysql()
                .execute(
                        "BEGIN",
                        "INSERT INTO evicted.parcels VALUES (%d, 'new')".formatted(id),
                        "UPDATE evicted.parcels SET state = 'sent' WHERE id = " + old,
                        "UPDATE evicted.parcels SET id = -id WHERE id = " + (old - 1),
                        "DELETE FROM evicted.parcels WHERE id = " + (old - 2),
                        "COMMIT",
                        "DO SLEEP(0.1)");
        written = id;
    }
}
