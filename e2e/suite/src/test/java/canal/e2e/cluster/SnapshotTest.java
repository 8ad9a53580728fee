package canal.e2e.cluster;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Received;
import canal.e2e.StockClient;
import canal.e2e.demo.Ledger;
import canal.e2e.snapshot.Copies;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("cluster")
@Tag("long")
class SnapshotTest {
    private static final int ROWS = 100_000;

    @RegisterExtension
    final SharedCluster shared = new SharedCluster();

    private final Map<Integer, String> copy = new HashMap<>();
    private int rowsReceived;

    @Test
    void aCopyGoesOnUnderTheNextLeaderAndEndsEqualToTheTable() {
        shared.mysql()
                .execute(
                        "DROP DATABASE IF EXISTS shop",
                        "CREATE DATABASE shop",
                        "CREATE TABLE shop.parcels (id INT PRIMARY KEY, state VARCHAR(20))",
                        "INSERT INTO shop.parcels SELECT n + 1, 'packed' FROM " + Copies.numbers(ROWS));
        Destination orders = shared.apply(Copies.initial(shared.example(), 5000));
        String firstLeader = orders.awaitSettled().leader();
        var consumer = new Ledger(this::upsert);

        try (StockClient client = orders.client()) {
            consumer.readUntil(() -> copy.size() >= ROWS / 2, client);
            shared.kubectl().evict(firstLeader);
            assertThat(copy).hasSizeLessThan(ROWS);
            shared.mysql().execute("UPDATE shop.parcels SET state = 'sent' WHERE id % 100 = 0");
            consumer.readUntil(() -> copy.size() == ROWS, client);
            shared.mysql().execute("INSERT INTO shop.parcels VALUES (0, 'sent')");
            consumer.readUntil(() -> copy.containsKey(0), client);
        }

        assertThat(IntStream.rangeClosed(0, ROWS)
                        .filter(id -> !(id % 100 == 0 ? "sent" : "packed").equals(copy.get(id))))
                .isEmpty();
        assertThat(rowsReceived)
                .as("a copy that started over would repeat half")
                .isLessThan(ROWS * 5 / 4);
        shared.kubectl()
                .run(
                        "wait",
                        "--for=jsonpath={.status.sources[0].snapshot.complete}=true",
                        "destination/orders",
                        "--timeout=60s");
    }

    private void upsert(Received entry) {
        for (Received.Row row : entry.rows()) {
            copy.put(Integer.valueOf(requireNonNull(row.get("id"))), row.get("state"));
            rowsReceived++;
        }
    }
}
