package canal.worker.sink.redis;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import canal.worker.sink.redis.client.Commands;
import canal.worker.sink.redis.client.Raw;
import canal.worker.sink.redis.client.Server;
import canal.worker.sink.redis.key.Field;
import canal.worker.sink.redis.key.KeySpace;
import com.google.common.base.Strings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Redis as it will be once the writes that wait here are sent. They wait for the next bookmark, so that one server takes
 * them all at once. Only the work of a large cascade or of DDL goes ahead of it.
 */
final class RowStore {
    private static final int MAX_BYTES = 2 * 1024 * 1024;
    private static final int OBJECT_BYTES = 64;
    private static final int MAX_PAGE = 500;

    private record Lookup(KeySpace space, String key) {}

    private final Server server;
    private final SinkState state;
    private final String ownPrefix;

    private final List<Commands> waiting = new ArrayList<>();
    private final List<Commands> entries = new ArrayList<>();
    private final Set<SinkState.Unsettled> unsettled = new LinkedHashSet<>();
    private long madeBytes;
    private long writes;
    private Consumer<Commands> listener = _ -> {};

    /** The last waiting write to each key, among the first {@link #sorted}. It is filled only when somebody reads. */
    private final Map<String, Commands> latest = new HashMap<>();

    private int sorted;

    private final Map<String, @Nullable Object> fetched = new HashMap<>();
    private final Deque<Lookup> expected = new ArrayDeque<>();
    private long fetchedBytes;
    private int page = 16;

    RowStore(Server server, SinkState state, String ownPrefix) {
        this.server = server;
        this.state = state;
        this.ownPrefix = ownPrefix;
    }

    /** It is told of all that may put a row. */
    void onPut(Consumer<Commands> next) {
        listener = next;
    }

    /** How often what waited has been sent. */
    long writes() {
        return writes;
    }

    /** Commands that lie in the batch. */
    void add(Commands commands) {
        waiting.add(commands);
        listener.accept(commands);
    }

    /** An entry never goes ahead of the bookmark, since it would then be added again after a crash. */
    void append(Commands entry) {
        entries.add(entry);
    }

    void put(List<Field> fields, KeySpace space, String key, Map<String, @Nullable String> row) {
        Commands commands = StoredRows.put(fields, space, key, row);
        addOwn(commands);
        listener.accept(commands);
        sendIfLarge();
    }

    void remove(String key) {
        addOwn(Commands.of("UNLINK", key));
        sendIfLarge();
    }

    /** Commands that take memory beside the batch. */
    void addOwn(Commands commands) {
        waiting.add(commands);
        madeBytes += commands.array().length + 2 * OBJECT_BYTES;
    }

    /** Call it before a write that would go wrong if it were repeated. */
    void mark(SinkState.Unsettled keys) {
        unsettled.add(keys);
    }

    /** Announces a read, so that one round trip serves many. */
    void expect(KeySpace space, String key) {
        expected.add(new Lookup(space, key));
    }

    @Nullable
    Map<String, @Nullable String> read(List<Field> fields, KeySpace space, String key) {
        if (!isAtHand(key)) {
            var lookups = new ArrayList<>(List.of(new Lookup(space, key)));
            while (lookups.size() < page && !expected.isEmpty()) {
                lookups.add(expected.remove());
            }
            fetch(lookups);
        }
        Commands written = latest.get(key);
        Map<String, @Nullable String> row =
                written == null ? StoredRows.ofReply(fields, fetched.get(key)) : StoredRows.after(fields, written);
        Map<String, String> inKey = space.hasSurrogate() ? space.valuesOf(key) : null;
        if (row != null && inKey != null) {
            row.put(KeySpace.SURROGATE, inKey.get(KeySpace.SURROGATE));
        }
        return row;
    }

    /** The receiver gets null for a key with no row, and may write. */
    void read(
            List<Field> fields,
            KeySpace space,
            List<String> keys,
            BiConsumer<String, @Nullable Map<String, @Nullable String>> rows) {
        for (int i = 0; i < keys.size(); i++) {
            String key = keys.get(i);
            if (!isAtHand(key)) {
                fetch(keys.subList(i, Math.min(keys.size(), i + page)).stream()
                        .map(next -> new Lookup(space, next))
                        .toList());
            }
            rows.accept(key, read(fields, space, key));
        }
    }

    /** Gives the keys that may exist, a page at a time, and some more than once. The receiver may write. */
    void scan(KeySpace space, Consumer<List<String>> pages) {
        scan(space.glob(), space.redisType(), key -> holds(space, key), pages);
    }

    /** Gives the rows of a space, some perhaps twice, and nobody else's keys that fit it. The receiver may write. */
    void forEachRow(List<Field> fields, KeySpace space, BiConsumer<String, Map<String, @Nullable String>> rows) {
        scan(space, keys -> ownRows(fields, space, keys, rows));
    }

    /** @param chosen is asked about the values in each key */
    void removeAll(KeySpace space, Predicate<Map<String, String>> chosen) {
        scan(
                space,
                keys -> keys.stream()
                        .filter(key -> chosen.test(requireNonNull(space.valuesOf(key))))
                        .forEach(this::remove));
    }

    /** A scan goes through all of the server's keys, so one serves all spaces of a mode. */
    void removeAll(Collection<KeySpace> spaces) {
        for (List<KeySpace> alike :
                spaces.stream().collect(groupingBy(KeySpace::mode)).values()) {
            Map<String, List<KeySpace>> byHead = alike.stream().collect(groupingBy(KeySpace::head));
            Set<Integer> lengths = byHead.keySet().stream().map(String::length).collect(toSet());
            String shared =
                    byHead.keySet().stream().reduce(Strings::commonPrefix).orElseThrow();
            Function<String, Stream<Lookup>> holders = key -> lengths.stream()
                    .filter(length -> length <= key.length())
                    .flatMap(length -> byHead.getOrDefault(key.substring(0, length), List.of()).stream())
                    .filter(space -> holds(space, key))
                    .map(space -> new Lookup(space, key));
            scan(
                    KeySpace.globOf(List.of(shared, "")),
                    alike.getFirst().redisType(),
                    _ -> true,
                    keys -> keys.stream()
                            .flatMap(holders)
                            .collect(groupingBy(Lookup::space, mapping(Lookup::key, toList())))
                            .forEach(this::removeOwn));
        }
    }

    /** Sends what waits, with no new bookmark. */
    void send() {
        sendMarks();
        write(() -> {});
        server.finishWrite();
    }

    void commit(String bookmark) {
        beginCommit(bookmark, () -> {});
        server.finishWrite();
    }

    /** See {@link Server#beginWrite}. */
    void beginCommit(String bookmark, Runnable onCommitted) {
        if (!server.writesAtomically()) {
            sendMarks();
        }
        unsettled.clear();
        waiting.addAll(entries);
        entries.clear();
        state.moveTo(bookmark);
        write(onCommitted);
    }

    void endBatch() {
        expected.clear();
    }

    private void scan(String glob, @Nullable String type, Predicate<String> wanted, Consumer<List<String>> pages) {
        Consumer<List<String>> filtered =
                keys -> pages.accept(keys.stream().filter(wanted).toList());
        sort();
        filtered.accept(List.copyOf(latest.keySet()));
        server.scan(glob, type, filtered);
    }

    /** What the application has cached under a rule that deletes may be anything, so the rule alone decides there. */
    private void removeOwn(KeySpace space, List<String> keys) {
        if (space.keepsRows()) {
            ownRows(StoredRows.keyFields(space), space, keys, (key, _) -> remove(key));
        } else {
            keys.forEach(this::remove);
        }
    }

    private void ownRows(
            List<Field> fields,
            KeySpace space,
            List<String> keys,
            BiConsumer<String, Map<String, @Nullable String>> rows) {
        read(fields, space, keys, (key, row) -> {
            if (row != null && StoredRows.belongsAt(row, space, key)) {
                rows.accept(key, row);
            }
        });
    }

    /** No template covers the sink's own keys. */
    private boolean holds(KeySpace space, String key) {
        return space.holds(key) && (!key.startsWith(ownPrefix) || space.head().startsWith(state.key()));
    }

    private void sendIfLarge() {
        if (madeBytes > MAX_BYTES) {
            send();
        }
    }

    private void sendMarks() {
        unsettled.forEach(state::mark);
        Map<String, String> notices = server.writesAtomically() ? Map.of() : state.takeNotices();
        if (!notices.isEmpty()) {
            server.write(List.of(), notices);
        }
    }

    private void write(Runnable onWritten) {
        server.beginWrite(waiting, state.takeChanges(), onWritten);
        writes++;
        waiting.clear();
        madeBytes = 0;
        latest.clear();
        sorted = 0;
        fetched.clear();
        fetchedBytes = 0;
    }

    private boolean isAtHand(String key) {
        sort();
        return latest.containsKey(key) || fetched.containsKey(key);
    }

    private void sort() {
        while (sorted < waiting.size()) {
            waiting.get(sorted++).byKey().forEach(unit -> latest.put(unit.key(), unit));
        }
    }

    /** Keeps the first reply, and as many of the others as there is room for. Rows may be of any size. */
    private void fetch(List<Lookup> lookups) {
        if (fetchedBytes > MAX_BYTES / 2) {
            fetched.clear();
            fetchedBytes = 0;
        }
        int before = fetched.size();
        server.ask(
                lookups.stream().map(it -> StoredRows.get(it.space(), it.key())).toList(), (i, reply) -> {
                    if (i == 0 || fetchedBytes < MAX_BYTES) {
                        fetched.put(lookups.get(i).key(), reply);
                        fetchedBytes += sizeOf(reply);
                    }
                });
        page = fetchedBytes < MAX_BYTES ? Math.min(2 * page, MAX_PAGE) : Math.max(1, (fetched.size() - before) / 2);
    }

    private static long sizeOf(@Nullable Object reply) {
        return OBJECT_BYTES
                + (reply instanceof byte[] bytes
                        ? bytes.length
                        : Raw.elements(reply).stream()
                                .mapToLong(RowStore::sizeOf)
                                .sum());
    }
}
