package canal.worker.tool.migration;

import canal.worker.filter.TableFilter;
import canal.worker.schema.TableName;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The tables that a connector captures. Debezium wants a table if it passes the lists of databases and of tables. */
final class ConnectorTables {
    private static final List<String> SYSTEM_SCHEMAS =
            List.of("mysql", "sys", "information_schema", "performance_schema");
    private static final String ANY_TABLE = "\\..*";

    private final ConnectorSettings settings;
    private final List<NamePattern> databases;
    private final List<String> include = new ArrayList<>();
    private final List<String> exclude = new ArrayList<>();
    private final TableFilter filter;

    ConnectorTables(ConnectorSettings settings) {
        this.settings = settings;
        this.databases = patterns(settings, "database.include.list", "database.whitelist");
        List<NamePattern> tables = new ArrayList<>(patterns(settings, "table.include.list", "table.whitelist"));
        if (tables.isEmpty()) {
            databases.forEach(database -> include.add(database.text() + ANY_TABLE));
        } else {
            includeWithinDatabases(tables);
        }
        patterns(settings, "database.exclude.list", "database.blacklist")
                .forEach(database -> exclude.add(database.text() + ANY_TABLE));
        patterns(settings, "table.exclude.list", "table.blacklist").forEach(table -> exclude.add(table.text()));
        systemSchemas(settings.flag("table.ignore.builtin", true));
        filter = TableFilter.of(include, exclude);
    }

    /** Refuses a list that would mean something else in RE2. */
    static List<NamePattern> patterns(ConnectorSettings settings, String... keys) {
        List<NamePattern> patterns = settings.list(keys).stream()
                .flatMap(item -> NamePattern.of(item).stream())
                .toList();
        if (patterns.stream().allMatch(NamePattern::isPortable)) {
            return patterns;
        }
        settings.refuse(
                settings.keyOf(keys),
                "has a pattern that RE2 does not take, as with look-around or a back-reference. Rewrite it, usually as an exclusion");
        return List.of();
    }

    /** Their names as the patterns spell them, if the patterns name each one. */
    Optional<List<String>> names() {
        return namesOf(include.stream().map(NamePattern::new).toList(), 1)
                .map(names -> names.stream().filter(this::captures).toList());
    }

    boolean captures(String table) {
        int dot = table.indexOf('.');
        return filter.accepts(new TableName(table.substring(0, dot), table.substring(dot + 1)));
    }

    void writeTo(ObjectNode spec) {
        ObjectNode tables = spec.withObjectProperty("tables");
        include.stream()
                .distinct()
                .forEach(pattern -> tables.withArrayProperty("include").add(pattern));
        exclude.stream()
                .distinct()
                .forEach(pattern -> tables.withArrayProperty("exclude").add(pattern));
    }

    private void includeWithinDatabases(List<NamePattern> tables) {
        String key = settings.keyOf("database.include.list", "database.whitelist");
        for (NamePattern table : tables) {
            withinDatabases(table)
                    .ifPresentOrElse(
                            include::addAll,
                            () -> settings.refuse(
                                    key,
                                    "cannot be combined with a pattern of table.include.list. Begin each of those with its database and \\."));
        }
        if (include.isEmpty() && settings.refusals().isEmpty()) {
            settings.refuse(key, "and table.include.list have no table in common. Correct one of them");
        }
    }

    /** Patterns for the tables that match this one and lie in a listed database. */
    private Optional<List<String>> withinDatabases(NamePattern table) {
        if (databases.isEmpty()) {
            return Optional.of(List.of(table.text()));
        }
        Optional<List<String>> names =
                table.spellings().filter(all -> all.stream().allMatch(name -> NamePattern.dotsIn(name) <= 1));
        if (names.isPresent()) {
            return Optional.of(names.get().stream()
                    .filter(name -> name.contains(".") && isListed(name.substring(0, name.indexOf('.'))))
                    .map(NamePattern::quote)
                    .toList());
        }
        String text = table.text();
        if (text.startsWith(".*") && new NamePattern(text.substring(2)).names(0).isPresent()) {
            return Optional.of(inEachDatabase(text));
        }
        return table.splits().stream()
                .findFirst()
                .or(() -> Optional.of(text)
                        .filter(_ -> text.endsWith(".*"))
                        .map(_ -> new NamePattern.Split(
                                new NamePattern(text.substring(0, text.length() - 2)), new NamePattern(".*"), false)))
                .flatMap(this::withinDatabases);
    }

    private Optional<List<String>> withinDatabases(NamePattern.Split split) {
        NamePattern head = split.head();
        if (split.escaped() && head.matchesAll()) {
            return Optional.of(inEachDatabase(split.tail().text()));
        }
        Optional<List<String>> listed = namesOf(databases, 0);
        Optional<List<String>> schemas = split.escaped()
                ? head.names(0)
                        .or(() -> listed.map(
                                all -> all.stream().filter(head::matches).toList()))
                // A bare dot could also be a letter in the name of another listed database.
                : head.names(0)
                        .filter(heads ->
                                listed.filter(all -> noneExtends(all, heads)).isPresent());
        return schemas.map(names -> names.stream()
                .filter(this::isListed)
                .map(schema -> NamePattern.quote(schema) + "\\." + split.tail().text())
                .toList());
    }

    private static boolean noneExtends(List<String> names, List<String> prefixes) {
        return names.stream()
                .noneMatch(name -> prefixes.stream()
                        .anyMatch(prefix -> name.length() > prefix.length()
                                && name.toLowerCase(Locale.ROOT).startsWith(prefix.toLowerCase(Locale.ROOT))));
    }

    private List<String> inEachDatabase(String table) {
        return databases.stream()
                .map(database -> database.text() + "\\." + table)
                .toList();
    }

    private boolean isListed(String schema) {
        return databases.stream().anyMatch(database -> database.matches(schema));
    }

    /** Here only an empty list leaves them out by itself. */
    private void systemSchemas(boolean ignored) {
        if (!ignored && include.isEmpty()) {
            include.add(".*");
        }
        if (ignored && !include.stream().allMatch(ConnectorTables::beginsWithAUsersSchema)) {
            exclude.add("(" + String.join("|", SYSTEM_SCHEMAS) + ")" + ANY_TABLE);
        }
    }

    private static boolean beginsWithAUsersSchema(String pattern) {
        return new NamePattern(pattern)
                .splits().stream()
                        .findFirst()
                        .flatMap(split -> split.head().names(0))
                        .filter(schemas -> noneExtends(
                                SYSTEM_SCHEMAS.stream()
                                        .map(schema -> schema + ".")
                                        .toList(),
                                schemas))
                        .isPresent();
    }

    private static Optional<List<String>> namesOf(List<NamePattern> patterns, int dots) {
        List<Optional<List<String>>> each =
                patterns.stream().map(pattern -> pattern.names(dots)).toList();
        return each.isEmpty() || each.contains(Optional.<List<String>>empty())
                ? Optional.empty()
                : Optional.of(each.stream()
                        .flatMap(names -> names.map(List::stream).orElseGet(Stream::empty))
                        .distinct()
                        .toList());
    }
}
