package canal.operator;

import canal.api.CanalDestination;
import canal.api.DestinationSpec;
import canal.api.DestinationStatus;
import canal.api.Names;
import canal.api.NetworkPolicyOptions;
import canal.api.SinkSpec;
import canal.api.SpecRules;
import canal.api.WorkerReport.Notice;
import canal.operator.desired.ClientService;
import canal.operator.desired.DisruptionBudget;
import canal.operator.desired.Installation;
import canal.operator.desired.Metadata;
import canal.operator.desired.SecretKeys;
import canal.operator.desired.WorkerAccess;
import canal.operator.desired.WorkerIngress;
import canal.operator.desired.WorkerSet;
import canal.operator.problem.OperatorReason;
import canal.operator.status.Observation;
import canal.operator.status.StatusBuilder;
import canal.operator.status.StatusEventDetector;
import canal.operator.status.StatusMetrics;
import canal.operator.status.StatusWritePolicy;
import canal.operator.workers.Rollout;
import canal.operator.workers.WorkerPod;
import canal.operator.workers.WorkerPods;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.MaxReconciliationInterval;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

@ControllerConfiguration(
        name = Names.MANAGER,
        maxReconciliationInterval =
                @MaxReconciliationInterval(interval = StatusWritePolicy.PROGRESS_SECONDS, timeUnit = TimeUnit.SECONDS))
final class DestinationReconciler implements Reconciler<CanalDestination> {
    private static final Logger LOG = LoggerFactory.getLogger(DestinationReconciler.class);
    private static final Duration RETRY = Duration.ofSeconds(3);

    private final Installation installation;
    private final InstantSource clock;
    private volatile Supplier<Stream<CanalDestination>> destinations = Stream::empty;

    DestinationReconciler(Installation installation, InstantSource clock) {
        this.installation = installation;
        this.clock = clock;
    }

    @Override
    public List<EventSource<?, CanalDestination>> prepareEventSources(EventSourceContext<CanalDestination> context) {
        destinations = context.getPrimaryCache()::list;
        return Watches.all(context);
    }

    @Override
    public UpdateControl<CanalDestination> reconcile(CanalDestination destination, Context<CanalDestination> context) {
        var objects = new DestinationObjects(destination, context);
        var state = new StateObjectCreator(destination, objects);
        var events = new EventLog(destination, context.getClient());
        var workers = new WorkerPods(List.copyOf(context.getSecondaryResources(WorkerPod.class)), null);
        Notice reconcileProblem = null;
        try {
            scaleDown(destination, objects);
            var accounts = new BorrowedAccounts(destination, objects);
            accounts.giveBackWithdrawn();
            validate(destination.getSpec());
            accounts.requireConsent();
            state.keep();
            StatefulSet set = keepObjects(destination, objects, workers);
            workers = workers.wanting(set);
            for (WorkerPod worker :
                    Rollout.toReplace(workers, destination.getSpec().wantedPods())) {
                LOG.info("Replacing pod {}", worker.name());
                objects.deleteIfUnchanged(worker.pod());
            }
            events.requireNoRefusedPod(set, workers);
        } catch (ReconcileException e) {
            reconcileProblem = e.notice();
        } catch (KubernetesClientException e) {
            reconcileProblem = refusal(e);
        }
        UpdateControl<CanalDestination> update =
                report(destination, new Observation(workers, state.checkpoint(), reconcileProblem), events);
        return reconcileProblem == null ? update : update.rescheduleAfter(RETRY);
    }

    /** A replica that has not been elected watches nothing, and so reports no destination. */
    String metrics() {
        return StatusMetrics.of(destinations.get());
    }

    /** Comes first, so that a user can stop a destination whatever else is wrong with it. */
    private static void scaleDown(CanalDestination destination, DestinationObjects objects) {
        int replicas = destination.getSpec().wantedPods();
        objects.cached(StatefulSet.class, Metadata.names(destination).workers())
                .filter(set ->
                        set.hasOwnerReferenceFor(destination) && set.getSpec().getReplicas() > replicas)
                .ifPresent(set -> objects.merge(set, Map.of("spec", Map.of("replicas", replicas))));
    }

    /** The API server has checked most of this, but its time zones and patterns are Go's and the worker's are Java's. */
    private static void validate(DestinationSpec spec) throws ReconcileException {
        List<String> violations = SpecRules.violations(spec);
        if (!violations.isEmpty()) {
            throw new ReconcileException(OperatorReason.INVALID_SPEC, String.join("; ", violations));
        }
    }

    private StatefulSet keepObjects(CanalDestination destination, DestinationObjects objects, WorkerPods workers)
            throws ReconcileException {
        objects.keep(WorkerAccess.account(destination));
        objects.keep(WorkerAccess.role(destination));
        objects.keep(WorkerAccess.binding(
                destination, workers.all().stream().map(WorkerPod::pod).toList()));
        objects.keep(DisruptionBudget.desired(destination));
        SinkSpec.Tcp tcp = destination.getSpec().tcpSink().orElse(null);
        if (tcp == null) {
            objects.remove(Service.class, Metadata.names(destination).service());
        } else {
            objects.keep(ClientService.desired(destination, tcp));
        }
        NetworkPolicyOptions policy = destination.getSpec().networkPolicy();
        if (policy == null) {
            objects.remove(NetworkPolicy.class, Metadata.names(destination).workers());
        } else {
            objects.keep(WorkerIngress.desired(destination, policy, installation));
        }
        String secrets = SecretDigests.digest(
                SecretKeys.of(destination),
                name -> objects.cached(Secret.class, name)
                        .or(() -> objects.find(Secret.class, name).map(SecretDigests::digested)));
        return objects.keep(WorkerSet.desired(destination, installation, secrets));
    }

    private static Notice refusal(KubernetesClientException e) {
        String cause = e.getStatus() == null ? e.getMessage() : e.getStatus().getMessage();
        return OperatorReason.API_REQUEST_FAILED.withMessage(
                "Kubernetes did not accept a request, which will be tried again: " + cause);
    }

    private UpdateControl<CanalDestination> report(
            CanalDestination destination, Observation observation, EventLog events) {
        if (StatusWritePolicy.isPremature(destination.getStatus(), observation.workers())) {
            return UpdateControl.noUpdate();
        }
        DestinationStatus status = new StatusBuilder(destination, observation, clock.instant()).build();
        if (!StatusWritePolicy.isDue(destination.getStatus(), status)) {
            return UpdateControl.noUpdate();
        }
        StatusEventDetector.between(destination.getStatus(), status)
                .forEach(statusEvent -> events.record(statusEvent, status.updateTime()));
        var patch = new CanalDestination();
        patch.setMetadata(new ObjectMetaBuilder()
                .withName(destination.getMetadata().getName())
                .withNamespace(destination.getMetadata().getNamespace())
                .withUid(destination.getMetadata().getUid())
                .build());
        patch.setStatus(status);
        return UpdateControl.patchStatus(patch);
    }
}
