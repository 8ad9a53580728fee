package canal.bench;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** The runs of one workload, and their table. */
final class Results {
    private final Map<Reader, List<Measurement>> runs = new EnumMap<>(Reader.class);

    void add(Reader reader, Measurement measurement) {
        runs.computeIfAbsent(reader, _ -> new ArrayList<>()).add(measurement);
    }

    String table() {
        var table = new StringBuilder("""
                | Reader | Thousand rows/s | Slowest to fastest | Times its peer | CPU µs a row | Peak RSS, MiB | First change, s |
                |---|--:|--:|--:|--:|--:|--:|
                """);
        runs.forEach((reader, measurements) -> {
            double[] rates = sorted(reader, Measurement::rowsPerSecond);
            table.append(String.format(
                    Locale.ROOT,
                    "| %s | %.0f | %.0f to %.0f | %s | %.2f | %.0f | %.2f |%n",
                    reader.label(),
                    median(rates) / 1000,
                    rates[0] / 1000,
                    rates[measurements.size() - 1] / 1000,
                    ratio(reader),
                    median(sorted(reader, Measurement::cpuMicrosPerRow)),
                    median(sorted(reader, Measurement::peakRssMib)),
                    median(sorted(reader, Measurement::secondsToFirstChange))));
        });
        return table.toString();
    }

    Map<Reader, Double> rates() {
        var rates = new EnumMap<Reader, Double>(Reader.class);
        runs.keySet().forEach(reader -> rates.put(reader, rate(reader)));
        return rates;
    }

    /** Each reader's rate from its first change on, as a share of its rate in the other runs. */
    String comparedWith(Results other, String otherName) {
        var table = new StringBuilder("""
                | Reader | Thousand rows/s after its first change | The same for %s | Share |
                |---|--:|--:|--:|
                """.formatted(otherName));
        runs.keySet().stream().filter(other.runs::containsKey).forEach(reader -> {
            double own = median(sorted(reader, Measurement::rowsPerSecondOnceFlowing));
            double others = median(other.sorted(reader, Measurement::rowsPerSecondOnceFlowing));
            table.append(String.format(
                    Locale.ROOT,
                    "| %s | %.0f | %.0f | %.2f |%n",
                    reader.label(),
                    own / 1000,
                    others / 1000,
                    own / others));
        });
        return table.toString();
    }

    /** Against the best of the peers that do the same job. */
    private String ratio(Reader reader) {
        Stream<Reader> peers = switch (reader) {
            case TCP, COUNT -> Stream.of(Reader.CANAL_SERIAL, Reader.CANAL_PARALLEL);
            case JSON, KAFKA, KAFKA_ONCE, KAFKA_KEYS, ENVELOPES, KAFKA_ENVELOPES -> Stream.of(Reader.DEBEZIUM);
            case DRAIN, CANAL_SERIAL, CANAL_PARALLEL, DEBEZIUM -> Stream.empty();
        };
        return peers.filter(runs::containsKey)
                .map(this::rate)
                .max(Double::compare)
                .map(best -> String.format(Locale.ROOT, "%.1f", rate(reader) / best))
                .orElse("");
    }

    private double rate(Reader reader) {
        return median(sorted(reader, Measurement::rowsPerSecond));
    }

    private double[] sorted(Reader reader, ToDoubleFunction<Measurement> figure) {
        return runs.getOrDefault(reader, List.of()).stream()
                .mapToDouble(figure)
                .sorted()
                .toArray();
    }

    static double median(double[] sorted) {
        return (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
    }
}
