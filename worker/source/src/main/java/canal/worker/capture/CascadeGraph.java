package canal.worker.capture;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.ForeignKey;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.ForeignKeyReference.Action;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says which changes of a table may cascade, through any chain of foreign keys, into a change that the destination
 * delivers. Each answer is the last key of such a chain. Not thread-safe.
 */
public final class CascadeGraph {
    private static final int MAX_SHOWN = 5;

    /** @param column for an update, the column in lower case, or null for any */
    private record ParentChange(
            TableName table, boolean delete, @Nullable String column) {}

    private final ChangeSelection selection;
    private final List<ForeignKey> intoCaptured;
    private final Map<TableName, List<ForeignKey>> byParent;
    private final Map<ParentChange, Optional<ForeignKey>> answers = new HashMap<>();
    private final Optional<ForeignKey> fromUnknownParent;

    CascadeGraph(List<ForeignKey> keys, ChangeSelection selection) {
        this.selection = selection;
        List<ForeignKey> cascading = keys.stream().filter(ForeignKey::cascades).toList();
        this.intoCaptured = cascading.stream()
                .filter(key -> allResults(key).stream().anyMatch(this::isDelivered))
                .toList();
        this.byParent = cascading.stream()
                .filter(key -> key.parent() != null)
                .collect(groupingBy(key -> Objects.requireNonNull(key.parent())));
        this.fromUnknownParent = cascading.stream()
                .filter(key -> key.parent() == null)
                .flatMap(key -> allResults(key).stream()
                        .flatMap(result -> isDelivered(result) ? Optional.of(key).stream() : search(result).stream()))
                .findFirst();
    }

    /**
     * Describes the foreign keys whose actions change captured rows without the server logging them, if there are any.
     * If the sink carries out cascades itself, only the keys that it cannot follow are listed.
     */
    public static Optional<String> unlogged(SchemaCatalog catalog, ChangeSelection selection) {
        var cascades = new CascadeGraph(catalog.logsCascades() ? List.of() : catalog.foreignKeys(), selection);
        boolean planned = selection.has(Kind.CASCADE_PLANS);
        List<ForeignKey> keys = planned ? cascades.unfollowableKeys() : cascades.intoCaptured;

        if (keys.isEmpty()) {
            var obstacles = new CascadeObstacles(catalog, cascades, selection);
            return cascades.intoCaptured.stream()
                    .flatMap(key -> Stream.ofNullable(key.parent())
                            .flatMap(parent -> obstacles.of(key, parent).stream())
                            .map(why -> "The server does not log the rows that are changed by %s. %s"
                                    .formatted(shown(key), why)))
                    .findFirst();
        }
        String more = keys.size() > MAX_SHOWN ? " and " + (keys.size() - MAX_SHOWN) + " more" : "";
        String hint = planned
                ? " The sink can find them only if the tables in the middle of the chain are captured too."
                : "";
        return Optional.of("The server does not log the rows that are changed by %s%s.%s"
                .formatted(
                        keys.stream().limit(MAX_SHOWN).map(CascadeGraph::shown).collect(joining(", ")), more, hint));
    }

    /** The reason why a destination must not start on this schema, or empty if it may. */
    public static Optional<Problem> refusal(SchemaCatalog catalog, ChangeSelection selection) {
        return selection.has(Kind.ALLOW_UNLOGGED_CASCADES) || selection.has(Kind.CASCADE_PLANS)
                ? Optional.empty()
                : unlogged(catalog, selection)
                        .map(
                                cause -> new Problem(
                                        Reason.CASCADES_NOT_LOGGED,
                                        cause
                                                + " If the consumer repeats such actions itself, set changes.unloggedCascades: Allow. Otherwise replace them with explicit statements, or exclude the tables."));
    }

    static Problem stop(String change, ForeignKey key) {
        return new Problem(
                Reason.CASCADES_NOT_LOGGED,
                ("%s may cascade through %s, and the server does not log those rows. If the consumer repeats such actions itself, set changes.unloggedCascades: Allow. "
                                + "Otherwise pass over it with skipTransaction in spec.operations, then empty the consumer's copy of the tables that it changed and backfill them.")
                        .formatted(change, shown(key)));
    }

    boolean isEmpty() {
        return intoCaptured.isEmpty();
    }

    /** The keys with an action that refer to this table. */
    List<ForeignKey> keysOn(TableName parent) {
        return byParent.getOrDefault(parent, List.of());
    }

    /** Whether the key's ON DELETE or ON UPDATE action can lead to a change that is delivered. */
    boolean matters(ForeignKey key, boolean delete) {
        return leadToDelivered(results(key, delete, null));
    }

    /** Whether a chain of ON DELETE CASCADE leads from this table to itself. */
    boolean deletesComeBackTo(TableName table) {
        var reached = new HashSet<TableName>();
        var pending = new ArrayDeque<>(List.of(table));
        while (!pending.isEmpty()) {
            keysOn(pending.remove()).stream()
                    .filter(key -> key.onDelete() == Action.CASCADE)
                    .map(ForeignKey::table)
                    .filter(reached::add)
                    .forEach(pending::add);
        }
        return reached.contains(table);
    }

    boolean hasUnknownParent() {
        return fromUnknownParent.isPresent();
    }

    boolean mayStartAt(TableName table) {
        return !isEmpty()
                && (onDelete(table).isPresent() || onUpdate(table, null, true).isPresent());
    }

    Optional<ForeignKey> onDelete(TableName table) {
        return answer(new ParentChange(table, true, null)).or(() -> unknownParent(table));
    }

    /**
     * @param column null for any
     * @param key whether it is in the primary key, which a foreign key with an unknown parent is taken to refer to
     */
    Optional<ForeignKey> onUpdate(TableName table, @Nullable String column, boolean key) {
        Optional<ForeignKey> known =
                answer(new ParentChange(table, false, column == null ? null : column.toLowerCase(Locale.ROOT)));
        return key ? known.or(() -> unknownParent(table)) : known;
    }

    private boolean leadToDelivered(List<ParentChange> changes) {
        return changes.stream()
                .anyMatch(change -> isDelivered(change) || answer(change).isPresent());
    }

    /**
     * The keys that a sink cannot follow: their parent table is changed by a cascade but is not captured, so the sink
     * cannot tell which parent rows changed.
     */
    private List<ForeignKey> unfollowableKeys() {
        Stream<ForeignKey> hidden = byParent.values().stream()
                .flatMap(List::stream)
                .filter(key -> !selection.tables().accepts(key.table()))
                .flatMap(key -> keysOn(key.table()).stream()
                        .filter(next -> !next.parentColumns().containsAll(key.columns()))
                        .filter(next -> allResults(key).stream()
                                .anyMatch(change -> leadToDelivered(results(next, change.delete(), change.column())))));
        return Stream.concat(fromUnknownParent.stream(), hidden)
                .distinct()
                .sorted(Comparator.comparing(CascadeGraph::shown))
                .toList();
    }

    private Optional<ForeignKey> unknownParent(TableName table) {
        return table.schema().equals("mysql") ? Optional.empty() : fromUnknownParent;
    }

    private Optional<ForeignKey> answer(ParentChange change) {
        return byParent.containsKey(change.table()) ? answers.computeIfAbsent(change, this::search) : Optional.empty();
    }

    private Optional<ForeignKey> search(ParentChange first) {
        var seen = new HashSet<>(List.of(first));
        var pending = new ArrayDeque<>(seen);
        while (!pending.isEmpty()) {
            ParentChange change = pending.remove();
            for (ForeignKey key : keysOn(change.table())) {
                List<ParentChange> results = results(key, change.delete(), change.column());
                if (results.stream().anyMatch(this::isDelivered)) {
                    return Optional.of(key);
                }
                results.stream().filter(seen::add).forEach(pending::add);
            }
        }
        return Optional.empty();
    }

    private static List<ParentChange> allResults(ForeignKey key) {
        var all = new ArrayList<>(results(key, true, null));
        all.addAll(results(key, false, null));
        return all;
    }

    /** What a key does to its own table when a parent row is deleted, or a column of it is updated. */
    private static List<ParentChange> results(ForeignKey key, boolean delete, @Nullable String column) {
        Action action = delete ? key.onDelete() : key.onUpdate();
        boolean anyColumn = column == null || key.parentColumns().isEmpty();
        if (action == Action.RESTRICT || !(anyColumn || key.parentColumns().contains(column))) {
            return List.of();
        }
        if (action == Action.CASCADE && (delete || key.columns().isEmpty())) {
            return List.of(new ParentChange(key.table(), delete, null));
        }
        return key.columns().stream()
                .map(own -> new ParentChange(key.table(), false, own))
                .toList();
    }

    private boolean isDelivered(ParentChange change) {
        return selection.has(change.delete() ? Kind.DELETES : Kind.UPDATES)
                && selection.tables().accepts(change.table());
    }

    private static String shown(ForeignKey key) {
        return "%s of %s%s"
                .formatted(
                        key.name().isEmpty() ? "a foreign key" : "the foreign key " + key.name(),
                        key.table(),
                        key.parent() == null ? " (whose parent the server no longer shows)" : "");
    }
}
