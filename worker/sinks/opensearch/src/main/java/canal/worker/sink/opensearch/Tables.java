package canal.worker.sink.opensearch;

import canal.worker.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The copies of all tables, as one connection knows them. */
final class Tables {
    private final OpenSearchSettings settings;
    private final String streamId;
    private final Indexes indexes;
    private final DocumentReader reader;
    private final SourceFacts facts;
    private final Function<Shape, Table.@Nullable Listener> listeners;
    private final Map<String, Optional<Table>> known = new HashMap<>();
    private final Map<String, String> names = new HashMap<>();

    /** Those that may have pending writes or cached rows. */
    private final Set<Table> used = new LinkedHashSet<>();

    Tables(
            OpenSearchSettings settings,
            String streamId,
            Indexes indexes,
            DocumentReader reader,
            SourceFacts facts,
            Function<Shape, Table.@Nullable Listener> listeners) {
        this.settings = settings;
        this.streamId = streamId;
        this.indexes = indexes;
        this.reader = reader;
        this.facts = facts;
        this.listeners = listeners;
    }

    /** @param table as schema.table */
    String indexOf(String table) {
        return names.computeIfAbsent(table, _ -> settings.copyOf(table, streamId));
    }

    /** Empty until its first row. The name is as a spec gives it, in any case. */
    Optional<Table> named(String table) {
        Optional<Table> found =
                known.computeIfAbsent(indexOf(table), name -> indexes.find(name).flatMap(this::copyIn));
        found.ifPresent(used::add);
        return found;
    }

    /** Also empty if its index holds another table, whose name comes to the same. */
    Optional<Table> find(TableName table) {
        return named(table.toString()).filter(found -> found.shape().table().equals(table));
    }

    /** Whether two tuples that {@link Table#find} takes for equal are equal under these columns' collations. */
    boolean match(Table table, List<Field> fields, List<String> one, List<String> other) {
        return IntStream.range(0, fields.size())
                .allMatch(i -> one.get(i).equals(other.get(i))
                        || facts.ignoresCase(
                                table.shape().table(), fields.get(i).column()));
    }

    /** Whether the pending writes take more than this, or with the cached rows three times as much. */
    boolean exceed(long bytes) {
        long pending = 0;
        long weight = 0;
        for (Table table : used) {
            pending += table.pendingBytes();
            weight += table.weight();
        }
        return pending > bytes || weight > 3 * bytes;
    }

    boolean haveRewritten() {
        return used.stream().anyMatch(Table::hasRewritten);
    }

    List<Write> drain() {
        var writes = new ArrayList<Write>();
        used.forEach(table -> writes.addAll(table.drain()));
        return writes;
    }

    /** Once a batch has been drained. */
    void endBatch() {
        used.forEach(Table::forgetExpected);
        used.clear();
    }

    /** After an index or its shape has changed. Nothing may be pending. */
    void forget() {
        endBatch();
        known.clear();
    }

    private Optional<Table> copyIn(Index index) {
        return Optional.ofNullable(index.notes().copy())
                .map(copy -> new Table(index, copy, reader, listeners.apply(copy.stored())));
    }
}
