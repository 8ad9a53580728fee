package canal.operator;

import canal.api.CanalDestination;
import canal.api.Names;
import canal.operator.desired.Metadata;
import canal.operator.desired.SecretKeys;
import canal.operator.desired.StateObjects;
import canal.operator.problem.OperatorReason;
import canal.operator.status.Observation;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Creates the objects that may outlive a destination. After that it keeps only their metadata. */
final class StateObjectCreator {
    private final CanalDestination destination;
    private final DestinationObjects objects;
    private final Names names;
    private Observation.CheckpointState checkpoint;

    StateObjectCreator(CanalDestination destination, DestinationObjects objects) {
        this.destination = destination;
        this.objects = objects;
        this.names = Metadata.names(destination);
        boolean recorded =
                destination.getStatus() != null && destination.getStatus().checkpoint() != null;
        this.checkpoint = recorded ? Observation.CheckpointState.CREATED : Observation.CheckpointState.NOT_YET;
    }

    Observation.CheckpointState checkpoint() {
        return checkpoint;
    }

    void keep() throws ReconcileException {
        Optional<Lease> lease = objects.find(Lease.class, names.lease());
        if (lease.isPresent()) {
            requireOurs(lease.get());
        }
        // The checkpoint comes first, so that a Lease or a StatefulSet proves that there once was one.
        keepCheckpoint(lease.isPresent());
        if (lease.isPresent()) {
            keepMetadata(lease.get(), StateObjects.lease(destination));
        } else {
            objects.create(StateObjects.lease(destination));
        }
        if (SecretKeys.generatesCredentials(destination.getSpec())) {
            keepCredentials();
        }
    }

    private void keepCheckpoint(boolean hasLease) throws ReconcileException {
        ConfigMap fresh = StateObjects.checkpoint(destination);
        Optional<ConfigMap> found = objects.find(ConfigMap.class, names.checkpoint());
        if (found.isPresent()) {
            adopt(found.get(), fresh);
        } else if (checkpoint == Observation.CheckpointState.CREATED || hasLease || hasWorkers()) {
            checkpoint = Observation.CheckpointState.MISSING;
            return;
        } else {
            objects.create(fresh);
        }
        checkpoint = Observation.CheckpointState.CREATED;
    }

    private boolean hasWorkers() {
        return objects.find(StatefulSet.class, names.workers())
                .filter(set -> set.hasOwnerReferenceFor(destination))
                .isPresent();
    }

    private void adopt(ConfigMap found, ConfigMap fresh) throws ReconcileException {
        if (!StateObjects.isCheckpoint(found)) {
            objects.requireOurs(found);
        }
        requireNotDoomed(found);
        String store = StateObjects.storeOf(found);
        String wanted = StateObjects.storeOf(fresh);
        if (store != null && !store.equals(wanted)) {
            throw new ReconcileException(
                    OperatorReason.STATE_STORE_CHANGED,
                    "The state of this destination is in %s, but spec.state names %s. Delete the destination and apply it with the old store, or use another name."
                            .formatted(store, wanted));
        }
        keepMetadata(found, fresh);
    }

    private void keepCredentials() throws ReconcileException {
        Optional<Secret> found = objects.find(Secret.class, names.credentials());
        if (found.isEmpty()) {
            objects.create(StateObjects.credentials(destination));
        } else if (objects.isOurs(found.get())) {
            requireNotDoomed(found.get());
            keepMetadata(found.get(), StateObjects.credentials(destination));
        } else {
            throw new ReconcileException(
                    OperatorReason.NAME_TAKEN,
                    "Secret %s exists and was not generated for this destination. Name it or another in spec.sink.tcp.credentialsSecretRef."
                            .formatted(names.credentials()));
        }
    }

    private void requireOurs(HasMetadata object) throws ReconcileException {
        objects.requireOurs(object);
        requireNotDoomed(object);
    }

    /**
     * Objects that an earlier destination of this name owned are about to be garbage-collected, and must not be reused.
     */
    private void requireNotDoomed(HasMetadata object) throws ReconcileException {
        if (object.getMetadata().getOwnerReferences().stream()
                .anyMatch(owner -> isDestination(owner)
                        && !owner.getUid().equals(destination.getMetadata().getUid()))) {
            throw new ReconcileException(
                    OperatorReason.AWAITING_DELETION,
                    "%s %s belongs to a deleted destination of this name. This one starts when Kubernetes has removed it."
                            .formatted(object.getKind(), object.getMetadata().getName()));
        }
    }

    private void keepMetadata(HasMetadata actual, HasMetadata desired) {
        ObjectMeta has = actual.getMetadata();
        ObjectMeta wants = desired.getMetadata();
        List<OwnerReference> owners = Stream.concat(
                        has.getOwnerReferences().stream().filter(owner -> !isDestination(owner)),
                        wants.getOwnerReferences().stream())
                .toList();
        if (!has.getLabels().entrySet().containsAll(wants.getLabels().entrySet())
                || !has.getAnnotations()
                        .entrySet()
                        .containsAll(wants.getAnnotations().entrySet())
                || !Set.copyOf(has.getOwnerReferences()).equals(Set.copyOf(owners))) {
            objects.merge(
                    actual,
                    Map.of(
                            "metadata",
                            Map.of(
                                    "labels",
                                    wants.getLabels(),
                                    "annotations",
                                    wants.getAnnotations(),
                                    "ownerReferences",
                                    owners)));
        }
    }

    private boolean isDestination(OwnerReference owner) {
        return owner.getKind().equals(destination.getKind());
    }
}
