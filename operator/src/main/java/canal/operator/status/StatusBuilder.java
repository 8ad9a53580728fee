package canal.operator.status;

import canal.api.CanalDestination;
import canal.api.DestinationStatus;
import canal.api.DestinationStatus.Phase;
import canal.api.Names;
import canal.api.WorkerReport;
import canal.api.WorkerReport.Notice;
import canal.operator.problem.OperatorReason;
import canal.operator.workers.WorkerPod;
import canal.operator.workers.WorkerPods;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ConditionBuilder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

public final class StatusBuilder {
    /** Kubernetes allows no longer message in a condition. */
    private static final int MAX_MESSAGE = 32768;

    private final CanalDestination destination;
    private final Observation observation;
    private final WorkerPods workers;
    private final Names names;
    private final long generation;
    private final Instant instant;
    private final String now;

    public StatusBuilder(CanalDestination destination, Observation observation, Instant now) {
        this.destination = destination;
        this.observation = observation;
        this.workers = observation.workers();
        this.names = new Names(destination.getMetadata().getName());
        this.generation = destination.getMetadata().getGeneration();
        this.instant = now.truncatedTo(ChronoUnit.SECONDS);
        this.now = instant.toString();
    }

    public DestinationStatus build() {
        Verdict verdict = verdict();
        Optional<WorkerReport> report = workers.leader().map(WorkerPod::report);

        LastKnownStatus memory = LastKnownStatus.of(destination.getStatus()).after(report.orElse(null));
        var purge = PurgeDeadline.of(
                destination.getStatus(), report.map(WorkerReport::sources).orElse(List.of()), instant);
        List<Notice> warnings = Stream.concat(
                        report.stream().flatMap(each -> each.warnings().stream()), purge.warning().stream())
                .toList();
        List<WorkerReport.Subscriber> subscribers =
                report.map(WorkerReport::subscribers).orElse(List.of());
        List<WorkerReport.Sink> sinks = report.map(WorkerReport::sinks).orElse(List.of());
        return new DestinationStatus(
                generation,
                verdict.phase(),
                List.of(ready(verdict), progressing(), degraded(verdict, warnings)),
                workers.leader().map(WorkerPod::name).orElse(null),
                report.map(WorkerReport::epoch).orElse(null),
                workers.all().stream()
                        .filter(WorkerPod::canTakeOver)
                        .map(WorkerPod::name)
                        .toList(),
                memory.sources(),
                sinks,
                subscribers,
                memory.operations(),
                PrinterColumns.of(memory.sources(), sinks, subscribers, purge.timeLeft()),
                purge.resumeBy().map(Instant::toString).orElse(null),
                now,
                warnings,
                observation.checkpoint() == Observation.CheckpointState.NOT_YET ? null : names.checkpoint(),
                workers.all().size(),
                Names.DESTINATION_LABEL + "=" + names.labelValue());
    }

    private Verdict verdict() {
        if (destination.getSpec().suspend()) {
            return new Verdict(
                    Phase.SUSPENDED,
                    workers.all().isEmpty()
                            ? OperatorReason.SUSPENDED.withMessage(
                                    "Set spec.suspend to false to go on from the checkpoint.")
                            : OperatorReason.SUSPENDING.withMessage(
                                    "The workers are storing their checkpoint and stopping."));
        }
        if (observation.checkpoint() == Observation.CheckpointState.MISSING) {
            return new Verdict(Phase.BLOCKED, stateMissing());
        }
        Optional<WorkerPod> leader = workers.leader();
        if (leader.filter(WorkerPod::isStreaming).isPresent()) {
            return new Verdict(Phase.STREAMING, OperatorReason.STREAMING.withMessage("Changes are flowing."));
        }
        if (observation.reconcileProblem() != null) {
            return new Verdict(Phase.BLOCKED, observation.reconcileProblem());
        }
        if (destination.getSpec().replicas() == 0) {
            return new Verdict(
                    Phase.STOPPED,
                    OperatorReason.SCALED_TO_ZERO.withMessage("Raise spec.replicas to resume from the checkpoint."));
        }
        return leader.map(StatusBuilder::withIdleLeader).orElseGet(this::withoutLeader);
    }

    private static Verdict withIdleLeader(WorkerPod leader) {
        return leader.problem()
                .map(problem -> new Verdict(Phase.BLOCKED, problem))
                .orElseGet(() -> new Verdict(
                        Phase.STARTING,
                        OperatorReason.CONNECTING.withMessage(
                                leader.name() + " leads, and is opening its source and sink.")));
    }

    private Verdict withoutLeader() {
        Optional<Notice> problem = firstProblem();
        if (problem.isPresent() && workers.all().stream().noneMatch(WorkerPod::canTakeOver)) {
            return new Verdict(Phase.BLOCKED, problem.get());
        }
        if (workers.all().isEmpty()) {
            return new Verdict(
                    Phase.STARTING,
                    OperatorReason.NO_PODS.withMessage(
                            "No worker pod exists yet. If this lasts, see why with: kubectl describe statefulset "
                                    + names.workers()));
        }
        return workers.all().stream()
                .filter(worker -> worker.isLabelledLeader() && worker.isSilent())
                .findFirst()
                .map(worker -> new Verdict(
                        Phase.BLOCKED,
                        OperatorReason.LEADER_NOT_REPORTING.withMessage(
                                "%s does not answer on port %d. If no standby takes over, check that the operator may reach that port."
                                        .formatted(worker.name(), Names.HTTP_PORT))))
                .orElseGet(() -> new Verdict(
                        Phase.STARTING,
                        OperatorReason.NO_LEADER.withMessage("Waiting for a worker to start and take the lease.")));
    }

    private Notice stateMissing() {
        return OperatorReason.STATE_MISSING.withMessage(
                """
                ConfigMap %1$s has been deleted, so the place to resume is unknown. Restore it from a backup. Or start \
                afresh from spec.sources[].start, which may skip changes: kubectl -n %2$s create configmap %1$s \
                --from-literal=%3$s=true""".formatted(names.checkpoint(), destination.getMetadata().getNamespace(), Names.FIRST_START_KEY));
    }

    /** A problem that a worker reports takes precedence over what Kubernetes says of its pod. */
    private Optional<Notice> firstProblem() {
        return workers.all().stream()
                .sorted(Comparator.comparing(worker -> worker.report() == null))
                .flatMap(worker -> worker.problem().stream())
                .findFirst();
    }

    /**
     * While changes flow under an older spec, Ready keeps that spec's generation, so that "kubectl wait" after an edit
     * returns only when the edit is in force.
     */
    private Condition ready(Verdict verdict) {
        boolean streaming = verdict.phase() == Phase.STREAMING;
        Condition ready = condition(DestinationStatus.READY, streaming, verdict.notice());
        if (streaming && workers.leader().filter(workers::isCurrent).isEmpty()) {
            ready.setObservedGeneration(previous(DestinationStatus.READY)
                    .filter(condition -> condition.getStatus().equals(ready.getStatus()))
                    .map(Condition::getObservedGeneration)
                    .orElse(generation - 1));
        }
        return ready;
    }

    private Condition progressing() {
        if (observation.reconcileProblem() != null) {
            return condition(DestinationStatus.PROGRESSING, false, observation.reconcileProblem());
        }
        int wanted = destination.getSpec().wantedPods();
        long done = workers.all().stream()
                .filter(worker -> workers.isCurrent(worker) && worker.isReady() && !worker.isLeaving())
                .count();
        boolean moving = done != wanted || workers.all().size() != wanted;
        return condition(
                DestinationStatus.PROGRESSING,
                moving,
                (moving ? OperatorReason.UPDATING_PODS : OperatorReason.UP_TO_DATE)
                        .withMessage("%d of %d pods are up to date and ready.".formatted(done, wanted)));
    }

    private Condition degraded(Verdict verdict, List<Notice> warnings) {
        Optional<Notice> worst = Optional.of(verdict.notice())
                .filter(_ -> verdict.phase() == Phase.BLOCKED)
                .or(() -> Optional.of(stateMissing())
                        .filter(_ -> observation.checkpoint() == Observation.CheckpointState.MISSING))
                .or(() -> Optional.ofNullable(observation.reconcileProblem()))
                .or(this::firstProblem)
                .or(() -> warnings.stream().findFirst());
        return condition(
                DestinationStatus.DEGRADED,
                worst.isPresent(),
                worst.orElse(OperatorReason.HEALTHY.withMessage("Nothing needs attention.")));
    }

    private Condition condition(String type, boolean holds, Notice notice) {
        String status = holds ? "True" : "False";
        return new ConditionBuilder()
                .withType(type)
                .withStatus(status)
                .withReason(notice.reason())
                .withMessage(
                        notice.message().substring(0, Math.min(notice.message().length(), MAX_MESSAGE)))
                .withObservedGeneration(generation)
                .withLastTransitionTime(previous(type)
                        .filter(condition -> condition.getStatus().equals(status))
                        .map(Condition::getLastTransitionTime)
                        .orElse(now))
                .build();
    }

    private Optional<Condition> previous(String type) {
        return Optional.ofNullable(destination.getStatus()).flatMap(status -> status.condition(type));
    }

    private record Verdict(Phase phase, Notice notice) {}
}
