package canal.worker.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.worker.state.file.FileElection;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("server")
class StalledConsumerTest {
    @AutoClose
    private static final MysqlServer SERVER = MysqlServer.start(Flavor.MARIADB_10_11);

    @TempDir
    Path folder;

    @Test
    void theSourceCanPurgeTheFileThatWasBeingRead() {
        create("purged");
        try (var worker = start("purged", "sources: [%s]".formatted(source("name: main")))) {
            insert("purged", 1, 400);
            SERVER.execute("FLUSH BINARY LOGS");

            awaitLettingGo(worker);

            await().atMost(Duration.ofMinutes(1)).until(() -> {
                SERVER.execute(
                        "FLUSH ENGINE LOGS",
                        "PURGE BINARY LOGS TO '" + SERVER.position().file() + "'");
                return SERVER.rows("SHOW BINARY LOGS").size() == 1;
            });
        }
    }

    @Test
    void aTransactionThatIsReadTwiceGoesOnWhereItStoppedAlsoWithSemiSync() {
        create("large");
        SERVER.execute("SET GLOBAL rpl_semi_sync_master_timeout = 100, GLOBAL rpl_semi_sync_master_enabled = ON");
        try (var worker = start("large", "sources: [%s]".formatted(source("semiSync: true")))) {
            insert("large", 1, 400);

            assertThat(consumeWithStalls(worker, 400)).isEqualTo(ids(1, 400));
        } finally {
            SERVER.execute("SET GLOBAL rpl_semi_sync_master_enabled = OFF");
        }
    }

    @Test
    void aGroupGoesOnWhereItStopped() {
        MysqlServer other = MysqlServer.shared(Flavor.MYSQL_8_4);
        create("stalled_group");
        other.execute("CREATE DATABASE stalled_group", "CREATE TABLE stalled_group.t (id INT PRIMARY KEY)");
        String sources = "sources: [%s, %s]".formatted(source("name: a"), LocalWorker.source(other.port(), "name: b"));
        try (var worker = start("stalled_group", sources)) {
            insert("stalled_group", 1, 150);
            awaitLettingGo(worker);
            other.execute("INSERT INTO stalled_group.t VALUES (151)");

            assertThat(consumeWithStalls(worker, 151)).isEqualTo(ids(1, 151));
        }
    }

    @Test
    void aCopyGoesOnWhereItStopped() {
        create("copied");
        insert("copied", 1, 150);
        try (var worker = start("copied", "snapshot: {mode: Initial}, sources: [%s]".formatted(source("name: main")))) {
            assertThat(consumeWithStalls(worker, 150)).isEqualTo(ids(1, 150));
        }
    }

    private static List<Integer> consumeWithStalls(LocalWorker worker, int lastId) {
        var ids = new ArrayList<Integer>();
        for (int stall = 0; stall < 2; stall++) {
            awaitLettingGo(worker);
            long put = entriesPut(worker.health());
            ids.addAll(worker.consume());
            worker.awaitHealth(health -> entriesPut(health) > put);
        }
        ids.addAll(worker.consumeThrough(lastId));
        return ids;
    }

    /** The status is that of a stream which flows, as it is while the connection is open. */
    private static void awaitLettingGo(LocalWorker worker) {
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            assertThat(worker.health().streaming()).isTrue();
            // An idle dump notices that its client has gone when it next writes.
            SERVER.execute("CREATE OR REPLACE DATABASE unwatched");
            return SERVER.value("SELECT COUNT(*) FROM information_schema.processlist WHERE command = 'Binlog Dump'")
                    .equals("0");
        });
        assertThat(worker.health().streaming()).isTrue();
    }

    private static long entriesPut(WorkerHealth health) {
        return health.traffic().orElseThrow().statistics().put().entries();
    }

    private LocalWorker start(String schema, String spec) {
        var worker = new LocalWorker(
                "bufferMiB: 1, tables: {include: ['%s\\.t']}, %s".formatted(schema, spec), new FileElection(folder));
        worker.awaitHealth(WorkerHealth::streaming);
        return worker;
    }

    private static String source(String more) {
        return LocalWorker.source(SERVER.port(), more);
    }

    private static void create(String schema) {
        SERVER.execute("CREATE DATABASE " + schema, "CREATE TABLE " + schema + ".t (id INT PRIMARY KEY, pad LONGTEXT)");
    }

    /** One transaction, with 100 KB to a row. */
    private static void insert(String schema, int first, int last) {
        SERVER.execute("INSERT INTO %1$s.t SELECT seq, REPEAT('x', 100000) FROM %1$s.seq_%2$d_to_%3$d"
                .formatted(schema, first, last));
    }

    private static List<Integer> ids(int first, int last) {
        return IntStream.rangeClosed(first, last).boxed().toList();
    }
}
