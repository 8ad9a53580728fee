package canal.e2e.capture;

import static canal.e2e.capture.Servers.insert;
import static canal.e2e.capture.Servers.schema;
import static canal.e2e.capture.Specs.group;
import static canal.e2e.capture.Specs.operate;
import static canal.e2e.capture.Specs.withStandby;
import static org.assertj.core.api.Assertions.assertThat;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Received;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import canal.testbed.ReplicatedPair;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class GroupTest {
    private static final int ROWS = 5;

    @Test
    void threeShardsMergeInWholeTransactionsThroughAFailoverAndAWorkersRestart() {
        try (var a = ReplicatedPair.start(MysqlOptions.of(Flavor.MYSQL_5_7));
                MysqlServer b = MysqlServer.start(Flavor.MARIADB_10_11)) {
            MysqlServer c = MysqlServer.shared(Flavor.MYSQL_8_4);
            List<MysqlServer> shards = List.of(a.primary(), b, c);
            shards.forEach(shard -> schema(shard, "shard"));
            c.execute("ALTER TABLE shard.t CHANGE pad own INT");
            Manifest manifest = withStandby(group(Manifest.of("orders", c), shards), 0, a.replica())
                    .including("shard\\.t")
                    .withTcp(Ports.free());
            try (Worker worker = Worker.streaming(manifest);
                    StockClient client = StockClient.persistent(List.of(worker.address()), "orders", "", "")
                            .subscribe("")) {
                writeAtOnce(shards, 0);
                a.awaitReplica();
                var received = new ArrayList<>(takeTransactions(client, 3 * 40));
                a.promote();
                shards = List.of(a.replica(), b, c);
                writeAtOnce(shards, 40);
                worker.awaitReport(
                        "fail over",
                        report -> report.streaming()
                                && report.sources().getFirst().lastFailover() != null);
                worker.restart();
                received.addAll(takeTransactions(client, 3 * 40));

                assertWhole(received);
                for (int shard = 0; shard < 3; shard++) {
                    int first = shard * 1000;
                    List<Received.Row> rows = Received.rowsOf(received).stream()
                            .filter(row -> id(row) / 1000 == first / 1000)
                            .toList();
                    assertThat(rows)
                            .map(GroupTest::id)
                            .isEqualTo(IntStream.range(first, first + 80 * ROWS)
                                    .boxed()
                                    .toList());
                    assertThat(rows.getLast().after()).containsOnlyKeys("id", shard == 2 ? "own" : "pad");
                }
            }
        }
    }

    @Test
    void byCommitTimeABacklogIsSortedAndNeitherAnIdleNorADroppedSourceHoldsItUp() {
        List<MysqlServer> shards = Stream.of(Flavor.MYSQL_8_4, Flavor.MARIADB_10_11, Flavor.MYSQL_5_7)
                .map(MysqlServer::shared)
                .toList();
        shards.forEach(shard -> schema(shard, "timed"));
        Manifest manifest =
                Manifest.of("orders", shards.getFirst()).including("timed\\.t").with("ordering", "CommitTime");
        try (Worker worker = Worker.streaming(group(manifest, shards))) {
            worker.terminate();
            long now = Instant.now().getEpochSecond();
            for (int id = 1; id <= 9; id++) {
                shards.get(id % 3 % 2)
                        .execute("SET timestamp = " + (now + id), "INSERT INTO timed.t (id) VALUES (" + id + ")");
            }
            worker.restart();
            worker.awaitOutput("all rows", _ -> Printed.rows(worker).size() >= 9);
            assertThat(Printed.rows(worker))
                    .isEqualTo(IntStream.rangeClosed(1, 9)
                            .mapToObj(id -> "INSERT " + id)
                            .toList());

            worker.restart(group(manifest, shards.subList(0, 2)));
            assertThat(worker.awaitProblem().message()).contains("source named c", "dropSource");
            assertThat(operate(worker, "two-are-enough", "dropSource", Map.of("name", "c"))
                            .outcome())
                    .isEqualTo(WorkerReport.Outcome.DONE);
            insert(shards.get(2), "timed", 10);

            worker.restart(group(worker.manifest(), shards));
            worker.awaitStreaming();
            insert(shards.get(2), "timed", 11);
            worker.awaitOutput("the new source's row", _ -> Printed.rows(worker).size() > 9);
            assertThat(Printed.rows(worker)).hasSize(10).endsWith("INSERT 11");
        }
    }

    private static void writeAtOnce(List<MysqlServer> shards, int done) {
        IntStream.range(0, shards.size()).parallel().forEach(shard -> {
            var statements = new ArrayList<String>();
            for (int row = done * ROWS; row < (done + 40) * ROWS; row++) {
                statements.add((row % ROWS == 0 ? "BEGIN; " : "")
                        + "INSERT INTO shard.t (id) VALUES (" + (shard * 1000 + row) + ")"
                        + (row % ROWS == ROWS - 1 ? "; COMMIT" : ""));
            }
            shards.get(shard).execute(statements.toArray(String[]::new));
        });
    }

    private static List<Received> takeTransactions(StockClient client, int count) {
        return client.takeUntil(
                entries -> entries.stream().filter(Received::isEnd).count() >= count);
    }

    private static void assertWhole(List<Received> received) {
        var open = new ArrayList<Integer>();
        for (Received entry : received) {
            entry.rows().forEach(row -> open.add(id(row)));
            if (entry.isEnd()) {
                assertThat(open)
                        .isEqualTo(IntStream.range(open.getFirst(), open.getFirst() + ROWS)
                                .boxed()
                                .toList());
                open.clear();
            }
        }
    }

    private static int id(Received.Row row) {
        return Integer.parseInt(row.get("id"));
    }
}
