package canal.testbed;

import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.params.ClientKillParams;

/** One Valkey server or sentinel. Its default user has no password. */
public final class RedisServer implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 60_000;

    private final Scratch folder = new Scratch("valkey");
    private final String host;
    private final int port = Ports.free();
    private final List<String> command = new ArrayList<>();
    private Child child;

    /** On the loopback address. It keeps its data through a kill, in an append-only file. */
    public RedisServer() {
        this("127.0.0.1", "appendonly yes", "appendfsync no");
    }

    /** @param settings lines of its configuration file. With none, it writes nothing to disk */
    public RedisServer(String host, String... settings) {
        this(host, List.of(settings), List.of());
    }

    private RedisServer(String host, List<String> settings, List<String> arguments) {
        this.host = host;
        String configuration = """
                bind %s
                port %d
                protected-mode no
                dir %s
                %s
                %s
                """.formatted(
                        host,
                        port,
                        folder.resolve(""),
                        arguments.isEmpty() ? "save \"\"\nrepl-diskless-sync-delay 0" : "",
                        String.join("\n", settings));
        command.add(program("valkey-server").toString());
        command.add(folder.write("valkey.conf", configuration).toString());
        command.addAll(arguments);
        child = launch();
    }

    /** A node of no cluster yet, with no slots. */
    public static RedisServer clusterNode() {
        return new RedisServer(
                "127.0.0.1",
                "cluster-enabled yes",
                "cluster-port " + Ports.free(),
                "cluster-node-timeout 15000",
                "appendonly yes",
                "appendfsync no");
    }

    /** A sentinel that decides alone. It monitors the primary as {@code mymaster}. */
    public static RedisServer sentinelOf(RedisServer primary) {
        return new RedisServer(
                "127.0.0.1",
                List.of(
                        "sentinel monitor mymaster %s %d 1".formatted(primary.host, primary.port),
                        "sentinel down-after-milliseconds mymaster 2000",
                        "sentinel failover-timeout mymaster 5000"),
                List.of("--sentinel"));
    }

    /** Such as {@code valkey-cli}. */
    public static Path program(String name) {
        return Tools.prefix("valkey").resolve("bin").resolve(name);
    }

    public String host() {
        return host;
    }

    public int port() {
        return port;
    }

    /** A new connection of the default user. */
    public Jedis connect() {
        return new Jedis(
                new HostAndPort(host, port),
                DefaultJedisClientConfig.builder()
                        .resp2()
                        .timeoutMillis(TIMEOUT_MILLIS)
                        .build());
    }

    /** Cuts its replicas off and keeps them from coming back, so that a failover loses what is written from now on. */
    public void stopReplicating() {
        try (Jedis client = connect()) {
            client.aclSetUser("default", "-psync", "-sync");
            client.clientKill(new ClientKillParams().type(ClientType.REPLICA));
        }
    }

    /** Waits until this replica has all that the primary has. */
    public void awaitInStepWith(RedisServer primary) {
        try (Jedis ours = connect();
                Jedis theirs = primary.connect()) {
            long offset = offsetOf(theirs);
            await().atMost(Duration.ofMinutes(1))
                    .until(() ->
                            ours.info("replication").contains("master_link_status:up") && offsetOf(ours) >= offset);
        }
    }

    public Child process() {
        return child;
    }

    public void kill() {
        child.kill();
    }

    /** Kills it if it runs, and starts it on the same port and files. */
    public void restart() {
        kill();
        child = launch();
    }

    @Override
    public void close() {
        kill();
        folder.close();
    }

    private Child launch() {
        Child started = Child.start(new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile()));
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(20))
                .ignoreExceptions()
                .until(() -> !started.isAlive() || answers());
        if (!started.isAlive()) {
            throw new IllegalStateException("valkey-server did not start: " + folder.read("log"));
        }
        return started;
    }

    private static long offsetOf(Jedis client) {
        return Long.parseLong(client.info("replication").replaceFirst("(?s).*master_repl_offset:(\\d+).*", "$1"));
    }

    private boolean answers() {
        try (Jedis client = connect()) {
            return client.ping().equals("PONG");
        }
    }
}
