package canal.worker.capture;

import canal.worker.binlog.SnapshotProgress;
import canal.worker.change.Change;
import canal.worker.change.ChangeKind;
import canal.worker.change.StreamMark;
import canal.worker.rules.RowFilterProbe;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.schema.TableTraits;
import canal.worker.snapshot.SnapshotRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Marks the first and last rows of a snapshot and of each of its tables. Only what follows a chunk shows whether its
 * rows were the last, so each chunk is held back until more rows come or the snapshot ends. A change from the binlog
 * never waits for that. Rows that a row filter drops can carry no mark, and do not count as more rows.
 */
final class SnapshotMarker implements Consumer<CapturedChange> {
    private static final long MAX_HOLD_NANOS = Duration.ofSeconds(1).toNanos();

    private final Supplier<SchemaCatalog> catalog;
    private final Consumer<CapturedChange> next;

    /** From a chunk's begin onwards. */
    private final List<CapturedChange> held = new ArrayList<>();

    private long heldSince;
    private int lastBegin;

    /** The index of the last rows that are held, or -1. */
    private int lastRows = -1;

    private SnapshotProgress.Task progress = SnapshotProgress.Task.NONE;

    private final RowFilterProbe filter = new RowFilterProbe();

    // The marks that filtered rows have left to the next rows.
    private boolean owesFirst;
    private @Nullable TableName owesFirstOfTable;

    SnapshotMarker(Supplier<SchemaCatalog> catalog, Consumer<CapturedChange> next) {
        this.catalog = catalog;
        this.next = next;
    }

    @Override
    public void accept(CapturedChange captured) {
        boolean fromSnapshot = captured.after().skip() == 0 && captured.after().step() > 0;
        if (!fromSnapshot && captured.kind() != ChangeKind.PROGRESS) {
            release(held.size());
            next.accept(captured);
            return;
        }
        if (captured.change() instanceof Change.Rows rows) {
            hold(captured, rows);
        } else if (fromSnapshot || held.isEmpty()) {
            lastBegin = captured.kind() == ChangeKind.BEGIN ? held.size() : lastBegin;
            held.add(captured);
        }
        progress = captured.after().snapshot().task();
        boolean inChunk = captured.kind() == ChangeKind.BEGIN || captured.change() instanceof Change.Rows;
        if (!inChunk && (lastRows < 0 || hasEnded() || System.nanoTime() - heldSince > MAX_HOLD_NANOS)) {
            release(held.size());
        }
    }

    private void hold(CapturedChange captured, Change.Rows rows) {
        StreamMark.InSnapshot mark = start(rows);
        boolean dropped = mark.initial() && filter.dropsAll(rows.event());
        owesFirst = dropped && mark.first();
        owesFirstOfTable =
                dropped && mark.firstOfTable() ? rows.event().layout().name() : null;
        if (dropped) {
            // Only its cursor is kept, since many such chunks may wait behind the rows that are held.
            held.add(new CapturedChange(
                    captured.kind(), captured.tables(), captured.after(), captured.epochSeconds(), null, 0));
            return;
        }
        markLast();
        release(lastBegin);
        lastRows = held.size();
        heldSince = System.nanoTime();
        held.add(captured.with(marked(rows, mark)));
    }

    private StreamMark.InSnapshot start(Change.Rows rows) {
        TableTraits traits = catalog.get().lookup(rows.event().layout().name()) instanceof TableLookup.Known known
                ? known.definition().options().traits()
                : rows.event().layout().traits();
        return new StreamMark.InSnapshot(
                progress.totals().request().equals(SnapshotRequest.INITIAL),
                progress.totals().rows() == 0 || owesFirst,
                progress.tableProgress().rows() == 0
                        || rows.event().layout().name().equals(owesFirstOfTable),
                false,
                false,
                traits);
    }

    private SnapshotProgress.Totals heldTotals() {
        return held.get(lastRows).after().snapshot().task().totals();
    }

    private boolean hasEnded() {
        return !progress.totals().request().equals(heldTotals().request());
    }

    /** Marks the last rows that are held, by how far the snapshot has come since them. */
    private void markLast() {
        if (lastRows >= 0
                && held.get(lastRows).change() instanceof Change.Rows rows
                && rows.origin().mark() instanceof StreamMark.InSnapshot mark) {
            boolean last = hasEnded();
            boolean lastOfTable =
                    last || progress.totals().tables() > heldTotals().tables();
            if (lastOfTable) {
                var ending = new StreamMark.InSnapshot(
                        mark.initial(), mark.first(), mark.firstOfTable(), true, last, mark.traits());
                held.set(lastRows, held.get(lastRows).with(marked(rows, ending)));
            }
        }
        lastRows = -1;
    }

    private void release(int count) {
        if (count > 0) {
            markLast();
            List<CapturedChange> released = held.subList(0, count);
            released.forEach(next);
            released.clear();
            lastBegin = 0;
        }
    }

    private static Change marked(Change.Rows rows, StreamMark mark) {
        return new Change.Rows(rows.origin().with(mark), rows.event(), rows.inDoubt(), rows.cascade());
    }
}
