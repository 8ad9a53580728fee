package canal.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;

/** A Valkey cluster on the loopback address. Its first nodes share the slots evenly, and the others start with none. */
public final class RedisCluster implements AutoCloseable {
    private static final int MIGRATE_MILLIS = 30_000;

    private final List<RedisServer> nodes = new ArrayList<>();

    public RedisCluster(int withSlots, int without) {
        for (int i = 0; i < withSlots + without; i++) {
            nodes.add(RedisServer.clusterNode());
        }
        for (int i = 0; i < nodes.size(); i++) {
            try (Jedis node = nodes.get(i).connect()) {
                node.clusterSetConfigEpoch(i + 1);
                if (i < withSlots) {
                    node.clusterAddSlotsRange(
                            Protocol.CLUSTER_HASHSLOTS * i / withSlots,
                            Protocol.CLUSTER_HASHSLOTS * (i + 1) / withSlots - 1);
                }
                String bus = node.configGet("cluster-port").getOrDefault("cluster-port", "");
                for (RedisServer earlier : nodes.subList(0, i)) {
                    try (Jedis other = earlier.connect()) {
                        other.sendCommand(
                                Protocol.Command.CLUSTER,
                                "MEET",
                                "127.0.0.1",
                                "" + nodes.get(i).port(),
                                bus);
                    }
                }
            }
        }
        awaitAll(node -> node.clusterInfo().contains("cluster_state:ok")
                && node.clusterNodes()
                                .lines()
                                .filter(line -> !line.contains("handshake"))
                                .count()
                        == nodes.size());
    }

    public List<RedisServer> nodes() {
        return List.copyOf(nodes);
    }

    public void replicate(int replica, int primary) {
        try (Jedis node = nodes.get(replica).connect()) {
            node.clusterReplicate(idOf(primary));
        }
        nodes.get(replica).awaitInStepWith(nodes.get(primary));
    }

    /** From now on the first node answers ASK for each key of the slot that it lacks. */
    public void beginMove(int slot, int from, int to) {
        try (Jedis source = nodes.get(from).connect();
                Jedis target = nodes.get(to).connect()) {
            target.clusterSetSlotImporting(slot, source.clusterMyId());
            source.clusterSetSlotMigrating(slot, target.clusterMyId());
        }
    }

    /** Moves up to that many of the slot's keys, and says whether there were any. */
    public boolean moveKeys(int slot, int from, int to, int count) {
        try (Jedis source = nodes.get(from).connect()) {
            List<byte[]> keys = source.clusterGetKeysInSlotBinary(slot, count);
            for (byte[] key : keys) {
                source.sendCommand(
                        Protocol.Command.MIGRATE,
                        bytes("127.0.0.1"),
                        bytes(nodes.get(to).port()),
                        key,
                        bytes(0),
                        bytes(MIGRATE_MILLIS));
            }
            return !keys.isEmpty();
        }
    }

    public void finishMove(int slot, int from, int to) {
        boolean more = true;
        while (more) {
            more = moveKeys(slot, from, to, 100);
        }
        String owner = idOf(to);
        for (int index : List.of(to, from)) {
            try (Jedis node = nodes.get(index).connect()) {
                node.clusterSetSlotNode(slot, owner);
            }
        }
    }

    public void awaitAll(Predicate<Jedis> condition) {
        for (RedisServer node : nodes) {
            try (Jedis client = node.connect()) {
                await().atMost(Duration.ofMinutes(1)).until(() -> condition.test(client));
            }
        }
    }

    @Override
    public void close() {
        nodes.forEach(RedisServer::close);
    }

    private String idOf(int index) {
        try (Jedis node = nodes.get(index).connect()) {
            return node.clusterMyId();
        }
    }

    private static byte[] bytes(Object word) {
        return word.toString().getBytes(UTF_8);
    }
}
