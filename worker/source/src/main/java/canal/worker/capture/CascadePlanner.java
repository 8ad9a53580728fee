package canal.worker.capture;

import static java.util.stream.Collectors.toUnmodifiableSet;

import canal.worker.change.CascadePlan;
import canal.worker.filter.ChangeSelection;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.ForeignKey;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.ForeignKeyReference.Action;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Makes each table's {@link CascadePlan}, for a sink that carries out cascades. An instance is valid for one set of
 * foreign keys.
 */
final class CascadePlanner {
    private final SchemaCatalog catalog;
    private final CascadeGraph cascades;
    private final ChangeSelection selection;
    private final Map<TableName, Optional<CascadePlan>> plans = new HashMap<>();
    private final Map<TableName, String> obstacles = new HashMap<>();

    CascadePlanner(SchemaCatalog catalog, CascadeGraph cascades, ChangeSelection selection) {
        this.catalog = catalog;
        this.cascades = cascades;
        this.selection = selection;
    }

    /** Why a mask or a row filter has kept {@link #of} from giving this table a plan, if one has. */
    Optional<String> obstacleTo(TableName table) {
        return Optional.ofNullable(obstacles.get(table));
    }

    /** Empty if too little is known about one of the foreign keys in the chain, or a mask or a row filter is in the way. */
    Optional<CascadePlan> of(TableName table) {
        return plans.computeIfAbsent(table, this::makePlan);
    }

    private Optional<CascadePlan> makePlan(TableName table) {
        var links = new ArrayList<CascadePlan.Link>();
        var seen = new HashSet<>(List.of(table));
        var pending = new ArrayDeque<>(seen);
        while (!pending.isEmpty()) {
            TableName parent = pending.remove();
            for (ForeignKey key : cascades.keysOn(parent)) {
                Action onDelete = effect(key, true);
                Action onUpdate = effect(key, false);
                if (onDelete == Action.RESTRICT && onUpdate == Action.RESTRICT) {
                    continue;
                }
                Optional<String> obstacle = new CascadeObstacles(catalog, cascades, selection).of(key, parent);
                if (obstacle.isPresent() || !pairsValues(key, parent)) {
                    obstacle.ifPresent(why -> obstacles.put(table, why));
                    return Optional.empty();
                }
                links.add(new CascadePlan.Link(
                        key.name(),
                        parent,
                        key.parentColumns(),
                        key.table(),
                        key.columns(),
                        onDelete,
                        onUpdate,
                        selection.tables().accepts(key.table()),
                        excludedColumns(key)));
                if (seen.add(key.table())) {
                    pending.add(key.table());
                }
            }
        }
        return Optional.of(new CascadePlan(table, selection.tables().accepts(table), List.copyOf(links)));
    }

    /** InnoDB treats SET DEFAULT as RESTRICT. */
    private Action effect(ForeignKey key, boolean delete) {
        Action action = delete ? key.onDelete() : key.onUpdate();
        return action != Action.SET_DEFAULT && cascades.matters(key, delete) ? action : Action.RESTRICT;
    }

    private Set<String> excludedColumns(ForeignKey key) {
        return Stream.concat(
                        key.columns().stream(),
                        cascades.keysOn(key.table()).stream().flatMap(next -> next.parentColumns().stream()))
                .filter(selection.columns().of(key.table()).negate())
                .collect(toUnmodifiableSet());
    }

    /**
     * Whether parent and child values match in the same way for the server and the sink. The server matches ENUM and
     * SET values by ordinal, and a sink by label.
     */
    private boolean pairsValues(ForeignKey key, TableName parent) {
        if (key.parentColumns().size() != key.columns().size()) {
            return false;
        }
        for (int i = 0; i < key.columns().size(); i++) {
            String own = labels(key.table(), key.columns().get(i));
            String referred = labels(parent, key.parentColumns().get(i));
            if (!own.startsWith(referred) && !referred.startsWith(own)) {
                return false;
            }
        }
        return true;
    }

    /** The type of an ENUM or SET column without its closing parenthesis. Empty for any other type. */
    private String labels(TableName table, String column) {
        if (!(catalog.lookup(table) instanceof TableLookup.Known(TableDefinition definition))) {
            return "";
        }
        return definition.columns().stream()
                .filter(each -> each.name().equalsIgnoreCase(column))
                .map(ColumnDefinition::type)
                .filter(type -> type.startsWith("enum(") || type.startsWith("set("))
                .map(type -> type.substring(0, type.length() - 1))
                .findFirst()
                .orElse("");
    }
}
