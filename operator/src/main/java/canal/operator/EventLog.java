package canal.operator;

import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_FORBIDDEN;

import canal.api.CanalDestination;
import canal.api.Hashes;
import canal.api.Names;
import canal.operator.desired.Metadata;
import canal.operator.problem.OperatorReason;
import canal.operator.status.StatusEvent;
import canal.operator.workers.WorkerPods;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Writes a destination's Events, and reads those that explain its missing pods. */
final class EventLog {
    private static final Logger LOG = LoggerFactory.getLogger(EventLog.class);
    private static final int MAX_MESSAGE = 1024;

    private final CanalDestination destination;
    private final KubernetesClient client;

    EventLog(CanalDestination destination, KubernetesClient client) {
        this.destination = destination;
        this.client = client;
    }

    /**
     * An Event is written before the status that records it. If that status is never written, the same Event is
     * detected again, and Kubernetes refuses a second one of the same name.
     */
    void record(StatusEvent statusEvent, String time) {
        try {
            client.resource(event(statusEvent, time)).create();
        } catch (KubernetesClientException e) {
            if (e.getCode() == HTTP_CONFLICT) {
                return;
            }
            // A quota on Events, or a namespace that is being deleted, must not hold up the status for ever.
            if (e.getCode() != HTTP_FORBIDDEN) {
                throw e;
            }
        }
        LOG.atLevel(statusEvent.warning() ? Level.WARN : Level.INFO)
                .log("{}: {}", statusEvent.reason(), statusEvent.message());
    }

    /**
     * Nothing but an Event tells why a StatefulSet has no pods. An Event that is older than a pod no longer applies.
     */
    void requireNoRefusedPod(StatefulSet set, WorkerPods workers) throws ReconcileException {
        if (workers.revision() == null || workers.all().size() >= set.getSpec().getReplicas()) {
            return;
        }
        String newestPod = workers.all().stream()
                .map(worker -> worker.pod().getMetadata().getCreationTimestamp())
                .max(Comparator.naturalOrder())
                .orElse("");
        Optional<Event> refusal = client
                .v1()
                .events()
                .inNamespace(destination.getMetadata().getNamespace())
                .withFields(Map.of("involvedObject.uid", set.getMetadata().getUid(), "reason", "FailedCreate"))
                .list()
                .getItems()
                .stream()
                .filter(event -> event.getLastTimestamp() != null
                        && event.getLastTimestamp().compareTo(newestPod) >= 0)
                .filter(event -> event.getMessage().contains("forbidden")
                        || event.getMessage().contains("denied"))
                .max(Comparator.comparing(Event::getLastTimestamp));
        if (refusal.isPresent()) {
            throw new ReconcileException(
                    OperatorReason.POD_REFUSED,
                    "Kubernetes does not admit a worker pod. Change spec.pod, or the quota or policy that it breaks: "
                            + refusal.get().getMessage());
        }
    }

    private Event event(StatusEvent statusEvent, String time) {
        ObjectMeta about = destination.getMetadata();
        String hash = Hashes.sha256(about.getUid() + statusEvent.key()).substring(0, 20);
        String message = statusEvent.message();
        return new EventBuilder()
                .withNewMetadata()
                .withNamespace(about.getNamespace())
                .withName(Metadata.names(destination).labelValue() + "." + hash)
                .endMetadata()
                .withNewInvolvedObject()
                .withApiVersion(destination.getApiVersion())
                .withKind(destination.getKind())
                .withNamespace(about.getNamespace())
                .withName(about.getName())
                .withUid(about.getUid())
                .endInvolvedObject()
                .withType(statusEvent.warning() ? "Warning" : "Normal")
                .withReason(statusEvent.reason())
                .withMessage(message.substring(0, Math.min(message.length(), MAX_MESSAGE)))
                .withNewSource(Names.MANAGER, null)
                .withFirstTimestamp(time)
                .withLastTimestamp(time)
                .withCount(1)
                .build();
    }
}
