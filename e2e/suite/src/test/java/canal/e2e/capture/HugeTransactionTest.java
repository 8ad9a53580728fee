package canal.e2e.capture;

import static canal.e2e.capture.Servers.schema;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Received;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("long")
class HugeTransactionTest {
    private static final int ROWS = 1000;
    private static final int PAD_BYTES = 4000;
    private static final long MIB = 1 << 20;
    /** The JVM sizes itself as it does in a container of this limit. The test then holds it to the limit. */
    private static final long LIMIT_MIB = 256;

    /** The ordinary one also takes its file past 4 GB. */
    @ParameterizedTest
    @CsvSource({"false, 4400", "true, 2100"})
    void aTransactionOfGigabytesPassesThroughASmallWorkerThatIsKilledMidway(boolean xa, int megabytes)
            throws IOException {
        int rounds = (int) (megabytes * MIB / (2L * ROWS * PAD_BYTES));
        try (MysqlServer server = MysqlServer.start(Flavor.MYSQL_8_4)) {
            Manifest manifest = schema(server, "shop").withTcp(Ports.free());
            server.execute(
                    "ALTER TABLE shop.t ADD round INT NOT NULL DEFAULT 0",
                    "INSERT INTO shop.t (id, pad) WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < %d) SELECT i, REPEAT('x', %d) FROM n"
                            .formatted(ROWS - 1, PAD_BYTES));
            try (Worker worker = Worker.start(manifest, "-Xmx" + LIMIT_MIB / 2 + "m")) {
                worker.awaitStreaming();
                var statements = new ArrayList<>(List.of(xa ? "XA START 'huge'" : "BEGIN"));
                IntStream.range(0, rounds)
                        .forEach(_ -> statements.add("UPDATE shop.t SET round = round + 1 ORDER BY id"));
                statements.addAll(
                        xa ? List.of("XA END 'huge'", "XA PREPARE 'huge'", "XA COMMIT 'huge'") : List.of("COMMIT"));
                server.execute(statements.toArray(String[]::new));
                long total = (long) rounds * ROWS;

                Run first = consume(worker, total / 2);
                worker.kill();
                worker.restart();
                worker.awaitStreaming();
                Run second = consume(worker, total);

                System.out.printf("%d MiB, XA %b: %s, then %s%n", megabytes, xa, first, second);
                assertThat(first.from()).isZero();
                assertThat(second.from())
                        .as("resumes inside the transaction, with no gap")
                        .isBetween(1L, first.to());
                assertThat(second.to()).isEqualTo(total);
                assertThat(second.lastOffset()).isGreaterThan((megabytes - 10) * MIB);
                assertThat(Math.max(first.peakMib(), second.peakMib())).isLessThanOrEqualTo(LIMIT_MIB);
            }
        }
    }

    /** The rows, numbered from 0, that one process delivered with no gap. */
    private record Run(long from, long to, long lastOffset, long peakMib) {}

    private static Run consume(Worker worker, long until) throws IOException {
        long from = -1;
        long next = -1;
        long lastOffset = 0;
        try (StockClient client = StockClient.subscribed(worker)) {
            while (next < until) {
                StockClient.Batch batch = client.next(4000);
                for (Received entry : batch.entries()) {
                    for (Received.Row row : entry.rows()) {
                        long number = (Long.parseLong(row.get("round")) - 1) * ROWS + Long.parseLong(row.get("id"));
                        if (from < 0) {
                            from = number;
                        } else {
                            assertThat(number).isEqualTo(next);
                        }
                        next = number + 1;
                        lastOffset = entry.entry().getHeader().getLogfileOffset();
                    }
                }
                client.ack(batch);
            }
        }
        return new Run(from, next, lastOffset, peakResidentMib(worker));
    }

    private static long peakResidentMib(Worker worker) throws IOException {
        String status =
                Files.readString(Path.of("/proc/" + worker.process().process().pid() + "/status"));
        return Long.parseLong(status.replaceFirst("(?s).*VmHWM:\\s*(\\d+) kB.*", "$1")) / 1024;
    }
}
