package canal.operator.workers;

import canal.api.Names;
import canal.api.WorkerReport;
import canal.api.WorkerReport.Notice;
import canal.operator.problem.OperatorReason;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A worker pod, and its latest report if it answers.
 *
 * @param awaited whether it has started, but has not been asked often enough to tell if it answers
 */
public record WorkerPod(Pod pod, @Nullable WorkerReport report, boolean awaited) {
    /** How the JVM ends when its heap is exhausted. */
    private static final int HEAP_EXHAUSTED = 3;

    /** How a worker that refuses to start begins its last line. */
    private static final String LAST_WORDS = "canal-worker: ";

    private static final Set<String> PULL_FAILURES =
            Set.of("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName");

    public WorkerPod(Pod pod, @Nullable WorkerReport report) {
        this(pod, report, false);
    }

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

    /** It has served its probes once, so it should answer. */
    public boolean isSilent() {
        return report == null && !awaited && !isLeaving() && hasStarted();
    }

    boolean hasStarted() {
        return isReady() || container().map(ContainerStatus::getStarted).orElse(false);
    }

    /** What the worker says is wrong, or else what keeps its pod from running. */
    public Optional<Notice> problem() {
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
            // A leader that still feeds one of its sinks is worth keeping until another pod can take over.
            return report.problem() != null && report.sinks().stream().noneMatch(WorkerReport.Sink::streaming);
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
                .map(condition -> OperatorReason.POD_UNSCHEDULABLE.withMessage(
                        "No node can take pod %s. Change spec.pod or add a node. %s"
                                .formatted(name(), condition.getMessage())));
    }

    private Optional<Notice> failure(ContainerStatus container) {
        ContainerStateWaiting waiting = container.getState().getWaiting();
        if (waiting != null && waiting.getReason() != null && PULL_FAILURES.contains(waiting.getReason())) {
            return Optional.of(OperatorReason.IMAGE_PULL_FAILED.withMessage(
                    "Pod %s cannot pull %s. Check the chart's worker.image and spec.pod.imagePullSecrets."
                            .formatted(name(), container.getImage())));
        }
        return Optional.ofNullable(container.getState().getTerminated())
                .or(() -> Optional.ofNullable(container.getLastState()).map(ContainerState::getTerminated))
                .filter(_ -> !isReady())
                .map(this::exit);
    }

    private Notice exit(ContainerStateTerminated exit) {
        if ("OOMKilled".equals(exit.getReason()) || exit.getExitCode() == HEAP_EXHAUSTED) {
            return OperatorReason.OUT_OF_MEMORY.withMessage(
                    "Pod %s passed its memory limit. Raise it in spec.pod.resources.".formatted(name()));
        }
        String cause = Objects.requireNonNullElse(exit.getMessage(), "")
                .lines()
                .filter(line -> line.startsWith(LAST_WORDS))
                .map(line -> line.substring(LAST_WORDS.length()))
                .findFirst()
                .orElse("See why with: kubectl logs --previous " + name());
        return OperatorReason.WORKER_CRASHED.withMessage(
                "The worker in pod %s ended with code %d. %s".formatted(name(), exit.getExitCode(), cause));
    }
}
