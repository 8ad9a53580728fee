package canal.worker.verify.row;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads one table of a source or a target: whole, in pages, or by keys. */
public final class TableReader {
    /** From 1,000 on, MariaDB makes a temporary table of a list. */
    public static final int KEYS_IN_A_STATEMENT = 900;

    /** Runs a SELECT. Both methods take what follows its WHERE. */
    public interface Select {

        Page rows(String clauses, Consumer<Row> action);

        Optional<Key> key(String clauses);
    }

    /** What a query has read, with the rows that a filter has then left out. */
    public record Page(long rows, @Nullable Key last) {}

    private final Select select;
    private final @Nullable KeySql keys;

    /** @param keys null if the server cannot be asked for a key */
    public TableReader(Select select, @Nullable KeySql keys) {
        this.select = select;
        this.keys = keys;
    }

    public boolean findsKeys() {
        return keys != null;
    }

    public boolean isOrdered() {
        return keys != null && keys.ordered();
    }

    public KeySql keys() {
        return requireNonNull(keys);
    }

    public Page scan(Consumer<Row> action) {
        return select.rows("TRUE", action);
    }

    /** The same rows each time, unless the table changes. */
    public void sample(int rows, Consumer<Row> action) {
        select.rows("TRUE LIMIT " + rows, action);
    }

    /** Gives the rows with exactly these keys. Where the server cannot find them, that takes a scan. */
    public void find(Set<Key> wanted, Consumer<Row> action) {
        find(wanted, "", action);
    }

    /** As {@link #find}, and keeps others from changing those rows until the transaction ends. */
    public void lock(Set<Key> wanted, Consumer<Row> action) {
        find(wanted, " FOR UPDATE", action);
    }

    /** The first rows of a range, in the key's order. */
    public Page page(@Nullable Key after, @Nullable Key upTo, int limit, Consumer<Row> action) {
        return select.rows(ordered(after, upTo) + " LIMIT " + limit, action);
    }

    /** The key that ends a page of that many rows. Empty if the range has fewer. */
    public Optional<Key> endOfPage(@Nullable Key after, Key upTo, int rows) {
        return select.key(ordered(after, upTo) + " LIMIT 1 OFFSET " + (rows - 1));
    }

    public Optional<Key> lastKey() {
        return select.key("TRUE ORDER BY " + keys().backwards() + " LIMIT 1");
    }

    private String ordered(@Nullable Key after, @Nullable Key upTo) {
        return keys().between(after, upTo) + " ORDER BY " + keys().list();
    }

    private void find(Set<Key> wanted, String ending, Consumer<Row> action) {
        if (keys == null || wanted.stream().flatMap(key -> key.cells().stream()).anyMatch(Cells::mayBeSubstitute)) {
            select.rows("TRUE" + ending, only(wanted, action));
            return;
        }
        for (List<Key> some : Iterables.partition(wanted, KEYS_IN_A_STATEMENT)) {
            select.rows(keys.among(some) + ending, only(new HashSet<>(some), action));
        }
    }

    private static Consumer<Row> only(Set<Key> wanted, Consumer<Row> action) {
        return row -> {
            if (wanted.contains(row.key())) {
                action.accept(row);
            }
        };
    }
}
