package canal.operator.desired;

import canal.api.CanalDestination;
import canal.api.Names;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.api.model.rbac.PolicyRuleBuilder;
import io.fabric8.kubernetes.api.model.rbac.Role;
import io.fabric8.kubernetes.api.model.rbac.RoleBinding;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBuilder;
import java.util.List;

/** The workers' identity, and their rights: each by name, and none on Secrets, which reach them as files. */
public final class WorkerAccess {
    private WorkerAccess() {}

    public static ServiceAccount account(CanalDestination destination) {
        return new ServiceAccountBuilder().withMetadata(metadata(destination)).build();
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

    public static RoleBinding binding(CanalDestination destination) {
        ObjectMeta metadata = metadata(destination);
        return new RoleBindingBuilder()
                .withMetadata(metadata)
                .withNewRoleRef("rbac.authorization.k8s.io", "Role", metadata.getName())
                .addNewSubject(null, "ServiceAccount", metadata.getName(), metadata.getNamespace())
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
