package canal.operator;

import canal.api.Names;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import canal.testbed.kubernetes.ApiServer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** A real API server with the chart's CRD and rights, and no controllers. */
final class ControlPlane {
    static final ApiServer SERVER = ApiServer.shared();
    static final KubernetesClient ADMIN = client(SERVER.adminKubeconfig());

    private static final AtomicInteger NAMESPACES = new AtomicInteger();

    static {
        try (var folder = new Scratch("helm")) {
            SERVER.apply(folder.run(List.of(
                    "env",
                    "-i",
                    "HOME=" + folder.resolve("home"),
                    Tools.prefix("kubernetes").resolve("bin/helm").toString(),
                    "template",
                    Names.MANAGER,
                    Tools.repository().resolve("charts/canal-operator").toString(),
                    "--include-crds",
                    "--namespace=default",
                    "--kube-version=1.34")));
        }
        SERVER.kubectl("wait", "--for=condition=Established", "crd", "--all", "--timeout=2m");
    }

    private ControlPlane() {}

    static KubernetesClient clientOf(String namespace, String serviceAccount) {
        return client(SERVER.kubeconfigOf(namespace, serviceAccount));
    }

    static String newNamespace() {
        String name = "test-" + NAMESPACES.incrementAndGet();
        SERVER.kubectl("create", "namespace", name);
        return name;
    }

    /** Applies {@link Fixtures#manifest} as it is written, with no default filled in. */
    static void apply(String namespace, String fields) {
        ObjectNode manifest = Fixtures.manifest(fields);
        manifest.withObject("/metadata").put("namespace", namespace);
        SERVER.apply(manifest.toString());
    }

    private static KubernetesClient client(String kubeconfig) {
        return new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(kubeconfig))
                .build();
    }
}
