package canal.e2e.sink.shards;

import static canal.e2e.sink.shards.Merger.MYSQL;
import static canal.e2e.sink.shards.Merger.SINKS;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One worker merges the shards of a MySQL and a MariaDB into MySQL and PostgreSQL. Each test has tables of its own. */
@Tag("server")
class ShardsTest {
    private static final MysqlServer MARIADB = MysqlServer.shared(Flavor.MARIADB_10_11);

    private static Merger merger;
    private static Worker worker;

    @BeforeAll
    static void start() {
        merger = new Merger("shop", 2, MYSQL, MARIADB);
        for (MysqlServer source : List.of(MYSQL, MARIADB)) {
            for (int n = 0; n < 2; n++) {
                merger.run(source, """
                        CREATE TABLE #_N.orders_N (id INT AUTO_INCREMENT PRIMARY KEY, code VARCHAR(9), UNIQUE KEY code (code));
                        CREATE TABLE #_N.items_N (id INT PRIMARY KEY, parent INT,
                            FOREIGN KEY (parent) REFERENCES orders_N (id) ON DELETE CASCADE ON UPDATE CASCADE);
                        CREATE TABLE #_N.bag_N (n INT);
                        INSERT INTO #_N.orders_N VALUES (1, 'a'), (2, 'b'), (3, 'c');
                        INSERT INTO #_N.items_N VALUES (1, 1), (2, 2), (3, 3);
                        INSERT INTO #_N.bag_N VALUES (1), (1)""".replace("_N", "_" + n));
            }
        }
        worker = merger.start();
        merger.awaitCopied();
    }

    @AfterAll
    static void stop() {
        merger.close();
    }

    @Test
    void shardsWithTheSameKeysKeepTheirOwnRowsThroughChangesAndCascades() {
        merger.run("""
                DELETE FROM orders_0 WHERE id = 1;
                UPDATE #_1.orders_1 SET id = 20 WHERE id = 2;
                DELETE FROM bag_0 LIMIT 1""");
        merger.run(
                MARIADB,
                "SET binlog_row_image = MINIMAL; UPDATE orders_0 SET code = 'z' WHERE id = 1; DELETE FROM orders_0 WHERE id = 3");
        merger.awaitEqual("orders", "items", "bag");
        merger.assertEach(
                "SELECT origin FROM #.items WHERE parent = 1 ORDER BY origin",
                "a.shop_1.items_1",
                "b.shop_0.items_0",
                "b.shop_1.items_1");
        assertThat(merger.definitionInMysql("orders"))
                .contains("PRIMARY KEY (`origin`,`id`)", "UNIQUE KEY `code` (`code`,`origin`)")
                .doesNotContain("AUTO_INCREMENT");
    }

    @Test
    void severalAltersReachTheShardsAtDifferentTimesAndAreAppliedOnce() {
        String create =
                "CREATE TABLE %s (id INT PRIMARY KEY, n INT, note VARCHAR(5), old INT NOT NULL); INSERT INTO %1$s VALUES (1, 1, 'one', 1)";
        String alters = """
                ALTER TABLE %s ADD level INT NOT NULL, MODIFY n BIGINT;
                ALTER TABLE %1$s CHANGE note remark VARCHAR(20), DROP old;
                CREATE INDEX by_remark ON %1$s (remark);
                ALTER TABLE %1$s ADD UNIQUE KEY by_n (n);
                INSERT INTO %1$s VALUES (3, 5000000000, 'longer than five', 7)""";
        merger.run(create.formatted("wide_0") + ";" + create.formatted("wide_1"));
        merger.run(MARIADB, create.formatted("wide_0"));
        merger.awaitApplied();

        merger.run(alters.formatted("wide_0") + "; INSERT INTO wide_1 VALUES (2, 1, 'two', 2)");
        merger.run(MARIADB, "UPDATE wide_0 SET note = 'uno'");
        merger.awaitApplied();
        merger.assertEach(
                "SELECT origin, id, n, note, old, level FROM #.wide ORDER BY origin, id",
                "a.shop_0.wide_0 1 1 one 1 0",
                "a.shop_0.wide_0 3 5000000000 longer than five null 7",
                "a.shop_0.wide_1 1 1 one 1 0",
                "a.shop_0.wide_1 2 1 two 2 0",
                "b.shop_0.wide_0 1 1 uno 1 0");

        merger.run("CREATE TABLE #_1.wide_2 LIKE wide_0; INSERT INTO #_1.wide_2 VALUES (1, 1, 'late', 9)");
        merger.run(MARIADB, alters.formatted("wide_0"));
        merger.run("UPDATE wide_1 SET n = id;" + alters.formatted("wide_1"));
        merger.awaitEqual("wide");
        assertThat(merger.definitionInMysql("wide"))
                .contains("`level` int NOT NULL,", "KEY `by_remark` (`remark`)", "UNIQUE KEY `by_n` (`n`,`origin`)");
        assertThat(merger.altersInMysql("wide"))
                .satisfiesOnlyOnce(alter -> assertThat(alter).contains("ADD COLUMN `level`"))
                .satisfiesOnlyOnce(alter -> assertThat(alter).contains("DROP COLUMN `old`"))
                .satisfiesOnlyOnce(alter -> assertThat(alter).containsIgnoringCase("bigint"))
                .satisfiesOnlyOnce(alter -> assertThat(alter).contains("by_remark"));
    }

    @Test
    void whatRemovesOneShardsRowsLeavesThoseOfTheOthers() {
        merger.run(
                "CREATE DATABASE #_7; CREATE TABLE #_7.plain (id INT PRIMARY KEY); INSERT INTO #_7.plain VALUES (1)");
        for (String shard : List.of("gone_0", "gone_1", "gone_2", "gone_3", "gone_4", "#_7.gone_5")) {
            merger.run("""
                    CREATE TABLE %s (id INT PRIMARY KEY) PARTITION BY RANGE (id) (PARTITION p0 VALUES LESS THAN (2), PARTITION p1 VALUES LESS THAN (9));
                    INSERT INTO %1$s VALUES (1), (2)""".formatted(shard));
        }
        merger.run(MARIADB, "CREATE TABLE gone_0 (id INT PRIMARY KEY); INSERT INTO gone_0 VALUES (1)");
        merger.run("""
                TRUNCATE gone_0; INSERT INTO gone_0 VALUES (5);
                DROP TABLE IF EXISTS gone_1, gone_99;
                DROP DATABASE #_7;
                ALTER TABLE gone_2 DROP PARTITION p0;
                CREATE TABLE fresh LIKE gone_3; INSERT INTO fresh VALUES (7);
                RENAME TABLE gone_3 TO stale, fresh TO gone_3, gone_4 TO gone_40;
                UPDATE gone_3 SET id = 8""");
        merger.awaitEqual("gone");
        merger.eventually(() -> merger.assertEach("SELECT id FROM #_own0.stale ORDER BY id", "1", "2"));
        merger.assertEach(
                "SELECT table_name FROM information_schema.tables WHERE table_schema LIKE '#\\_own%' AND table_name IN ('plain', 'fresh')");
    }

    @Test
    void withNoOriginAKeyMayMoveButNotCollideAndATruncateStops() {
        merger.run("""
                CREATE TABLE bare_0 (id INT PRIMARY KEY, v INT); CREATE TABLE bare_1 LIKE bare_0;
                INSERT INTO bare_0 VALUES (1, 0), (2, 0); INSERT INTO bare_1 VALUES (3, 1);
                BEGIN; DELETE FROM bare_0 WHERE id = 2; INSERT INTO bare_1 VALUES (2, 1); COMMIT;
                RENAME TABLE bare_1 TO bare_2; UPDATE bare_2 SET v = 2;
                TRUNCATE bare_0""");
        Map<String, String> truncate = merger.awaitStop("ChangeNotApplied", "which are those of a.#_0.bare_0");
        merger.assertEach("SELECT * FROM #.bare ORDER BY id", "1 0", "2 2", "3 2");
        SINKS.forEach(sink -> merger.execute(sink, "DELETE FROM #.bare WHERE id = 1"));
        merger.followRemedies(truncate);

        merger.run("INSERT INTO bare_2 VALUES (1, 2); INSERT INTO bare_0 VALUES (3, 0)");
        Map<String, String> collision =
                merger.awaitStop("ShardKeysCollide", "A row of a.#_0.bare_0 has the key of a row of a.#_0.bare_2");
        merger.assertEach("SELECT * FROM #.bare ORDER BY id", "1 2", "2 2", "3 2");
        assertThat(worker.log()).contains("collides in shop.bare is (id=3)");
        assertThat(collision.values()).noneMatch(message -> message.contains("id=3"));

        merger.run("SET sql_log_bin = 0; DELETE FROM bare_2 WHERE id = 3");
        SINKS.forEach(sink -> merger.execute(sink, "DELETE FROM #.bare WHERE id = 3"));
        merger.awaitRunning();
        merger.awaitEqual("bare");
    }

    @Test
    void shardsThatDivergeStopBeforeTheStatementUntilTheTargetSuitsBoth() {
        merger.run("""
                CREATE TABLE odd_0 (id INT PRIMARY KEY); CREATE TABLE odd_1 LIKE odd_0;
                ALTER TABLE odd_0 ADD c INT; INSERT INTO odd_0 VALUES (1, 5); INSERT INTO odd_1 VALUES (1);
                ALTER TABLE odd_1 ADD c VARCHAR(20) DEFAULT 'x'; INSERT INTO odd_1 VALUES (2, 'y')""");
        Map<String, String> stops =
                merger.awaitStop("ShardsDiverged", "c is int in a.#_0.odd_0 and varchar(20) in a.#_0.odd_1");
        merger.assertEach("SELECT id, c FROM #.odd ORDER BY origin", "1 5", "1 null");
        merger.execute("mysql", "ALTER TABLE #.odd MODIFY c VARCHAR(20)");
        merger.execute("postgresql", "ALTER TABLE #.odd ALTER c TYPE varchar(20)");
        merger.followRemedies(stops);
        merger.awaitEqual("odd");
    }
}
