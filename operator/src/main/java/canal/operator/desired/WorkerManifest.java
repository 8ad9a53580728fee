package canal.operator.desired;

import canal.api.CanalDestination;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;

/** The manifest that a worker runs. It leaves out what only the operator acts on, so changing that replaces no pod. */
final class WorkerManifest {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    private WorkerManifest() {}

    static String json(CanalDestination destination) {
        ObjectNode spec = JSON.convertValue(destination.getSpec(), ObjectNode.class);
        spec.remove(List.of("replicas", "suspend", "pod", "service", "networkPolicy"));
        spec.withObject("/state").remove("deletionPolicy");
        if (spec.has("sinks")) {
            spec.remove("sink");
        }
        if (SecretKeys.generatesCredentials(destination.getSpec())) {
            JsonNode sink = spec.path("sinks")
                    .valueStream()
                    .filter(each -> each.has("tcp"))
                    .findFirst()
                    .orElseGet(() -> spec.get("sink"));
            sink.withObject("/tcp/credentialsSecretRef")
                    .put("name", Metadata.names(destination).credentials());
        }
        ObjectNode manifest =
                spec.objectNode().put("apiVersion", destination.getApiVersion()).put("kind", destination.getKind());
        manifest.putObject("metadata")
                .put("name", destination.getMetadata().getName())
                .put("namespace", destination.getMetadata().getNamespace());
        return manifest.set("spec", spec).toString();
    }
}
