package canal.e2e.capture;

import static canal.e2e.capture.Servers.insert;
import static canal.e2e.capture.Servers.schema;
import static org.assertj.core.api.Assertions.assertThat;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("server")
@Tag("slow")
class SourceFaultsTest {
    @ParameterizedTest
    @MethodSource(Servers.SHARE)
    void theStreamGoesOnAfterTheServerRestartsCrashesOrDropsIt(Flavor flavor) {
        try (MysqlServer server = MysqlServer.start(flavor);
                Worker worker = Worker.streaming(schema(server, "shop"))) {
            insert(server, "shop", 1);
            server.stop();
            assertThat(worker.awaitProblem().reason()).isEqualTo("SourceUnreachable");
            server.restart();
            insert(server, "shop", 2);
            server.kill();
            server.restart();
            insert(server, "shop", 3);
            Printed.awaitEnd(worker, server);
            server.execute("KILL "
                    + server.value("SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'"));
            insert(server, "shop", 4);

            assertThat(Printed.rows(worker, server)).containsExactly("INSERT 1", "INSERT 2", "INSERT 3", "INSERT 4");
            assertThat(worker.awaitStreaming().problem()).isNull();
        }
    }

    @Test
    void aSilentServerIsNoticedByItsMissingHeartbeatsAndAnIdleOneIsNot() {
        try (MysqlServer server = MysqlServer.start(Flavor.MYSQL_8_4);
                Worker worker = Worker.streaming(schema(server, "shop").with("sources/0/heartbeatSeconds", 1))) {
            server.execute("DO SLEEP(4)");
            assertThat(worker.log()).doesNotContain("SourceUnreachable");

            server.process().signal("STOP");
            try {
                assertThat(worker.awaitProblem().message()).contains("not even a heartbeat, for 3 seconds");
            } finally {
                server.process().signal("CONT");
            }
            insert(server, "shop", 1);

            assertThat(Printed.rows(worker, server)).containsExactly("INSERT 1");
        }
    }

    /** The event that is tampered with is the table map of the second of three inserts. */
    @ParameterizedTest
    @CsvSource({"19, false, BinlogDamaged", "26, true, BinlogIncident", "99, true, EventUnsupported"})
    void aBadEventStopsTheStreamAfterAllThatCameBeforeItUntilItsTransactionIsSkipped(
            int type, boolean checksumFits, String reason) throws IOException {
        try (MysqlServer server = MysqlServer.start(Flavor.MYSQL_8_4);
                Worker worker = Worker.streaming(schema(server, "shop"))) {
            worker.terminate();
            insert(server, "shop", 1);
            MysqlServer.Position second = server.position();
            insert(server, "shop", 2);
            insert(server, "shop", 3);
            List<String> map = server.rows("SHOW BINLOG EVENTS FROM " + second.offset()).stream()
                    .filter(event -> "Table_map".equals(event.get(2)))
                    .findFirst()
                    .orElseThrow();
            long offset = Long.parseLong(map.get(1));
            try (var file = new RandomAccessFile(
                    server.dataFolder().resolve(second.file()).toFile(), "rw")) {
                byte[] event = new byte[(int) (Long.parseLong(map.get(4)) - offset)];
                file.seek(offset);
                file.readFully(event);
                event[4] = (byte) type;
                var crc = new CRC32();
                crc.update(event, 0, event.length - 4);
                ByteBuffer.wrap(event)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putInt(event.length - 4, (int) crc.getValue() + (checksumFits ? 0 : 1));
                file.seek(offset);
                file.write(event);
            }
            worker.restart();

            WorkerReport.Notice problem = worker.awaitProblem();
            assertThat(problem.reason()).isEqualTo(reason);
            assertThat(problem.message()).contains(second.file() + ":" + offset);
            worker.awaitOutput("the first row", lines -> !lines.isEmpty());
            worker.terminate();
            assertThat(Printed.rows(worker)).containsExactly("INSERT 1");
            assertThat(worker.log()).doesNotContain("\tat ");

            Specs.operate(worker, "past-it", "skipTransaction", Map.of("at", second.file() + ":" + offset));
            assertThat(Printed.rows(worker, server)).containsExactly("INSERT 1", "INSERT 3");
        }
    }

    @Test
    void aRowTooLargeForTheHeapStopsOnlyADestinationThatCapturesIt() {
        MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
        Manifest manifest = schema(server, "huge");
        server.execute("CREATE TABLE huge.blobs (id INT PRIMARY KEY, body LONGBLOB)");
        try (Worker worker = Worker.start(manifest, "-Xmx64m")) {
            worker.awaitStreaming();
            server.execute("INSERT INTO huge.blobs VALUES (1, REPEAT('x', 40000000))");
            insert(server, "huge", 2);
            assertThat(worker.awaitProblem().reason()).isEqualTo("EventTooLarge");

            worker.restart(manifest.with("tables/exclude", List.of("huge.blobs")));
            assertThat(Printed.rows(worker, server)).containsExactly("INSERT 2");
        }
    }

    @Test
    void aChangedChecksumSettingIsFollowedFromFileToFile() {
        try (MysqlServer server = MysqlServer.start(Flavor.MYSQL_8_4);
                Worker worker = Worker.streaming(schema(server, "shop"))) {
            insert(server, "shop", 1);
            server.execute("SET GLOBAL binlog_checksum = NONE");
            insert(server, "shop", 2);
            Printed.awaitEnd(worker, server);
            worker.terminate();
            insert(server, "shop", 3);
            server.execute("SET GLOBAL binlog_checksum = CRC32");
            insert(server, "shop", 4);
            worker.restart();

            assertThat(Printed.rows(worker, server)).containsExactly("INSERT 1", "INSERT 2", "INSERT 3", "INSERT 4");
            assertThat(worker.log()).doesNotContain("ERROR");
        }
    }
}
