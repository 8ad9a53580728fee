package canal.worker.sink.redis.client;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/** Asks the sentinels where the primary is. One that they have given up may go on taking writes, which are then lost. */
final class SentinelWatch implements AutoCloseable {
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(30);

    private final Access access;
    private final Access.Sentinels sentinels;
    private @Nullable Node sentinel;
    private long nextNanos = System.nanoTime();

    SentinelWatch(Access access, Access.Sentinels sentinels) {
        this.access = access;
        this.sentinels = sentinels;
    }

    HostAndPort primary() {
        if (sentinel != null) {
            try {
                return ask(sentinel);
            } catch (Problem _) {
                close();
            }
        }
        return Servers.atFirst(access, address -> {
            var node = new Node(address, access.tls(), sentinels.login(), "canal-operator");
            HostAndPort primary = Servers.closingOnFailure(node, this::ask);
            sentinel = node;
            return primary;
        });
    }

    /** The stream does not depend on the sentinels while its primary answers. */
    void requireToName(HostAndPort primary) {
        if (System.nanoTime() - nextNanos < 0) {
            return;
        }
        HostAndPort named;
        try {
            named = primary();
        } catch (Problem _) {
            nextNanos = System.nanoTime() + PAUSE_AFTER_FAILURE.toNanos();
            return;
        }
        if (!named.equals(primary)) {
            throw new Problem(
                    Reason.SINK_UNREACHABLE,
                    "The sentinels have replaced Redis at %s by %s. Connecting there.".formatted(primary, named));
        }
    }

    @Override
    public void close() {
        if (sentinel != null) {
            sentinel.close();
            sentinel = null;
        }
    }

    private HostAndPort ask(Node node) {
        if (!node.mode().equals("sentinel")) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "%s is no sentinel. Name a sentinel's port, or remove the field sentinel."
                            .formatted(node.address()));
        }
        List<String> named =
                Raw.strings(node.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", Raw.of(sentinels.masterName())));
        if (named.isEmpty()) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "The sentinel at %s monitors nothing named %s. Set sentinel.masterName to a name that SENTINEL MASTERS shows."
                            .formatted(node.address(), sentinels.masterName()));
        }
        return new HostAndPort(named.getFirst(), Integer.parseInt(named.getLast()));
    }
}
