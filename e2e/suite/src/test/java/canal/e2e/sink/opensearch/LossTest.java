package canal.e2e.sink.opensearch;

import static canal.e2e.sink.Sources.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.cases.Comparison;
import canal.e2e.sink.Sources;
import canal.e2e.sink.TwoSources;
import canal.e2e.snapshot.Copies;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Somebody deletes an index, or has rows for the same one. */
@Tag("server")
@Tag("long")
class LossTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final IndexCopy target = IndexCopy.shared();

    @Test
    void aDeletedIndexIsNoticedWithNoFurtherChangeAndOneThatDdlTakesAwayIsNot() {
        Manifest manifest = target.addressedBy(Sources.schema("os_lost"));
        try (Worker worker = Worker.streaming(manifest)) {
            MYSQL.execute(
                    "USE os_lost",
                    "CREATE TABLE dropped LIKE t",
                    "CREATE TABLE renamed LIKE t",
                    "INSERT INTO t VALUES (1, 'x')",
                    "DROP TABLE dropped",
                    "RENAME TABLE renamed TO other");
            Sources.awaitConfirmed(worker);
            // This backfill is newer than the index, and is over when that is deleted.
            worker.restart(Copies.backfill(manifest, "one", "os_lost\\.t"));
            Copies.awaitComplete(worker);
            Sources.awaitConfirmed(worker);

            target.request("DELETE", "/os_lost.t", "");
            assertThat(awaitStop(worker, "TargetBehind")).contains("os_lost.t, has been deleted");

            worker.restart(Copies.backfill(manifest, "two", "os_lost\\.t"));
            awaitIds("os_lost.t", "1");
            Comparison.assertEqual(MYSQL, "os_lost", target);
        }
    }

    @Test
    void aDeletedViewIsMadeAgainAndADeletedCopyDoesNotEmptyIt() {
        Manifest manifest = target.addressedBy(Sources.schema("os_viewed"))
                .with(
                        "sink/opensearch/indexes",
                        IndexCopy.yaml("[{name: os-viewed, table: os_viewed.t, fields: [{column: pad}]}]"));
        try (Worker worker = Worker.streaming(manifest)) {
            MYSQL.execute("INSERT INTO os_viewed.t VALUES (1, 'x')");
            Sources.awaitConfirmed(worker);
            target.request("DELETE", "/" + target.concrete("os-viewed"), "");
            awaitIds("os-viewed", "1");

            worker.terminate();
            target.request("DELETE", "/canal-operator.rows.*.os_viewed.t?expand_wildcards=all", "");
            worker.restart();
            assertThat(awaitStop(worker, "TargetBehind")).contains("the rows of os_viewed.t");
            assertThat(target.documents("os-viewed")).containsOnlyKeys("1");
        }
    }

    @Test
    void anotherDestinationGetsAnIndexOnlyOnceItIsHandedOver() {
        try (Worker worker = Worker.streaming(target.addressedBy(Sources.schema("os_kept")))) {
            MYSQL.execute("INSERT INTO os_kept.t VALUES (1, 'x')");
            Sources.awaitConfirmed(worker);
        }
        try (Worker other =
                Worker.streaming(target.addressedBy(Manifest.of("other", MYSQL).including("os_kept\\..*")))) {
            MYSQL.execute("TRUNCATE os_kept.t", "INSERT INTO os_kept.t VALUES (2, 'x')");
            assertThat(awaitStop(other, "ChangeNotApplied"))
                    .contains("kept by the destination", "orders", "PUT /os_kept.t/_mapping");
            assertThat(target.documents("os_kept.t")).containsOnlyKeys("1");

            target.request("PUT", "/os_kept.t/_mapping", "{\"_meta\": {}}");
            awaitIds("os_kept.t", "2");
        }
    }

    @Test
    void oneSourceNeitherDeletesNorReplacesAnothersDocument() {
        try (var sources = new TwoSources(
                        "os_two",
                        "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9))",
                        "CREATE TABLE hidden (id INT PRIMARY KEY)",
                        "CREATE TABLE child (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES hidden (id) ON DELETE CASCADE)",
                        "INSERT INTO hidden VALUES (1)",
                        "INSERT INTO t VALUES (1, 'unseen')");
                Worker worker = Worker.streaming(
                        target.addressedBy(sources.eastAlone()).with("tables/exclude", List.of(".*\\.hidden")))) {
            sources.east("UPDATE t SET v = 'alone'");
            awaitIds("os_two.t", "1");
            Manifest both = sources.withBoth(worker.manifest());
            worker.restart(both);
            worker.awaitStreaming();
            sources.east(
                    "INSERT INTO child VALUES (1, 1)",
                    "INSERT INTO t VALUES (2, 'east')",
                    "ALTER TABLE t ADD n INT DEFAULT 7");
            await().atMost(PATIENCE).until(() -> !target.concrete("os_two.t").equals("os_two.t"));

            sources.west(
                    "DELETE FROM t",
                    "INSERT INTO child VALUES (2, 1)",
                    "DELETE FROM hidden",
                    "INSERT INTO t VALUES (3, 'west')",
                    "SET binlog_row_image = MINIMAL",
                    "UPDATE t SET id = 4");
            awaitIds("os_two.t", "1", "2", "4");
            assertThat(target.documents("os_two.child")).containsOnlyKeys("1");

            sources.west("INSERT INTO t VALUES (2, 'west')");
            assertThat(awaitStop(worker, "ChangeNotApplied")).contains("os_two.t", "another source has the same key");

            worker.restart(both.with("sink/opensearch/deadLetters", Map.of("to", "os-two-letters")));
            sources.west("INSERT INTO t VALUES (5, 'west')");
            awaitIds("os_two.t", "1", "2", "4", "5");
            assertThat(target.documents("os_two.t").get("2"))
                    .hasToString("{\"id\":2,\"v\":\"east\",\"n\":7,\"@source\":\"east\"}");
            assertThat(target.documents("os-two-letters")).hasSize(1);
        }
    }

    private void awaitIds(String index, String... ids) {
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(target.documents(index)).containsOnlyKeys(ids));
    }

    private static String awaitStop(Worker worker, String reason) {
        return await().atMost(PATIENCE)
                .until(
                        () -> worker.report()
                                .map(WorkerReport::problem)
                                .filter(problem -> problem.reason().equals(reason)),
                        Optional::isPresent)
                .orElseThrow()
                .message();
    }
}
