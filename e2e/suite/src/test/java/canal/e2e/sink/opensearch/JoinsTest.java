package canal.e2e.sink.opensearch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.sink.Sources;
import canal.e2e.snapshot.Copies;
import canal.testbed.MysqlServer;
import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
@Tag("slow")
class JoinsTest {
    private static final long SEED = Long.getLong("canal.seed", 1);

    private final MysqlServer source = Sources.MYSQL;
    private final IndexCopy target = IndexCopy.shared();

    @Test
    void joinedDocumentsEqualTheSourceAfterACopyUnderWritesAndFailuresInTheMiddleOfBatches() {
        run(SEED, 2);
    }

    @Test
    @Tag("long")
    void theSameHoldsForMoreSeeds() {
        for (long seed = SEED + 1; seed <= SEED + Long.getLong("canal.seeds", 4); seed++) {
            run(seed, 10);
        }
    }

    @Test
    @Tag("long")
    void aCustomerWithVeryManyOrdersChangesAndGoesInASmallHeapThroughAKill() {
        var shop = new Shop(source, "joins_many", SEED);
        shop.execute(
                "INSERT INTO customers (id, name) VALUES (1, REPEAT('a', 40))",
                "INSERT INTO orders (id, number, customer_id) SELECT n, n, 1 FROM " + Copies.numbers(100_000),
                "INSERT INTO items SELECT id, 0, 's1', 1 FROM orders WHERE id % 10 = 0");
        try (Worker worker = Worker.start(shop.manifest(target.server().url()), "-Xmx96m")) {
            Copies.awaitComplete(worker);
            shop.execute("UPDATE customers SET name = 'renamed'");
            killOnceTheFirstHave(worker, shop, "customer.name:renamed");
            assertEqual(shop, worker);

            shop.execute("DELETE FROM customers");
            killOnceTheFirstHave(worker, shop, "NOT%20customer_id:1");
            assertEqual(shop, worker);
            shop.execute("INSERT INTO items SELECT 1, n, 's1', 1 FROM " + Copies.numbers(100_000));
            assertThat(Sources.awaitProblem(worker, "ChangeNotApplied")).contains("its joined rows take more than");
            assertThat(worker.log()).doesNotContain("OutOfMemory");
        }
    }

    @Test
    @Tag("long")
    void aViewFollowsDdlAndItsOwnDefinitionAndAsksForWhatItLacks() {
        var shop = new Shop(source, "joins_ddl", SEED);
        IntStream.range(0, 150).forEach(_ -> shop.write("FULL"));
        Manifest manifest = shop.manifest(target.server().url());
        try (Worker worker = Worker.streaming(manifest)) {
            Copies.awaitComplete(worker);
            shop.execute(
                    "TRUNCATE TABLE tags",
                    "CREATE TABLE fresh LIKE products",
                    "INSERT INTO fresh VALUES ('s1', 'swapped in')",
                    "RENAME TABLE products TO retired, fresh TO products",
                    "ALTER TABLE orders MODIFY total DECIMAL(12,4)",
                    "ALTER TABLE customers ADD unused CHAR(36) DEFAULT 'password-default'");
            assertEqual(shop, worker);

            target.request("DELETE", "/" + target.concrete(shop.index()), "");
            shop.execute("UPDATE orders SET total = 7 LIMIT 1");
            assertEqual(shop, worker);

            String fields = "sink/opensearch/indexes/0/joins/0/fields";
            worker.restart(manifest.with(fields, IndexCopy.yaml("[{column: name, name: buyer}]")));
            await().atMost(Duration.ofMinutes(1)).until(() -> count(shop, "customer.buyer:*") > 0);
            assertThat(target.documents(shop.index()).toString()).doesNotContain("mobile");

            Manifest wider = manifest.with(fields, IndexCopy.yaml("[{column: unused}]"));
            worker.restart(wider);
            assertThat(Sources.awaitProblem(worker, "InvalidSpec"))
                    .contains("need unused of joins_ddl.customers", "backfill");
            worker.restart(Copies.backfill(wider, "again", "joins_ddl\\.customers"));
            long withCustomer = Long.parseLong(source.value("SELECT COUNT(customer_id) FROM joins_ddl.orders"));
            await().atMost(Duration.ofMinutes(1)).until(() -> count(shop, "customer.unused:default") == withCustomer);

            shop.execute("ALTER TABLE customers DROP unused");
            assertThat(Sources.awaitProblem(worker, "InvalidSpec")).contains("has no column unused");
        }
        try (Worker worker = Worker.start(
                manifest.with("snapshot/mode", "Never").with("sink/opensearch/indexes/0/name", "joins-uncopied"))) {
            assertThat(Sources.awaitProblem(worker, "InvalidSpec"))
                    .contains("needs the existing rows", "snapshot.mode: Initial");
        }
    }

    private void run(long seed, int rounds) {
        var shop = new Shop(source, "joins_" + seed, seed);
        var random = new Random(seed);
        IntStream.range(0, 150).forEach(_ -> shop.write("FULL"));
        var cut = new AtomicInteger();
        var leaks = new CopyOnWriteArrayList<String>();
        try (var front = new Front(target.server());
                Worker worker = Worker.start(Copies.initial(shop.manifest(front.url()), 100))) {
            front.handle(request -> {
                Stream.of("secret-", "phone-", "password-")
                        .filter(request.body()::contains)
                        .forEach(leaks::add);
                return request.isBulk() && random.nextInt(12) == 0 && cut.incrementAndGet() > 0
                        ? front.cutShort(request, random)
                        : front.forward(request);
            });
            await().atMost(Duration.ofMinutes(3))
                    .pollInterval(Duration.ofMillis(50))
                    .until(() -> {
                        shop.write("FULL");
                        return Copies.isComplete(worker);
                    });
            assertEqual(shop, worker);
            for (int round = 0; round < rounds || cut.get() == 0; round++) {
                for (int i = 0; i < 60; i++) {
                    shop.write(round % 2 == 0 ? "MINIMAL" : "FULL");
                }
                if (round % 3 == 1) {
                    worker.kill();
                    worker.restart();
                }
                assertEqual(shop, worker);
            }
            assertThat(leaks)
                    .as("masked, excluded and unchosen values in requests")
                    .isEmpty();
        }
    }

    private void killOnceTheFirstHave(Worker worker, Shop shop, String query) {
        long seen = await().atMost(Duration.ofMinutes(3)).until(() -> count(shop, query), count -> count > 0);
        worker.kill();
        assertThat(seen).as("the documents done before the kill").isLessThan(100_000);
        worker.restart();
    }

    private long count(Shop shop, String query) {
        target.server().send("POST", "/" + shop.index() + "/_refresh", "");
        return IndexCopy.parse(target.server()
                        .send("GET", "/" + shop.index() + "/_count?q=" + query, "")
                        .body())
                .path("count")
                .asLong();
    }

    private void assertEqual(Shop shop, Worker worker) {
        Sources.awaitConfirmed(worker);
        Map<String, JsonNode> expected = shop.documents();
        Map<String, JsonNode> actual = target.documents(shop.index());
        assertThat(expected).isNotEmpty();
        assertThat(Stream.concat(expected.keySet().stream(), actual.keySet().stream())
                        .filter(id -> !Objects.equals(expected.get(id), actual.get(id)))
                        .limit(3)
                        .map(id -> "\nsource: %s\nindex:  %s".formatted(expected.get(id), actual.get(id))))
                .as(shop.index())
                .isEmpty();
    }
}
