package canal.e2e.cluster;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Set;

public sealed interface Cluster extends AutoCloseable permits K3s, LocalNode {
    /** Whether {@code e2e/cluster/bin/java} started this JVM and found a provider. */
    static boolean canStart() {
        return Set.of("k3s", "node").contains(provider());
    }

    static Cluster start() {
        if (!canStart()) {
            throw new IllegalStateException(
                    "A cluster needs a Docker engine or root on Linux, and a JVM from e2e/cluster/bin/java.");
        }
        return provider().equals("k3s") ? new K3s() : new LocalNode();
    }

    private static String provider() {
        return System.getenv().getOrDefault("CANAL_CLUSTER", "none");
    }

    /** As the administrator. */
    Kubectl kubectl(String namespace);

    void load(Path imageArchive);

    /** Where a server that this JVM starts must listen for pods to reach it. */
    String bindAddress();

    /** The host at which pods reach that server, on the same port. */
    String hostOf(int port);

    /** An address at which this JVM reaches a destination through its Service. */
    InetSocketAddress serviceOf(Destination destination);

    /** Sends a signal such as KILL or STOP to a container, named by its id in containerd. */
    void signal(String container, String signal);

    @Override
    void close();
}
