package canal.operator;

import canal.testbed.kubernetes.ApiServer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.util.concurrent.atomic.AtomicInteger;

/** A real API server with the chart's CRD and rights, and no controllers. */
final class ControlPlane {
    static final ApiServer SERVER = ApiServer.shared();
    static final KubernetesClient ADMIN = client(SERVER.adminKubeconfig());

    private static final AtomicInteger NAMESPACES = new AtomicInteger();

    private static final String OPERATOR = SERVER.installChart();

    private ControlPlane() {}

    static KubernetesClient operatorsClient() {
        return client(OPERATOR);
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
