package canal.worker.sink.shard;

import static java.util.stream.Collectors.toUnmodifiableSet;

import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ColumnFilter;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.schema.TableTraits;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A table as the target gets it.
 *
 * @param columns those that are delivered
 * @param key its primary key, or the unique key that stands in for one. Empty unless all of it is delivered
 * @param masked in lower case, as is {@code excluded}
 */
public record ShardDefinition(
        List<ColumnDefinition> columns, List<String> key, Set<String> masked, Set<String> excluded) {

    /** Null if the catalog does not know the table's definition. */
    static @Nullable ShardDefinition of(TableName name, SchemaCatalog catalog, ChangeSelection selection) {
        if (!(catalog.lookup(name) instanceof TableLookup.Known(TableDefinition table))) {
            return null;
        }
        ColumnFilter rules = selection.following(() -> catalog).columns();
        Predicate<String> delivered = rules.of(name);
        Predicate<String> shown = rules.shownAsTheyAre(name);
        List<String> key = keyOf(table);
        return new ShardDefinition(
                table.columns().stream()
                        .filter(column -> delivered.test(column.name()))
                        .toList(),
                key.stream().allMatch(delivered) ? key : List.of(),
                namesOf(table, delivered.and(shown.negate())),
                namesOf(table, delivered.negate()));
    }

    static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    Optional<ColumnDefinition> column(String name) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .findFirst();
    }

    public boolean isMasked(String column) {
        return masked.contains(folded(column));
    }

    /** A column that this table gives away more of than the other does. */
    Optional<String> revealedBeyond(ShardDefinition other) {
        return columns.stream()
                .map(ColumnDefinition::name)
                .filter(name -> other.excluded.contains(folded(name)) || (other.isMasked(name) && !isMasked(name)))
                .findFirst();
    }

    private static List<String> keyOf(TableDefinition table) {
        TableTraits.UniqueKey standIn = table.options().traits().uniqueKey();
        return standIn != null
                ? standIn.columns()
                : table.columns().stream()
                        .filter(ColumnDefinition::key)
                        .sorted(Comparator.comparingInt(ColumnDefinition::keyPosition))
                        .map(ColumnDefinition::name)
                        .toList();
    }

    private static Set<String> namesOf(TableDefinition table, Predicate<String> chosen) {
        return table.columns().stream()
                .map(ColumnDefinition::name)
                .filter(chosen)
                .map(ShardDefinition::folded)
                .collect(toUnmodifiableSet());
    }
}
