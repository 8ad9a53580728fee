package canal.worker.capture;

import canal.worker.filter.ChangeSelection;
import canal.worker.rules.Mask;
import canal.worker.rules.ResolvedRules;
import canal.worker.schema.ForeignKey;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.ForeignKeyReference.Action;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Finds the foreign keys whose actions a sink cannot carry out because of a mask or a row filter. A sink looks for the
 * children of a row in its own copy, and so by masked values, and only among the rows that passed the filter.
 */
final class CascadeObstacles {
    private static final Pattern INTEGER = Pattern.compile("(tiny|small|medium|big)?int\\b");

    private final SchemaCatalog catalog;
    private final CascadeGraph cascades;
    private final ChangeSelection selection;

    CascadeObstacles(SchemaCatalog catalog, CascadeGraph cascades, ChangeSelection selection) {
        this.catalog = catalog;
        this.cascades = cascades;
        this.selection = selection;
    }

    /** A sentence with cause and remedy, or empty if nothing is in the way of this key. */
    Optional<String> of(ForeignKey key, TableName parent) {
        for (int i = 0; i < Math.min(key.columns().size(), key.parentColumns().size()); i++) {
            String column = key.columns().get(i);
            Optional<Mask> own = maskOf(key.table(), column);
            boolean stillMatches = own.equals(maskOf(parent, key.parentColumns().get(i)))
                    // The server may match text that differs in case, whose hashes differ.
                    && (own.isEmpty() || (own.get() instanceof Mask.Hash && isInteger(key.table(), column)));
            if (!stillMatches) {
                return Optional.of(
                        "A mask keeps the sink from matching %s of %s with its parent. Mask neither side, or give integers Hash on both."
                                .formatted(column, key.table()));
            }
        }
        if (!(selection.rulesOf(key.table()) instanceof ResolvedRules rules)
                || rules.conditions().isEmpty()) {
            return Optional.empty();
        }
        if (cascades.keysOn(key.table()).stream()
                .anyMatch(next -> cascades.matters(next, true) || cascades.matters(next, false))) {
            return Optional.of(
                    "The cascade goes on from %s, of which the sink has only the rows that pass tables.rows. Remove that filter."
                            .formatted(key.table()));
        }
        boolean updates = key.onUpdate() != Action.RESTRICT || key.onDelete() == Action.SET_NULL;
        return updates && key.columns().stream().anyMatch(rules::filtersOn)
                ? Optional.of(
                        "The cascade may move rows of %s into or out of the filter in tables.rows. Filter on other columns."
                                .formatted(key.table()))
                : Optional.empty();
    }

    private Optional<Mask> maskOf(TableName table, String column) {
        return selection
                .columns()
                .masksOf(table)
                .apply(column)
                .filter(_ -> selection.columns().of(table).test(column));
    }

    private boolean isInteger(TableName table, String column) {
        return catalog.lookup(table) instanceof TableLookup.Known(TableDefinition definition)
                && definition.columns().stream()
                        .anyMatch(each -> each.name().equalsIgnoreCase(column)
                                && INTEGER.matcher(each.type()).lookingAt());
    }
}
