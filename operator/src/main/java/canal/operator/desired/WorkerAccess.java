package canal.operator.desired;

import canal.api.CanalDestination;
import canal.api.Names;
import canal.api.ServiceAccountOptions;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.api.model.rbac.PolicyRuleBuilder;
import io.fabric8.kubernetes.api.model.rbac.Role;
import io.fabric8.kubernetes.api.model.rbac.RoleBinding;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBuilder;
import io.fabric8.kubernetes.api.model.rbac.Subject;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The workers' identity, and their rights: each by name, and none on Secrets, which reach them as files. */
public final class WorkerAccess {
    private WorkerAccess() {}

    public static ServiceAccount account(CanalDestination destination) {
        return new ServiceAccountBuilder()
                .withMetadata(metadata(destination)
                        .edit()
                        .withAnnotations(accountAnnotations(destination))
                        .build())
                .build();
    }

    /** The account that the pods run as. */
    public static String accountName(CanalDestination destination) {
        ServiceAccountOptions options = destination.getSpec().pod().serviceAccount();
        return options == null || options.name() == null
                ? Metadata.names(destination).workers()
                : options.name();
    }

    /** An author cannot lend the account, whose rights the cloud may have given to this destination alone. */
    static Map<String, String> accountAnnotations(CanalDestination destination) {
        ServiceAccountOptions options = destination.getSpec().pod().serviceAccount();
        var annotations = new TreeMap<>(options == null ? Map.<String, String>of() : options.annotations());
        annotations.remove(Names.DESTINATIONS_ANNOTATION);
        return annotations;
    }

    public static Role role(CanalDestination destination) {
        Names names = Metadata.names(destination);
        return new RoleBuilder()
                .withMetadata(metadata(destination))
                .withRules(
                        rule(
                                "coordination.k8s.io",
                                "leases",
                                List.of(names.lease()),
                                "get",
                                "list",
                                "watch",
                                "create",
                                "update",
                                "patch"),
                        rule("", "configmaps", List.of(names.checkpoint()), "get", "list", "watch", "update", "patch"),
                        rule("", "configmaps", names.chunks(), "get", "create", "update", "patch", "delete"),
                        rule("", "pods", names.pods(), "get", "list", "watch", "patch"))
                .build();
    }

    /** @param pods their accounts keep the rights, so that a leader can go on until it is replaced */
    public static RoleBinding binding(CanalDestination destination, List<Pod> pods) {
        ObjectMeta metadata = metadata(destination);
        return new RoleBindingBuilder()
                .withMetadata(metadata)
                .withNewRoleRef("rbac.authorization.k8s.io", "Role", metadata.getName())
                .withSubjects(Stream.concat(
                                Stream.of(accountName(destination)),
                                pods.stream().map(pod -> pod.getSpec().getServiceAccountName()))
                        .filter(Objects::nonNull)
                        .distinct()
                        .sorted()
                        .map(account -> new Subject(null, "ServiceAccount", account, metadata.getNamespace()))
                        .toList())
                .build();
    }

    private static PolicyRule rule(String group, String resource, List<String> names, String... verbs) {
        return new PolicyRuleBuilder()
                .withApiGroups(group)
                .withResources(resource)
                .withResourceNames(names)
                .withVerbs(verbs)
                .build();
    }

    private static ObjectMeta metadata(CanalDestination destination) {
        return Metadata.owned(destination, Metadata.names(destination).workers())
                .build();
    }
}
