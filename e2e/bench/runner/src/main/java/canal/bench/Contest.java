package canal.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Several ways to write the same rows to a target. The first is the baseline. */
final class Contest {
    /** Writes the rows to an empty target, and checks that it then holds them. */
    interface Writer {
        Run write() throws IOException, SQLException, InterruptedException;
    }

    /** CPU and memory are a worker's, and 0 for a baseline. */
    record Run(double rowsPerSecond, double cpuMicrosPerRow, double peakRssMib) {
        static Run since(long startNanos, long rows) {
            return new Run(rows * 1e9 / (System.nanoTime() - startNanos), 0, 0);
        }
    }

    private final Map<String, Writer> writers = new LinkedHashMap<>();
    private final Map<String, List<Run>> runs = new LinkedHashMap<>();

    Contest with(String label, Writer writer) {
        writers.put(label, writer);
        runs.put(label, new ArrayList<>());
        return this;
    }

    /** The baseline goes last in the first round, so that it is the one to gain if the target is still warming up. */
    String table(int rounds) throws IOException, SQLException, InterruptedException {
        List<Map.Entry<String, Writer>> order = List.copyOf(writers.entrySet());
        for (int round = 0; round < rounds; round++) {
            for (Map.Entry<String, Writer> writer : round % 2 == 0 ? order.reversed() : order) {
                Run run = writer.getValue().write();
                System.err.printf("  %-44s %,11.0f rows/s%n", writer.getKey(), run.rowsPerSecond());
                runs.computeIfAbsent(writer.getKey(), _ -> new ArrayList<>()).add(run);
            }
        }
        var table = new StringBuilder("""
                | Writer | Thousand rows/s | Slowest to fastest | Times the first | CPU µs a row | Peak RSS, MiB |
                |---|--:|--:|--:|--:|--:|
                """);
        double baseline = median(order.getFirst().getKey(), Run::rowsPerSecond);
        for (String label : writers.keySet()) {
            double[] rates = sorted(label, Run::rowsPerSecond);
            table.append(String.format(
                    Locale.ROOT,
                    "| %s | %.1f | %.1f to %.1f | %.2f | %s | %s |%n",
                    label,
                    Results.median(rates) / 1000,
                    rates[0] / 1000,
                    rates[rates.length - 1] / 1000,
                    Results.median(rates) / baseline,
                    unlessZero("%.2f", median(label, Run::cpuMicrosPerRow)),
                    unlessZero("%.0f", sorted(label, Run::peakRssMib)[rates.length - 1])));
        }
        return table.toString();
    }

    double median(String label, ToDoubleFunction<Run> figure) {
        return Results.median(sorted(label, figure));
    }

    private double[] sorted(String label, ToDoubleFunction<Run> figure) {
        return runs.getOrDefault(label, List.of()).stream()
                .mapToDouble(figure)
                .sorted()
                .toArray();
    }

    private static String unlessZero(String format, double figure) {
        return figure == 0 ? "" : String.format(Locale.ROOT, format, figure);
    }
}
