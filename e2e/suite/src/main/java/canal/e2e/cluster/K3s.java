package canal.e2e.cluster;

import canal.testbed.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.IntStream;
import org.testcontainers.Testcontainers;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.k3s.K3sContainer;
import org.testcontainers.utility.DockerImageName;
import org.testcontainers.utility.MountableFile;

/** k3s in a Docker container. Pods reach this JVM through Testcontainers' tunnel, and it reaches them by node ports. */
final class K3s implements Cluster {
    private static final DockerImageName IMAGE = DockerImageName.parse("rancher/k3s:v1.34.1-k3s1");
    private static final String TUNNEL = "host.testcontainers.internal";

    /** Docker publishes ports only when a container starts, so all that a Service can be given are published. */
    private static final int FIRST_NODE_PORT = 30_000;

    private static final int LAST_NODE_PORT = 30_031;

    private final Scratch folder = new Scratch("k3s");
    private final K3sContainer container = new K3sContainer(IMAGE);

    K3s() {
        container.addExposedPorts(
                IntStream.rangeClosed(FIRST_NODE_PORT, LAST_NODE_PORT).toArray());
        container
                .withAccessToHost(true)
                .withCommand(
                        "server",
                        "--disable=traefik,metrics-server,local-storage",
                        "--tls-san=" + container.getHost(),
                        "--service-node-port-range=" + FIRST_NODE_PORT + "-" + LAST_NODE_PORT)
                .withStartupTimeout(Patience.LIMIT)
                .start();
        folder.write(Kubectl.KUBECONFIG, container.getKubeConfigYaml());
    }

    @Override
    public Kubectl kubectl(String namespace) {
        return new Kubectl(folder, namespace);
    }

    @Override
    public void load(Path imageArchive) {
        String copy = "/tmp/" + imageArchive.getFileName();
        container.copyFileToContainer(MountableFile.forHostPath(imageArchive), copy);
        run("ctr", "--namespace=k8s.io", "images", "import", copy);
    }

    @Override
    public String bindAddress() {
        return "127.0.0.1";
    }

    /** The tunnel's name is in the container's hosts file, which pods do not see. */
    @Override
    public String hostOf(int port) {
        Testcontainers.exposeHostPorts(port);
        return run("grep", "-m1", TUNNEL, "/etc/hosts").split("\\s", 2)[0];
    }

    @Override
    public InetSocketAddress serviceOf(Destination destination) {
        destination.patch("{service: {type: NodePort}}");
        int nodePort = Patience.await("a node port")
                .until(
                        () -> destination
                                .service()
                                .getSpec()
                                .getPorts()
                                .getFirst()
                                .getNodePort(),
                        Objects::nonNull);
        return new InetSocketAddress(container.getHost(), container.getMappedPort(nodePort));
    }

    @Override
    public void signal(String id, String signal) {
        run("ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=" + signal, id);
    }

    @Override
    public void close() {
        container.stop();
        folder.close();
    }

    private String run(String... command) {
        try {
            ExecResult result = container.execInContainer(command);
            if (result.getExitCode() != 0) {
                throw new IllegalStateException(String.join(" ", command) + " failed: " + result.getStderr());
            }
            return result.getStdout();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
