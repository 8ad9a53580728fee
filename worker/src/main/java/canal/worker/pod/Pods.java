package canal.worker.pod;

import canal.api.Names;
import canal.worker.state.kubernetes.KubernetesApi;
import canal.worker.state.kubernetes.ObjectWatch;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The pods of one namespace, by name. */
record Pods(KubernetesApi api, String namespace) {
    /** Says nothing of a deletion: a Pod object can go while its process lives on. */
    ObjectWatch watch(String name, Consumer<Pod> listener) {
        return api.watch(Pod.class, stub(name), pod -> pod.ifPresent(listener));
    }

    /** Does nothing if there is no such pod. A null role removes the label. */
    void setRole(String name, @Nullable String role) {
        ObjectNode patch = JsonNodeFactory.instance.objectNode();
        patch.putObject("metadata").putObject("labels").put(Names.ROLE_LABEL, role);
        api.patch(stub(name), patch);
    }

    private Pod stub(String name) {
        var metadata = new ObjectMeta();
        metadata.setNamespace(namespace);
        metadata.setName(name);
        var pod = new Pod();
        pod.setMetadata(metadata);
        return pod;
    }
}
