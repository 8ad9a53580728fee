package canal.worker.sink.redis;

import canal.worker.sink.redis.key.KeySpace;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Deletes an application's keys of which only some values are known. That takes a scan, so it is done once for a batch. */
final class Sweeps {
    private final RowStore store;

    /** For each space and each list of columns, the folded values to look for. */
    private final Map<KeySpace, Map<List<String>, Set<List<String>>>> wanted = new HashMap<>();

    Sweeps(RowStore store) {
        this.store = store;
    }

    /** @param known by the slots' columns. A row with a NULL there has no key */
    void add(KeySpace space, Map<String, @Nullable String> known) {
        List<String> columns =
                space.columns().stream().filter(known::containsKey).toList();
        if (columns.stream().allMatch(column -> known.get(column) != null)) {
            wanted.computeIfAbsent(space, _ -> new HashMap<>())
                    .computeIfAbsent(columns, _ -> new HashSet<>())
                    .add(folded(columns, known));
        }
    }

    void run() {
        wanted.forEach((space, byColumns) -> store.removeAll(
                space,
                values -> byColumns.entrySet().stream()
                        .anyMatch(tuples -> tuples.getValue().contains(folded(tuples.getKey(), values)))));
        wanted.clear();
    }

    private static List<String> folded(List<String> columns, Map<String, ? extends @Nullable String> values) {
        return columns.stream()
                .map(column -> Collations.folded(Objects.requireNonNull(values.get(column))))
                .toList();
    }
}
