package canal.e2e.capture;

import static canal.api.WorkerReport.Outcome.DONE;
import static canal.api.WorkerReport.Outcome.IGNORED;
import static canal.api.WorkerReport.Outcome.REFUSED;
import static canal.e2e.capture.Servers.insert;
import static canal.e2e.capture.Servers.schema;
import static canal.e2e.capture.Specs.operate;
import static canal.e2e.capture.Specs.place;
import static org.assertj.core.api.Assertions.assertThat;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.e2e.sink.kafka.Topic;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import canal.testbed.broker.KafkaServer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
@Tag("slow")
class OperationsTest {
    private final MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);

    @Test
    void aRewindAcrossAnAlterGivesTheOldColumnsOnceAndOneBeforeTheHistoryIsRefused() {
        Manifest manifest = schema(server, "rewound");
        MysqlServer.Position beforeTheHistory = server.position();
        insert(server, "rewound", 0);
        try (Worker worker = Worker.streaming(manifest)) {
            MysqlServer.Position beforeOne = server.position();
            insert(server, "rewound", 1);
            server.execute("ALTER TABLE rewound.t DROP pad, ADD note LONGTEXT");
            insert(server, "rewound", 2);
            Printed.awaitEnd(worker, server);

            WorkerReport.Operation tooFar = operate(worker, "too-far", "moveCursor", place(beforeTheHistory));
            assertThat(tooFar.outcome()).isEqualTo(REFUSED);
            assertThat(tooFar.message()).contains("could be mislabelled", "rewound.t");

            assertThat(operate(worker, "again", "moveCursor", place(beforeOne)).outcome())
                    .isEqualTo(DONE);
            Printed.awaitEnd(worker, server);
            worker.restart();

            assertThat(Printed.data(worker, server))
                    .containsExactly("{id:1,pad:null}", "{id:2,note:null}", "{id:1,pad:null}", "{id:2,note:null}");
        }
    }

    @Test
    void aMoveForwardFollowsTheDdlThatItPassesAndLatestPassesAll() {
        Manifest manifest = schema(server, "forward")
                .with("operations", List.of(Map.of("name", "stale", "moveCursor", Map.of("to", "Earliest"))));
        try (Worker worker = Worker.streaming(manifest)) {
            assertThat(worker.awaitStreaming().operations())
                    .map(WorkerReport.Operation::outcome)
                    .containsExactly(IGNORED);
            worker.terminate();
            insert(server, "forward", 1);
            server.execute("ALTER TABLE forward.t DROP pad, ADD second INT");
            String gtids = server.value("SELECT @@GLOBAL.gtid_executed");
            insert(server, "forward", 2);
            server.execute("ALTER TABLE forward.t DROP second, ADD third INT");

            assertThat(operate(worker, "on", "moveCursor", Map.of("gtidSet", gtids))
                            .outcome())
                    .isEqualTo(DONE);
            Printed.awaitEnd(worker, server);
            worker.terminate();
            insert(server, "forward", 3);
            assertThat(operate(worker, "now", "moveCursor", Map.of("to", "Latest"))
                            .outcome())
                    .isEqualTo(DONE);
            insert(server, "forward", 4);

            assertThat(Printed.data(worker, server)).containsExactly("{id:2,second:null}", "{id:4,third:null}");
        }
    }

    @Test
    void aRewindIsNotUndoneByKafkasBookmark() {
        Topic topic = Topic.create(KafkaServer.shared(), "once_rewound", 1);
        Manifest manifest = topic.addressedBy(schema(server, "replayed")).with("sink/kafka/exactlyOnce", true);
        try (Worker worker = Worker.streaming(manifest)) {
            server.execute("DO SLEEP(1.1)");
            String before = Instant.ofEpochSecond(Long.parseLong(server.value("SELECT UNIX_TIMESTAMP()")))
                    .toString();
            insert(server, "replayed", 1);
            Printed.awaitEnd(worker, server);

            assertThat(operate(worker, "again", "moveCursor", Map.of("time", before))
                            .outcome())
                    .isEqualTo(DONE);
            Printed.awaitEnd(worker, server);
        }

        assertThat(topic.texts()).hasSize(2);
    }

    @Test
    void aDroppedSubscriberNoLongerHoldsTheOthersUp() {
        try (Worker worker = Worker.streaming(
                schema(server, "abandoned").withTcp(Ports.free()).with("bufferMiB", 1))) {
            StockClient.withId(worker, 1).close();
            StockClient.withId(worker, 2).close();
            for (int id = 1; id <= 20; id++) {
                server.execute("INSERT INTO abandoned.t VALUES (" + id + ", REPEAT('x', 200000))");
            }

            WorkerReport.Operation mistyped = operate(worker, "typo", "dropSubscriber", Map.of("id", "7"));
            assertThat(mistyped.outcome()).isEqualTo(REFUSED);
            assertThat(mistyped.message()).contains("[1, 2]");
            assertThat(operate(worker, "gone", "dropSubscriber", Map.of("id", "1"))
                            .outcome())
                    .isEqualTo(DONE);

            try (StockClient staying = StockClient.withId(worker, 2)) {
                assertThat(staying.takeRows(20)).hasSize(20);
            }
        }
    }
}
