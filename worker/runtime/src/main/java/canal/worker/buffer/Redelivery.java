package canal.worker.buffer;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a sink asks to be sent again, because its target lacks it. A reader's start and its snapshots are fixed while it
 * runs, so each request ends the streaming, which then begins anew. Nothing here is stored. Thread-safe.
 */
public final class Redelivery {
    /** @param tables patterns, of which an empty list stands for all captured tables */
    public record Copy(String name, List<String> tables) {}

    private volatile Predicate<GroupCursor> reachable = _ -> false;
    private volatile @Nullable GroupCursor from;
    private volatile @Nullable Copy copy;
    private volatile boolean asked;

    /** For the streaming that follows, which still has the copy to make. */
    void continueFrom(Redelivery earlier) {
        copy = earlier.copy;
    }

    /** Says from which cursors the log can be read again. */
    public void allowFrom(Predicate<GroupCursor> cursors) {
        reachable = cursors;
    }

    /** False if the log cannot be read from there. */
    public boolean askFrom(GroupCursor cursor) {
        if (!reachable.test(cursor)) {
            return false;
        }
        from = cursor;
        asked = true;
        return true;
    }

    /** False if the readers know of this copy already. */
    public boolean askFor(Copy wanted) {
        if (wanted.equals(copy)) {
            return false;
        }
        copy = wanted;
        asked = true;
        return true;
    }

    /** Whether the streaming must begin anew. */
    public boolean isAsked() {
        return asked;
    }

    public Optional<Copy> copy() {
        return Optional.ofNullable(copy);
    }

    /** The progress from which the next streaming starts. */
    public ConsumerProgress applyTo(ConsumerProgress reached) {
        GroupCursor wanted = from;
        return wanted == null ? reached : reached.backAt(wanted);
    }
}
