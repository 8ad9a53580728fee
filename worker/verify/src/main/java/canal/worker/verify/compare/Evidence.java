package canal.worker.verify.compare;

import static java.util.Objects.requireNonNullElse;

import canal.worker.verify.row.Cells;
import canal.worker.verify.row.Row;
import canal.worker.verify.row.Shape;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one read of the target shows of one key, as the source's changes are laid over it. It does no I/O.
 *
 * <p>The row is equal if the target holds what the source has held at its read or at some commit since. An older version
 * does not count: that is a target which is behind. Each column may match in another version, since under two-way sync
 * both sides may be writing different columns of one row.
 */
final class Evidence {

    enum Verdict {
        EQUAL,
        DIFFERENT,
        /** The target has yet to apply a change to it. */
        BEHIND,
        /** The log does not tell enough. */
        UNSURE
    }

    /** @param row one of that many, or null if there is none */
    record Rows(@Nullable Row row, long count) {
        static final Rows NONE = new Rows(null, 0);

        static Rows of(@Nullable Row row) {
            return row == null ? NONE : new Rows(row, 1);
        }

        Rows plus(Row another, long more) {
            return new Rows(row == null ? another : row, count + more);
        }
    }

    private final boolean keyed;
    private final boolean keepsDeleted;
    private final Rows source;
    private final Rows target;

    /** The target's columns that no version of the source has matched. */
    private final BitSet unmatched = new BitSet();

    private Rows latest;

    /** What the source had at the target's bookmark. */
    private Rows expected;

    private boolean equal;
    private boolean pending;
    private boolean newlyPending;
    private boolean unsure;
    private boolean changesLater;

    Evidence(Shape shape, boolean keepsDeleted, Rows source, Rows target) {
        this.keyed = shape.hasKey();
        this.keepsDeleted = keepsDeleted;
        this.source = source;
        this.target = target;
        this.latest = source;
        this.expected = source;
        unmatched.set(0, shape.columns().size());
        onCommit();
    }

    void onChange(@Nullable Row before, @Nullable Row after, Place place) {
        if (keyed) {
            replace(before, after, place);
        } else if (after != null) {
            count(after, 1, place);
        } else if (before != null) {
            count(before, -1, place);
        }
        pending |= place.isPending();
        newlyPending |= place.isPending();
        changesLater |= !place.isApplied();
    }

    /** Only what a transaction leaves is a version. */
    void onCommit() {
        Row ours = latest.row();
        Row theirs = target.row();
        if (!keyed) {
            equal |= !unsure && (keepsDeleted ? target.count() >= latest.count() : target.count() == latest.count());
        } else if (ours == null || theirs == null) {
            equal |= ours == null && (theirs == null || keepsDeleted);
        } else if (latest.count() == 1 && target.count() == 1) {
            unmatched.and(differing(ours, theirs));
            equal |= unmatched.isEmpty();
        }
    }

    void doubt() {
        unsure = true;
    }

    void onHiddenChange(Place place, boolean certain) {
        pending |= place.isPending();
        unsure |= place.isPending() || (certain && place.isNew());
    }

    /** Whether a change since the last call is one that the target has yet to apply. */
    boolean takePending() {
        boolean taken = newlyPending;
        newlyPending = false;
        return taken;
    }

    boolean isPending() {
        return pending && !equal;
    }

    /** Whether the source has changed it after the bookmark. */
    boolean changesLater() {
        return changesLater;
    }

    /** @param exact whether the target holds nothing past its bookmark, so that even a pending row can be judged */
    Verdict verdict(boolean exact) {
        if (equal) {
            return Verdict.EQUAL;
        }
        Row row = expected.row();
        boolean known = !unsure && (row == null || row.isComplete());
        if (pending) {
            return known && exact && !holdsExpected() ? Verdict.DIFFERENT : Verdict.BEHIND;
        }
        return known && !holdsExpected() ? Verdict.DIFFERENT : Verdict.UNSURE;
    }

    Rows expected() {
        return expected;
    }

    Rows target() {
        return target;
    }

    /** The same in two rounds if the row is wrong in the same way, however its other columns change. */
    String signature() {
        var parts = new ArrayList<>(List.of(Long.toString(target.count() - expected.count())));
        Row theirs = target.row();
        if (theirs != null) {
            wrongColumns().stream()
                    .forEach(column -> parts.add(
                            column + " " + Cells.digest(List.of(theirs.cells().get(column)))));
        }
        return Cells.digest(parts);
    }

    Difference lag(Shape shape) {
        return new Difference(
                Difference.Kind.BEHIND,
                shape.shown(requireNonNullElse(source.row(), target.row())),
                keyed,
                List.of(),
                1);
    }

    Difference difference(Shape shape) {
        long surplus = target.count() - expected.count();
        Difference.Kind kind = keyed && Math.max(target.count(), expected.count()) > 1
                ? Difference.Kind.DUPLICATE
                : surplus == 0
                        ? Difference.Kind.CHANGED
                        : surplus > 0 ? Difference.Kind.EXTRA : Difference.Kind.MISSING;
        return new Difference(
                kind,
                shape.shown(requireNonNullElse(expected.row(), target.row())),
                keyed,
                wrongColumns().stream()
                        .mapToObj(column -> shape.columns().get(column).name())
                        .toList(),
                keyed ? 1 : Math.abs(surplus));
    }

    /** An image is the whole truth about the columns that it has, so a change that the read has seen does no harm. */
    private void replace(@Nullable Row before, @Nullable Row after, Place place) {
        if (place.isPending() && !pending) {
            expected = Rows.of(before);
        }
        if (place.isNew()) {
            Row earlier = latest.row();
            unsure |= latest.count() > 1;
            latest = Rows.of(after == null || earlier == null ? after : after.over(earlier));
            expected = place.isApplied() ? latest : expected;
        }
    }

    private void count(Row row, int change, Place place) {
        unsure |= place.isNew() && place.mayBeRead();
        if (place.isNew()) {
            latest = latest.plus(row, change);
            expected = place.isApplied() ? latest : expected;
        } else if (place.isPending()) {
            expected = expected.plus(row, -change);
        }
    }

    private boolean holdsExpected() {
        if (keepsDeleted && (keyed ? expected.count() == 0 : target.count() > expected.count())) {
            return true;
        }
        return target.count() == expected.count()
                && (!keyed || target.count() <= 1)
                && wrongColumns().isEmpty();
    }

    private BitSet wrongColumns() {
        Row ours = expected.row();
        Row theirs = target.row();
        if (ours == null || theirs == null) {
            return new BitSet();
        }
        BitSet wrong = differing(ours, theirs);
        if (wrong.intersects(unmatched)) {
            wrong.and(unmatched);
        }
        return wrong;
    }

    private static BitSet differing(Row one, Row other) {
        var columns = new BitSet();
        for (int i = 0; i < one.cells().size(); i++) {
            columns.set(i, !one.cells().get(i).equals(other.cells().get(i)));
        }
        return columns;
    }
}
