package canal.worker.verify.compare;

import canal.worker.binlog.BinlogPosition;
import canal.worker.verify.row.Key;
import canal.worker.verify.row.Row;
import canal.worker.verify.source.SourceTable;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Lays one source's log over the {@link Evidence} of a round. */
final class Overlay implements LoggedChanges.Listener {
    /** Beyond these, a transaction is taken for one that the sink gets, which at worst makes a row wait. */
    private static final int SPARE_HELD_CHANGES = 1000;

    private record Change(
            Evidence evidence,
            @Nullable Row before,
            @Nullable Row after,
            boolean wanted) {}

    private final TablePair pair;
    private final Map<Key, Evidence> evidence;
    private final Map<Key, SourceTable> owners;
    private final BinlogPosition low;
    private final BinlogPosition high;
    private final BinlogPosition bookmark;

    // The transaction that is being read. Only its end tells whether it has come from the target.
    private final List<Change> held = new ArrayList<>();
    private final Set<LoggedChanges.Hidden> hidden = EnumSet.noneOf(LoggedChanges.Hidden.class);
    private final Set<Evidence> touched = new HashSet<>();
    private BinlogPosition start;

    /** For each row, where the last transaction ends that the target has yet to apply to it. */
    private final Map<Evidence, BinlogPosition> awaitedByRow = new HashMap<>();

    private final Map<Bookmarks.Cause, BinlogPosition> awaitedByAll = new EnumMap<>(Bookmarks.Cause.class);
    private final Set<List<Object>> hiddenSeen = new HashSet<>();
    private boolean hidesNewChanges;

    /**
     * @param owners which of several tables has each key
     * @param low the source's read has seen all before it
     * @param high and nothing after this
     */
    Overlay(
            TablePair pair,
            Map<Key, Evidence> evidence,
            Map<Key, SourceTable> owners,
            BinlogPosition low,
            BinlogPosition high,
            BinlogPosition bookmark) {
        this.pair = pair;
        this.evidence = evidence;
        this.owners = owners;
        this.low = low;
        this.high = high;
        this.bookmark = bookmark;
        this.start = low;
    }

    /** How far the target must come before the rows that are not equal can be judged. */
    Map<Bookmarks.Cause, BinlogPosition> awaited() {
        var all = new EnumMap<>(awaitedByAll);
        awaitedByRow.forEach((row, position) -> {
            if (row.isPending()) {
                all.merge(Bookmarks.Cause.CHANGES, position, BinaryOperator.maxBy(BinlogPosition::compareOrder));
            }
        });
        return all;
    }

    boolean hidesPendingChanges() {
        return !awaitedByAll.isEmpty();
    }

    boolean hidesNewChanges() {
        return hidesNewChanges;
    }

    @Override
    public void onRow(BinlogPosition position, SourceTable table, @Nullable Row before, @Nullable Row after) {
        start = position;
        boolean wanted = after != null || !pair.settings.keepsDeleted();
        if (before != null && after != null && before.key().equals(after.key())) {
            if (pair.shape.hasKey()) {
                hold(before.key(), table, before, after, wanted);
            }
            return;
        }
        if (before != null) {
            hold(before.key(), table, before, null, wanted);
        }
        if (after != null) {
            hold(after.key(), table, null, after, wanted);
        }
    }

    @Override
    public void onHidden(BinlogPosition position, LoggedChanges.Hidden kind) {
        start = position;
        hidden.add(kind);
    }

    @Override
    public void onEnd(BinlogPosition end, boolean committed, boolean returned) {
        applyHeld(returned);
        for (Evidence row : touched) {
            row.onCommit();
            if (!committed) {
                row.doubt();
            }
            if (row.takePending()) {
                awaitedByRow.put(row, end);
            }
        }
        hidden.forEach(kind -> applyHidden(kind, end, returned));
        touched.clear();
        hidden.clear();
    }

    @SuppressWarnings("ReferenceEquality") // Each table is read once.
    private void hold(Key key, SourceTable table, @Nullable Row before, @Nullable Row after, boolean wanted) {
        Evidence row = evidence.get(key);
        if (row == null) {
            return;
        }
        // Nothing orders one source's changes against another's.
        if (pair.shape.hasKey() && owners.computeIfAbsent(key, _ -> table) != table) {
            row.doubt();
        }
        held.add(new Change(row, before, after, wanted));
        if (held.size() > evidence.size() + SPARE_HELD_CHANGES) {
            applyHeld(false);
        }
    }

    private void applyHeld(boolean returned) {
        for (Change change : held) {
            change.evidence().onChange(change.before(), change.after(), place(change.wanted() && !returned));
            touched.add(change.evidence());
        }
        held.clear();
    }

    private void applyHidden(LoggedChanges.Hidden kind, BinlogPosition end, boolean returned) {
        Place place = place(kind != LoggedChanges.Hidden.DEFINITION && !returned);
        if (place.mayBeRead() && !place.isApplied() && !returned) {
            awaitedByAll.put(place.isDelivered() ? Bookmarks.Cause.CHANGES : Bookmarks.Cause.PERHAPS_NOTHING, end);
        }
        hidesNewChanges |= place.isNew();
        if (hiddenSeen.add(List.of(kind, place))) {
            evidence.values().forEach(row -> row.onHiddenChange(place, kind != LoggedChanges.Hidden.POSSIBLE));
        }
    }

    private Place place(boolean delivered) {
        return new Place(
                start.compareOrder(low) >= 0,
                start.compareOrder(high) < 0,
                start.compareOrder(bookmark) < 0,
                delivered);
    }
}
