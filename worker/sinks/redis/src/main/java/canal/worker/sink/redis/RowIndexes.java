package canal.worker.sink.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.format.typed.ValueKind;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.sink.redis.client.Commands;
import canal.worker.sink.redis.client.Raw;
import canal.worker.sink.redis.client.Server;
import canal.worker.sink.redis.key.Field;
import canal.worker.sink.redis.key.KeySpace;
import canal.worker.sink.redis.key.TableShape;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds rows by columns that their keys lack, without a scan for each search.
 *
 * <p>The first search builds a sorted set in Redis, whose members are a hash of the values and then a row's key. It may
 * name more rows than match, and never fewer. One connection keeps it up, and notices by a member of its own if it is gone.
 */
final class RowIndexes {
    private static final int HASH_LENGTH = 16;
    private static final int PAGE = 200;
    private static final int MIN_GROWTH = 100_000;
    private static final Duration LIFE = Duration.ofDays(1);

    interface Matches {
        /** @param exact false if the values are equal only under some collations */
        void accept(String key, Map<String, @Nullable String> row, boolean exact);
    }

    private record Name(TableName table, KeySpace space, List<Field> columns) {}

    private final Server server;
    private final RowStore store;
    private final String prefix;
    private final String token = "!" + UUID.randomUUID();
    private final Map<Name, Index> indexes = new HashMap<>();

    RowIndexes(Server server, RowStore store, String stateKey) {
        this.server = server;
        this.store = store;
        this.prefix = stateKey + ":index:";
        store.onPut(this::onPut);
    }

    /** Gives the rows whose columns hold one of the tuples, some perhaps twice. The receiver may write. */
    void find(
            TableShape shape,
            KeySpace space,
            List<Field> columns,
            List<List<@Nullable String>> tuples,
            BooleanSupplier enough,
            Matches matches) {
        var name = new Name(shape.table(), space, columns);
        for (int attempt = 0; attempt < 3; attempt++) {
            Index index = indexes.get(name);
            if (index == null) {
                index = new Index(shape, name);
                index.build();
                indexes.put(name, index);
            }
            if (index.find(tuples, enough, matches)) {
                return;
            }
            indexes.remove(name);
        }
        throw new Problem(
                Reason.SINK_FAILED,
                "Redis keeps dropping the index by which the sink finds rows of %s. Raise its maxmemory."
                        .formatted(shape.table()));
    }

    void drop(TableName table) {
        List.copyOf(indexes.values()).stream()
                .filter(index -> index.name.table().equals(table))
                .forEach(Index::drop);
    }

    void dropAll() {
        List.copyOf(indexes.values()).forEach(Index::drop);
    }

    private void onPut(Commands commands) {
        if (indexes.isEmpty()) {
            return;
        }
        List<Index> all = List.copyOf(indexes.values());
        for (Commands unit : commands.byKey()) {
            all.forEach(index -> index.onPut(unit));
        }
        // Nothing removes the members of rows that are deleted directly, so it starts afresh now and then.
        all.stream().filter(index -> index.room < 0).forEach(Index::drop);
    }

    private final class Index {
        private final TableShape shape;
        private final Name name;
        private final String key;

        /** The rows' keys by hash, of the members that are not sent yet. */
        private final SetMultimap<String, String> unsent = LinkedHashMultimap.create();

        private long unsentAt;
        private long room = MIN_GROWTH;

        Index(TableShape shape, Name name) {
            this.shape = shape;
            this.name = name;
            this.key = prefix + Hashing.farmHashFingerprint64().hashBytes(Json.write(name));
        }

        void build() {
            run(Commands.of("UNLINK", key));
            run(Commands.of("ZADD", key, "0", token));
            run(Commands.of("EXPIRE", key, Long.toString(LIFE.toSeconds())));
            store.scan(name.space(), keys -> {
                var add = new ArrayList<>(List.of("ZADD", key));
                store.read(shape.fields(), name.space(), keys, (rowKey, row) -> {
                    if (row != null) {
                        add.addAll(List.of("0", hashOf(valuesOf(row)) + rowKey));
                        room++;
                    }
                });
                if (add.size() > 2) {
                    run(Commands.of(add));
                }
            });
        }

        void drop() {
            store.addOwn(Commands.of("UNLINK", key));
            indexes.remove(name);
        }

        void onPut(Commands unit) {
            String rowKey = unit.key();
            Map<String, @Nullable String> row =
                    name.space().holds(rowKey) ? StoredRows.after(shape.fields(), unit) : null;
            if (row != null) {
                String hash = hashOf(valuesOf(row));
                unsent().put(hash, rowKey);
                store.addOwn(Commands.of("ZADD", key, "0", hash + rowKey));
                room--;
            }
        }

        /** False if the index is gone. */
        boolean find(List<List<@Nullable String>> tuples, BooleanSupplier enough, Matches matches) {
            SetMultimap<String, List<@Nullable String>> wanted = LinkedHashMultimap.create();
            tuples.forEach(tuple -> wanted.put(hashOf(tuple), tuple));
            SetMultimap<String, String> found = LinkedHashMultimap.create();
            var from = new LinkedHashMap<String, String>();
            for (String hash : wanted.keySet()) {
                from.put(hash, "[" + hash);
                found.putAll(hash, unsent().get(hash));
            }
            while (!from.isEmpty() && !enough.getAsBoolean()) {
                if (!readPage(from, found)) {
                    return false;
                }
                var hashes = new LinkedHashMap<String, List<String>>();
                found.forEach((hash, rowKey) ->
                        hashes.computeIfAbsent(rowKey, _ -> new ArrayList<>()).add(hash));
                found.clear();
                store.read(shape.fields(), name.space(), List.copyOf(hashes.keySet()), (rowKey, row) -> {
                    List<@Nullable String> values = row == null ? List.of() : valuesOf(row);
                    String actual = row == null ? "" : hashOf(values);
                    for (String hash : hashes.getOrDefault(rowKey, List.of())) {
                        if (row != null && hash.equals(actual)) {
                            matches.accept(rowKey, row, wanted.containsEntry(hash, values));
                        } else {
                            store.addOwn(Commands.of("ZREM", key, hash + rowKey));
                        }
                    }
                });
            }
            return true;
        }

        /** @param from for each hash, where its next page starts. A hash that has no more is removed */
        private boolean readPage(Map<String, String> from, SetMultimap<String, String> found) {
            List<String> hashes = List.copyOf(from.keySet());
            var commands = new ArrayList<Commands>();
            from.forEach((hash, start) -> commands.add(
                    Commands.of("ZRANGEBYLEX", key, start, "(" + successorOf(hash), "LIMIT", "0", "" + PAGE)));
            commands.add(Commands.of("ZSCORE", key, token));
            var intact = new boolean[1];
            server.ask(commands, (i, reply) -> {
                if (i == hashes.size()) {
                    intact[0] = reply != null;
                    return;
                }
                List<String> members = Raw.strings(reply);
                members.forEach(member -> found.put(hashes.get(i), member.substring(HASH_LENGTH)));
                if (members.size() < PAGE) {
                    from.remove(hashes.get(i));
                } else {
                    from.put(hashes.get(i), "(" + members.getLast());
                }
            });
            return intact[0];
        }

        private SetMultimap<String, String> unsent() {
            if (unsentAt != store.writes()) {
                unsent.clear();
                unsentAt = store.writes();
            }
            return unsent;
        }

        private List<@Nullable String> valuesOf(Map<String, @Nullable String> row) {
            var values = new ArrayList<@Nullable String>();
            name.columns().forEach(column -> values.add(row.get(column.name())));
            return values;
        }

        private String hashOf(List<@Nullable String> values) {
            Hasher hasher = Hashing.farmHashFingerprint64().newHasher();
            for (int i = 0; i < values.size(); i++) {
                String value = values.get(i);
                ValueKind kind = name.columns().get(i).kind();
                if (value != null) {
                    hasher.putString(
                            kind == ValueKind.TEXT || kind == ValueKind.LABELS ? Collations.folded(value) : value,
                            UTF_8);
                }
                hasher.putInt(value == null ? -1 : i);
            }
            return hasher.hash().toString();
        }

        private void run(Commands command) {
            server.ask(List.of(command), (_, _) -> {});
        }

        private static String successorOf(String hash) {
            return hash.substring(0, HASH_LENGTH - 1) + (char) (hash.charAt(HASH_LENGTH - 1) + 1);
        }
    }
}
