package canal.operator.status;

import canal.api.CanalDestination;
import canal.api.DestinationStatus;
import canal.api.DestinationStatus.Phase;
import canal.api.Exposition;
import java.util.stream.Stream;

/** The statuses as metrics. Unlike a worker's own, these are there when no pod is. */
public final class StatusMetrics {
    private StatusMetrics() {}

    public static String of(Stream<CanalDestination> destinations) {
        var page = new Exposition();
        page.gauge("canal_operator_up", "1 while the operator runs.").add(1);
        destinations.filter(each -> each.getStatus() != null).forEach(each -> add(each, page));
        return page.text();
    }

    private static void add(CanalDestination destination, Exposition page) {
        DestinationStatus status = destination.getStatus();
        String namespace = destination.getMetadata().getNamespace();
        String name = destination.getMetadata().getName();
        String[] labels = {"namespace", namespace, "destination", name};
        page.gauge("canal_destination_ready", "Whether changes are flowing.")
                .add(status.phase() == Phase.STREAMING, labels);
        page.gauge("canal_destination_standbys", "Pods that are ready to take over.")
                .add(status.standbys().size(), labels);
        page.gauge("canal_destination_wanted_pods", "Pods that its spec asks for.")
                .add(destination.getSpec().wantedPods(), labels);
        StatusEventDetector.problemsOf(status)
                .keySet()
                .forEach(reason -> page.gauge("canal_destination_trouble", "1 for each reason that needs attention.")
                        .add(1, "namespace", namespace, "destination", name, "reason", reason));
    }
}
