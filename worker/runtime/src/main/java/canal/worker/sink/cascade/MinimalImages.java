package canal.worker.sink.cascade;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A MINIMAL image has only the old key, and the columns that were set, whether or not to another value. */
public final class MinimalImages {
    private MinimalImages() {}

    /**
     * Adds to {@code before} what a cascade needs from the target's row, and takes out of {@code changed} what has not.
     *
     * @param referenced those of the parent's referenced columns that the target has
     * @param stored reads the given columns of the target's row, if it is there
     * @param holdsAlready whether the target's row has that value in that column
     */
    public static <V> void complete(
            Map<String, @Nullable V> before,
            Map<String, @Nullable V> changed,
            List<String> referenced,
            Function<List<String>, Optional<List<@Nullable V>>> stored,
            BiPredicate<String, @Nullable V> holdsAlready) {
        List<String> lacking = referenced.stream()
                .filter(column -> !before.containsKey(column))
                .toList();
        if (lacking.isEmpty()) {
            return;
        }
        stored.apply(lacking).ifPresent(values -> {
            for (int i = 0; i < lacking.size(); i++) {
                String column = lacking.get(i);
                before.put(column, values.get(i));
                if (changed.containsKey(column) && holdsAlready.test(column, changed.get(column))) {
                    changed.remove(column);
                }
            }
        });
    }
}
