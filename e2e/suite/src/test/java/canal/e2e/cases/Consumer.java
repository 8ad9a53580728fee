package canal.e2e.cases;

import static org.assertj.core.api.Assertions.assertThat;

import canal.api.WorkerReport;
import canal.e2e.Received;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.testbed.MysqlServer;
import com.alibaba.otter.canal.protocol.CanalEntry.Column;
import com.alibaba.otter.canal.protocol.CanalEntry.Header;
import com.alibaba.otter.canal.protocol.CanalEntry.RowData;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Canal's own client, which keeps every row that one worker gives it through all of that worker's restarts. */
final class Consumer implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final Worker worker;
    private final List<Change> changes = new ArrayList<>();
    private final List<String> statements = new ArrayList<>();
    private StockClient client;
    private int transactions;
    private String lastPlace = "";
    private boolean mayRepeat;

    /** Takes over the worker, and closes it. */
    Consumer(Worker worker) {
        this.worker = worker;
        connect();
    }

    Worker worker() {
        return worker;
    }

    List<Change> changes() {
        return changes;
    }

    List<String> statements() {
        return statements;
    }

    /** Takes and acknowledges one batch, and tells whether it held anything. */
    boolean take(int size) {
        StockClient.Batch batch = client.poll(size);
        batch.entries().forEach(this::keep);
        client.ack(batch);
        return !batch.entries().isEmpty();
    }

    /** Fails as soon as the worker reports a problem. */
    void takeUntil(int size, BooleanSupplier done) {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!done.getAsBoolean()) {
            if (!take(size)) {
                assertThat(worker.report().map(WorkerReport::problem))
                        .as(worker::log)
                        .isEmpty();
                assertThat(Instant.now()).as(worker::log).isBefore(deadline);
            }
        }
    }

    /** Takes all that a server has logged so far. */
    void catchUp(MysqlServer server) {
        // The end is asked for each time, because MariaDB adds an event of its own some time after a rotation.
        takeUntil(1000, () -> !take(1000) && hasRead(server.position()) && !take(1000));
    }

    /** In order, after which nothing that was acknowledged may come again. */
    void stop() {
        client.poll(1); // An ack has no reply. This one's shows that the last ack has arrived.
        client.close();
        assertThat(worker.terminate()).as(worker::log).isZero();
    }

    /** As kill -9, after which rows may come again. Only those are passed over that are not beyond the last one. */
    void crash() {
        worker.kill();
        client.close();
        mayRepeat = true;
    }

    void resume() {
        worker.restart();
        connect();
    }

    @Override
    public void close() {
        worker.close();
        client.close();
    }

    private void connect() {
        worker.awaitStreaming();
        client = StockClient.subscribed(worker);
    }

    private boolean hasRead(MysqlServer.Position end) {
        return worker.awaitReport("answer", _ -> true).sources().stream()
                .anyMatch(source -> source.position().equals(end.file() + ":" + end.offset()));
    }

    private void keep(Received entry) {
        Header header = entry.entry().getHeader();
        String place = "%s:%012d".formatted(header.getLogfileName(), header.getLogfileOffset());
        mayRepeat &= place.compareTo(lastPlace) <= 0;
        if (mayRepeat) {
            return;
        }
        lastPlace = place;
        transactions += entry.isEnd() ? 1 : 0;
        if (!entry.change().getSql().isEmpty()) {
            statements.add(entry.change().getSql());
        }
        if (entry.change().getRowDatasCount() == 0) {
            return;
        }
        RowData first = entry.change().getRowDatas(0);
        List<Column> columns = Stream.concat(
                        first.getBeforeColumnsList().stream(), first.getAfterColumnsList().stream())
                .toList();
        List<String> key = columns.stream()
                .filter(Column::getIsKey)
                .map(Column::getName)
                .distinct()
                .toList();
        Map<String, String> types = new HashMap<>();
        columns.forEach(column -> types.put(column.getName(), column.getMysqlType()));
        for (Received.Row row : entry.rows()) {
            changes.add(new Change(
                    header.getSchemaName(),
                    header.getTableName(),
                    row.type(),
                    transactions,
                    row.before(),
                    row.after(),
                    key,
                    types));
        }
    }
}
