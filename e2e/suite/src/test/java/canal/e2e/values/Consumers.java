package canal.e2e.values;

import canal.e2e.Manifest;
import canal.e2e.Received;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import java.util.List;
import java.util.UUID;

/** Two workers on one server, which show the same changes as entries and as flat messages. */
final class Consumers implements AutoCloseable {
    private final MysqlServer server;
    private final Worker tcp;
    private final Worker stdout;
    private final StockClient client;
    private int linesTaken;

    /** @param manifest with the stdout sink */
    Consumers(MysqlServer server, Manifest manifest) {
        this.server = server;
        server.execute("CREATE DATABASE IF NOT EXISTS marks");
        tcp = Worker.start(manifest.withTcp(Ports.free()));
        stdout = Worker.start(manifest);
        tcp.awaitStreaming();
        stdout.awaitStreaming();
        client = StockClient.subscribed(tcp);
    }

    record Delivery(List<Received> entries, List<String> lines) {}

    /** All that was logged since the last call. Its end is marked by a statement, which is left out. */
    Delivery take() {
        String mark = "m" + UUID.randomUUID().toString().replace("-", "");
        server.execute("CREATE TABLE marks." + mark + " (n INT) ENGINE=MEMORY");
        List<Received> entries = client.takeUntil(taken -> {
            tcp.report().map(report -> report.problem()).ifPresent(problem -> {
                throw new AssertionError(problem.message());
            });
            return !taken.isEmpty() && taken.getLast().table().equals("marks." + mark);
        });
        List<String> lines = stdout.awaitOutput(
                "the mark", output -> !output.isEmpty() && output.getLast().contains(mark));
        var delivery =
                new Delivery(entries.subList(0, entries.size() - 1), lines.subList(linesTaken, lines.size() - 1));
        linesTaken = lines.size();
        return delivery;
    }

    @Override
    public void close() {
        try (tcp;
                stdout) {
            client.close();
        }
    }
}
