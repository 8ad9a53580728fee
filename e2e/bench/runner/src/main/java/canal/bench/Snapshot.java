package canal.bench;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.DelayingRelay;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Copies full tables, with mysqldump and with a worker that is sized as in a container of 256 MiB. */
final class Snapshot implements AutoCloseable {
    private static final Duration ROUND_TRIP = Duration.ofMillis(20);
    private static final int ROWS_PER_INSERT = 10_000;
    private static final int TCP_BATCH = 1000;

    enum Shape {
        ONE_TABLE(1, 10_000_000),
        MANY_TABLES(2000, 500);

        private final int tables;
        private final int rowsOfEach;

        Shape(int tables, int rowsOfEach) {
            this.tables = tables;
            this.rowsOfEach = rowsOfEach;
        }
    }

    enum Copier {
        MYSQLDUMP("mysqldump, to a file"),
        JSON("canal-worker, JSON to a file"),
        TCP("canal-worker, TCP"),
        SERIAL("canal-worker, TCP, parallelism 1"),
        DISTANT("canal-worker, TCP, 20 ms from MySQL");

        final String label;

        Copier(String label) {
            this.label = label;
        }
    }

    /** @param peakRssMib 0 for mysqldump, which has ended by the time that it could be asked */
    record Run(double seconds, long peakRssMib) {}

    private final MysqlServer server;
    private final Tally written = new Tally();
    private final TcpConsumer client;
    private final List<String> tables;
    private final int rows;

    /** The tables are kept for later runs, since filling them takes longer than copying them. */
    Snapshot(Shape shape, double size, TcpConsumer client) throws SQLException, IOException {
        this.client = client;
        int count = (int) Math.ceil(shape.tables * (shape.tables > 1 ? size : 1));
        int rowsOfEach = (int) (shape.rowsOfEach * (shape.tables > 1 ? 1 : size));
        this.tables =
                IntStream.range(0, count).mapToObj("shop.t%05d"::formatted).toList();
        this.rows = count * rowsOfEach;
        Path folder = Tools.folder().resolve("backlogs").resolve("snapshot-%dx%d".formatted(count, rowsOfEach));
        Path full = folder.resolve("full");
        if (!Files.exists(full)) {
            try (var scratch = new Scratch("snapshot")) {
                scratch.run(List.of("rm", "-rf", folder.toString()));
            }
        }
        this.server = MysqlServer.startIn(
                MysqlOptions.of(Flavor.MYSQL_8_0),
                Files.createDirectories(folder).resolve("data"));
        if (!Files.exists(full)) {
            fill(rowsOfEach);
            // A restart writes out the dirty pages, so that no copy competes with that.
            server.restart();
            Files.createFile(full);
        }
        try (Connection connection = server.connect();
                Statement statement = connection.createStatement()) {
            statement.setFetchSize(ROWS_PER_INSERT);
            for (String table : tables) {
                ResultSet row = statement.executeQuery("SELECT id, k, c, pad FROM " + table + " ORDER BY id");
                while (row.next()) {
                    List<String> values =
                            List.of(row.getString(1), row.getString(2), row.getString(3), row.getString(4));
                    written.add("INSERT", name -> values.get(Tally.COLUMNS.indexOf(name)));
                }
            }
        }
        System.err.println("  The tables are full");
    }

    Run run(Copier copier) throws IOException {
        return switch (copier) {
            case MYSQLDUMP -> dump();
            case JSON, TCP, SERIAL -> copy(copier, server.port());
            case DISTANT -> {
                try (var relay = new DelayingRelay(server.port(), ROUND_TRIP)) {
                    yield copy(copier, relay.port());
                }
            }
        };
    }

    String measure(int rounds) throws IOException {
        var runs = new EnumMap<Copier, List<Run>>(Copier.class);
        for (int round = 0; round < rounds; round++) {
            List<Copier> order = List.of(Copier.values());
            for (Copier copier : round % 2 == 0 ? order : order.reversed()) {
                Run run = run(copier);
                System.err.printf("  %-28s %,11.0f rows/s%n", copier.label, rows / run.seconds());
                runs.computeIfAbsent(copier, _ -> new ArrayList<>()).add(run);
            }
        }
        var table =
                new StringBuilder("""
                %d rows in %s

                | Copier | Thousand rows/s | Slowest to fastest | Times mysqldump | Peak RSS, MiB |
                |---|--:|--:|--:|--:|
                """.formatted(rows, tables.size() == 1 ? "one table" : tables.size() + " tables"));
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

    private void fill(int rowsOfEach) {
        var sql = new ArrayList<>(List.of("SET sql_log_bin = 0, cte_max_recursion_depth = " + ROWS_PER_INSERT));
        sql.addAll(Workload.BULK.definitions(1));
        sql.add("DROP TABLE shop.t");
        sql.add("""
                CREATE TABLE other.seed (PRIMARY KEY (n))
                WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)
                SELECT n, LEFT(SHA2(n, 512), 110) c, LEFT(SHA2(n, 256), 60) pad FROM numbers""".formatted(ROWS_PER_INSERT - 1));
        for (String table : tables) {
            sql.add("CREATE TABLE " + table + " LIKE other.t");
            for (int first = 0; first < rowsOfEach; first += ROWS_PER_INSERT) {
                sql.add(
                        "INSERT INTO %3$s SELECT %1$d + n, (%1$d + n) * 7, CONCAT(c, LPAD(%1$d, 10, 0)), pad FROM other.seed WHERE n < %2$d"
                                .formatted(first, rowsOfEach - first, table));
            }
            sql.add("ANALYZE TABLE " + table);
        }
        sql.add("UPDATE %s SET c = '%s' WHERE id = %d".formatted(tables.getLast(), Changes.LAST_ROW, rowsOfEach - 1));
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
                    "shop"));
            var run = new Run(secondsSince(launched), 0);
            if (!new JsonLines(file).tail().contains(Changes.LAST_ROW)) {
                throw new IllegalStateException("The dump lacks the last row");
            }
            return run;
        }
    }

    private Run copy(Copier copier, int sourcePort) throws IOException {
        boolean tcp = copier != Copier.JSON;
        Manifest manifest = Manifest.of(TcpConsumer.DESTINATION, server)
                .with("sources/0/tls/mode", "Disabled")
                .with("sources/0/port", sourcePort)
                .with("snapshot/mode", "Initial")
                .including(Backlog.INCLUDE);
        if (copier == Copier.SERIAL) {
            manifest = manifest.with("snapshot/parallelism", 1);
        }
        int port = Ports.free();
        long launched = System.nanoTime();
        try (var worker =
                Worker.start(tcp ? manifest.withTcp(port) : manifest, System.getProperty("bench.javaOptions", ""))) {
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
