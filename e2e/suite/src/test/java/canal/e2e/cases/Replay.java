package canal.e2e.cases;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.otter.canal.protocol.CanalEntry.EventType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Applies the delivered changes of one table to an empty copy, which must then hold what SELECT returns. */
final class Replay {
    private final Snapshot expected;
    /** Rows by their key, or by all their values if there is no key; only then can there be several. */
    private final Map<List<String>, List<Map<String, String>>> copy = new HashMap<>();

    private Replay(Snapshot expected) {
        this.expected = expected;
    }

    /** @param wholeRows false if the log leaves columns out; then only those that were delivered are compared */
    static void check(Snapshot expected, List<Change> changes, boolean wholeRows) {
        var replay = new Replay(expected);
        changes.stream()
                .filter(change -> change.database().equals(expected.database())
                        && change.table().equals(expected.table()))
                .forEach(replay::apply);
        for (Map<String, String> row : expected.rows()) {
            Map<String, String> replayed = replay.remove(row);
            var wanted = new HashMap<>(row);
            if (!wholeRows) {
                wanted.keySet().retainAll(replayed.keySet());
            }
            if (!replayed.equals(wanted)) {
                assertThat(replayed).as(expected.table()).isEqualTo(wanted);
            }
        }
        assertThat(replay.copy.keySet().stream().limit(9))
                .as("rows that %s should not have", expected.table())
                .isEmpty();
    }

    private void apply(Change change) {
        if (!change.key().isEmpty() || expected.key().isEmpty()) {
            assertThat(change.key()).as("key of %s", expected.table()).hasSameElementsAs(expected.key());
        }
        Map<String, String> row =
                change.type() == EventType.INSERT ? new HashMap<>() : remove(expected.comparable(change.before()));
        if (change.type() != EventType.DELETE) {
            row.putAll(expected.comparable(change.after()));
            copy.computeIfAbsent(keyOf(row), _ -> new ArrayList<>(1)).add(row);
        }
    }

    private Map<String, String> remove(Map<String, String> row) {
        List<String> key = keyOf(row);
        List<Map<String, String>> rows = copy.get(key);
        if (rows == null) {
            throw new AssertionError("No row " + key + " of " + expected.table() + " was delivered");
        }
        if (rows.size() == 1) {
            copy.remove(key);
        }
        return rows.removeLast();
    }

    private List<String> keyOf(Map<String, String> row) {
        var columns = expected.key().isEmpty() ? expected.types().keySet() : expected.key();
        return columns.stream().map(row::get).toList();
    }
}
