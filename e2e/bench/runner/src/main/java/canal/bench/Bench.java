package canal.bench;

import canal.testbed.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** {@code make bench}. Its settings are the system properties that the Makefile passes. */
final class Bench {
    private final double size = Double.parseDouble(System.getProperty("bench.size"));
    private final int rounds = Integer.parseInt(System.getProperty("bench.rounds"));
    private final List<String> workloads = names("bench.workloads", Function.identity());
    private final List<Reader> readers = names("bench.readers", Reader::valueOf);
    private final Consumers consumers = new Consumers();
    private final Chart chart = new Chart();
    private final Map<Workload, Results> caughtUp = new EnumMap<>(Workload.class);
    private final Path folder = Tools.repository().resolve("target").normalize();

    void main() throws IOException, SQLException, InterruptedException {
        try (consumers) {
            IO.println("%n%s%nWritten to bench.md and bench.svg in %s".formatted(report(), folder));
        }
    }

    private String report() throws IOException, SQLException, InterruptedException {
        var report = new StringBuilder("%d cores, Java %s, medians of %d runs.%n"
                .formatted(Runtime.getRuntime().availableProcessors(), Runtime.version(), rounds));
        for (String workload : workloads) {
            String name = workload.toLowerCase(Locale.ROOT);
            System.err.printf("The %s workload%n", name);
            String results = switch (name) {
                case "latency" -> latency();
                case "idle" -> Idle.measure();
                case "snapshot" -> snapshot();
                case "postgresql_copy" -> PostgresqlBench.copy(size, rounds);
                case "postgresql_changes" -> PostgresqlBench.changes(size, rounds);
                case "mysql_write_only" -> MysqlBench.measure(ApplyLoad.WRITE_ONLY, size, rounds);
                case "mysql_bulk" -> MysqlBench.measure(ApplyLoad.BULK, size, rounds);
                case "mysql_large_update" -> MysqlBench.measure(ApplyLoad.LARGE_UPDATE, size, rounds);
                case "mysql_large_delete" -> MysqlBench.measure(ApplyLoad.LARGE_DELETE, size, rounds);
                case "opensearch" -> OpenSearchBench.measure(size, rounds);
                case "redis" -> RedisBench.measure(size, rounds);
                case "verify" -> VerifyBench.measure(size, rounds);
                case "second_sink" -> SecondSinkBench.measure(size, rounds, consumers.kafka());
                default -> catchUp(Workload.valueOf(workload));
            };
            report.append("%n**%s**: %s".formatted(name.replace('_', '-'), results));
            // A long run that is cut short keeps what it has measured.
            Files.writeString(folder.resolve("bench.md"), report);
            Files.writeString(folder.resolve("bench.svg"), chart.svg());
        }
        return report.toString();
    }

    private String latency() throws IOException, SQLException {
        var latency = new Latency(size);
        for (int round = 0; round < rounds; round++) {
            for (Reader reader : order(round, readers)) {
                if (reader.servesTcp()) {
                    latency.measure(reader);
                }
            }
        }
        return latency.table();
    }

    private String snapshot() throws IOException, SQLException {
        var tables = new ArrayList<String>();
        for (Snapshot.Shape shape : Snapshot.Shape.values()) {
            try (var snapshot = new Snapshot(shape, size, consumers.tcp())) {
                tables.add(snapshot.measure(rounds));
            }
        }
        return String.join("\n", tables);
    }

    private String catchUp(Workload workload) throws IOException, SQLException {
        try (var backlog = Backlog.kept(workload, size)) {
            Results results = measure(backlog, readersFor(workload));
            caughtUp.put(workload, results);
            String table = "%d rows in %d MB of binlog%n%n%s"
                    .formatted(backlog.rows(), backlog.bytes() / 1_000_000, results.table());
            if (workload.isVariantOfBulk()) {
                Results bulk = caughtUp.get(Workload.BULK);
                return bulk == null ? table : table + "\n" + results.comparedWith(bulk, "bulk");
            }
            Map<Reader, Double> bars = results.rates();
            if (workload != Workload.FILTERED && bars.size() > 1) {
                // Its bar would dwarf the others.
                bars.remove(Reader.DRAIN);
            }
            chart.add(workload.name().toLowerCase(Locale.ROOT), bars);
            return table;
        }
    }

    /** A variant of bulk compares the worker with itself, and a log that is filtered out shows nothing about a sink. */
    private List<Reader> readersFor(Workload workload) {
        Set<Reader> telling = workload.isVariantOfBulk()
                ? EnumSet.of(Reader.TCP, Reader.COUNT, Reader.JSON, Reader.ENVELOPES)
                : workload == Workload.FILTERED
                        ? EnumSet.of(Reader.DRAIN, Reader.CANAL_SERIAL, Reader.TCP, Reader.DEBEZIUM, Reader.JSON)
                        : EnumSet.allOf(Reader.class);
        return readers.stream().filter(telling::contains).toList();
    }

    private Results measure(Backlog backlog, List<Reader> chosen) throws IOException {
        // Not counted: it warms the client, the broker and the server's login cache, for all readers alike.
        for (Reader warmUp : List.of(Reader.DRAIN, Reader.TCP, Reader.KAFKA_KEYS)) {
            if (chosen.contains(warmUp)) {
                warmUp.measure(backlog, consumers);
            }
        }

        var results = new Results();
        for (int round = 0; round < rounds; round++) {
            for (Reader reader : order(round, chosen)) {
                Measurement measurement = reader.measure(backlog, consumers);
                System.err.printf("  %-28s %,11.0f rows/s%n", reader.label(), measurement.rowsPerSecond());
                results.add(reader, measurement);
            }
        }
        return results;
    }

    private static List<Reader> order(int round, List<Reader> readers) {
        return round % 2 == 0 ? readers : readers.reversed();
    }

    private static <T> List<T> names(String property, Function<String, T> named) {
        return Stream.of(System.getProperty(property).split(","))
                .map(name -> named.apply(name.toUpperCase(Locale.ROOT).replace('-', '_')))
                .toList();
    }
}
