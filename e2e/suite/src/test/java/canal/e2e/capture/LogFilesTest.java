package canal.e2e.capture;

import static canal.api.WorkerReport.Outcome.DONE;
import static canal.e2e.capture.Servers.insert;
import static canal.e2e.capture.Servers.schema;
import static canal.e2e.capture.Specs.operate;
import static canal.e2e.capture.Specs.place;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.snapshot.Copies;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Logs whose files are encrypted, or change their names. */
@Tag("server")
@Tag("slow")
class LogFilesTest {
    @ParameterizedTest
    @EnumSource(names = {"MARIADB_10_11", "MYSQL_8_0"})
    void anEncryptedLogGivesALargeTransactionARestartAndACopy(Flavor flavor) {
        try (MysqlServer server = MysqlServer.start(MysqlOptions.of(flavor).withEncryptedBinlog());
                Worker worker = Worker.streaming(schema(server, "shop"))) {
            server.execute(
                    "USE shop",
                    "FLUSH BINARY LOGS",
                    "INSERT INTO t SELECT n, REPEAT('x', 100000) FROM " + Copies.numbers(400) + " ORDER BY n");
            assertThat(Printed.rows(worker, server)).isEqualTo(inserts(IntStream.range(0, 400)));

            worker.restart();
            server.execute("TRUNCATE shop.t");
            insert(server, "shop", 400);
            assertThat(Printed.rows(worker, server)).isEqualTo(inserts(IntStream.rangeClosed(0, 400)));

            try (Worker copying = Worker.start(Copies.initial(worker.manifest()))) {
                Copies.awaitComplete(copying);
                assertThat(Printed.rows(copying, server)).containsExactly("INSERT 400");
            }
        }
    }

    @ParameterizedTest
    @MethodSource(Servers.SHARE)
    void aNewBaseNameLosesNothingThoughItsNumbersBeginAgain(Flavor flavor) {
        try (MysqlServer server = MysqlServer.start(flavor);
                Worker worker = Worker.streaming(schema(server, "shop"))) {
            server.execute("FLUSH BINARY LOGS", "FLUSH BINARY LOGS");
            MysqlServer.Position beforeOne = server.position();
            insert(server, "shop", 1);

            server.restartWith("--log-bin=other-bin", "--log-bin-index=binlog.index");
            assertThat(server.position().file()).startsWith("other-bin.");
            server.execute("ALTER TABLE shop.t DROP pad, ADD note INT");
            insert(server, "shop", 2);
            List<String> both = List.of("{id:1,pad:null}", "{id:2,note:null}");
            assertThat(Printed.data(worker, server)).isEqualTo(both);

            assertThat(operate(worker, "again", "moveCursor", place(beforeOne)).outcome())
                    .isEqualTo(DONE);
            assertThat(Printed.data(worker, server)).hasSize(4).endsWith(both.getFirst(), both.getLast());

            worker.restart(Copies.backfill(worker.manifest(), "all", "shop\\.t"));
            Copies.awaitComplete(worker);
            assertThat(Printed.data(worker, server)).hasSize(6).endsWith("{id:1,note:null}", "{id:2,note:null}");

            try (Worker late = Worker.start(Manifest.of("late", server).with("sources/0/start/from", "Earliest"))) {
                assertThat(Printed.data(late, server)).isEqualTo(both);
            }
        }
    }

    private static List<String> inserts(IntStream ids) {
        return ids.mapToObj(id -> "INSERT " + id).toList();
    }
}
