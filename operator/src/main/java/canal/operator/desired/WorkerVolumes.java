package canal.operator.desired;

import canal.api.CanalDestination;
import canal.api.Names;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;

/**
 * The files that a worker sees. Its manifest comes from an annotation of its own pod, so a restarted container finds
 * the spec that the pod started with, and the Secrets that this spec names.
 */
final class WorkerVolumes {
    private static final String MANIFEST = "manifest";
    private static final String SECRETS = "secrets";
    private static final String TMP = "tmp";
    private static final int FILE_NAME = Names.MANIFEST_PATH.lastIndexOf('/') + 1;

    private WorkerVolumes() {}

    static List<VolumeMount> mounts() {
        return List.of(
                mount(MANIFEST, Names.MANIFEST_PATH.substring(0, FILE_NAME - 1)),
                mount(SECRETS, Names.SECRETS_PATH),
                mount(TMP, "/tmp"));
    }

    static List<Volume> volumes(CanalDestination destination) {
        return List.of(
                manifest(),
                secrets(SecretKeys.of(destination)),
                new VolumeBuilder()
                        .withName(TMP)
                        .withNewEmptyDir()
                        .endEmptyDir()
                        .build());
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
