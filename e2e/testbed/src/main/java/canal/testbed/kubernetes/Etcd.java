package canal.testbed.kubernetes;

import static java.util.stream.Collectors.joining;

import canal.testbed.Daemon;
import canal.testbed.Ports;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One member of an etcd cluster, and the only one unless {@link #startCluster} made it. */
public final class Etcd implements AutoCloseable {
    private final Scratch folder = new Scratch("etcd");
    private final int port = Ports.free();
    private final String endpoint;
    private final List<String> etcdctl = new ArrayList<>(List.of(binary("etcdctl")));
    private final Daemon daemon;

    private Etcd(String host, List<SelfSigned> serverAndClient) {
        this(host, serverAndClient, peerUrls(1), 0);
    }

    private Etcd(String host, List<SelfSigned> serverAndClient, List<String> peers, int member) {
        endpoint = (serverAndClient.isEmpty() ? "http://" : "https://") + host + ":" + port;
        String peer = peers.get(member);
        String cluster = IntStream.range(0, peers.size())
                .mapToObj(i -> "member" + i + "=" + peers.get(i))
                .collect(joining(","));
        var command = new ArrayList<>(List.of(
                binary("etcd"),
                "--data-dir=" + folder.resolve("data"),
                "--listen-client-urls=" + endpoint,
                "--advertise-client-urls=" + endpoint,
                "--listen-peer-urls=" + peer,
                "--initial-advertise-peer-urls=" + peer,
                "--name=member" + member,
                "--initial-cluster=" + cluster));
        etcdctl.add("--endpoints=" + endpoint);
        if (!serverAndClient.isEmpty()) {
            SelfSigned server = serverAndClient.getFirst();
            SelfSigned client = serverAndClient.getLast();
            command.addAll(List.of(
                    "--cert-file=" + server.certificate(),
                    "--key-file=" + server.key(),
                    "--trusted-ca-file=" + client.certificate()));
            etcdctl.addAll(List.of(
                    "--cacert=" + server.certificate(), "--cert=" + client.certificate(), "--key=" + client.key()));
        }
        daemon = new Daemon(folder, command, etcdctlCommand("endpoint", "health"));
    }

    public static Etcd start() {
        return startOn("127.0.0.1");
    }

    /** @param host an address of this network namespace, such as the one at which pods reach their node */
    public static Etcd startOn(String host) {
        return new Etcd(host, List.of());
    }

    /** Speaks only TLS, and only to the holder of the client certificate. */
    public static Etcd startWithTls(SelfSigned server, SelfSigned client) {
        return new Etcd("127.0.0.1", List.of(server, client));
    }

    /** The members start side by side, since none is healthy without a majority. */
    public static List<Etcd> startCluster(int size) {
        List<String> peers = peerUrls(size);
        return IntStream.range(0, size)
                .boxed()
                .gather(Gatherers.mapConcurrent(size, member -> new Etcd("127.0.0.1", List.of(), peers, member)))
                .toList();
    }

    private static List<String> peerUrls(int count) {
        return Stream.generate(() -> "http://127.0.0.1:" + Ports.free())
                .limit(count)
                .toList();
    }

    public boolean isRaftLeader() {
        return etcdctl("endpoint", "status").split(", ", -1)[4].equals("true");
    }

    public String endpoint() {
        return endpoint;
    }

    public int port() {
        return port;
    }

    /** Gives the output, or throws it if the command fails. */
    public String etcdctl(String... arguments) {
        return folder.run(etcdctlCommand(arguments));
    }

    private List<String> etcdctlCommand(String... arguments) {
        var command = new ArrayList<>(etcdctl);
        command.addAll(List.of(arguments));
        return command;
    }

    public void kill() {
        daemon.kill();
    }

    /** Kills it if it runs, starts it on the same data and port, and waits until it answers. */
    public void restart() {
        daemon.restart();
    }

    /** Sends a signal such as STOP or CONT. */
    public void signal(String name) {
        daemon.signal(name);
    }

    static String binary(String name) {
        return Tools.prefix("kubernetes").resolve("bin").resolve(name).toString();
    }

    @Override
    public void close() {
        daemon.kill();
        folder.close();
    }
}
