package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.CSIVolumeSource;
import io.fabric8.kubernetes.api.model.ConfigMapVolumeSource;
import io.fabric8.kubernetes.api.model.EmptyDirVolumeSource;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimVolumeSource;
import io.fabric8.kubernetes.api.model.SecretVolumeSource;
import org.jspecify.annotations.Nullable;

/** A volume of the worker's pod, of a kind that gives no access to the node. */
@ValidationRule(
        value =
                "[has(self.configMap), has(self.secret), has(self.emptyDir), has(self.persistentVolumeClaim), has(self.csi)].exists_one(given, given)",
        message = PodVolume.ONE_OF)
@ValidationRule(
        value = "!(self.name in ['manifest', 'secrets', 'identity']) && (self.name != 'tmp' || has(self.emptyDir))",
        message = PodVolume.TAKEN)
public record PodVolume(
        @JsonPropertyDescription(
                "What volumeMounts calls it. An emptyDir named tmp replaces the worker's scratch folder.")
        @Required
        @Pattern(NAME)
        @Size(max = 63)
        String name,

        @JsonPropertyDescription("The keys of a ConfigMap.") @Nullable
        ConfigMapVolumeSource configMap,

        @JsonPropertyDescription("The keys of a Secret.") @Nullable
        SecretVolumeSource secret,

        @JsonPropertyDescription("A folder that ends with the pod.") @Nullable
        EmptyDirVolumeSource emptyDir,

        @JsonPropertyDescription("A claim, which all of the pods mount.") @Nullable
        PersistentVolumeClaimVolumeSource persistentVolumeClaim,

        @JsonPropertyDescription("A volume of a CSI driver, such as the Secrets Store's.") @Nullable
        CSIVolumeSource csi) {

    public static final String SCRATCH = "tmp";

    static final int MAX_COUNT = 16;
    static final String NAME = "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$";
    static final String ONE_OF = "give exactly one of configMap, secret, emptyDir, persistentVolumeClaim and csi";
    static final String TAKEN =
            "the names manifest, secrets and identity are taken, and tmp must be an emptyDir: choose another";

    public PodVolume {
        name = requireNonNullElse(name, "");
    }

    public record Mount(
            @JsonPropertyDescription("The volume.") @Required @Size(max = 63)
            String name,

            @JsonPropertyDescription("A folder under /mnt.") @Required @Pattern(PATH) @Size(max = 256)
            String mountPath,

            @JsonPropertyDescription("Whether the worker may only read it.") @Nullable
            Boolean readOnly) {

        /** Elsewhere a volume could replace the program or its libraries, and so run an author's code as the pod. */
        static final String PATH = "^/mnt(/[A-Za-z0-9_][-A-Za-z0-9_.]*)+/?$";

        static final String LISTED = "each of volumeMounts must name one of volumes";

        public Mount {
            name = requireNonNullElse(name, "");
            mountPath = requireNonNullElse(mountPath, "");
        }
    }
}
