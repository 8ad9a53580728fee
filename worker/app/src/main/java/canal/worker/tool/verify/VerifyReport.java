package canal.worker.tool.verify;

import static canal.worker.verify.TableResult.counted;
import static java.util.stream.Collectors.joining;

import canal.worker.problem.Problem;
import canal.worker.verify.Findings;
import canal.worker.verify.TableResult;
import canal.worker.verify.compare.Difference;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Prints what a comparison finds as it goes, and its progress to another stream. */
public final class VerifyReport implements Findings {
    private static final long PROGRESS_NANOS = Duration.ofSeconds(2).toNanos();

    private final PrintWriter out;
    private final PrintWriter progress;
    private final long maxKeys;
    private final Map<TableResult.Verdict, Integer> tables = new EnumMap<>(TableResult.Verdict.class);
    private long lastProgress = System.nanoTime();
    private long named;
    private long rows;
    private int skipped;
    private int failed;

    /** @param maxKeys for each table */
    public VerifyReport(PrintWriter out, PrintWriter progress, long maxKeys) {
        this.out = out;
        this.progress = progress;
        this.maxKeys = maxKeys;
    }

    public void begin(String heading) {
        out.println(heading);
    }

    /** For a sink that is of no kind that can be compared, or gets none of the tables. */
    public void skip(String why) {
        skipped++;
        print("skipped", why);
    }

    /** For a sink whose remaining tables could not be compared. */
    public void fail(Problem problem) {
        failed++;
        print("FAILED", problem.getMessage());
    }

    @Override
    public void onProgress(String table, long rowsOfTable, int percent) {
        if (System.nanoTime() - lastProgress >= PROGRESS_NANOS) {
            lastProgress = System.nanoTime();
            progress.printf("%d%%: %s of %s%n", percent, counted(rowsOfTable, "row"), printable(table));
        }
    }

    @Override
    public void onDifference(String table, Difference difference) {
        if (named++ < maxKeys) {
            print(difference.kind().name().toLowerCase(Locale.ROOT), table + " " + difference);
        }
    }

    @Override
    public void onTable(TableResult result) {
        tables.merge(result.verdict(), 1, Integer::sum);
        rows += result.rows();
        String label = switch (result.verdict()) {
            case EQUAL -> "equal";
            case REPAIRED -> "repaired";
            case DIFFERENT -> "DIFFERS";
            case NOT_COMPARED -> "UNKNOWN";
        };
        print(
                label,
                result.name() + ": " + result.summary()
                        + (named > maxKeys ? " --max-keys names more than these %d.".formatted(maxKeys) : ""));
        named = 0;
    }

    @Override
    public void onWarning(String message) {
        print("WARN", message);
    }

    /** Whether every sink was skipped. */
    public boolean isEmpty() {
        return tables.isEmpty() && failed == 0;
    }

    /** Prints the totals, and returns whether all is equal. */
    public boolean finish() {
        boolean equal = failed == 0 && tables.keySet().stream().allMatch(TableResult.Verdict::isEqual);
        int all = tables.values().stream().mapToInt(Integer::intValue).sum();
        out.println(Stream.of(
                        "%s: %s, %s."
                                .formatted(equal ? "Equal" : "NOT EQUAL", counted(all, "table"), counted(rows, "row")),
                        unlessZero("Different", tables.getOrDefault(TableResult.Verdict.DIFFERENT, 0), "table"),
                        unlessZero("Not compared", tables.getOrDefault(TableResult.Verdict.NOT_COMPARED, 0), "table"),
                        unlessZero("Repaired", tables.getOrDefault(TableResult.Verdict.REPAIRED, 0), "table"),
                        unlessZero("Failed", failed, "sink"),
                        unlessZero("Skipped", skipped, "sink"))
                .collect(joining()));
        return equal;
    }

    private static String unlessZero(String label, int count, String noun) {
        return count == 0 ? "" : " " + label + ": " + counted(count, noun) + ".";
    }

    private void print(String label, String message) {
        out.printf("  %-9s  %s%n", label, printable(message));
    }

    private static String printable(String text) {
        return text.replaceAll("\\p{Cc}", " ");
    }
}
