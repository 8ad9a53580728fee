package canal.worker.snapshot;

import canal.worker.binlog.SnapshotProgress;
import canal.worker.binlog.SnapshotProgress.Table;
import canal.worker.binlog.SnapshotProgress.TableProgress;
import canal.worker.binlog.SnapshotProgress.Task;
import canal.worker.binlog.SnapshotProgress.Totals;
import java.util.List;
import java.util.NavigableSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tracks what a snapshot still has to read, and updates the progress that cursors carry. It does no I/O. */
final class SnapshotPlan {
    private static final int MAX_AGAIN = 32;

    /** Room for the longest whole key that an index can have, in hexadecimal. */
    private static final int MAX_KEY_CHARACTERS = 8 * 1024;

    private final List<SnapshotRequest> requests;
    private SnapshotProgress progress;
    private @Nullable SnapshotRequest request;

    /** A request that was in progress, but is no longer in the spec, is abandoned. */
    SnapshotPlan(List<SnapshotRequest> requests, SnapshotProgress progress) {
        this.requests = requests;
        this.progress = progress;
        this.request = requests.stream()
                .filter(made -> made.name().equals(progress.task().totals().request()))
                .findFirst()
                .orElse(null);
        if (request == null) {
            startNextRequest(progress.finished());
        }
    }

    SnapshotProgress progress() {
        return progress;
    }

    /** Null when all is copied. */
    @Nullable
    SnapshotRequest request() {
        return request;
    }

    TableProgress tableProgress() {
        return progress.task().tableProgress();
    }

    /** Whether some of its rows are still to be copied. */
    boolean isPending(Table table) {
        Task task = progress.task();
        return isWanted(table)
                && (table.compareTo(task.passed()) > 0
                        || table.equals(tableProgress().table())
                        || task.again().contains(table));
    }

    /** Whether consumers may lack some of its rows. */
    boolean isIncomplete(Table table) {
        return isWanted(table)
                && (table.compareTo(progress.task().passed()) > 0
                        || table.equals(tableProgress().table()));
    }

    /**
     * Stays with the current table, or else begins the next. Returns false if none is left.
     *
     * @param stale whether a table that is copied again must be emptied first
     */
    boolean selectTable(NavigableSet<Table> existing, Predicate<Table> stale) {
        Task task = progress.task();
        if (existing.contains(tableProgress().table())) {
            return true;
        }
        List<Table> again = task.again().stream().filter(existing::contains).toList();
        Table next = existing.higher(task.passed());
        if (next != null) {
            set(new Task(task.totals(), next, again, TableProgress.startOf(next)));
        } else if (!again.isEmpty()) {
            set(new Task(
                    task.totals(),
                    task.passed(),
                    List.copyOf(again.subList(1, again.size())),
                    stale.test(again.getFirst())
                            ? TableProgress.wholeOf(again.getFirst(), 0)
                            : TableProgress.startOf(again.getFirst())));
        }
        return next != null || !again.isEmpty();
    }

    /**
     * A key on a prefix may have values that no checkpoint could hold. The snapshot then resumes after an earlier row.
     */
    void onRowsRead(List<String> keyColumns, String keyOrder, List<String> lastKey, int rows) {
        if (keyColumns.isEmpty()) {
            moveTo(TableProgress.wholeOf(
                    tableProgress().table(), tableProgress().rows() + rows));
            return;
        }
        boolean fits = lastKey.stream().mapToLong(String::length).sum() <= MAX_KEY_CHARACTERS;
        moveTo(new TableProgress(
                tableProgress().table(),
                tableProgress().rows() + rows,
                keyColumns,
                keyOrder,
                fits ? lastKey : tableProgress().lastKey()));
    }

    void restartTable() {
        moveTo(
                tableProgress().readsWhole()
                        ? TableProgress.wholeOf(tableProgress().table(), 0)
                        : TableProgress.startOf(tableProgress().table()));
    }

    /** Schedules each wanted table to be read again at the end, unless it is about to be emptied anyway. */
    void onStale(List<Table> tables) {
        Task task = progress.task();
        Stream<Table> added = tables.stream()
                .filter(table -> isWanted(table)
                        && !(tableProgress().readsWhole()
                                && table.equals(tableProgress().table())));
        set(new Task(
                task.totals(),
                task.passed(),
                Stream.concat(task.again().stream(), added).distinct().toList(),
                task.tableProgress()));
    }

    void finishTable() {
        Table table = tableProgress().table();
        Totals totals = without(table, progress.task().totals());
        progress = new SnapshotProgress(
                progress.finished().stream()
                        .map(earlier -> without(table, earlier))
                        .toList(),
                progress.task());
        leaveTable(new Totals(totals.request(), totals.tables() + 1, totals.rows(), totals.refused()));
    }

    /** Only the initial snapshot is remembered after it has left the spec. */
    void finishRequest() {
        Stream<Totals> kept = progress.finished().stream()
                .filter(totals -> totals.request().equals(SnapshotRequest.INITIAL)
                        || requests.stream().anyMatch(made -> made.name().equals(totals.request())));
        startNextRequest(
                Stream.concat(kept, Stream.of(progress.task().totals())).toList());
    }

    /**
     * A statement has moved rows between these tables without logging row events. Unless all of those rows had been
     * copied, each of the tables is copied from its start.
     */
    void onRowsMoved(List<Table> tables) {
        if (tables.stream().allMatch(table -> isWanted(table) && !isPending(table))) {
            return;
        }
        if (tables.contains(tableProgress().table())) {
            restartTable();
        }
        Task task = progress.task();
        List<Table> again = Stream.concat(
                        task.again().stream(), tables.stream().filter(table -> isWanted(table) && !isPending(table)))
                .distinct()
                .toList();
        set(
                again.size() > Math.max(MAX_AGAIN, task.again().size())
                        ? new Task(
                                Task.of(task.totals().request()).totals(), Table.NONE, task.again(), TableProgress.NONE)
                        : new Task(task.totals(), task.passed(), again, task.tableProgress()));
    }

    private boolean isWanted(Table table) {
        return request != null && request.wants(table);
    }

    private void startNextRequest(List<Totals> finished) {
        request = requests.stream()
                .filter(made ->
                        finished.stream().noneMatch(totals -> totals.request().equals(made.name())))
                .findFirst()
                .orElse(null);
        progress = new SnapshotProgress(finished, request == null ? Task.NONE : Task.of(request.name()));
    }

    private void moveTo(TableProgress tableProgress) {
        Task task = progress.task();
        Totals totals = task.totals();
        long rows = totals.rows() + tableProgress.rows() - task.tableProgress().rows();
        set(new Task(
                new Totals(totals.request(), totals.tables(), rows, totals.refused()),
                task.passed(),
                task.again(),
                tableProgress));
    }

    private void leaveTable(Totals totals) {
        set(new Task(totals, progress.task().passed(), progress.task().again(), TableProgress.NONE));
    }

    private void set(Task task) {
        progress = new SnapshotProgress(progress.finished(), task);
    }

    private static Totals without(Table table, Totals totals) {
        List<Table> refused =
                totals.refused().stream().filter(other -> !other.equals(table)).toList();
        return new Totals(totals.request(), totals.tables(), totals.rows(), refused);
    }
}
