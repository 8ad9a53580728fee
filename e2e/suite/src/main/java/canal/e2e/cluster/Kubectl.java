package canal.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.testbed.Child;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** kubectl and helm, in one namespace of a test cluster. A command gives its output, or throws it if it fails. */
public final class Kubectl {
    static final String KUBECONFIG = "kubeconfig";

    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    private final Scratch folder;
    private final String namespace;

    Kubectl(Scratch folder, String namespace) {
        this.folder = folder;
        this.namespace = namespace;
    }

    public String namespace() {
        return namespace;
    }

    /** Creates the namespace, which admits only pods of the restricted level. */
    public Kubectl createNamespace() {
        run("create", "namespace", namespace);
        run("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted");
        return this;
    }

    public String run(String... arguments) {
        return folder.run(command("kubectl", arguments));
    }

    public String pipe(String input, String... arguments) {
        return folder.run(command("kubectl", arguments), input.getBytes(UTF_8));
    }

    /** Serves the API on this port of loopback, with no login, until it is closed. */
    public Child proxy(int port) {
        return Child.start(new ProcessBuilder(command("kubectl", "proxy", "--port=" + port)));
    }

    /** Writes all that a pod has printed and prints to a file, and ends with the pod. */
    public Child followLog(String pod, Path file) {
        return Child.start(
                new ProcessBuilder(command("kubectl", "logs", "--follow", pod)).redirectOutput(file.toFile()));
    }

    public String helm(String... arguments) {
        return folder.run(command("helm", arguments));
    }

    public String apply(String manifests) {
        return pipe(manifests, "apply", "--filename=-");
    }

    public <T extends HasMetadata> T get(Class<T> kind, String name) {
        return JSON.unmarshal(run("get", HasMetadata.getPlural(kind), name, "--output=json"), kind);
    }

    public List<Pod> pods(String selector) {
        return JSON.unmarshal(run("get", "pods", "--selector=" + selector, "--output=json"), PodList.class)
                .getItems();
    }

    /** As a drain does: through the eviction API, which honours the disruption budget. */
    public void evict(String pod) {
        String eviction = """
                {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "%s"}}""".formatted(pod);
        String path = "/api/v1/namespaces/%s/pods/%s/eviction".formatted(namespace, pod);
        pipe(eviction, "create", "--raw=" + path, "--filename=-");
    }

    /** The scratch folder is the home folder too, so that nothing of the user's is read or written. */
    private List<String> command(String program, String... arguments) {
        var command = new ArrayList<>(List.of(
                "env",
                "-i",
                "HOME=" + folder.resolve("home"),
                Tools.prefix("kubernetes").resolve("bin").resolve(program).toString(),
                "--kubeconfig=" + folder.resolve(KUBECONFIG),
                "--namespace=" + namespace));
        command.addAll(List.of(arguments));
        return command;
    }
}
