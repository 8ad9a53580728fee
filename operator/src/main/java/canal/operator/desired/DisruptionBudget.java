package canal.operator.desired;

import canal.api.CanalDestination;
import canal.api.Names;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetBuilder;

/** Lets a drain take one worker at a time, and any worker that is broken. */
public final class DisruptionBudget {
    private DisruptionBudget() {}

    public static PodDisruptionBudget desired(CanalDestination destination) {
        Names names = Metadata.names(destination);
        return new PodDisruptionBudgetBuilder()
                .withMetadata(Metadata.owned(destination, names.workers()).build())
                .withNewSpec()
                .withNewSelector()
                .withMatchLabels(names.selector())
                .endSelector()
                .withMaxUnavailable(new IntOrString(1))
                .withUnhealthyPodEvictionPolicy("AlwaysAllow")
                .endSpec()
                .build();
    }
}
