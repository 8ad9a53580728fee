package canal.worker.sink.redis.client;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * A cluster, where no transaction spans two slots.
 *
 * <p>Each primary has a copy of the state, which is written after the data. A replica gets both in that order, so after
 * a failover its copy says how much it has.
 *
 * <p>Fencing is by connections. Each one bears its writer's name, and then checks that the state is still that writer's
 * before it writes. A new writer takes the state, and then ends the connections of earlier ones. So an earlier writer's
 * connection either is ended or fails its check.
 */
final class ClusterServer implements Server {
    /** The keys of all copies, with spaces between them. */
    private static final String COPIES = "copies";

    /** A pass misses a key only if that moves during the pass. */
    private static final int MAX_SCANS = 3;

    private static final Pattern CLIENT = Pattern.compile("^id=(\\d+) .*? name=(\\S+)/(\\d+)/(\\S+) ");

    /** Takes an epoch, the owner and sequence to expect if any, and fields with their values. It returns the stored epoch if it refuses. */
    private static final String CHANGE = """
            local held = redis.call('HMGET', KEYS[1], 'epoch', 'owner', 'sequence')
            if tonumber(held[1] or 0) > tonumber(ARGV[1])
                or (ARGV[2] ~= '' and (held[2] ~= ARGV[2] or held[3] ~= ARGV[3])) then
              return held[1] or '0'
            end
            for i = 4, #ARGV, 2 do
              if ARGV[i + 1] == '' then redis.call('HDEL', KEYS[1], ARGV[i])
              else redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 1]) end
            end""";

    private final ClusterRouter router;
    private final Writer writer;
    private final Map<String, String> state = new HashMap<>();
    private final List<String> copies = new ArrayList<>();

    ClusterServer(ClusterRouter router, Writer writer) {
        this.router = router;
        this.writer = writer;
    }

    @Override
    public void claim(Predicate<String> lasting) {
        Map<String, String> mine = Map.of(EPOCH, Long.toString(writer.epoch()), OWNER, writer.owner());
        store(List.of(writer.key()), mine, false);
        router.onConnected(this::requireOwner);
        router.primaries().forEach(this::endEarlierConnections);
        Map<String, Map<String, String>> held = readCopies();
        List<Map<String, String>> oldestFirst = held.values().stream()
                .filter(copy -> copy.containsKey(SEQUENCE))
                .sorted(Comparator.comparingLong(ClusterServer::sequenceOf))
                .toList();
        oldestFirst.stream().findFirst().ifPresent(state::putAll);
        held.values().stream()
                .sorted(Comparator.comparingLong(ClusterServer::sequenceOf))
                .flatMap(copy -> copy.entrySet().stream())
                .filter(field -> lasting.test(field.getKey()))
                .forEachOrdered(field -> state.put(field.getKey(), field.getValue()));
        if (oldestFirst.size() < held.size() || oldestFirst.stream().anyMatch(copy -> !copy.containsKey(BOOKMARK))) {
            state.remove(BOOKMARK);
        }
        state.putAll(mine);
        // It keeps the oldest sequence, so that it is still the oldest if only some copies get it.
        state.putIfAbsent(SEQUENCE, "0");
        copies.addAll(held.keySet());
        state.put(COPIES, String.join(" ", copies));
        requireOwner();
        held.forEach((key, copy) -> {
            var changes = new HashMap<>(state);
            copy.keySet().forEach(field -> changes.putIfAbsent(field, REMOVED));
            store(List.of(key), changes, false);
        });
    }

    @Override
    public Map<String, String> state() {
        return Collections.unmodifiableMap(state);
    }

    @Override
    public void write(List<Commands> data, Map<String, String> changes) {
        router.run(data.stream().flatMap(commands -> commands.byKey().stream()).toList(), true, (_, _) -> {});
        var all = new HashMap<>(changes);
        if (router.takeMoved() && addCopies()) {
            all.put(COPIES, String.join(" ", copies));
        }
        all.put(SEQUENCE, Long.toString(sequenceOf(state) + 1));
        store(copies, all, true);
        state.putAll(all);
        all.keySet().forEach(field -> state.remove(field, REMOVED));
    }

    @Override
    public boolean writesAtomically() {
        return false;
    }

    @Override
    public void ask(List<Commands> commands, Replies replies) {
        router.run(commands, false, replies);
    }

    @Override
    public void scan(String glob, @Nullable String type, Consumer<List<String>> pages) {
        for (int pass = 0; pass < MAX_SCANS; pass++) {
            List<Node> primaries = router.primaries();
            List<List<String>> before = slotsOf(primaries);
            primaries.forEach(node -> node.scan(glob, type, pages));
            boolean settled = before.stream().flatMap(List::stream).noneMatch(slots -> slots.startsWith("["));
            if (settled && before.equals(slotsOf(router.primaries()))) {
                return;
            }
        }
    }

    @Override
    public void verify() {
        List<String> expected = List.of(writer.owner(), Long.toString(sequenceOf(state)));
        ask(
                copies.stream()
                        .map(key -> Commands.of("HMGET", key, OWNER, SEQUENCE))
                        .toList(),
                (i, reply) -> {
                    if (!Raw.strings(reply).equals(expected)) {
                        throw Failures.stateChanged(router.ownerOf(copies.get(i)));
                    }
                });
    }

    @Override
    public List<Node> primaries() {
        return router.primaries();
    }

    @Override
    public void close() {
        router.close();
    }

    private static List<List<String>> slotsOf(List<Node> nodes) {
        return nodes.stream().map(ClusterRouter::slotsOf).toList();
    }

    private void requireOwner() {
        ask(List.of(Commands.of("HMGET", writer.key(), OWNER)), (_, reply) -> {
            if (!Raw.strings(reply).equals(List.of(writer.owner()))) {
                throw Failures.stateChanged(router.ownerOf(writer.key()));
            }
        });
    }

    private void endEarlierConnections(Node node) {
        Raw.ofReply(node.call("CLIENT", "LIST")).lines().forEach(line -> {
            Matcher client = CLIENT.matcher(line);
            if (client.find()
                    && client.group(2).equals(writer.key())
                    && Long.parseLong(client.group(3)) <= writer.epoch()
                    && !client.group(4).equals(writer.owner())) {
                node.call("CLIENT", "KILL", "ID", client.group(1));
            }
        });
    }

    /** Every copy that any copy names, starting from the one whose key is always the same. */
    private Map<String, Map<String, String>> readCopies() {
        var held = new LinkedHashMap<String, Map<String, String>>();
        List<String> unread = List.of(writer.key());
        while (!unread.isEmpty()) {
            List<String> keys = unread;
            ask(
                    keys.stream().map(key -> Commands.of("HGETALL", key)).toList(),
                    (i, reply) -> held.put(keys.get(i), Raw.pairs(reply)));
            unread = held.values().stream()
                    .flatMap(copy ->
                            Stream.of(copy.getOrDefault(COPIES, writer.key()).split(" ", -1)))
                    .filter(key -> !held.containsKey(key))
                    .distinct()
                    .toList();
        }
        return held;
    }

    /** Gives a copy to each primary that has none. */
    private boolean addCopies() {
        List<HostAndPort> covered = copies.stream().map(router::ownerOf).toList();
        List<String> added = router.owners().stream()
                .filter(owner -> !covered.contains(owner))
                .map(owner -> IntStream.iterate(0, tag -> tag + 1)
                        .mapToObj(tag -> writer.key() + ":{" + tag + "}")
                        .filter(key -> router.ownerOf(key).equals(owner))
                        .findFirst()
                        .orElseThrow())
                .toList();
        store(added, state, false);
        return copies.addAll(added);
    }

    /** @param expecting whether each copy must be as last written */
    private void store(List<String> keys, Map<String, String> changes, boolean expecting) {
        var commands = new ArrayList<Commands>();
        for (String key : keys) {
            var words = new ArrayList<>(List.of("EVAL", CHANGE, "1", key, Long.toString(writer.epoch())));
            words.addAll(List.of(expecting ? writer.owner() : "", Long.toString(sequenceOf(state))));
            changes.forEach((field, value) -> words.addAll(List.of(field, value)));
            commands.add(Commands.of(words));
        }
        router.run(commands, true, (i, reply) -> {
            if (reply != null) {
                String epoch = Raw.ofReply(reply);
                throw Long.parseLong(epoch) > writer.epoch()
                        ? Failures.deposed(keys.get(i), epoch, writer.epoch())
                        : Failures.stateChanged(router.ownerOf(keys.get(i)));
            }
        });
    }

    private static long sequenceOf(Map<String, String> copy) {
        return Long.parseLong(copy.getOrDefault(SEQUENCE, "0"));
    }
}
