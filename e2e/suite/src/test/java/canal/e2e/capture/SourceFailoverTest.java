package canal.e2e.capture;

import static canal.e2e.capture.Servers.insert;
import static canal.e2e.capture.Servers.schema;
import static canal.e2e.capture.Specs.withStandby;
import static canal.e2e.sink.Sources.awaitProblem;
import static org.assertj.core.api.Assertions.assertThat;

import canal.api.WorkerReport;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.e2e.sink.kafka.Topic;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.Ports;
import canal.testbed.ReplicatedPair;
import canal.testbed.Scratch;
import canal.testbed.broker.KafkaServer;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("server")
@Tag("slow")
class SourceFailoverTest {
    @ParameterizedTest
    @MethodSource(Servers.SHARE)
    void byGtidNothingIsLostOrRepeatedAndRowsKeepTheirColumns(Flavor flavor) {
        try (var pair = ReplicatedPair.start(MysqlOptions.of(flavor));
                Worker worker = Worker.streaming(withStandby(schema(pair.primary(), "shop"), 0, pair.replica()))) {
            insert(pair.primary(), "shop", 1);
            Printed.awaitEnd(worker, pair.primary());
            worker.terminate();
            // These reach the replica and not the worker, and the server's present tables cannot tell their columns.
            insert(pair.primary(), "shop", 2);
            pair.primary().execute("ALTER TABLE shop.t DROP pad, ADD note INT");
            pair.awaitReplica();
            pair.promote();
            insert(pair.replica(), "shop", 3);
            worker.restart();

            assertThat(Printed.data(worker, pair.replica()))
                    .containsExactly("{id:1,pad:null}", "{id:2,pad:null}", "{id:3,note:null}");
            WorkerReport.Source source = worker.awaitStreaming().sources().getFirst();
            assertThat(source.address()).endsWith(":" + pair.replica().port());
            assertThat(source.lastFailover().message()).contains("by GTID");
            assertThat(source.lastFailover().rewindSeconds()).isNull();

            pair.primary().restart();
            insert(pair.replica(), "shop", 4);
            worker.restart();
            assertThat(Printed.rows(worker, pair.replica()))
                    .containsExactly("INSERT 1", "INSERT 2", "INSERT 3", "INSERT 4");
        }
    }

    @Test
    void withNoGtidsItGoesBackByTimeAndSaysHowFar() {
        try (var pair = ReplicatedPair.start(MysqlOptions.of(Flavor.MYSQL_5_7).withGtids(false));
                Worker worker = Worker.streaming(withStandby(schema(pair.primary(), "shop"), 0, pair.replica())
                        .with("sources/0/failover/rewindSeconds", 1))) {
            insert(pair.primary(), "shop", 1);
            pair.primary().execute("DO SLEEP(2.1)");
            insert(pair.primary(), "shop", 2);
            Printed.awaitEnd(worker, pair.primary());
            pair.awaitReplica();
            pair.promote();
            insert(pair.replica(), "shop", 3);

            assertThat(Printed.rows(worker, pair.replica()))
                    .containsExactly("INSERT 1", "INSERT 2", "INSERT 2", "INSERT 3");
            assertThat(worker.awaitStreaming()
                            .sources()
                            .getFirst()
                            .lastFailover()
                            .rewindSeconds())
                    .isEqualTo(1);
        }
    }

    /** MariaDB gives the number of the transaction that it lacks to its own next one. */
    @ParameterizedTest
    @CsvSource({"MYSQL_5_7, true", "MYSQL_5_7, false", "MARIADB_10_11, true"})
    void aStandbyThatLacksWhatWasDeliveredIsRefusedUntilThatIsAccepted(Flavor flavor, boolean gtids) {
        try (var pair = ReplicatedPair.start(MysqlOptions.of(flavor).withGtids(gtids));
                Worker worker = Worker.streaming(withStandby(schema(pair.primary(), "shop"), 0, pair.replica())
                        .with("sources/0/failover/rewindSeconds", 0))) {
            pair.awaitReplica();
            pair.stopReplication();
            pair.primary().execute("DO SLEEP(1.1)");
            insert(pair.primary(), "shop", 1);
            Printed.awaitEnd(worker, pair.primary());
            pair.promote();
            insert(pair.replica(), "shop", 2);

            String message = awaitProblem(worker, "TransactionsMissing");
            assertThat(Printed.rows(worker)).containsExactly("INSERT 1");

            String consent = message.replaceFirst(".*acceptMissing to \"(.+)\"\\.", "$1");
            worker.restart(worker.manifest().with("sources/0/failover/acceptMissing", consent));
            assertThat(Printed.rows(worker, pair.replica())).containsExactly("INSERT 1", "INSERT 2");
        }
    }

    @Test
    void anotherServerAtTheSourcesAddressTakesOverAndEachClientKeepsItsPlace() {
        try (var pair = ReplicatedPair.start(MysqlOptions.of(Flavor.MYSQL_5_7));
                Worker worker = Worker.streaming(schema(pair.primary(), "shop").withTcp(Ports.free()))) {
            try (StockClient slow = StockClient.withId(worker, 1);
                    StockClient fast = StockClient.withId(worker, 2)) {
                insert(pair.primary(), "shop", 1);
                slow.takeRows(1);
                insert(pair.primary(), "shop", 2);
                fast.takeRows(2);
            }
            pair.awaitReplica();
            pair.promote();
            insert(pair.replica(), "shop", 3);
            worker.restart(
                    worker.manifest().with("sources/0/port", pair.replica().port()));
            worker.awaitStreaming();

            try (StockClient slow = StockClient.withId(worker, 1);
                    StockClient fast = StockClient.withId(worker, 2)) {
                assertThat(slow.takeRows(2)).map(row -> row.get("id")).containsExactly("2", "3");
                assertThat(fast.takeRows(1)).map(row -> row.get("id")).containsExactly("3");
            }
        }
    }

    @Test
    void kafkaGetsEachChangeOnceThoughItsBookmarkIsAheadOfTheCheckpoint() {
        Topic topic = Topic.create(KafkaServer.shared(), "once_promoted", 1);
        try (var pair = ReplicatedPair.start(MysqlOptions.of(Flavor.MYSQL_5_7));
                var scratch = new Scratch("checkpoint");
                Worker worker = Worker.streaming(
                        topic.addressedBy(withStandby(schema(pair.primary(), "shop"), 0, pair.replica()))
                                .with("sink/kafka/exactlyOnce", true))) {
            scratch.run(List.of("cp", "-R", worker.stateFolder().toString(), "old"));
            insert(pair.primary(), "shop", 1);
            Printed.awaitEnd(worker, pair.primary());
            worker.kill();
            scratch.run(List.of("rm", "-r", worker.stateFolder().toString()));
            scratch.run(List.of("mv", "old", worker.stateFolder().toString()));
            pair.awaitReplica();
            pair.promote();
            insert(pair.replica(), "shop", 2);
            worker.restart();
            Printed.awaitEnd(worker, pair.replica());
        }

        assertThat(topic.texts())
                .map(text -> Printed.parse(text).at("/data/0/id").asInt())
                .containsExactly(1, 2);
    }
}
