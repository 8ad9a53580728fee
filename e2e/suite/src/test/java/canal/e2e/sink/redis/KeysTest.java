package canal.e2e.sink.redis;

import static canal.e2e.sink.Sources.MYSQL;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Worker;
import canal.e2e.snapshot.Copies;
import canal.testbed.RedisServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.resps.StreamEntry;

/** One worker with many rules. Each test has tables of its own, whose names choose the rules. */
@Tag("server")
class KeysTest {
    private static final String SCHEMA = "redis_keys";
    private static final String MINIMAL = "SET binlog_row_image = MINIMAL";

    private static RedisServer redis;
    private static Jedis client;
    private static Worker worker;

    @BeforeAll
    static void start() {
        redis = new RedisServer("127.0.0.1");
        client = redis.connect();
        MYSQL.execute("DROP DATABASE IF EXISTS redis_keys_gone");
        worker = Worker.streaming(Scene.capturing(
                        SCHEMA,
                        redis,
                        List.of(
                                rule("h_.*", "Hash", "{@table}:{@key}"),
                                rule("h_.*", "Json", "j:{@table}:{@key}"),
                                rule("h_owned", "Hash", "owned:{{{owner}}}:{id}"),
                                rule("h_users", "Json", "email:{email}"),
                                rule("pairs", "Hash", "pair[{a}-{b}]*"),
                                rule("d_.*", "Delete", "{@table}:{id}"),
                                rule("d_.*", "Delete", "{@table}:of:{parent}"),
                                Map.of("tables", ".*\\.brief", "key", "brief:{id}", "expireSeconds", 500),
                                Map.of(
                                        "tables",
                                        ".*\\.brief",
                                        "key",
                                        "jbrief:{id}",
                                        "mode",
                                        "Json",
                                        "expireSeconds",
                                        500),
                                Map.of("tables", ".*\\.log", "mode", "Stream", "maxLength", 150)))
                .including("redis_keys(_gone)?\\..*"));
    }

    @AfterAll
    static void stop() {
        try (var _ = redis;
                var _ = client) {
            worker.close();
        }
    }

    @Test
    void aRowMovesWithAnyColumnOfItsKeyAndLosesTheFieldOfANull() {
        apply(
                "CREATE TABLE h_owned (id INT PRIMARY KEY, owner VARCHAR(9), note TEXT)",
                "INSERT INTO h_owned VALUES (1, 'ann', 'a'), (2, 'bob', 'b'), (3, NULL, 'c'), (4, 'cy', 'd'), (6, 'di', 'e')",
                "UPDATE h_owned SET owner = 'ANN', note = NULL WHERE id = 1",
                "UPDATE h_owned SET owner = NULL WHERE id = 2",
                MINIMAL,
                "UPDATE h_owned SET owner = 'eve' WHERE id = 4",
                "UPDATE h_owned SET id = 5 WHERE id = 4",
                "DELETE FROM h_owned WHERE id = 6");

        assertThat(held("owned:*"))
                .containsOnly(
                        entry("owned:{ANN}:1", "{id=1, owner=ANN}"),
                        entry("owned:{eve}:5", "{id=5, note=d, owner=eve}"));
        assertThat(held("j:h_owned:*"))
                .hasSize(4)
                .containsEntry("j:h_owned:1", "{\"id\":1,\"owner\":\"ANN\",\"note\":null}");
    }

    @Test
    void aKeyOfAUniqueColumnFollowsThatColumn() {
        apply(
                "CREATE TABLE h_users (id INT PRIMARY KEY, email VARCHAR(20) NOT NULL UNIQUE)",
                "INSERT INTO h_users VALUES (1, 'a@x.org'), (2, 'b@x.org')",
                "UPDATE h_users SET email = 'c@x.org' WHERE id = 1",
                "UPDATE h_users SET id = 3 WHERE id = 1",
                MINIMAL,
                "UPDATE h_users SET email = 'a@x.org' WHERE id = 2");

        assertThat(held("email:*"))
                .containsOnly(
                        entry("email:a@x.org", "{\"id\":2,\"email\":\"a@x.org\"}"),
                        entry("email:c@x.org", "{\"id\":3,\"email\":\"c@x.org\"}"));
    }

    @Test
    void valuesStayTextInAKeyAndTruncateTakesOnlyTheTablesOwnKeys() {
        client.hset("pair[x-00]!", "foreign", "1");
        client.hset("pair[x-zz]*", "foreign", "1");
        client.sadd("pair[x-ff]*", "foreign");
        apply(
                "CREATE TABLE pairs (a VARCHAR(20), b VARBINARY(4), PRIMARY KEY (a, b))",
                "INSERT INTO pairs VALUES ('a-61', ''), ('a', 'a'), ('*', 0x00), ('{t}:%', 0xff), ('two\\r\\n', '')");
        assertThat(held("pair*").keySet())
                .containsExactlyInAnyOrder(
                        "pair[a%2D61-]*",
                        "pair[a-61]*",
                        "pair[*-00]*",
                        "pair[%7Bt%7D%3A%25-ff]*",
                        "pair[two%0D%0A-]*",
                        "pair[x-00]!",
                        "pair[x-zz]*",
                        "pair[x-ff]*");

        apply("TRUNCATE pairs");
        assertThat(held("pair*").keySet()).containsExactlyInAnyOrder("pair[x-00]!", "pair[x-zz]*", "pair[x-ff]*");
    }

    @Test
    void ddlLeavesSomebodyElsesKeyThatFitsATextColumnAsItIs() {
        client.hset("h_names:settings", Map.of("name", "My shop", "theme", "dark"));
        client.set("j:h_names:settings", "{\"theme\": \"dark\"}");
        client.set("j:h_names:count", "2");
        Map<String, String> foreign = held("*h_names*");
        apply(
                "CREATE TABLE h_names (name VARCHAR(9) PRIMARY KEY, v INT)",
                "INSERT INTO h_names VALUES ('ann', 1), ('\"é:', 2)",
                "ALTER TABLE h_names RENAME COLUMN name TO nick, DROP v",
                "RENAME TABLE h_names TO h_names_old",
                "CREATE TABLE h_names (name VARCHAR(9) PRIMARY KEY)",
                "INSERT INTO h_names VALUES ('bob'), ('')");
        assertThat(held("*h_names*")).containsAllEntriesOf(foreign).hasSize(3 + 4 + 4);

        apply("TRUNCATE h_names", "DROP TABLE h_names_old");

        assertThat(held("*h_names*")).isEqualTo(foreign);
    }

    @Test
    void aRowOfNullsHasNoHashAndDoesNotStopTheStream() {
        apply(
                "CREATE TABLE h_bag (a INT)",
                "INSERT INTO h_bag VALUES (NULL), (NULL)",
                "UPDATE h_bag SET a = 1 LIMIT 1");

        assertThat(held("h_bag:*").values()).containsExactly("{a=1}");
        assertThat(held("j:h_bag:*").values()).containsExactlyInAnyOrder("{\"a\":1}", "{\"a\":null}");
    }

    @Test
    void droppingATableOrItsDatabaseTakesOnlyItsOwnKeys() {
        List.of("h_gone:count", "h_gone:1:lock", "h_gone:007", "h_gone_too:1")
                .forEach(key -> client.hset(key, "foreign", "1"));
        client.set("d_far:7", "cached");
        apply(
                "CREATE TABLE h_gone (id INT PRIMARY KEY)",
                "INSERT INTO h_gone VALUES (1), (-2)",
                "CREATE DATABASE redis_keys_gone",
                "CREATE TABLE redis_keys_gone.h_far (id INT PRIMARY KEY)",
                "CREATE TABLE redis_keys_gone.d_far (id INT PRIMARY KEY, parent INT)",
                "INSERT INTO redis_keys_gone.h_far VALUES (1)");
        assertThat(held("*h_[fg][ao][rn]*")).hasSize(10);

        apply("DROP TABLE h_gone", "DROP DATABASE redis_keys_gone");
        assertThat(held("*_[fg][ao][rn]*").keySet())
                .containsExactly("h_gone:007", "h_gone:1:lock", "h_gone:count", "h_gone_too:1");
    }

    @Test
    void aMinimalImageChangesAStoredRowAndNeverLeavesAPartOfOne() {
        apply(
                "CREATE TABLE h_minimal (id INT PRIMARY KEY, a TEXT, b DECIMAL(4,2) DEFAULT 1.5, c BLOB, d JSON, e DATETIME(3) DEFAULT '2020-01-02')",
                MINIMAL,
                "INSERT INTO h_minimal (id, a, c, d) VALUES (1, 'é\"', 'x', '{\"k\": [1, \"é\"]}'), (2, 'b', NULL, '\"s\"'), (3, 'c', NULL, NULL)");
        client.del("h_minimal:3", "j:h_minimal:3");
        apply(MINIMAL, "UPDATE h_minimal SET id = id + 10, b = NULL WHERE id = 2", "UPDATE h_minimal SET b = 2");

        assertThat(held("*h_minimal:*"))
                .containsOnly(
                        entry(
                                "h_minimal:1",
                                "{a=é\", b=2.00, c=x, d={\"k\": [1, \"é\"]}, e=2020-01-02T00:00:00.000, id=1}"),
                        entry("h_minimal:12", "{a=b, b=2.00, d=\"s\", e=2020-01-02T00:00:00.000, id=12}"),
                        entry(
                                "j:h_minimal:1",
                                "{\"id\":1,\"a\":\"é\\\"\",\"b\":\"2.00\",\"c\":\"eA==\",\"d\":{\"k\": [1, \"é\"]},\"e\":\"2020-01-02T00:00:00.000\"}"),
                        entry(
                                "j:h_minimal:12",
                                "{\"id\":12,\"a\":\"b\",\"b\":\"2.00\",\"c\":null,\"d\":\"s\",\"e\":\"2020-01-02T00:00:00.000\"}"));
    }

    @Test
    void storedRowsFollowColumnsThatAreAddedRenamedAndDroppedAndTablesThatSwap() {
        apply(
                "CREATE TABLE h_one (id INT PRIMARY KEY, a INT, b INT, c VARCHAR(3))",
                "CREATE TABLE h_two (id INT PRIMARY KEY, z INT)",
                "INSERT INTO h_one VALUES (1, 2, 3, 'c')",
                "INSERT INTO h_two VALUES (1, 8), (2, 9)",
                "ALTER TABLE h_one RENAME COLUMN id TO no, CHANGE a x BIGINT, DROP b, MODIFY c TEXT, ADD d CHAR(1) DEFAULT 'd', ADD e INT",
                "RENAME TABLE h_one TO spare, h_two TO h_one, spare TO h_two");

        assertThat(held("*h_[ot][nw][eo]:*"))
                .containsOnly(
                        entry("h_two:1", "{c=c, d=d, no=1, x=2}"),
                        entry("j:h_two:1", "{\"no\":1,\"x\":2,\"c\":\"c\",\"d\":\"d\",\"e\":null}"),
                        entry("h_one:1", "{id=1, z=8}"),
                        entry("h_one:2", "{id=2, z=9}"),
                        entry("j:h_one:1", "{\"id\":1,\"z\":8}"),
                        entry("j:h_one:2", "{\"id\":2,\"z\":9}"));
        assertThat(worker.log()).doesNotContain("Keys of redis_keys.h_one", "Keys of redis_keys.h_two");
    }

    @Test
    void aTableWhoseValuesDdlChangesIsCopiedAgain() {
        apply(
                "CREATE TABLE h_rounded (id INT PRIMARY KEY, price DECIMAL(5,2))",
                "INSERT INTO h_rounded VALUES (1, 1.26)",
                "ALTER TABLE h_rounded MODIFY price DECIMAL(5,1)");
        assertThat(held("h_rounded:*").values()).doesNotContain("{id=1, price=1.26}");

        await().atMost(Scene.PATIENCE)
                .until(() -> held("h_rounded:*"), Map.of("h_rounded:1", "{id=1, price=1.3}")::equals);
        assertThat(worker.log()).contains("TargetIncomplete");
        worker.awaitReport(
                "end the warning", report -> !report.warnings().toString().contains("TargetIncomplete"));
    }

    @Test
    void cascadesReachStoredRowsAndAnApplicationsKeys() {
        apply(
                "CREATE TABLE top (id INT PRIMARY KEY)",
                "CREATE TABLE h_mid (id INT PRIMARY KEY, top INT, FOREIGN KEY (top) REFERENCES top (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "CREATE TABLE h_low (id INT PRIMARY KEY, mid INT, FOREIGN KEY (mid) REFERENCES h_mid (id) ON DELETE SET NULL)",
                "CREATE TABLE d_child (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES top (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "INSERT INTO top VALUES (1), (2), (3)",
                "INSERT INTO h_mid VALUES (10, 1), (20, 2)",
                "INSERT INTO h_low VALUES (100, 10), (200, 20)",
                "INSERT INTO d_child VALUES (5, 1)");
        client.mset(
                "d_child:5", "cached", "d_child:of:1", "cached", "d_child:of:9", "cached", "d_child:of:3", "cached");
        apply(
                "BEGIN",
                "DELETE FROM top WHERE id = 1",
                "INSERT INTO h_mid VALUES (21, 2)",
                "UPDATE top SET id = 9 WHERE id = 2",
                "COMMIT");

        assertThat(held("h_[ml][io][dw]:*"))
                .containsOnly(
                        entry("h_mid:20", "{id=20, top=9}"),
                        entry("h_mid:21", "{id=21, top=9}"),
                        entry("h_low:100", "{id=100}"),
                        entry("h_low:200", "{id=200, mid=20}"));
        assertThat(held("d_child:*")).containsOnlyKeys("d_child:of:3");

        client.keys("canal-operator:*:index:*").forEach(client::del);
        apply("DELETE FROM top WHERE id = 9");
        assertThat(held("*h_mid:*")).isEmpty();
        assertThat(held("j:h_low:200")).containsValue("{\"id\":200,\"mid\":null}");
        assertThat(worker.log()).doesNotContain("Keys of redis_keys.h_mid", "Keys of redis_keys.h_low");
    }

    @Test
    void aChildThatSpellsItsParentDifferentlyIsNotLeftBehind() {
        apply(
                "CREATE TABLE codes (code VARCHAR(9) PRIMARY KEY)",
                "CREATE TABLE h_coded (id INT PRIMARY KEY, code VARCHAR(9), FOREIGN KEY (code) REFERENCES codes (code) ON DELETE CASCADE)",
                "INSERT INTO codes VALUES ('café'), ('tea')",
                "INSERT INTO h_coded VALUES (1, 'CAFE'), (2, 'tea')",
                "DELETE FROM codes WHERE code = 'café'");
        assertThat(held("h_coded:1")).isEmpty();
        await().atMost(Scene.PATIENCE).until(() -> held("h_coded:*").keySet().contains("h_coded:2"));
    }

    @Test
    void anApplicationsKeysGoWithTheOldAndTheNewRow() {
        apply("CREATE TABLE d_cached (id INT PRIMARY KEY, parent INT)", "INSERT INTO d_cached VALUES (1, 1), (2, 5)");
        List.of("1", "2", "3", "of:1", "of:2", "of:5", "stats").forEach(key -> client.set("d_cached:" + key, "cached"));
        apply("UPDATE d_cached SET id = 3, parent = 2 WHERE id = 1");
        assertThat(held("d_cached:*")).containsOnlyKeys("d_cached:2", "d_cached:of:5", "d_cached:stats");

        apply(MINIMAL, "UPDATE d_cached SET parent = 6 WHERE id = 2");
        assertThat(held("d_cached:*")).containsOnlyKeys("d_cached:stats");

        client.rpush("d_cached:2", "cached");
        apply("TRUNCATE d_cached");
        assertThat(held("d_cached:*")).containsOnlyKeys("d_cached:stats");
    }

    @Test
    void aRowExpiresAlsoAfterAChangeOfOneColumn() {
        apply(
                "CREATE TABLE brief (id INT PRIMARY KEY, a INT, b INT)",
                "INSERT INTO brief VALUES (1, 1, 1), (2, 2, 2)",
                MINIMAL,
                "UPDATE brief SET a = 3 WHERE id = 2");

        assertThat(List.of("brief:1", "brief:2", "jbrief:1", "jbrief:2"))
                .allSatisfy(key -> assertThat(client.ttl(key)).isBetween(300L, 500L));
    }

    @Test
    void aStreamGetsEachChangeAndIsTrimmed() {
        apply(
                "CREATE TABLE log (n INT, at DATE)",
                "INSERT INTO log VALUES (1, '2024-02-29')",
                "UPDATE log SET n = 2",
                "DELETE FROM log",
                "TRUNCATE log");
        List<Map<String, String>> entries = client.xrange("redis_keys:log", "-", "+").stream()
                .map(StreamEntry::getFields)
                .toList();

        assertThat(entries)
                .extracting(fields -> fields.get("op"))
                .containsExactly("insert", "update", "delete", "truncate");
        assertThat(entries.get(1))
                .containsOnlyKeys("op", "schema", "table", "position", "time", "before", "after")
                .containsEntry("table", "log")
                .containsEntry("before", "{\"n\":1,\"at\":\"2024-02-29\"}")
                .containsEntry("after", "{\"n\":2,\"at\":\"2024-02-29\"}");

        apply("INSERT INTO log (n) SELECT n FROM " + Copies.numbers(1000));
        assertThat(client.xlen("redis_keys:log")).isBetween(150L, 260L);
    }

    private static Map<String, String> rule(String tables, String mode, String key) {
        return Map.of("tables", ".*\\." + tables, "mode", mode, "key", key);
    }

    private static void apply(String... statements) {
        Scene.apply(worker, SCHEMA, statements);
    }

    private static Map<String, String> held(String pattern) {
        return Scene.held(redis, pattern);
    }
}
