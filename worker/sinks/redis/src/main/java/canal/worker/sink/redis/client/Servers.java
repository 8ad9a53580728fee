package canal.worker.sink.redis.client;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.Objects;
import java.util.function.Function;
import redis.clients.jedis.HostAndPort;

/** Finds out what is at the addresses, and connects to it. */
public final class Servers {
    private Servers() {}

    /** It changes nothing, and fences nobody. */
    public static Server open(Access access, Server.Writer writer) {
        Access.Sentinels sentinels = access.sentinels();
        if (sentinels == null) {
            return atFirst(access, address -> direct(access, address, writer));
        }
        var watch = new SentinelWatch(access, sentinels);
        try {
            return new SingleServer(primary(node(access, watch.primary(), writer)), writer, watch);
        } catch (Problem problem) {
            watch.close();
            throw problem;
        }
    }

    /** Tries each address in turn. If all fail, it throws what the first that answered has said. */
    static <T> T atFirst(Access access, Function<HostAndPort, T> attempt) {
        Problem shown = null;
        for (HostAndPort address : access.addresses()) {
            try {
                return attempt.apply(address);
            } catch (Problem problem) {
                if (shown == null
                        || (shown.reason() == Reason.SINK_UNREACHABLE && problem.reason() != Reason.SINK_UNREACHABLE)) {
                    shown = problem;
                }
            }
        }
        throw Objects.requireNonNull(shown);
    }

    static Node node(Access access, HostAndPort address, Server.Writer writer) {
        var node = new Node(address, access.tls(), access.login(), writer.clientName());
        return closingOnFailure(node, _ -> {
            if (node.mode().equals("sentinel")) {
                throw new Problem(
                        Reason.INVALID_SPEC,
                        "%s is a sentinel. Say so with sentinel: {masterName: NAME}.".formatted(address));
            }
            if (access.database() != 0) {
                node.call("SELECT", Integer.toString(access.database()));
            }
            return node;
        });
    }

    static <T> T closingOnFailure(Node node, Function<Node, T> use) {
        try {
            return use.apply(node);
        } catch (Problem problem) {
            node.close();
            throw problem;
        }
    }

    private static Server direct(Access access, HostAndPort address, Server.Writer writer) {
        return closingOnFailure(
                node(access, address, writer),
                node -> node.mode().equals("cluster")
                        ? new ClusterServer(new ClusterRouter(node, other -> node(access, other, writer)), writer)
                        : new SingleServer(primary(node), writer, null));
    }

    private static Node primary(Node node) {
        return closingOnFailure(node, _ -> {
            if (!node.isPrimary()) {
                throw new Problem(
                        Reason.SINK_FAILED,
                        "Redis at %s is a replica. Unless a failover is under way, name the primary or a sentinel."
                                .formatted(node.address()));
            }
            return node;
        });
    }
}
