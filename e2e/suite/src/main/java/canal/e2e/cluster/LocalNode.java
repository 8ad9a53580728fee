package canal.e2e.cluster;

import canal.testbed.Child;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import io.fabric8.kubernetes.api.model.ServiceSpec;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The node of {@code e2e/cluster/node}. It shares this JVM's private network, so pods and Services are in direct reach. */
public final class LocalNode implements Cluster {
    private static final String ADDRESS = "10.244.0.1";

    private final Scratch folder = new Scratch("node");
    private final Child init;

    LocalNode() {
        init = Child.start(new ProcessBuilder(
                        "unshare",
                        "--mount",
                        "--pid",
                        "--uts",
                        "--fork",
                        "--kill-child",
                        "--mount-proc",
                        Tools.repository().resolve("e2e/cluster/node").toString(),
                        Tools.prefix("kubernetes").toString())
                .directory(folder.resolve(".").toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("node.log").toFile()));
        Patience.await("the node").until(() -> Files.exists(folder.resolve("ready")) || !init.isAlive());
        if (!init.isAlive()) {
            throw new IllegalStateException("The node did not start: " + folder.read("node.log"));
        }
    }

    @Override
    public Kubectl kubectl(String namespace) {
        return new Kubectl(folder, namespace);
    }

    @Override
    public void load(Path imageArchive) {
        ctr("images", "import", imageArchive.toString());
    }

    @Override
    public String bindAddress() {
        return ADDRESS;
    }

    @Override
    public String hostOf(int port) {
        return ADDRESS;
    }

    @Override
    public InetSocketAddress serviceOf(Destination destination) {
        ServiceSpec service = destination.service().getSpec();
        return new InetSocketAddress(
                service.getClusterIP(), service.getPorts().getFirst().getPort());
    }

    @Override
    public void signal(String container, String signal) {
        ctr("tasks", "kill", "--signal=" + signal, container);
    }

    /** Kills a daemon such as kube-apiserver or etcd, and keeps it down until it is started. */
    public void stop(String daemon) {
        folder.write(daemon + ".stopped", "");
        List<ProcessHandle> running = init.process()
                .descendants()
                .filter(process -> process.info().command().orElse("").endsWith("/" + daemon))
                .toList();
        if (running.isEmpty()) {
            throw new IllegalStateException(daemon + " does not run on the node");
        }
        running.forEach(ProcessHandle::destroyForcibly);
    }

    /** Returns when the API server answers, so at most one daemon may be down. */
    public void start(String daemon) {
        folder.run(List.of("rm", daemon + ".stopped"));
        Patience.await("the API server")
                .ignoreExceptions()
                .untilAsserted(() -> kubectl("default").run("get", "--raw=/readyz"));
    }

    @Override
    public void close() {
        List<ProcessHandle> processes = init.process().descendants().toList();
        String containers = ctr("containers", "list", "--quiet");
        init.kill();
        Patience.await("the node to end")
                .until(() -> processes.stream()
                        .noneMatch(process -> process.info().command().isPresent()));
        // Control groups belong to the machine, so those of containers that were running outlast the namespaces.
        String sweep = "for id in $0; do rmdir /sys/fs/cgroup/k8s.io/$id /sys/fs/cgroup/*/k8s.io/$id; done; true";
        folder.run(List.of("sh", "-c", sweep, containers));
        folder.close();
    }

    private String ctr(String... arguments) {
        return folder.run(
                Stream.concat(Stream.of("ctr", "--address=containerd.sock", "--namespace=k8s.io"), Stream.of(arguments))
                        .toList());
    }
}
