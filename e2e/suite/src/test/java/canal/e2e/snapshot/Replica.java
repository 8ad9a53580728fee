package canal.e2e.snapshot;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Received;
import canal.testbed.MysqlServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A consumer that upserts in order. Each of its tables has a unique {@code k} in its key, and a version
 * {@code v} that every update of the row {@code uid} raises.
 */
final class Replica implements Consumer<Received> {
    private static final Pattern RENAME = Pattern.compile("RENAME TABLE (\\S+) TO (\\S+)");
    private static final List<String> COMPARED = List.of("k", "j", "uid", "v", "body");

    private final Map<String, Map<String, Map<String, String>>> tables = new HashMap<>();
    private final Map<String, Long> versions = new HashMap<>();
    private final Map<String, Integer> copied = new HashMap<>();
    private boolean replaying;

    @Override
    public void accept(Received entry) {
        String sql = entry.change().getSql();
        Matcher rename = RENAME.matcher(sql);
        if (rename.matches() && tables.containsKey(rename.group(1))) {
            tables.put(rename.group(2), tables.remove(rename.group(1)));
        } else if (sql.startsWith("TRUNCATE")) {
            tables.remove(entry.table());
        }
        entry.rows().forEach(this::apply);
        if (Copies.isCopied(entry)) {
            copied.merge(entry.table(), entry.rows().size(), Integer::sum);
        }
    }

    /** Since the last {@link #expectRepeats}. */
    int copied(String table) {
        return copied.getOrDefault(table, 0);
    }

    /** After a crash, what came since the last checkpoint comes again. */
    void expectRepeats() {
        versions.clear();
        copied.clear();
    }

    /** After a rewind, older changes come again, so only the end can be judged. */
    void expectReplay() {
        replaying = true;
    }

    void mustEqual(MysqlServer server, String table) {
        Set<List<String>> held = tables.getOrDefault(table, Map.of()).values().stream()
                .map(row -> COMPARED.stream().map(row::get).toList())
                .collect(toSet());
        Set<List<String>> selected =
                Set.copyOf(server.rows("SELECT " + String.join(", ", COMPARED) + " FROM " + table));
        assertThat(selected.stream().filter(row -> !held.contains(row)).limit(5))
                .as("missing in " + table)
                .isEmpty();
        assertThat(held.stream().filter(row -> !selected.contains(row)).limit(5))
                .as("left over in " + table)
                .isEmpty();
    }

    private void apply(Received.Row row) {
        var table = tables.computeIfAbsent(row.table(), _ -> new HashMap<>());
        Map<String, String> known =
                row.before().isEmpty() ? null : table.remove(row.before().get("k"));
        if (row.after().isEmpty()) {
            return;
        }
        var values = new HashMap<>(requireNonNullElse(known, row.before()));
        values.putAll(row.after());
        table.put(values.get("k"), values);
        if (!replaying && values.containsKey("v")) {
            requireNoOlderVersion(row, values);
        }
    }

    /** A minimal update of a row that has not been copied yet has no uid, so until then its version goes by its key. */
    private void requireNoOlderVersion(Received.Row row, Map<String, String> values) {
        long version = Long.parseLong(requireNonNull(values.get("v")));
        String byKey = row.table() + " k=" + values.get("k");
        String name = values.containsKey("uid") ? row.table() + " uid=" + values.get("uid") : byKey;
        long earlier = Math.max(versions.getOrDefault(name, 0L), requireNonNullElse(versions.remove(byKey), 0L));
        versions.put(name, version);
        assertThat(version).as("the version in %s", row).isGreaterThanOrEqualTo(earlier);
    }
}
