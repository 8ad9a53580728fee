package canal.worker.snapshot;

import canal.worker.binlog.Cursor;
import canal.worker.binlog.SnapshotProgress;
import canal.worker.binlog.SnapshotProgress.Table;
import canal.worker.binlog.SnapshotProgress.Totals;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ThreadFactory;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The state of one source's snapshot that outlives a connection: the requests, and the estimated size. Thread-safe. */
public final class SnapshotContext {
    /** The sizes of a request's tables, and how many rows were copied when they were read. */
    private record Estimate(String request, Map<Table, TableSize> sizes, long rows, long nanos) {}

    private final SnapshotSettings settings;
    private final LongSupplier steps;
    private final ThreadFactory threads;
    private final Supplier<List<TableName>> captured;
    private volatile @Nullable Estimate estimate;

    /**
     * @param steps gives a {@link Cursor#step} that is greater than all that any leader has used
     * @param captured the tables of all of the destination's sources, a name once for each source that has it
     */
    public SnapshotContext(
            SnapshotSettings settings, LongSupplier steps, Supplier<List<TableName>> captured, ThreadFactory threads) {
        this.threads = threads;
        this.captured = captured;
        this.settings = settings;
        this.steps = steps;
    }

    public static SnapshotContext ofNothing() {
        return new SnapshotContext(SnapshotSettings.NOTHING, () -> 0, List::of, _ -> {
            throw new IllegalStateException("with no request there is nothing to fetch");
        });
    }

    public boolean isAskedFor(String request) {
        return settings.requests().stream().anyMatch(made -> made.name().equals(request));
    }

    public boolean hasWorkAfter(Cursor cursor) {
        return new SnapshotPlan(settings.requests(), cursor.snapshot()).request() != null;
    }

    /** Empty if nothing is asked for. */
    public Optional<SnapshotStatus> statusAt(Cursor confirmed) {
        var snapshotPlan = new SnapshotPlan(settings.requests(), confirmed.snapshot());
        List<String> refused = refusedAt(confirmed);
        if (snapshotPlan.request() == null) {
            return confirmed.snapshot().finished().reversed().stream()
                    .filter(totals -> isAskedFor(totals.request()))
                    .findFirst()
                    .map(last -> new SnapshotStatus(
                            last.request(), true, "", last.rows(), 100, OptionalLong.of(0), refused));
        }
        Totals totals = snapshotPlan.progress().task().totals();
        Table table = snapshotPlan.tableProgress().table();
        Estimate known = estimate;
        int percent = 0;
        OptionalLong secondsLeft = OptionalLong.empty();
        if (known != null && known.request().equals(totals.request())) {
            long left = rowsLeft(snapshotPlan, known.sizes());
            percent = (int) Math.min(99, 100 * totals.rows() / Math.max(1, totals.rows() + left));
            if (totals.rows() > known.rows()) {
                double seconds = (System.nanoTime() - known.nanos()) / 1e9;
                secondsLeft = OptionalLong.of((long) Math.ceil(left * seconds / (totals.rows() - known.rows())));
            }
        }
        String shown = table.equals(Table.NONE) ? "" : table.toString();
        return Optional.of(
                new SnapshotStatus(totals.request(), false, shown, totals.rows(), percent, secondsLeft, refused));
    }

    public Optional<Warnings.Warning> warningAt(Cursor confirmed) {
        return Optional.of(refusedAt(confirmed))
                .filter(refused -> !refused.isEmpty())
                .map(refused -> new Warnings.Warning(Reason.TABLE_NOT_COPIED, refusal(String.join(", ", refused))));
    }

    /** Whether the sink keeps the rows of another table under the same name. */
    boolean sharesItsName(TableName table) {
        Optional<TableName> name = settings.downstreamName().apply(table);
        return name.isPresent()
                && captured.get().stream()
                                .map(settings.downstreamName())
                                .filter(name::equals)
                                .count()
                        > 1;
    }

    private static String refusal(String tables) {
        return "An earlier release did not copy the existing rows of %s, for want of a key. Ask for a backfill, or leave the table out."
                .formatted(tables);
    }

    SnapshotSettings settings() {
        return settings;
    }

    ThreadFactory threads() {
        return threads;
    }

    public long nextStep() {
        return steps.getAsLong();
    }

    void onListed(Totals totals, Map<Table, TableSize> sizes) {
        estimate = new Estimate(totals.request(), sizes, totals.rows(), System.nanoTime());
    }

    private static long rowsLeft(SnapshotPlan snapshotPlan, Map<Table, TableSize> sizes) {
        SnapshotProgress.TableProgress tableProgress = snapshotPlan.tableProgress();
        return sizes.entrySet().stream()
                .filter(size -> snapshotPlan.isPending(size.getKey()))
                .mapToLong(size -> Math.max(
                        0,
                        size.getValue().rows()
                                - (size.getKey().equals(tableProgress.table()) ? tableProgress.rows() : 0)))
                .sum();
    }

    /** Only those that the spec still asks for. */
    private List<String> refusedAt(Cursor cursor) {
        return Stream.concat(
                        cursor.snapshot().finished().stream(),
                        Stream.of(cursor.snapshot().task().totals()))
                .flatMap(totals -> totals.refused().stream()
                        .filter(table -> settings.requests().stream()
                                .anyMatch(request -> request.name().equals(totals.request()) && request.wants(table))))
                .map(Table::toString)
                .distinct()
                .toList();
    }
}
