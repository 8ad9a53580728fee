package canal.e2e.sink.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.sink.Sources;
import canal.e2e.snapshot.Churn;
import canal.e2e.snapshot.Copies;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Snapshots for which upserting each row by its key is not enough. */
@Tag("server")
class ExactCopyTest {
    private static final int ROWS = 1000;

    private final MysqlServer source = MysqlServer.shared(Flavor.MYSQL_8_4);
    private final MysqlServer target = MysqlServer.shared(Flavor.MARIADB_10_11);

    @Test
    @Tag("long")
    void aTableWithNoKeyEndsEqualThroughAKillAndABackfill() {
        create("bag", "CREATE TABLE t (n INT, word VARCHAR(9))");
        source.execute("INSERT INTO bag.t SELECT n DIV 3, 'a' FROM " + Copies.numbers(ROWS));
        Manifest manifest = Copies.initial(Targets.copying(source, target, List.of("bag")), ROWS / 2)
                .with("sink/mysql/ddl", "Skip");

        try (Worker worker = Worker.streaming(manifest)) {
            try (var _ = new Churn(source, "DO 0", ExactCopyTest::changeOfTwins)) {
                Copies.awaitProgress(worker, copy -> copy.rows() > ROWS / 4);
                worker.kill();
                worker.restart();
                Targets.awaitThat(worker, "the copy", () -> Copies.isComplete(worker));
            }
            awaitEqual(worker, "bag", "t");

            target.execute("INSERT INTO copy_bag.t SELECT * FROM copy_bag.t LIMIT 50");
            try (var _ = new Churn(source, "DO 0", ExactCopyTest::changeOfTwins)) {
                worker.restart(Copies.backfill(manifest, "repair", "bag\\.t").with("snapshot/rowsPerSecond", 5 * ROWS));
                Copies.awaitProgress(
                        worker, copy -> copy.complete() && copy.request().equals("repair"));
            }
            awaitEqual(worker, "bag", "t");
        }
    }

    /** A snapshot takes tables by name, so these names make it read the children before their parents. */
    @Test
    @Tag("long")
    void cascadesDuringACopyLeaveNoStaleRowAtAnyLevel() {
        create(
                "levels",
                "CREATE TABLE b_top (id INT PRIMARY KEY)",
                "CREATE TABLE c_middle (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES b_top (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "CREATE TABLE a_low (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES c_middle (id) ON DELETE CASCADE)",
                "CREATE TABLE d_tree (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES d_tree (id) ON DELETE CASCADE)");
        source.execute(
                "USE levels",
                "SET foreign_key_checks = 0",
                "INSERT INTO b_top SELECT n FROM " + Copies.numbers(ROWS),
                "INSERT INTO c_middle SELECT n, n % " + ROWS + " FROM " + Copies.numbers(2 * ROWS),
                "INSERT INTO a_low SELECT n, n FROM " + Copies.numbers(2 * ROWS),
                "INSERT INTO d_tree SELECT n, IF(n < %1$d, n + %2$d, NULL) FROM %3$s"
                        .formatted(2 * ROWS, ROWS, Copies.numbers(3 * ROWS)));

        try (Worker worker =
                Worker.streaming(Copies.initial(Targets.copying(source, target, List.of("levels")), 3 * ROWS))) {
            try (var _ = new Churn(source, "USE levels", random -> switch (random.nextInt(3)) {
                case 0 -> "DELETE FROM b_top WHERE id = " + random.nextInt(ROWS);
                case 1 -> "UPDATE b_top SET id = -id WHERE id = " + random.nextInt(ROWS);
                default -> "DELETE FROM d_tree WHERE id = " + random.nextInt(2 * ROWS, 3 * ROWS);
            })) {
                Targets.awaitThat(worker, "the copy", () -> Copies.isComplete(worker));
            }
            awaitEqual(worker, "levels", "b_top", "c_middle", "a_low", "d_tree");
        }
    }

    /** Each parent has children in every chunk. */
    @Test
    void aCascadeThatAChunkHasNotSeenLeavesNoStaleRow() {
        create(
                "unseen",
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE child (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES parent (id) ON DELETE CASCADE)");
        source.execute(
                "INSERT INTO unseen.parent SELECT n FROM " + Copies.numbers(ROWS),
                "INSERT INTO unseen.child SELECT n, n % " + ROWS + " FROM " + Copies.numbers(30 * ROWS));

        try (Worker worker = Worker.start(Copies.initial(Targets.copying(source, target, List.of("unseen"))))) {
            try (var _ = new Churn(
                    source, "DO 0", random -> "DELETE FROM unseen.parent WHERE id = " + random.nextInt(ROWS))) {
                Targets.awaitThat(worker, "the copy", () -> Copies.isComplete(worker));
            }
            awaitEqual(worker, "unseen", "parent", "child");
        }
    }

    private static String changeOfTwins(RandomGenerator random) {
        int n = random.nextInt(ROWS / 3);
        return switch (random.nextInt(3)) {
            case 0 -> "DELETE FROM bag.t WHERE n = %d LIMIT 1".formatted(n);
            case 1 -> "UPDATE bag.t SET n = n + 1 WHERE n = %d LIMIT 2".formatted(n);
            default -> "INSERT INTO bag.t VALUES (%d, 'a')".formatted(n);
        };
    }

    private void create(String schema, String... tables) {
        for (MysqlServer server : List.of(source, target)) {
            String name = server.equals(source) ? schema : Targets.copyOf(schema);
            server.execute(Stream.concat(Stream.of("CREATE DATABASE " + name, "USE " + name), Stream.of(tables))
                    .toArray(String[]::new));
        }
    }

    private void awaitEqual(Worker worker, String schema, String... tables) {
        Sources.awaitConfirmed(worker, source);
        for (String table : tables) {
            String query = "SELECT * FROM %s." + table + " ORDER BY 1";
            List<String> copied = Targets.rows(target, query.formatted(Targets.copyOf(schema)));
            List<String> original = Targets.rows(source, query.formatted(schema));
            assertThat(copied.size()).as("rows of " + table).isEqualTo(original.size());
            assertThat(copied).as(table).isEqualTo(original);
        }
    }
}
