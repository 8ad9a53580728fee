package canal.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.StockClient;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("cluster")
@Tag("long")
class BacklogTest {
    private static final int TRANSACTIONS = 5000;
    private static final int ROWS_EACH = 1000;

    @RegisterExtension
    final SharedCluster shared = new SharedCluster();

    @Test
    void aPodWithTheDefaultMemoryLimitCatchesUpOnAGigabyte() {
        shared.mysql()
                .execute(
                        "DROP DATABASE IF EXISTS shop",
                        "CREATE DATABASE shop",
                        "CREATE TABLE shop.backlog (id INT PRIMARY KEY, text VARCHAR(200))");
        Destination orders = shared.apply(shared.example().with("replicas", 1));
        orders.awaitSettled();
        try (StockClient client = orders.client()) {
            shared.mysql()
                    .execute(IntStream.range(0, TRANSACTIONS)
                            .mapToObj(BacklogTest::insert)
                            .toArray(String[]::new));
            for (int next = 0; next < TRANSACTIONS * ROWS_EACH; ) {
                StockClient.Batch batch = client.next(1000);
                for (var entry : batch.entries()) {
                    for (var row : entry.change().getRowDatasList()) {
                        assertThat(Integer.parseInt(row.getAfterColumns(0).getValue()))
                                .isEqualTo(next++);
                    }
                }
                client.ack(batch);
            }
        }

        var pod = orders.pods().getFirst();
        assertThat(pod.getSpec()
                        .getContainers()
                        .getFirst()
                        .getResources()
                        .getLimits()
                        .get("memory"))
                .hasToString("256Mi");
        assertThat(pod.getStatus().getContainerStatuses().getFirst().getRestartCount())
                .isZero();
    }

    private static String insert(int transaction) {
        return """
                INSERT INTO shop.backlog
                WITH RECURSIVE line (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM line WHERE i < %d)
                SELECT %d + i, repeat('x', 200) FROM line""".formatted(ROWS_EACH - 1, transaction * ROWS_EACH);
    }
}
