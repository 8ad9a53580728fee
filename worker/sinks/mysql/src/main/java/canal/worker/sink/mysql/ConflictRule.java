package canal.worker.sink.mysql;

import java.math.BigDecimal;
import java.util.Comparator;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Which of two versions of a row stays. A row's version is the value of {@link #column}, and null is the oldest.
 *
 * @param column empty unless the newest wins
 */
public record ConflictRule(Resolve resolve, String column) {
    public static final ConflictRule STOP = new ConflictRule(Resolve.STOP, "");

    private static final Comparator<@Nullable BigDecimal> BY_AGE = Comparator.nullsFirst(Comparator.naturalOrder());

    public enum Resolve {
        STOP,
        PREFER_SOURCE,
        PREFER_TARGET,
        NEWEST
    }

    boolean resolves() {
        return resolve != Resolve.STOP;
    }

    /**
     * Between two rows.
     *
     * @param atTie the two directions must give opposite values
     */
    boolean sourceWins(@Nullable BigDecimal source, @Nullable BigDecimal target, boolean atTie) {
        int order = BY_AGE.compare(source, target);
        return resolve == Resolve.NEWEST ? order > 0 || (order == 0 && atTie) : resolve != Resolve.PREFER_TARGET;
    }

    /** Whether a row that the target has deleted comes back. A delete has no time, so under Newest it loses to a change. */
    boolean rowWinsOverDelete() {
        return resolve != Resolve.PREFER_TARGET;
    }

    /** Whether the source's delete of that version takes away another one. */
    boolean deleteWins(@Nullable BigDecimal deleted, @Nullable BigDecimal target) {
        return sourceWins(deleted, target, false);
    }

    static boolean isLater(@Nullable BigDecimal time, @Nullable BigDecimal other) {
        return BY_AGE.compare(time, other) > 0;
    }

    /** Whether the other direction may have that rule. One that stops leaves no difference unnoticed. */
    boolean fits(String other) {
        return other.equals(STOP.toString())
                || switch (resolve) {
                    case STOP -> true;
                    case PREFER_SOURCE -> other.equals("PreferTarget");
                    case PREFER_TARGET -> other.equals("PreferSource");
                    case NEWEST -> other.equals(toString());
                };
    }

    /** As marks store it. */
    @Override
    public String toString() {
        return switch (resolve) {
            case STOP -> "Stop";
            case PREFER_SOURCE -> "PreferSource";
            case PREFER_TARGET -> "PreferTarget";
            case NEWEST -> "Newest by " + column.toLowerCase(Locale.ROOT);
        };
    }
}
