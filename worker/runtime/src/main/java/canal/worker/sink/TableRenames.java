package canal.worker.sink;

import canal.worker.schema.TableName;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The target's name for each of the source's. Case is ignored. A table's rule wins over its schema's, and among either a
 * name wins over the patterns, which count in order. Thread-safe.
 */
public final class TableRenames {
    private static final int MAX_REMEMBERED = 50_000;

    /**
     * @param from a schema, or {@code schema.table}. Null if it has a pattern
     * @param originColumn the target's column for a row's {@link #origin}
     */
    public record Rule(
            @Nullable String from,
            @Nullable String pattern,
            String to,
            @Nullable String originColumn) {}

    private record Outcome(QualifiedName name, @Nullable Rule rule) {}

    private final Map<QualifiedName, Rule> named = new HashMap<>();
    private final Map<RenamePattern, Rule> patterns = new LinkedHashMap<>();
    private final Map<QualifiedName, Outcome> remembered = new ConcurrentHashMap<>();

    /** @throws canal.worker.problem.Problem if a pattern cannot be used */
    public TableRenames(List<Rule> rules) {
        for (Rule rule : rules) {
            if (rule.from() != null) {
                named.put(folded(parse(rule.from())), rule);
            } else if (rule.pattern() != null) {
                patterns.put(new RenamePattern(rule.pattern(), parse(rule.to())), rule);
            }
        }
    }

    /** Reads {@code schema} or {@code schema.table}. */
    public static QualifiedName parse(String name) {
        int dot = name.indexOf('.');
        return dot < 0
                ? new QualifiedName(name, "")
                : new QualifiedName(name.substring(0, dot), name.substring(dot + 1));
    }

    /**
     * What an origin column holds for the rows of this table, such as {@code east.shop_00.orders_0001}. A name with a dot
     * or a backtick is quoted as in MySQL, so no two tables have one origin. Targets store it, so it must never change.
     */
    public static String origin(String source, TableName table) {
        return source + "." + distinct(table.schema()) + "." + distinct(table.table());
    }

    public QualifiedName apply(QualifiedName name) {
        return outcome(name).name();
    }

    public Optional<Rule> ruleOf(QualifiedName name) {
        return Optional.ofNullable(outcome(name).rule());
    }

    public Optional<String> originColumn(QualifiedName name) {
        return ruleOf(name).map(Rule::originColumn);
    }

    /** The source's tables that a rule with no pattern brings to this one of the target's. */
    public List<QualifiedName> renamedTo(QualifiedName table) {
        return named.keySet().stream()
                .map(from -> from.table().isEmpty() ? new QualifiedName(from.schema(), table.table()) : from)
                .filter(from -> folded(apply(from)).equals(folded(table)))
                .toList();
    }

    /** Whether a pattern may lead to this table of the target's, or into this schema. */
    public boolean mayMatchTo(QualifiedName name) {
        return patterns.keySet().stream().anyMatch(pattern -> pattern.mayGive(name));
    }

    /** Where a schema's tables go, patterns for tables aside: its own schema in the target, and each table that has a rule. */
    public List<QualifiedName> targetsOf(String schema) {
        Stream<QualifiedName> tables =
                named.keySet().stream().filter(from -> from.schema().equalsIgnoreCase(schema));
        return Stream.concat(Stream.of(new QualifiedName(schema, "")), tables)
                .map(this::apply)
                .distinct()
                .toList();
    }

    /** Whether a rule may bring tables of another schema to where this one goes. */
    public boolean sharesTarget(String schema) {
        QualifiedName target = apply(new QualifiedName(schema, ""));
        return mayMatchTo(target)
                || named.entrySet().stream()
                        .anyMatch(rule -> !rule.getKey().schema().equalsIgnoreCase(schema)
                                && parse(rule.getValue().to()).schema().equalsIgnoreCase(target.schema()));
    }

    public List<Rule> patternRules() {
        return List.copyOf(patterns.values());
    }

    public boolean isEmpty() {
        return named.isEmpty() && patterns.isEmpty();
    }

    public boolean hasPatterns() {
        return !patterns.isEmpty();
    }

    /** Whether a table may get an origin column, or two tables of one source may go to one. */
    public boolean mayMerge(Predicate<QualifiedName> captured) {
        return hasPatterns()
                || named.entrySet().stream().anyMatch(entry -> {
                    QualifiedName to = parse(entry.getValue().to());
                    return entry.getValue().originColumn() != null
                            || (captured.test(to)
                                    && apply(to).equals(to)
                                    && !folded(to).equals(entry.getKey()))
                            || named.values().stream()
                                    .filter(other -> !other.equals(entry.getValue()))
                                    .anyMatch(other -> contains(to, parse(other.to())));
                });
    }

    private Outcome outcome(QualifiedName name) {
        if (patterns.isEmpty()) {
            return find(name);
        }
        if (remembered.size() >= MAX_REMEMBERED) {
            remembered.clear();
        }
        return remembered.computeIfAbsent(name, this::find);
    }

    private Outcome find(QualifiedName name) {
        Rule ofTable = name.table().isEmpty() ? null : named.get(folded(name));
        if (ofTable != null) {
            return new Outcome(parse(ofTable.to()), ofTable);
        }
        return matching(pattern -> pattern.ofTable(name))
                .or(() -> Optional.ofNullable(named.get(folded(new QualifiedName(name.schema(), ""))))
                        .map(rule -> new Outcome(new QualifiedName(rule.to(), name.table()), rule)))
                .or(() -> matching(pattern -> pattern.ofSchema(name)))
                .orElseGet(() -> new Outcome(name, null));
    }

    private Optional<Outcome> matching(Function<RenamePattern, Optional<QualifiedName>> match) {
        return patterns.entrySet().stream()
                .flatMap(entry -> match.apply(entry.getKey()).stream().map(to -> new Outcome(to, entry.getValue())))
                .findFirst();
    }

    private static boolean contains(QualifiedName place, QualifiedName other) {
        return place.schema().equalsIgnoreCase(other.schema())
                && (place.table().isEmpty() || place.table().equalsIgnoreCase(other.table()));
    }

    private static String distinct(String name) {
        return name.contains(".") || name.contains("`") ? DdlRewriter.quoted(name) : name;
    }

    private static QualifiedName folded(QualifiedName name) {
        return new QualifiedName(
                name.schema().toLowerCase(Locale.ROOT), name.table().toLowerCase(Locale.ROOT));
    }
}
