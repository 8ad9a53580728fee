package canal.bench;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import canal.testbed.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;

/** Copies one full table, with mysqldump and with a worker that is sized as in a container of 256 MiB. */
final class Snapshot implements AutoCloseable {
    private static final int FULL_ROWS = 10_000_000;
    private static final int ROWS_PER_INSERT = 10_000;
    private static final int TCP_BATCH = 1000;

    private enum Copier {
        MYSQLDUMP("mysqldump, to a file"),
        JSON("canal-worker, JSON to a file"),
        TCP("canal-worker, TCP");

        final String label;

        Copier(String label) {
            this.label = label;
        }
    }

    /** @param peakRssMib 0 for mysqldump, which has ended by the time that it could be asked */
    private record Run(double seconds, long peakRssMib) {}

    private final MysqlServer server = MysqlServer.start(Flavor.MYSQL_8_0);
    private final Tally written = new Tally();
    private final TcpConsumer client;
    private final int rows;

    Snapshot(double size, TcpConsumer client) throws SQLException {
        this.client = client;
        this.rows = (int) (FULL_ROWS * size);
        fill();
        // A restart writes out the dirty pages, so that no copy competes with that.
        server.restart();
        try (Connection connection = server.connect();
                Statement statement = connection.createStatement()) {
            statement.setFetchSize(ROWS_PER_INSERT);
            ResultSet row = statement.executeQuery("SELECT id, k, c, pad FROM shop.t ORDER BY id");
            while (row.next()) {
                List<String> values = List.of(row.getString(1), row.getString(2), row.getString(3), row.getString(4));
                written.add("INSERT", name -> values.get(Tally.COLUMNS.indexOf(name)));
            }
        }
        System.err.println("  The table is full");
    }

    String measure(int rounds) throws IOException {
        var runs = new EnumMap<Copier, List<Run>>(Copier.class);
        for (int round = 0; round < rounds; round++) {
            List<Copier> order = List.of(Copier.values());
            for (Copier copier : round % 2 == 0 ? order : order.reversed()) {
                Run run = copier == Copier.MYSQLDUMP ? dump() : copy(copier == Copier.TCP);
                System.err.printf("  %-28s %,11.0f rows/s%n", copier.label, rows / run.seconds());
                runs.computeIfAbsent(copier, _ -> new ArrayList<>()).add(run);
            }
        }
        var table = new StringBuilder("""
                %d rows

                | Copier | Thousand rows/s | Slowest to fastest | Times mysqldump | Peak RSS, MiB |
                |---|--:|--:|--:|--:|
                """.formatted(rows));
        double dumpRate = Results.median(rates(runs.getOrDefault(Copier.MYSQLDUMP, List.of())));
        runs.forEach((copier, own) -> {
            double[] rates = rates(own);
            long peak = own.stream().mapToLong(Run::peakRssMib).max().orElseThrow();
            table.append(String.format(
                    Locale.ROOT,
                    "| %s | %.0f | %.0f to %.0f | %.2f | %s |%n",
                    copier.label,
                    Results.median(rates) / 1000,
                    rates[0] / 1000,
                    rates[rates.length - 1] / 1000,
                    Results.median(rates) / dumpRate,
                    peak == 0 ? "" : peak));
        });
        return table.toString();
    }

    @Override
    public void close() {
        server.close();
    }

    private double[] rates(List<Run> runs) {
        return runs.stream().mapToDouble(run -> rows / run.seconds()).sorted().toArray();
    }

    private void fill() {
        var sql = new ArrayList<>(List.of(Workload.BULK.definitions()));
        sql.add("SET sql_log_bin = 0, cte_max_recursion_depth = " + ROWS_PER_INSERT);
        sql.add("""
                CREATE TABLE other.seed (PRIMARY KEY (n))
                WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)
                SELECT n, LEFT(SHA2(n, 512), 110) c, LEFT(SHA2(n, 256), 60) pad FROM numbers""".formatted(ROWS_PER_INSERT - 1));
        for (int first = 0; first < rows - 1; first += ROWS_PER_INSERT) {
            sql.add(
                    "INSERT INTO shop.t SELECT %1$d + n, (%1$d + n) * 7, CONCAT(c, LPAD(%1$d, 10, 0)), pad FROM other.seed WHERE n < %2$d"
                            .formatted(first, rows - 1 - first));
        }
        sql.add("INSERT INTO shop.t VALUES (%d, 0, '%s', '')".formatted(rows, Changes.LAST_ROW));
        server.execute(sql.toArray(String[]::new));
    }

    private Run dump() {
        try (var scratch = new Scratch("dump")) {
            Path file = scratch.resolve("dump.sql");
            long launched = System.nanoTime();
            scratch.run(List.of(
                    server.flavor().prefix().resolve("bin/mysqldump").toString(),
                    "--no-defaults",
                    "--host=" + server.host(),
                    "--port=" + server.port(),
                    "--user=" + MysqlServer.ADMIN_USER,
                    "--password=" + MysqlServer.ADMIN_PASSWORD,
                    "--ssl-mode=DISABLED",
                    "--get-server-public-key",
                    "--single-transaction",
                    "--set-gtid-purged=OFF",
                    "--result-file=" + file,
                    "shop",
                    "t"));
            var run = new Run(secondsSince(launched), 0);
            if (!new JsonLines(file).tail().contains(Changes.LAST_ROW)) {
                throw new IllegalStateException("The dump lacks the last row");
            }
            return run;
        }
    }

    private Run copy(boolean tcp) throws IOException {
        Manifest manifest = Manifest.of(TcpConsumer.DESTINATION, server)
                .with("sources/0/tls/mode", "Disabled")
                .with("snapshot/mode", "Initial")
                .including(Backlog.INCLUDE);
        int port = Ports.free();
        long launched = System.nanoTime();
        try (var worker = Worker.start(tcp ? manifest.withTcp(port) : manifest)) {
            var output = new JsonLines(worker.outputFile());
            Stopwatch.Progress progress = Stopwatch.polling(worker.process(), worker::log, launched, () -> {});
            if (tcp) {
                client.consume(port, TCP_BATCH, progress);
            } else {
                output.awaitLastRow(progress);
            }
            var run = new Run(secondsSince(launched), Stopwatch.field(worker.process(), "status", "VmHWM:") / 1024);
            (tcp ? client.tally() : output.tallyFlatMessages()).mustEqual(written.total());
            return run;
        }
    }

    private static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }
}
