package canal.worker.sink.redis.client;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisRedirectionException;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Sends commands to the nodes that have their keys, all nodes at once, and follows slots that move. Each key keeps its order. */
final class ClusterRouter implements AutoCloseable {
    private static final Commands ASKING = Commands.of("ASKING");
    private static final Commands MULTI = Commands.of("MULTI");
    private static final Commands EXEC = Commands.of("EXEC");
    private static final int MAX_ROUNDS = 20;
    private static final Duration PAUSE = Duration.ofMillis(10);

    /** In a line of CLUSTER NODES. */
    private static final int FIRST_SLOT_WORD = 8;

    /** Commands on one key, which take effect together. */
    private record Unit(int index, String key, Commands commands) {}

    private final Node seed;
    private final Function<HostAndPort, Node> connect;
    private final Map<HostAndPort, Node> nodes = new HashMap<>();
    private final @Nullable HostAndPort[] owners = new HostAndPort[Protocol.CLUSTER_HASHSLOTS];
    private Runnable onConnected = () -> {};
    private boolean moved = true;

    ClusterRouter(Node seed, Function<HostAndPort, Node> connect) {
        this.seed = seed;
        this.connect = connect;
        nodes.put(seed.address(), seed);
        readSlots();
    }

    /** It runs for each later connection, before anything else is sent on that. */
    void onConnected(Runnable check) {
        onConnected = check;
    }

    /** Whether slots have changed hands since the last call. */
    boolean takeMoved() {
        boolean was = moved;
        moved = false;
        return was;
    }

    /** Those that have slots. */
    Set<HostAndPort> owners() {
        var all = new LinkedHashSet<HostAndPort>();
        Arrays.stream(owners).filter(Objects::nonNull).forEach(all::add);
        return all;
    }

    HostAndPort ownerOf(String key) {
        HostAndPort owner = owners[JedisClusterCRC16.getSlot(Raw.bytes(key))];
        if (owner == null) {
            throw new Problem(
                    Reason.SINK_UNREACHABLE,
                    "Some slots of the Redis cluster at %s have no node. Repair it with redis-cli --cluster fix."
                            .formatted(seed.address()));
        }
        return owner;
    }

    /** As they are now, with those that have no slot yet, since one of them may be taking keys over. */
    List<Node> primaries() {
        readSlots();
        Set<HostAndPort> all = owners();
        for (List<String> line : nodeLines(seed)) {
            List<String> flags = List.of(line.get(2).split(",", -1));
            if (flags.contains("master")
                    && Collections.disjoint(flags, List.of("fail", "fail?", "noaddr", "handshake"))
                    && line.stream().skip(FIRST_SLOT_WORD).allMatch(slots -> slots.startsWith("["))) {
                HostAndPort listed = HostAndPort.from(line.get(1).split("@", -1)[0]);
                all.add(address(listed.getHost(), listed.getPort(), seed));
            }
        }
        return all.stream().map(this::node).toList();
    }

    /** What a node says of its own slots. One that it is giving away or taking over is in brackets. */
    static List<String> slotsOf(Node node) {
        return nodeLines(node).stream()
                .filter(line -> line.get(2).contains("myself"))
                .flatMap(line -> line.stream().skip(FIRST_SLOT_WORD))
                .toList();
    }

    /**
     * @param units each on one key
     * @param strict false if a key of another type only gives a null reply
     */
    void run(List<Commands> units, boolean strict, Server.Replies replies) {
        List<Unit> left = IntStream.range(0, units.size())
                .mapToObj(i -> new Unit(i, units.get(i).key(), units.get(i)))
                .toList();
        var asked = new HashMap<String, HostAndPort>();
        for (int round = 0; !left.isEmpty(); round++) {
            if (round == MAX_ROUNDS) {
                throw new Problem(
                        Reason.SINK_FAILED,
                        "The nodes of the Redis cluster at %s disagree on who has a slot. See redis-cli --cluster check."
                                .formatted(seed.address()));
            }
            if (round > 1) {
                LockSupport.parkNanos(PAUSE.toNanos() * round);
            }
            var byAddress = new LinkedHashMap<HostAndPort, List<Unit>>();
            for (Unit unit : left) {
                byAddress
                        .computeIfAbsent(asked.getOrDefault(unit.key(), ownerOf(unit.key())), _ -> new ArrayList<>())
                        .add(unit);
            }
            // Connecting sends commands of its own, so it comes before any reply is awaited.
            var byNode = new LinkedHashMap<Node, List<Unit>>();
            byAddress.forEach((address, theirs) -> byNode.put(node(address), theirs));
            var exchange = new Round(asked, strict, replies);
            byNode.forEach(exchange::send);
            byNode.forEach(exchange::receive);
            left = exchange.again;
        }
    }

    @Override
    public void close() {
        nodes.values().forEach(Node::close);
    }

    private Node node(HostAndPort address) {
        Node node = nodes.get(address);
        if (node == null) {
            node = connect.apply(address);
            nodes.put(address, node);
            onConnected.run();
        }
        return node;
    }

    private void readSlots() {
        for (Object element : Raw.elements(seed.call("CLUSTER", "SLOTS"))) {
            List<?> range = Raw.elements(element);
            List<?> primary = Raw.elements(range.get(2));
            Arrays.fill(
                    owners,
                    number(range.get(0)),
                    number(range.get(1)) + 1,
                    address(Raw.ofReply(primary.get(0)), number(primary.get(1)), seed));
        }
        moved = true;
    }

    private static List<List<String>> nodeLines(Node node) {
        return Raw.ofReply(node.call("CLUSTER", "NODES"))
                .lines()
                .map(line -> List.of(line.split(" ", -1)))
                .toList();
    }

    /** A node that knows no host of another means the one by which it was reached itself. */
    private static HostAndPort address(String host, int port, Node from) {
        return new HostAndPort(
                host.isEmpty() || host.equals("?") ? from.address().getHost() : host, port);
    }

    private static int number(@Nullable Object reply) {
        return Integer.parseInt(Raw.ofReply(reply));
    }

    /** One exchange with each node. */
    private final class Round {
        private final Set<String> asking;
        private final Map<String, HostAndPort> asked;
        private final boolean strict;
        private final Server.Replies replies;
        private final List<Unit> again = new ArrayList<>();
        private final Set<String> redirected = new HashSet<>();

        /** @param asked for each key whose slot is on its way, the node that has the key by now */
        Round(Map<String, HostAndPort> asked, boolean strict, Server.Replies replies) {
            this.asking = Set.copyOf(asked.keySet());
            this.asked = asked;
            this.strict = strict;
            this.replies = replies;
        }

        void send(Node node, List<Unit> units) {
            var all = new ArrayList<Commands>();
            for (Unit unit : units) {
                if (asking.contains(unit.key())) {
                    all.add(ASKING);
                }
                if (unit.commands().count() == 1) {
                    all.add(unit.commands());
                } else {
                    all.addAll(List.of(MULTI, unit.commands(), EXEC));
                }
            }
            node.send(all);
        }

        void receive(Node node, List<Unit> units) {
            int before = again.size();
            for (Unit unit : units) {
                Object reply = replyTo(unit, node);
                if (reply instanceof JedisRedirectionException redirection) {
                    follow(unit, redirection, node);
                } else if (Failures.codeOf(reply).equals("TRYAGAIN") || redirected.contains(unit.key())) {
                    // If it has overtaken an earlier command on its key, it must run again after that.
                    redirected.add(unit.key());
                    again.add(unit);
                } else {
                    boolean foreign = !strict && Failures.codeOf(reply).equals("WRONGTYPE");
                    replies.accept(unit.index(), foreign ? null : node.require(reply));
                }
            }
            if (again.size() > before && !node.isPrimary()) {
                throw new Problem(
                        Reason.SINK_UNREACHABLE,
                        "A failover has replaced Redis at %s, whose successor may lack writes. Connecting again."
                                .formatted(node.address()));
            }
        }

        /** The first error, or else the last reply. */
        private @Nullable Object replyTo(Unit unit, Node node) {
            int commands = unit.commands().count();
            int count = (asking.contains(unit.key()) ? 1 : 0) + (commands == 1 ? 1 : commands + 2);
            Object result = null;
            for (int i = 0; i < count; i++) {
                Object reply = node.reply();
                result = result instanceof JedisDataException ? result : reply;
            }
            for (Object inner : commands == 1 ? List.of() : Raw.elements(result)) {
                if (inner instanceof JedisDataException) {
                    return inner;
                }
            }
            return result;
        }

        private void follow(Unit unit, JedisRedirectionException redirection, Node from) {
            HostAndPort named = redirection.getTargetNode();
            HostAndPort target = address(named.getHost(), named.getPort(), from);
            if (redirection instanceof JedisAskDataException) {
                asked.put(unit.key(), target);
            } else {
                asked.remove(unit.key());
                owners[redirection.getSlot()] = target;
                moved = true;
            }
            redirected.add(unit.key());
            again.add(unit);
        }
    }
}
