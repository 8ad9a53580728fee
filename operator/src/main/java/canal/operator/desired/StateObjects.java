package canal.operator.desired;

import canal.api.CanalDestination;
import canal.api.Names;
import canal.api.SecretRef;
import canal.api.StateSpec;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The objects that follow the deletion policy, as they are when new. */
public final class StateObjects {
    public static final String COMPONENT = "checkpoint";

    private static final SecureRandom RANDOM = new SecureRandom();

    private StateObjects() {}

    public static Lease lease(CanalDestination destination) {
        return new LeaseBuilder()
                .withMetadata(Metadata.retained(
                                destination, Metadata.names(destination).lease())
                        .build())
                .withNewSpec()
                .endSpec()
                .build();
    }

    public static ConfigMap checkpoint(CanalDestination destination) {
        StateSpec.Etcd etcd = destination.getSpec().state().etcd();
        return new ConfigMapBuilder()
                .withMetadata(Metadata.retained(
                                destination, Metadata.names(destination).checkpoint())
                        .addToLabels(Names.COMPONENT_LABEL, COMPONENT)
                        .addToAnnotations(Names.STORE_ANNOTATION, etcd == null ? "kubernetes" : "etcd:" + etcd.prefix())
                        .build())
                .addToData(Names.FIRST_START_KEY, "true")
                .build();
    }

    /** Has a new password on each call. */
    public static Secret credentials(CanalDestination destination) {
        var secret = new SecretRef(Metadata.names(destination).credentials());
        var password = new byte[16];
        RANDOM.nextBytes(password);
        return new SecretBuilder()
                .withMetadata(Metadata.retained(destination, secret.name()).build())
                .withType("kubernetes.io/basic-auth")
                .addToStringData(secret.username().key(), "canal")
                .addToStringData(secret.password().key(), HexFormat.of().formatHex(password))
                .build();
    }

    /** One that a user made or restored by hand has no labels, and a worker may have written to it already. */
    public static boolean isCheckpoint(ConfigMap configMap) {
        return configMap.getData().containsKey(Names.FIRST_START_KEY)
                || configMap.getData().containsKey(Names.CHECKPOINT_KEY);
    }

    public static @Nullable String storeOf(HasMetadata checkpoint) {
        return checkpoint.getMetadata().getAnnotations().get(Names.STORE_ANNOTATION);
    }
}
