package canal.operator;

import canal.api.CanalDestination;
import canal.api.Names;
import canal.api.WorkerReport;
import canal.api.WorkerReport.Notice;
import canal.operator.desired.Installation;
import canal.operator.workers.WorkerPod;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Destinations, pods and reports for tests. */
public final class Fixtures {
    public static final KubernetesSerialization JSON = new KubernetesSerialization();
    public static final Installation INSTALLATION = new Installation("worker:test", "Never", "text", "canal-system");
    public static final String OLD = "old";
    public static final String NEW = "new";
    public static final Notice PROBLEM = new Notice("LoginRefused", "Mend the password.");

    private Fixtures() {}

    /** A valid manifest, in which the given fields of the spec are added or replaced. */
    public static ObjectNode manifest(String fields) {
        ObjectNode manifest = JSON.unmarshal("""
                apiVersion: canal-operator.io/v1alpha1
                kind: CanalDestination
                metadata: {name: orders}
                spec:
                  sources: [{host: mysql, username: canal}]
                  sink: {tcp: {}}
                """, ObjectNode.class);
        ObjectNode given = JSON.unmarshal("---\n{" + fields + "}", ObjectNode.class);
        if (given.has("sinks")) {
            manifest.withObject("/spec").remove("sink");
        }
        manifest.withObject("/spec").setAll(given);
        return manifest;
    }

    public static CanalDestination destination(String fields) {
        CanalDestination destination = JSON.convertValue(manifest(fields), CanalDestination.class);
        destination.getMetadata().setNamespace("shop");
        destination.getMetadata().setGeneration(1L);
        return destination;
    }

    public static WorkerReport leading(long epoch, String position, @Nullable Notice problem) {
        var source = new WorkerReport.Source("main", "mysql:3306", position, null, 0L, null, null, null, null, null);
        var subscriber = new WorkerReport.Subscriber("1001", "", position, 0, null, null, null);
        return new WorkerReport(
                WorkerReport.Role.LEADER,
                problem == null,
                epoch,
                problem,
                List.of(),
                List.of(source),
                List.of(subscriber),
                List.of(),
                List.of());
    }

    /** A streaming leader's, in which the given fields are added or replaced. */
    public static WorkerReport report(String fields) {
        ObjectNode report = JSON.convertValue(leading(1, "binlog.000001:4", null), ObjectNode.class);
        return JSON.convertValue(
                report.setAll(JSON.unmarshal("---\n{" + fields + "}", ObjectNode.class)), WorkerReport.class);
    }

    public static WorkerPod leader(int ordinal, String revision) {
        return new WorkerPod(labelled(readyPod(ordinal, revision)), leading(1, "binlog.000001:4", null));
    }

    public static WorkerPod standby(int ordinal, String revision) {
        return new WorkerPod(readyPod(ordinal, revision), WorkerReport.standby(null));
    }

    /** A worker that does not report, and whose pod has this status. */
    public static WorkerPod silent(int ordinal, String revision, String status) {
        return new WorkerPod(JSON.unmarshal("""
                apiVersion: v1
                kind: Pod
                metadata: {name: orders-worker-%d, labels: {controller-revision-hash: %s}}
                status: {%s}
                """.formatted(ordinal, revision, status), Pod.class), null);
    }

    public static Pod readyPod(int ordinal, String revision) {
        return silent(ordinal, revision, "conditions: [{type: Ready, status: 'True'}]")
                .pod();
    }

    public static Pod labelled(Pod pod) {
        return pod.edit()
                .editMetadata()
                .addToLabels(Names.ROLE_LABEL, Names.LEADER)
                .endMetadata()
                .build();
    }
}
