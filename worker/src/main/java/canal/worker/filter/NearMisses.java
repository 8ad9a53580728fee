package canal.worker.filter;

import canal.worker.problem.Problem;
import canal.worker.problem.Spelling;
import canal.worker.schema.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Explains a filter that misses a server's tables. */
public final class NearMisses {
    private static final int MAX_SHOWN = 5;

    /** A schema's name, a dot and a table's. */
    private static final int MAX_NAME = 129;

    private static final String DOUBLED = "\\\\";

    private NearMisses() {}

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
        String literal = pattern.replaceFirst("(?s)(\\.[*+]|[\\[(|*+?{,]).*", "")
                .replaceAll("[\\\\^$]", "")
                .toLowerCase(Locale.ROOT);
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
        return Spelling.distance(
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
