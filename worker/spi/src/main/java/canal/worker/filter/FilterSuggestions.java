package canal.worker.filter;

import canal.worker.problem.Problem;
import canal.worker.problem.SpellingSuggestions;
import canal.worker.schema.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Explains a filter that misses a server's tables. */
public final class FilterSuggestions {
    private static final int MAX_SHOWN = 5;
    private static final int MAX_EXAMINED = 20;
    private static final int MAX_TYPOS = 2;

    /** A schema's name, a dot and a table's. */
    private static final int MAX_NAME = 129;

    private static final String DOUBLED = "\\\\";

    private FilterSuggestions() {}

    /** Empty if the filter takes some table and has no pattern that only its doubled backslashes keep from matching. */
    public static Optional<String> of(TableFilter filter, List<TableName> tables) {
        List<String> patterns = filter.includePatterns();
        return patterns.stream()
                .filter(pattern -> pattern.contains(DOUBLED))
                .limit(MAX_SHOWN)
                .flatMap(pattern -> doubled(pattern, tables).stream())
                .findFirst()
                .or(() -> patterns.isEmpty() || filter.acceptsAny(tables)
                        ? Optional.empty()
                        : Optional.of(whyNone(filter, tables)));
    }

    /** As {@link #of}, and also tells of a single pattern that matches nothing while others do. */
    public static Optional<String> ofEach(TableFilter filter, List<TableName> tables) {
        return of(filter, tables)
                .or(() -> idle(filter.includePatterns(), tables)
                        .findFirst()
                        .map(pattern -> explain("tables.include", pattern, tables)))
                .or(() -> misspeltExclusions(filter, tables).stream().findFirst());
    }

    /** It is usual to exclude tables that do not exist, so only a pattern that nearly matches is reported. */
    public static List<String> misspeltExclusions(TableFilter filter, List<TableName> tables) {
        List<TableName> captured = tables.stream().filter(filter::accepts).toList();
        return idle(filter.excludePatterns(), tables)
                .limit(MAX_EXAMINED)
                .flatMap(pattern -> doubled(pattern, tables)
                        .map(why -> "In tables.exclude, " + why)
                        .or(() -> Optional.of(pattern)
                                .filter(_ -> isTypo(pattern, captured))
                                .map(_ -> explain("tables.exclude", pattern, captured)))
                        .stream())
                .toList();
    }

    /** For a pattern in that setting which matches none of the tables. */
    public static String explain(String setting, String pattern, List<TableName> tables) {
        List<TableName> near = nearest(pattern, tables).toList();
        return "'%s' in %s matches no table. %s"
                .formatted(
                        pattern,
                        setting,
                        near.isEmpty()
                                ? "Check its spelling and the account's grants, or create the table."
                                : "The nearest are " + named(near) + ".");
    }

    /** The patterns that match no table. Long lists are mostly of plain names, which need no search. */
    public static Stream<String> idle(List<String> patterns, List<TableName> tables) {
        if (patterns.isEmpty()) {
            return Stream.empty();
        }
        Set<String> names = tables.stream()
                .map(table -> table.toString().toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        return patterns.stream()
                .filter(pattern -> !names.contains(pattern.replace("\\.", ".").toLowerCase(Locale.ROOT)))
                .filter(pattern -> tables.stream().noneMatch(new TablePatterns(List.of(pattern))::matches));
    }

    private static boolean isTypo(String pattern, List<TableName> tables) {
        String literal = literalOf(pattern);
        return literal.length() <= MAX_NAME
                && literal.length() > 3 * MAX_TYPOS
                && tables.stream()
                        .anyMatch(table -> literal.equalsIgnoreCase(table.table())
                                || SpellingSuggestions.distance(
                                                literal, table.toString().toLowerCase(Locale.ROOT))
                                        <= MAX_TYPOS);
    }

    private static String literalOf(String pattern) {
        return pattern.replaceFirst("(?s)(\\.[*+]|[\\[(|*+?{,]).*", "")
                .replaceAll("[\\\\^$]", "")
                .toLowerCase(Locale.ROOT);
    }

    private static Optional<String> doubled(String pattern, List<TableName> tables) {
        String single = pattern.replace(DOUBLED, "\\");
        List<TableName> meant = matching(single, tables);
        if (meant.isEmpty() || !matching(pattern, tables).isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(
                "'%s' matches no table, because its backslashes are doubled. Write '%s', in single quotes, to match %s."
                        .formatted(pattern, single, named(meant)));
    }

    private static String whyNone(TableFilter filter, List<TableName> tables) {
        List<TableName> excluded = tables.stream().filter(filter::includes).toList();
        if (!excluded.isEmpty() && excluded.stream().noneMatch(filter::isWithinOuter)) {
            return "A sink takes only what spec.tables.include matches too, which leaves out %s. Widen that."
                    .formatted(named(excluded));
        }
        if (!excluded.isEmpty()) {
            return "tables.exclude removes all that tables.include matches: %s. Narrow it.".formatted(named(excluded));
        }
        String first = filter.includePatterns().getFirst();
        String advice = first.contains(",") && !first.contains("{")
                ? "Give each pattern an item of its own, without commas."
                : "A pattern must match the whole of schema.table, as 'shop\\..*' does.";
        List<TableName> near = filter.includePatterns().stream()
                .limit(MAX_SHOWN)
                .flatMap(pattern -> nearest(pattern, tables))
                .distinct()
                .toList();
        return "tables.include matches no table that the account can see. " + advice
                + (near.isEmpty()
                        ? " Check its grants, or create the tables."
                        : " The nearest are " + named(near) + ".");
    }

    /** Compares the pattern's literal beginning with the beginning of each name, with and without its schema. */
    private static Stream<TableName> nearest(String pattern, List<TableName> tables) {
        String literal = literalOf(pattern);
        if (literal.isEmpty() || literal.length() > MAX_NAME) {
            return Stream.empty();
        }
        TreeMap<Integer, List<TableName>> byDistance = tables.stream()
                .collect(Collectors.groupingBy(
                        table -> Math.min(distance(literal, table.toString()), distance(literal, table.table())),
                        TreeMap::new,
                        Collectors.toList()));
        return byDistance.headMap(Math.ceilDiv(literal.length(), 3), true).values().stream()
                .limit(1)
                .flatMap(List::stream);
    }

    private static int distance(String literal, String name) {
        return SpellingSuggestions.distance(
                literal,
                name.substring(0, Math.min(name.length(), literal.length())).toLowerCase(Locale.ROOT));
    }

    private static List<TableName> matching(String pattern, List<TableName> tables) {
        try {
            return tables.stream()
                    .filter(new TablePatterns(List.of(pattern))::matches)
                    .toList();
        } catch (Problem _) {
            // With single backslashes it is no pattern, so the doubled ones were meant.
            return List.of();
        }
    }

    /** The first few, and how many more there are. */
    public static String named(List<TableName> tables) {
        int more = tables.size() - MAX_SHOWN;
        return tables.stream()
                .map(TableName::toString)
                .sorted()
                .limit(MAX_SHOWN)
                .collect(Collectors.joining(", ", "", more > 0 ? " and " + more + " more" : ""));
    }
}
