package canal.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import canal.api.CanalDestination;
import canal.api.DestinationStatus;
import canal.api.DestinationStatus.Phase;
import canal.api.Names;
import canal.e2e.Manifest;
import canal.e2e.StockClient;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.awaitility.core.ConditionTimeoutException;

/** A CanalDestination in a cluster, as its user sees it. */
public final class Destination {
    private final Cluster cluster;
    private final Kubectl kubectl;
    private final Names names;

    private Destination(Cluster cluster, Kubectl kubectl, String name) {
        this.cluster = cluster;
        this.kubectl = kubectl;
        this.names = new Names(name);
    }

    public static Destination apply(Cluster cluster, Kubectl kubectl, Manifest manifest) {
        kubectl.apply(manifest.yaml());
        return new Destination(cluster, kubectl, manifest.name());
    }

    public Names names() {
        return names;
    }

    /** Merges YAML into the spec. */
    public void patch(String spec) {
        kubectl.run("patch", "destination", names.destination(), "--type=merge", "--patch=spec: " + spec);
    }

    public String awaitReady() {
        try {
            return kubectl.run(
                    "wait",
                    "--for=condition=Ready",
                    "destination/" + names.destination(),
                    "--timeout=" + Patience.LIMIT.toSeconds() + "s");
        } catch (IllegalStateException e) {
            throw new IllegalStateException(describe(), e);
        }
    }

    public DestinationStatus awaitStatus(String what, Predicate<DestinationStatus> condition) {
        try {
            return Patience.await(what)
                    .until(
                            () -> kubectl.get(CanalDestination.class, names.destination()),
                            destination -> destination.getStatus() != null
                                    && destination.getStatus().observedGeneration()
                                            == destination.getMetadata().getGeneration()
                                    && condition.test(destination.getStatus()))
                    .getStatus();
        } catch (ConditionTimeoutException e) {
            throw new IllegalStateException("Still waiting for " + what + "\n" + describe(), e);
        }
    }

    /** Changes flow, every pod is up to date, and all but the leader stand by. */
    public DestinationStatus awaitSettled() {
        return awaitStatus("every pod to settle", Destination::isSettled);
    }

    public static boolean isSettled(DestinationStatus status) {
        return status.phase() == Phase.STREAMING
                && condition(status, DestinationStatus.PROGRESSING).getReason().equals("UpToDate")
                && status.standbys().size() == status.replicas() - 1;
    }

    public static Condition condition(DestinationStatus status, String type) {
        return status.condition(type).orElseThrow();
    }

    public List<Pod> pods() {
        return kubectl.pods(selector());
    }

    public List<String> eventReasons() {
        return kubectl.run(
                        "get",
                        "events",
                        "--field-selector=involvedObject.kind=CanalDestination,involvedObject.name="
                                + names.destination(),
                        "--output=jsonpath={range .items[*]}{.reason}{'\\n'}{end}")
                .lines()
                .toList();
    }

    public Service service() {
        return kubectl.get(Service.class, names.service());
    }

    /** Sends a signal such as KILL, STOP or CONT to a pod's worker. */
    public void signal(String pod, String signal) {
        String id = kubectl.get(Pod.class, pod)
                .getStatus()
                .getContainerStatuses()
                .getFirst()
                .getContainerID();
        cluster.signal(id.substring(id.lastIndexOf('/') + 1), signal);
    }

    /** Connects through the Service with the generated credentials, and reconnects by itself. */
    public StockClient client() {
        Map<String, String> secret =
                kubectl.get(Secret.class, names.credentials()).getData();
        UnaryOperator<String> value =
                key -> new String(Base64.getDecoder().decode(requireNonNull(secret.get(key))), UTF_8);
        return StockClient.persistent(
                        List.of(cluster.serviceOf(this)),
                        names.destination(),
                        value.apply("username"),
                        value.apply("password"))
                .subscribe("");
    }

    /** Returns when its pods have gone too. */
    public void delete() {
        kubectl.run("delete", "destination", names.destination());
        Patience.await("the pods to go").until(() -> pods().isEmpty());
    }

    /** All that helps to explain a failure. */
    public String describe() {
        return kubectl.run("get", "destination", names.destination(), "--output=yaml")
                + kubectl.run("get", "pods,endpointslices", "--output=wide", "--show-labels")
                + kubectl.run("get", "events")
                + kubectl.run("logs", "--selector=" + selector(), "--tail=50", "--prefix", "--ignore-errors");
    }

    private String selector() {
        return Names.DESTINATION_LABEL + "=" + names.labelValue();
    }
}
