package canal.worker.tool.migration;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Carries over which columns are left out or masked. Debezium has patterns for schema.table.column where our rules have
 * names, so a pattern that cannot be spelled out is refused.
 */
final class ConnectorColumnImporter {
    private static final Pattern MASK = Pattern.compile(
            "column\\.(?:mask\\.with\\.(?<redact>\\d{1,6})\\.chars|truncate\\.to\\.(?<truncate>\\d{1,6})\\.chars|mask\\.hash\\..+\\.with\\.salt\\..+)");
    private static final String SPELL_OUT =
            "has a pattern whose columns cannot be told without the server. List each as schema.table.column";

    private record Column(String table, String name) {}

    private final ConnectorSettings settings;
    private final DestinationDraft draft;
    private final ConnectorTables tables;
    private final Map<String, ObjectNode> rules = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    ConnectorColumnImporter(ConnectorSettings settings, DestinationDraft draft, ConnectorTables tables) {
        this.settings = settings;
        this.draft = draft;
        this.tables = tables;
    }

    void carryOver() {
        included("column.include.list", "column.whitelist");
        columns("column.exclude.list", "column.blacklist").forEach(column -> add(column, "exclude"));
        for (String key : settings.unasked()) {
            Matcher mask = MASK.matcher(key);
            if (mask.matches()) {
                columns(key).forEach(column -> mask(key, mask, column));
            }
        }
        if (!rules.isEmpty()) {
            draft.note(
                    "Debezium left a key's columns whole in the record's key, and passed over a rule on a column that does not exist. Here a rule holds everywhere and needs its column, so run check.");
        }
    }

    /** Of a table that the list does not mention, Debezium sends no column at all. */
    private void included(String... keys) {
        String key = settings.keyOf(keys);
        List<NamePattern> patterns = ConnectorTables.patterns(settings, keys);
        Optional<List<String>> captured = tables.names();
        if (patterns.isEmpty()) {
            return;
        }
        if (captured.isEmpty()) {
            settings.refuse(
                    key, "also empties the tables that it does not mention. Name each table in table.include.list");
            return;
        }
        Set<String> whole = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        var listed = new ArrayList<Column>();
        for (NamePattern pattern : patterns) {
            if (coversWholeTables(pattern)) {
                captured.get().stream()
                        .filter(table -> pattern.matches(table + "."))
                        .forEach(whole::add);
            } else {
                listed.addAll(columns(key, pattern));
            }
        }
        listed.stream().filter(column -> !whole.contains(column.table())).forEach(column -> add(column, "include"));
        captured.get().stream()
                .filter(table -> !whole.contains(table) && !rules.containsKey(table))
                .forEach(table -> settings.refuse(
                        key, "has no column of %s. Add its columns, or leave the table out".formatted(table)));
    }

    /** Whether it ends in a wildcard that begins before any column's name does. */
    private static boolean coversWholeTables(NamePattern pattern) {
        String text = pattern.text();
        return text.endsWith("\\..*")
                || (text.endsWith(".*")
                        && new NamePattern(text.substring(0, text.length() - 2))
                                .spellings()
                                .filter(starts -> starts.stream()
                                        .allMatch(start -> NamePattern.dotsIn(start) <= (start.endsWith(".") ? 2 : 1)))
                                .isPresent());
    }

    private List<Column> columns(String... keys) {
        return ConnectorTables.patterns(settings, keys).stream()
                .flatMap(pattern -> columns(settings.keyOf(keys), pattern).stream())
                .toList();
    }

    private List<Column> columns(String key, NamePattern pattern) {
        Optional<List<String>> names = pattern.names(2).or(() -> inCapturedTables(pattern));
        if (names.isEmpty()) {
            settings.refuse(key, SPELL_OUT);
        }
        return names.orElse(List.of()).stream()
                .map(name ->
                        new Column(name.substring(0, name.lastIndexOf('.')), name.substring(name.lastIndexOf('.') + 1)))
                .filter(column -> tables.captures(column.table()))
                .toList();
    }

    /** For a pattern such as {@code .*\.password}, where the captured tables are known. */
    private Optional<List<String>> inCapturedTables(NamePattern pattern) {
        List<NamePattern.Split> splits = pattern.splits();
        if (splits.isEmpty()
                || !splits.getLast().escaped()
                || pattern.spellings().isPresent()) {
            return Optional.empty();
        }
        NamePattern.Split split = splits.getLast();
        return tables.names()
                .flatMap(captured -> split.tail()
                        .names(0)
                        .map(columns -> captured.stream()
                                .filter(split.head()::matches)
                                .flatMap(table -> columns.stream().map(column -> table + "." + column))
                                .toList()));
    }

    private void mask(String key, Matcher kind, Column column) {
        ObjectNode mask = draft.spec().objectNode().put("column", column.name());
        if (kind.group("redact") != null) {
            mask.put("with", "Redact").put("length", Integer.parseInt(kind.group("redact")));
        } else if (kind.group("truncate") != null) {
            mask.put("with", "Truncate").put("length", Integer.parseInt(kind.group("truncate")));
        } else {
            mask.put("with", "Hash");
            askForHashKey();
        }
        var masks = ruleOf(column).withArrayProperty("mask");
        Optional<JsonNode> earlier = masks.valueStream()
                .filter(other -> other.path("column").asText().equalsIgnoreCase(column.name()))
                .findFirst();
        if (earlier.isEmpty()) {
            masks.add(mask);
        } else if (!earlier.get().equals(mask)) {
            settings.refuse(key, "is the second mask of %s.%s. Keep one".formatted(column.table(), column.name()));
        }
    }

    private void askForHashKey() {
        String secret = draft.name() + "-hash";
        draft.spec()
                .withObjectProperty("tables")
                .putObject("hashKeySecretRef")
                .put("name", secret)
                .put("key", "key");
        draft.toDo(
                "column.mask.hash becomes a keyed hash, so the same value gets another hash than Debezium's. Backfill those tables if consumers compare hashes. Create the Secret %s, with 32 random characters under key."
                        .formatted(secret));
    }

    private void add(Column column, String list) {
        var names = ruleOf(column).withArrayProperty(list);
        if (names.valueStream().noneMatch(name -> name.asText().equalsIgnoreCase(column.name()))) {
            names.add(column.name());
        }
    }

    private ObjectNode ruleOf(Column column) {
        return rules.computeIfAbsent(
                column.table(),
                table -> draft.spec()
                        .withObjectProperty("tables")
                        .withArrayProperty("columns")
                        .addObject()
                        .put("table", table));
    }
}
