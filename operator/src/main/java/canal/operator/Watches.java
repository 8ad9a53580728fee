package canal.operator;

import canal.api.CanalDestination;
import canal.api.Names;
import canal.operator.desired.Metadata;
import canal.operator.desired.SecretKeys;
import canal.operator.desired.StateObjects;
import canal.operator.workers.WorkerPoller;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.rbac.Role;
import io.fabric8.kubernetes.api.model.rbac.RoleBinding;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** What is cached for a destination, and which changes reconcile it. */
final class Watches {
    private static final String BY_LABEL = "label";
    private static final String BY_SECRET = "secret";
    private static final String MANAGED = Names.MANAGED_BY_LABEL + "=" + Names.MANAGER;

    private final EventSourceContext<CanalDestination> context;

    private Watches(EventSourceContext<CanalDestination> context) {
        this.context = context;
    }

    static List<EventSource<?, CanalDestination>> all(EventSourceContext<CanalDestination> context) {
        context.getPrimaryCache()
                .addIndexer(
                        BY_LABEL,
                        destination -> List.of(
                                key(destination, Metadata.names(destination).labelValue())));
        context.getPrimaryCache()
                .addIndexer(
                        BY_SECRET,
                        destination -> SecretKeys.of(destination).keySet().stream()
                                .map(name -> key(destination, name))
                                .toList());
        return new Watches(context).sources();
    }

    private List<EventSource<?, CanalDestination>> sources() {
        InformerEventSource<Pod, CanalDestination> pods = watch(labelled(Pod.class));
        return List.of(
                pods,
                new WorkerPoller(pods, this::destinationsOf),
                watch(labelled(StatefulSet.class)),
                watch(labelled(Service.class)),
                watch(labelled(PodDisruptionBudget.class)),
                watch(labelled(NetworkPolicy.class)),
                watch(labelled(ServiceAccount.class)),
                watch(labelled(Role.class)),
                watch(labelled(RoleBinding.class)),
                watch(labelled(Lease.class).withOnUpdateFilter(Watches::metadataChanged)),
                watch(labelled(ConfigMap.class)
                        .withLabelSelector(MANAGED + "," + Names.COMPONENT_LABEL + "=" + StateObjects.COMPONENT)
                        .withOnUpdateFilter(Watches::metadataChanged)),
                watch(InformerEventSourceConfiguration.from(Secret.class, CanalDestination.class)
                        .withItemStore(new SecretDigests())
                        .withInformerListLimit(50L)
                        .withSecondaryToPrimaryMapper(secret -> indexed(
                                BY_SECRET, key(secret, secret.getMetadata().getName())))));
    }

    private <R extends HasMetadata> InformerEventSourceConfiguration.Builder<R> labelled(Class<R> kind) {
        return InformerEventSourceConfiguration.from(kind, CanalDestination.class)
                .withLabelSelector(MANAGED)
                .withSecondaryToPrimaryMapper(this::destinationsOf);
    }

    private <R extends HasMetadata> InformerEventSource<R, CanalDestination> watch(
            InformerEventSourceConfiguration.Builder<R> configuration) {
        return new InformerEventSource<>(
                configuration.withNamespacesInheritedFromController().build(), context);
    }

    private Set<ResourceID> destinationsOf(HasMetadata object) {
        return indexed(
                BY_LABEL, key(object, object.getMetadata().getLabels().getOrDefault(Names.DESTINATION_LABEL, "")));
    }

    private Set<ResourceID> indexed(String index, String key) {
        return context.getPrimaryCache().byIndex(index, key).stream()
                .map(ResourceID::fromResource)
                .collect(Collectors.toSet());
    }

    private static String key(HasMetadata neighbour, String name) {
        return neighbour.getMetadata().getNamespace() + "/" + name;
    }

    /** Leaders write the content of these objects every few seconds, and that is no concern of the operator's. */
    private static boolean metadataChanged(HasMetadata now, HasMetadata before) {
        return !now.getMetadata()
                        .getOwnerReferences()
                        .equals(before.getMetadata().getOwnerReferences())
                || !Objects.equals(StateObjects.storeOf(now), StateObjects.storeOf(before));
    }
}
