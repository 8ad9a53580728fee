package canal.operator.desired;

import canal.api.CanalDestination;
import canal.api.DestinationSpec;
import canal.api.Names;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;

/**
 * The files that a worker sees. Its manifest comes from an annotation of its own pod, so a restarted container finds
 * the spec that the pod started with, and the Secrets that this spec names.
 */
final class WorkerVolumes {
    private static final String MANIFEST = "manifest";
    private static final String SECRETS = "secrets";
    private static final String TMP = "tmp";
    private static final String IDENTITY = "identity";
    private static final long TOKEN_SECONDS = 3600;
    private static final int FILE_NAME = Names.MANIFEST_PATH.lastIndexOf('/') + 1;

    private WorkerVolumes() {}

    static List<VolumeMount> mounts(DestinationSpec spec) {
        var mounts = new ArrayList<>(List.of(
                mount(MANIFEST, Names.MANIFEST_PATH.substring(0, FILE_NAME - 1)),
                mount(SECRETS, Names.SECRETS_PATH),
                mount(TMP, "/tmp")));
        tokenAudience(spec).ifPresent(_ -> mounts.add(mount(IDENTITY, Names.POD_TOKEN_FOLDER)));
        return mounts;
    }

    static List<Volume> volumes(CanalDestination destination) {
        var volumes = new ArrayList<>(List.of(
                manifest(),
                secrets(SecretKeys.of(destination)),
                new VolumeBuilder()
                        .withName(TMP)
                        .withNewEmptyDir()
                        .endEmptyDir()
                        .build()));
        tokenAudience(destination.getSpec()).map(WorkerVolumes::identity).ifPresent(volumes::add);
        return volumes;
    }

    private static Optional<String> tokenAudience(DestinationSpec spec) {
        return spec.podTokenAudiences().stream().findFirst();
    }

    private static Volume identity(String audience) {
        return new VolumeBuilder()
                .withName(IDENTITY)
                .withNewProjected()
                .addNewSource()
                .withNewServiceAccountToken()
                .withAudience(audience)
                .withExpirationSeconds(TOKEN_SECONDS)
                .withPath(Names.POD_TOKEN_FILE)
                .endServiceAccountToken()
                .endSource()
                .endProjected()
                .build();
    }

    private static VolumeMount mount(String name, String path) {
        return new VolumeMountBuilder().withName(name).withMountPath(path).build();
    }

    private static Volume manifest() {
        return new VolumeBuilder()
                .withName(MANIFEST)
                .withNewDownwardAPI()
                .addNewItem()
                .withPath(Names.MANIFEST_PATH.substring(FILE_NAME))
                .withNewFieldRef("v1", "metadata.annotations['" + Names.MANIFEST_ANNOTATION + "']")
                .endItem()
                .endDownwardAPI()
                .build();
    }

    private static Volume secrets(Map<String, SortedSet<String>> keysBySecret) {
        var volume = new VolumeBuilder().withName(SECRETS).withNewProjected();
        keysBySecret.forEach((name, keys) -> {
            var secret = volume.addNewSource().withNewSecret().withName(name);
            keys.forEach(key ->
                    secret.addNewItem().withKey(key).withPath(name + "/" + key).endItem());
            secret.endSecret().endSource();
        });
        return volume.endProjected().build();
    }
}
