package canal.worker.sink.opensearch;

import canal.worker.bytes.MemoryBudget;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The copy of one table in an index, together with the writes to it that have not been sent. Every read sees those.
 *
 * <p>Equal rows of a table with no key get the ids {@code hash-0}, {@code hash-1} and so on, with no gap.
 */
final class Table {
    private static final int MAX_READ_AHEAD = 1000;

    /** Is told of each change. A row is null where there is none. */
    interface Listener {
        void onChange(@Nullable Row before, @Nullable Row after, boolean mayBeNew);
    }

    private final Index index;
    private final Index.Copy copy;
    private final Shape shape;
    private final List<Field> key;
    private final DocumentReader reader;
    private final @Nullable Listener listener;
    private final long maxCachedBytes;

    private final Map<String, Write> pending = new LinkedHashMap<>();

    /** Documents as they are after the pending writes, and empty for one that is known not to exist. */
    private final Map<String, Optional<Row>> cached = new HashMap<>();

    private final SequencedSet<String> expected = new LinkedHashSet<>();
    private long pendingBytes;
    private long cachedBytes;
    private boolean rewritten;

    Table(Index index, Index.Copy copy, DocumentReader reader, @Nullable Listener listener) {
        this.index = index;
        this.copy = copy;
        this.shape = copy.stored();
        this.key = shape.keyFields();
        this.reader = reader;
        this.listener = listener;
        this.maxCachedBytes = MemoryBudget.current().bytes() / 32;
    }

    /** A row's values as they are compared at first: text in lower case. */
    static List<String> folded(List<Field> fields, List<String> values) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> fields.get(i).isText() ? values.get(i).toLowerCase(Locale.ROOT) : values.get(i))
                .toList();
    }

    Index index() {
        return index;
    }

    Index.Copy copy() {
        return copy;
    }

    /** Without the fields that are left out. */
    Shape shape() {
        return shape;
    }

    boolean hasKey() {
        return !key.isEmpty();
    }

    boolean isWatched() {
        return listener != null;
    }

    /** @param row has at least the key */
    String idOf(Row row) {
        return DocumentIds.of(row.get(key));
    }

    /** Notes that this row will soon be looked for, so that many are read in one request. */
    void expect(Row row) {
        if (hasKey()) {
            expected.add(idOf(row));
        } else {
            String content = DocumentIds.ofContent(row, shape);
            expected.add(content + "-0");
            expected.add(content + "-1");
        }
    }

    /** The stored row with this key, or with no key the one that equals it. */
    Optional<Row> get(Row row) {
        return read(hasKey() ? idOf(row) : DocumentIds.ofContent(row, shape) + "-0");
    }

    /** Stores a whole document of a table with a key, and parses it only for the listener. */
    void put(String id, ByteBuffer document, boolean mayBeNew, Write.@Nullable Cause cause) {
        if (listener == null) {
            write(id, document, cause);
            return;
        }
        Row row = parse(document);
        listener.onChange(read(id).orElse(null), row, mayBeNew);
        write(id, copy.leftOut().isEmpty() ? document : row.bytes(), cause);
    }

    /** Without the fields that are left out. */
    Row parse(ByteBuffer document) {
        return Row.parse(document, copy.leftOut());
    }

    /** Replaces the row with the same key, or with no key adds one more. */
    void add(Row row, Write.@Nullable Cause cause) {
        if (hasKey()) {
            put(idOf(row), row.bytes(), false, cause);
            return;
        }
        String content = DocumentIds.ofContent(row, shape);
        write(content + "-" + count(content), row.bytes(), cause);
        if (listener != null) {
            listener.onChange(null, row, true);
        }
    }

    /** @param row has at least the key, or with no key all columns. One of those that equal it goes */
    void remove(Row row) {
        String id;
        if (hasKey()) {
            id = idOf(row);
        } else {
            String content = DocumentIds.ofContent(row, shape);
            id = content + "-" + Math.max(0, count(content) - 1);
        }
        if (listener != null) {
            // A view may have a document for a row that was never copied, if another product has filled it.
            listener.onChange(read(id).orElse(row), null, true);
        }
        write(id, null, null);
    }

    /** Gives the rows whose fields hold one of these tuples, in either case. A tuple with a null matches nothing. */
    void find(List<Field> fields, Collection<List<String>> tuples, Consumer<Row> found) {
        var wanted = new LinkedHashMap<List<String>, List<List<String>>>();
        tuples.stream()
                .filter(tuple -> !tuple.contains(Json.NULL))
                .forEach(tuple -> wanted.computeIfAbsent(folded(fields, tuple), _ -> new ArrayList<>())
                        .add(tuple));
        for (List<List<String>> part :
                Iterables.partition(wanted.keySet(), TermQueries.MAX_VALUES / 2 / fields.size())) {
            Set<List<String>> these = Set.copyOf(part);
            List<List<String>> spelled = part.stream()
                    .flatMap(each -> wanted.getOrDefault(each, List.of()).stream())
                    .toList();
            search(TermQueries.of(index, fields, spelled), row -> {
                if (these.contains(folded(fields, row.get(fields)))) {
                    found.accept(row);
                }
            });
        }
    }

    void forEach(Consumer<Row> found) {
        search(TermQueries.all(), found);
    }

    /** Only with no pending writes. */
    boolean isEmpty() {
        return reader.isEmpty(index);
    }

    /** What it holds on the heap until it is drained. */
    long weight() {
        return pendingBytes + cachedBytes;
    }

    long pendingBytes() {
        return pendingBytes;
    }

    /** Whether a pending write has replaced another. */
    boolean hasRewritten() {
        return rewritten;
    }

    /** Hands over the pending writes, which the caller must send before the next read. */
    List<Write> drain() {
        List<Write> writes = List.copyOf(pending.values());
        pending.clear();
        cached.clear();
        pendingBytes = 0;
        cachedBytes = 0;
        rewritten = false;
        return writes;
    }

    void forgetExpected() {
        expected.clear();
    }

    /** As the table is now. The receiver may change it. */
    private void search(JsonNode query, Consumer<Row> found) {
        reader.refresh(index);
        Set<String> overlaid = Set.copyOf(pending.keySet());
        List<Row> unsent = overlaid.stream().flatMap(id -> read(id).stream()).toList();
        reader.search(index.concrete(), query, (id, row) -> {
            if (!overlaid.contains(id)) {
                found.accept(row);
            }
        });
        unsent.forEach(found);
    }

    /** How many equal rows there are, in a number of reads that grows with its logarithm. */
    private int count(String content) {
        int low = 0;
        int high = 0;
        while (read(content + "-" + high).isPresent()) {
            low = high + 1;
            high = 2 * high + 1;
        }
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (read(content + "-" + middle).isPresent()) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private Optional<Row> read(String id) {
        Optional<Row> row = cached.get(id);
        if (row != null) {
            return row;
        }
        Write write = pending.get(id);
        if (write == null) {
            return fetch(id);
        }
        row = Optional.ofNullable(write.document()).map(Row::parse);
        cache(id, row);
        return row;
    }

    private Optional<Row> fetch(String id) {
        var ids = new LinkedHashSet<>(List.of(id));
        while (!expected.isEmpty() && ids.size() < MAX_READ_AHEAD && cachedBytes < maxCachedBytes) {
            String next = expected.removeFirst();
            if (!pending.containsKey(next) && !cached.containsKey(next)) {
                ids.add(next);
            }
        }
        var missing = new HashSet<>(ids);
        reader.get(index.concrete(), ids, (found, row) -> {
            missing.remove(found);
            if (found.equals(id) || cachedBytes < maxCachedBytes) {
                cache(found, Optional.of(row));
            }
        });
        missing.forEach(each -> cache(each, Optional.empty()));
        return Objects.requireNonNull(cached.get(id));
    }

    private void cache(String id, Optional<Row> row) {
        cached.put(id, row);
        cachedBytes += row.orElse(Row.EMPTY).weight();
    }

    private void write(String id, @Nullable ByteBuffer document, Write.@Nullable Cause cause) {
        var write = new Write(index, id, document, cause);
        rewritten |= pending.put(id, write) != null;
        pendingBytes += write.weight();
        cached.remove(id);
    }
}
