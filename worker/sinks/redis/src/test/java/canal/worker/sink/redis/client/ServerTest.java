package canal.worker.sink.redis.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.testbed.RedisCluster;
import canal.testbed.RedisServer;
import canal.worker.problem.Problem;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.util.JedisClusterCRC16;

@Tag("server")
@SuppressWarnings("NullAway.Init")
class ServerTest {
    private static RedisServer single;

    /** The third node starts with no slot. */
    private static RedisCluster cluster;

    @BeforeAll
    static void start() {
        single = new RedisServer("127.0.0.1");
        cluster = new RedisCluster(2, 1);
    }

    @AfterAll
    static void stop() {
        single.close();
        cluster.close();
    }

    @Test
    void aDeposedLeaderWritesNothingToOneServer() {
        assertFenced(single);
    }

    @Test
    void aDeposedLeaderWritesNothingToACluster() {
        assertFenced(cluster.nodes().getFirst());
    }

    @Test
    void anUnlinkOfSeveralKeysGoesToEachKeysNodeWithItsHash() {
        try (Server server = claimed(cluster.nodes().getFirst(), "several", 1)) {
            server.write(hashes(List.of("a", "c", "d"), "old"), Map.of());
            server.write(
                    List.of(Commands.ofAll(List.of(
                            List.of("UNLINK", "a", "c"),
                            List.of("HSET", "a", "v", "new"),
                            List.of("EXPIRE", "a", "500"),
                            List.of("HSET", "c", "other", "new"),
                            List.of("UNLINK", "d")))),
                    Map.of());
            assertThat(List.of("a", "c", "d").stream().map(key -> valueAt(server, key)))
                    .containsExactly("new", "", "");
        }
    }

    @Test
    void aWriteAfterTheStateHasGoneDoesNotPassForWhole() {
        try (Server server = claimed(single, "evicted", 1);
                Jedis client = single.connect()) {
            client.del("evicted");
            assertThatThrownBy(() -> server.write(List.of(Commands.of("SET", "late", "1")), Map.of("bookmark", "b")))
                    .isInstanceOf(Problem.class);
            assertThat(client.exists("evicted", "late")).isZero();
        }
    }

    @Test
    void theBookmarkDoesNotPassACommandThatFailsInItsTransaction() {
        try (Server server = claimed(single, "failing", 1);
                Jedis client = single.connect()) {
            server.write(List.of(Commands.of("SET", "text", "1")), Map.of("bookmark", "before"));
            assertThatThrownBy(() -> server.write(
                            List.of(Commands.of("XADD", "text", "*", "a", "b")), Map.of("bookmark", "after")))
                    .hasMessageContaining("WRONGTYPE");
            assertThat(client.hget("failing", "bookmark")).isEqualTo("before");
        }
    }

    @Test
    void aTransactionThatIsSentBehindADroppedOneIsDroppedToo() {
        try (Server old = claimed(single, "behind", 1);
                Server _ = claimed(single, "behind", 2);
                Jedis client = single.connect()) {
            old.beginWrite(hashes(List.of("first"), "old"), Map.of("bookmark", "1"), Assertions::fail);

            assertThatThrownBy(() -> old.write(hashes(List.of("second"), "old"), Map.of("bookmark", "2")))
                    .isInstanceOf(Problem.class);
            assertThat(client.exists("first", "second")).isZero();
            assertThat(client.hget("behind", "bookmark")).isNull();
        }
    }

    @Test
    void aTransactionThatIsSentBehindOneWithAFailedCommandIsTakenBackWithItsBookmark() {
        try (Server server = claimed(single, "pipelined", 1);
                Jedis client = single.connect()) {
            server.beginWrite(List.of(Commands.of("SET", "word", "1")), Map.of("bookmark", "before"), () -> {});
            server.beginWrite(
                    List.of(Commands.of("XADD", "word", "*", "a", "b")),
                    Map.of("bookmark", "failed"),
                    Assertions::fail);

            assertThatThrownBy(() -> server.write(hashes(List.of("next"), "1"), Map.of("bookmark", "next")))
                    .hasMessageContaining("WRONGTYPE");
            assertThat(client.hget("pipelined", "bookmark")).isEqualTo("before");
            assertThat(client.exists("next")).isFalse();
        }
    }

    @Test
    void keysAreWrittenAndFoundWhileTheirSlotMovesToANewNode() {
        List<String> keys = IntStream.range(0, 20).mapToObj(i -> "{b}" + i).toList();
        int slot = JedisClusterCRC16.getSlot("b");
        try (Server server = claimed(cluster.nodes().getFirst(), "moving", 1)) {
            server.write(hashes(keys, "1"), Map.of("bookmark", "1"));
            cluster.beginMove(slot, 0, 2);
            cluster.moveKeys(slot, 0, 2, 10);
            server.write(hashes(keys, "2"), Map.of("bookmark", "2"));
            assertThat(keys).allMatch(key -> valueAt(server, key).equals("2"));
            var found = new HashSet<String>();
            server.scan("{b}*", "hash", found::addAll);
            assertThat(found).containsExactlyInAnyOrderElementsOf(keys);

            cluster.finishMove(slot, 0, 2);
            server.write(hashes(keys, "3"), Map.of("bookmark", "3"));
            assertThat(keys).allMatch(key -> valueAt(server, key).equals("3"));
        }
        try (Jedis third = cluster.nodes().getLast().connect()) {
            third.del(third.keys("moving:*").iterator().next());
        }
        try (Server server = claimed(cluster.nodes().getFirst(), "moving", 1)) {
            assertThat(server.state()).as("once the new node has lost its copy").doesNotContainKey("bookmark");
        }
    }

    /** The keys lie on every node. */
    private static void assertFenced(RedisServer address) {
        List<String> keys = IntStream.range(0, 10).mapToObj(i -> "row" + i).toList();
        try (Server old = claimed(address, "fenced", 1)) {
            old.write(hashes(keys, "first"), Map.of("bookmark", "1"));
            try (Server next = claimed(address, "fenced", 2)) {
                assertThat(next.state()).containsEntry("bookmark", "1");
                next.write(hashes(keys, "newer"), Map.of("bookmark", "3"));

                assertThatThrownBy(() -> old.write(hashes(keys, "older"), Map.of("bookmark", "2")))
                        .isInstanceOf(Problem.class);
                assertThatThrownBy(() -> claimed(address, "fenced", 1)).hasMessageContaining("Term 2 writes");

                assertThat(keys).allMatch(key -> valueAt(next, key).equals("newer"));
                next.verify();
            }
        }
    }

    private static List<Commands> hashes(List<String> keys, String value) {
        return List.of(Commands.ofAll(keys.stream()
                .flatMap(key -> List.of(List.of("UNLINK", key), List.of("HSET", key, "v", value)).stream())
                .toList()));
    }

    private static String valueAt(Server server, String key) {
        var value = new StringBuilder();
        server.ask(List.of(Commands.of("HGET", key, "v")), (_, reply) -> value.append(Raw.ofReply(reply)));
        return value.toString();
    }

    private static Server claimed(RedisServer address, String key, long epoch) {
        var access = new Access(
                List.of(new HostAndPort(address.host(), address.port())), new Access.Login(null, null), 0, null, null);
        Server server = Servers.open(access, new Server.Writer(key, epoch, "owner" + System.nanoTime()));
        server.claim(_ -> false);
        return server;
    }
}
