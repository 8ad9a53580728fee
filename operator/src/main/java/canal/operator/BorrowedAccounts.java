package canal.operator;

import canal.api.CanalDestination;
import canal.api.Names;
import canal.operator.desired.Metadata;
import canal.operator.desired.WorkerAccess;
import canal.operator.problem.OperatorReason;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a destination's pods run as another ServiceAccount only if that account agrees. Otherwise the right to write a
 * destination would be the right to act as any account of the namespace. It serves one reconciliation.
 */
final class BorrowedAccounts {
    private final CanalDestination destination;
    private final DestinationObjects objects;
    private final Names names;
    private final Map<String, Boolean> consent = new HashMap<>();

    BorrowedAccounts(CanalDestination destination, DestinationObjects objects) {
        this.destination = destination;
        this.objects = objects;
        this.names = Metadata.names(destination);
    }

    /** Stops the pods of an account that no longer agrees, whatever the spec says by now. */
    void giveBackWithdrawn() {
        objects.cached(StatefulSet.class, names.workers())
                .filter(set ->
                        set.hasOwnerReferenceFor(destination) && set.getSpec().getReplicas() > 0)
                .filter(set -> !mayRunAs(set.getSpec().getTemplate().getSpec().getServiceAccountName()))
                .ifPresent(set -> objects.merge(set, Map.of("spec", Map.of("replicas", 0))));
    }

    void requireConsent() throws ReconcileException {
        String account = WorkerAccess.accountName(destination);
        if (!mayRunAs(account)) {
            throw new ReconcileException(
                    OperatorReason.SERVICE_ACCOUNT_REFUSED,
                    "ServiceAccount %s does not exist, or is not lent to this destination. Its owner lends it with: kubectl annotate serviceaccount %s %s=%s"
                            .formatted(account, account, Names.DESTINATIONS_ANNOTATION, names.destination()));
        }
    }

    private boolean mayRunAs(@Nullable String account) {
        return account == null || account.equals(names.workers()) || consent.computeIfAbsent(account, this::isLent);
    }

    private boolean isLent(String account) {
        return objects.find(ServiceAccount.class, account).stream()
                .flatMap(found ->
                        Stream.ofNullable(found.getMetadata().getAnnotations().get(Names.DESTINATIONS_ANNOTATION)))
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .map(String::strip)
                .anyMatch(name -> name.equals("*") || name.equals(names.destination()));
    }
}
