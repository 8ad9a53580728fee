package canal.bench;

import static org.awaitility.Awaitility.await;

import com.alibaba.otter.canal.client.CanalConnector;
import com.alibaba.otter.canal.protocol.CanalEntry.Entry;
import com.alibaba.otter.canal.protocol.CanalEntry.EntryType;
import com.alibaba.otter.canal.protocol.CanalEntry.RowChange;
import com.alibaba.otter.canal.protocol.Message;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Measures the time from sending a one-row transaction to its arrival at a stock client that polls in a loop. */
final class Latency {
    private static final int PER_SECOND = 1000;
    private static final int SECONDS = 15;
    private static final Duration LIMIT = Duration.ofMinutes(5);

    private final int transactions;
    private final Map<Reader, List<Run>> runs = new EnumMap<>(Reader.class);

    private record Run(double medianMillis, double p99Millis) {}

    Latency(double size) {
        transactions = Math.max(PER_SECOND, (int) (PER_SECOND * SECONDS * size));
    }

    void measure(Reader reader) throws IOException, SQLException {
        try (var idle = Backlog.prepare(Workload.BULK, 0);
                TcpServer server = reader.serve(idle)) {
            var client = TcpConsumer.connector(server.port());
            await().atMost(LIMIT).until(() -> TcpConsumer.subscribes(client));
            // The backlog's one row shows that the reader is streaming.
            receive(client, -1, 1);

            var writer = new FutureTask<>(() -> write(idle));
            var writing = Thread.ofPlatform().daemon().start(writer);
            long[] arrived = receive(client, 0, transactions);
            await().atMost(LIMIT).until(() -> !writing.isAlive());
            long[] sent = writer.resultNow();
            client.disconnect();

            // The first third is left to the compilers.
            double[] millis = IntStream.range(transactions / 3, transactions)
                    .mapToDouble(id -> (arrived[id] - sent[id]) / 1e6)
                    .sorted()
                    .toArray();
            var run = new Run(Results.median(millis), millis[millis.length * 99 / 100]);
            System.err.printf("  %-28s p99 %.2f ms%n", reader.label(), run.p99Millis());
            runs.computeIfAbsent(reader, _ -> new ArrayList<>()).add(run);
        }
    }

    String table() {
        var table = new StringBuilder("""
                %d transactions, %d a second

                | Reader | p50, ms | p99, ms | Lowest to highest p99 |
                |---|--:|--:|--:|
                """.formatted(transactions, PER_SECOND));
        runs.forEach((reader, all) -> {
            double[] tails = sorted(all, Run::p99Millis);
            table.append(String.format(
                    Locale.ROOT,
                    "| %s | %.2f | %.2f | %.2f to %.2f |%n",
                    reader.label(),
                    Results.median(sorted(all, Run::medianMillis)),
                    Results.median(tails),
                    tails[0],
                    tails[tails.length - 1]));
        });
        return table.toString();
    }

    private long[] write(Backlog backlog) throws SQLException {
        long[] sent = new long[transactions];
        try (Connection connection = backlog.server().connect();
                Statement statement = connection.createStatement()) {
            long start = System.nanoTime();
            for (int id = 0; id < transactions; id++) {
                LockSupport.parkNanos(start + id * (1_000_000_000L / PER_SECOND) - System.nanoTime());
                sent[id] = System.nanoTime();
                statement.execute("INSERT INTO %s.t VALUES (%d, 0, '', '')".formatted(Changes.CAPTURED, id));
            }
        }
        return sent;
    }

    /** When each row arrived. They must have consecutive ids. */
    private static long[] receive(CanalConnector client, int firstId, int count) throws IOException {
        long[] arrived = new long[count];
        long start = System.nanoTime();
        for (int received = 0; received < count; ) {
            Message batch = client.getWithoutAck(1000);
            long now = System.nanoTime();
            if (now - start > LIMIT.toNanos()) {
                throw new IllegalStateException("Only %d of %d rows arrived".formatted(received, count));
            }
            for (Entry entry : batch.getEntries()) {
                if (entry.getEntryType() == EntryType.ROWDATA) {
                    String id = RowChange.parseFrom(entry.getStoreValue())
                            .getRowDatas(0)
                            .getAfterColumns(0)
                            .getValue();
                    if (Integer.parseInt(id) != firstId + received) {
                        throw new IllegalStateException(
                                "Row %s arrived in place of %d".formatted(id, firstId + received));
                    }
                    arrived[received++] = now;
                }
            }
            if (batch.getId() != -1) {
                client.ack(batch.getId());
            }
        }
        return arrived;
    }

    private static double[] sorted(List<Run> runs, ToDoubleFunction<Run> figure) {
        return runs.stream().mapToDouble(figure).sorted().toArray();
    }
}
