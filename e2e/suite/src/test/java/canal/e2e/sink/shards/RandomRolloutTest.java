package canal.e2e.sink.shards;

import static canal.e2e.sink.shards.Merger.MYSQL;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Shards run one list of ALTERs, each at its own pace, under writes, a copy and kills. Some shards come late. */
@Tag("server")
@Tag("long")
class RandomRolloutTest {
    private static final String COLUMNS =
            "(id INT PRIMARY KEY, a INT, b VARCHAR(5) NOT NULL, c INT NOT NULL, d DECIMAL(6,2))";
    private static final List<String> ALTERS = List.of(
            "ADD e INT NOT NULL",
            "ADD f VARCHAR(9) DEFAULT 'f' AFTER id, MODIFY a BIGINT",
            "CHANGE b g VARCHAR(30) NOT NULL",
            "ADD INDEX by_g (g), ADD INDEX by_a (a)",
            "CHANGE e h INT NOT NULL",
            "DROP c",
            "ADD c VARCHAR(9) NOT NULL",
            "ADD a_new BIGINT",
            "DROP a, CHANGE a_new a BIGINT",
            "MODIFY id BIGINT UNSIGNED NOT NULL, MODIFY d DECIMAL(9,2)",
            "DROP INDEX by_g, ADD UNIQUE KEY by_g (g, id)",
            "CHANGE g b VARCHAR(40) NULL",
            "ADD t DATETIME DEFAULT CURRENT_TIMESTAMP",
            "DROP f");

    private static final class Shard {
        final MysqlServer server;
        final String name;
        final int firstKey;
        int altered;

        Shard(MysqlServer server, String name, int firstKey) {
            this.server = server;
            this.name = name;
            this.firstKey = firstKey;
        }
    }

    private final long seed = Long.getLong("canal.seed", 1);
    private final Random random = new Random(seed);
    private final List<Shard> shards = new ArrayList<>();

    @Test
    void withOriginsTheMergedTableEndsEqualToItsShards() {
        rollOut("t", Flavor.MYSQL_8_4);
    }

    @Test
    void withNoOriginsTheMergedTableEndsEqualToItsShards() {
        rollOut("bare", Flavor.MARIADB_10_11);
    }

    private void rollOut(String table, Flavor target) {
        MysqlServer second = MysqlServer.shared(Flavor.MARIADB_10_11);
        try (var merger = new Merger("rolled" + table, 1, List.of(MYSQL, second), MysqlServer.shared(target))) {
            for (int n = 0; n < 6; n++) {
                add(merger, n % 2 == 0 ? MYSQL : second, table, COLUMNS, 0);
            }
            Worker worker = merger.start(merger.manifest().with("snapshot/rowsPerSecond", 100));
            worker.awaitStreaming();
            for (int step = 0; shards.stream().anyMatch(shard -> shard.altered < ALTERS.size()); step++) {
                Shard shard = shards.get(random.nextInt(shards.size()));
                for (int left = random.nextInt(4); left > 0 && shard.altered < ALTERS.size(); left--) {
                    merger.run(shard.server, "ALTER TABLE " + shard.name + " " + ALTERS.get(shard.altered++));
                }
                write(merger, shard);
                if (shards.size() < 8 && random.nextInt(15) == 0) {
                    add(merger, shard.server, table, "LIKE " + shard.name, shard.altered);
                }
                if (step % 25 == 24) {
                    merger.awaitApplied();
                } else if (step % 25 == 12) {
                    merger.crash();
                }
            }
            merger.awaitEqual(table);
            assertThat(merger.definitionInMysql(table)).as("seed %d", seed).contains("UNIQUE KEY `by_g` (`b`,`id`");
        }
    }

    /** Keys overlap only where rows have an origin. */
    private void add(Merger merger, MysqlServer server, String table, String definition, int altered) {
        var shard = new Shard(server, table + "_" + shards.size(), table.equals("bare") ? 100 * shards.size() : 0);
        shard.altered = altered;
        shards.add(shard);
        merger.run(server, "CREATE TABLE " + shard.name + " " + definition);
        IntStream.range(0, 5).forEach(_ -> write(merger, shard));
    }

    private void write(Merger merger, Shard shard) {
        List<String> columns = shard
                .server
                .rows(
                        "SELECT column_name FROM information_schema.columns WHERE table_schema = 'rolled%s_0' AND table_name = '%s' AND column_name NOT IN ('id', 't') ORDER BY 1"
                                .formatted(shard.name.split("_", -1)[0], shard.name))
                .stream()
                .map(List::getFirst)
                .toList();
        var script = new StringJoiner(";");
        for (int left = 5; left > 0; left--) {
            int key = shard.firstKey + random.nextInt(30);
            script.add(
                    switch (random.nextInt(5)) {
                        case 0 -> "DELETE FROM %s WHERE id = %d".formatted(shard.name, key);
                        case 1 ->
                            "UPDATE %s SET %s = %d WHERE id > %d"
                                    .formatted(
                                            shard.name,
                                            columns.get(random.nextInt(columns.size())),
                                            random.nextInt(999),
                                            key);
                        default ->
                            "REPLACE INTO %s SET id = %d%s"
                                    .formatted(
                                            shard.name,
                                            key,
                                            columns.stream()
                                                    .map(column -> ", " + column + " = " + random.nextInt(999))
                                                    .collect(joining()));
                    });
        }
        merger.run(shard.server, script.toString());
    }
}
