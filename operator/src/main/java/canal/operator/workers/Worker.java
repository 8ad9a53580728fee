package canal.operator.workers;

import canal.api.Names;
import canal.api.WorkerReport;
import canal.api.WorkerReport.Notice;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A worker pod, and its latest report if it answers. */
public record Worker(Pod pod, @Nullable WorkerReport report) {
    private static final Set<String> PULL_FAILURES =
            Set.of("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName");

    public String name() {
        return pod.getMetadata().getName();
    }

    public boolean isLeaving() {
        return pod.isMarkedForDeletion();
    }

    public boolean isLabelledLeader() {
        return Names.LEADER.equals(pod.getMetadata().getLabels().get(Names.ROLE_LABEL));
    }

    public boolean leads() {
        return report != null && report.role() == WorkerReport.Role.LEADER;
    }

    public boolean isStreaming() {
        return report != null && leads() && report.streaming() && report.problem() == null;
    }

    public boolean canTakeOver() {
        return report != null && !leads() && report.problem() == null && isReady() && !isLeaving();
    }

    public boolean isReady() {
        return pod.getStatus().getConditions().stream()
                .anyMatch(condition -> condition.getType().equals("Ready")
                        && condition.getStatus().equals("True"));
    }

    /** What the worker says is wrong, or else what keeps its pod from running. */
    public Optional<Notice> trouble() {
        if (report != null) {
            return Optional.ofNullable(report.problem());
        }
        return isLeaving()
                ? Optional.empty()
                : unschedulable().or(() -> container().flatMap(this::failure));
    }

    /** A container that has ended is not broken yet: the kubelet restarts it, and backs off only if it ends again. */
    boolean isBroken() {
        if (report != null) {
            return report.problem() != null;
        }
        return container().map(status -> status.getState().getWaiting() != null).orElse(!isReady());
    }

    boolean isRunning() {
        return pod.getStatus().getPodIP() != null
                && container()
                        .map(ContainerStatus::getState)
                        .map(ContainerState::getRunning)
                        .isPresent();
    }

    private Optional<ContainerStatus> container() {
        return pod.getStatus().getContainerStatuses().stream()
                .filter(status -> status.getName().equals(Names.CONTAINER))
                .findFirst();
    }

    private Optional<Notice> unschedulable() {
        return pod.getStatus().getConditions().stream()
                .filter(condition -> "Unschedulable".equals(condition.getReason()))
                .findFirst()
                .map(condition -> new Notice(
                        "PodUnschedulable",
                        "No node can take pod %s. Change spec.pod or add a node. %s"
                                .formatted(name(), condition.getMessage())));
    }

    private Optional<Notice> failure(ContainerStatus container) {
        ContainerStateWaiting waiting = container.getState().getWaiting();
        if (waiting != null && waiting.getReason() != null && PULL_FAILURES.contains(waiting.getReason())) {
            return Optional.of(new Notice(
                    "ImagePullFailed",
                    "Pod %s cannot pull %s. Check the chart's worker.image and spec.pod.imagePullSecrets."
                            .formatted(name(), container.getImage())));
        }
        return Optional.ofNullable(container.getState().getTerminated())
                .or(() -> Optional.ofNullable(container.getLastState()).map(ContainerState::getTerminated))
                .filter(_ -> !isReady())
                .map(this::exit);
    }

    private Notice exit(ContainerStateTerminated exit) {
        if ("OOMKilled".equals(exit.getReason())) {
            return new Notice(
                    "OutOfMemory", "Pod %s passed its memory limit. Raise it in spec.pod.resources.".formatted(name()));
        }
        return new Notice(
                "WorkerCrashed",
                "The worker in pod %s ended with code %d. See why with: kubectl logs --previous %s"
                        .formatted(name(), exit.getExitCode(), name()));
    }
}
