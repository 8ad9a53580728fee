package canal.operator.desired;

import canal.api.CanalDestination;
import canal.api.DestinationSpec;
import canal.api.Names;
import canal.api.PodOptions;
import canal.api.PodVolume;
import io.fabric8.kubernetes.api.model.EmptyDirVolumeSource;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.stream.Stream;

/**
 * The files that a worker sees. Its manifest comes from an annotation of its own pod, so a restarted container finds
 * the spec that the pod started with, and the Secrets that this spec names.
 */
final class WorkerVolumes {
    private static final String MANIFEST = "manifest";
    private static final String SECRETS = "secrets";
    private static final String IDENTITY = "identity";
    private static final long TOKEN_SECONDS = 3600;
    private static final int FILE_NAME = Names.MANIFEST_PATH.lastIndexOf('/') + 1;

    private WorkerVolumes() {}

    static List<VolumeMount> mounts(DestinationSpec spec) {
        var mounts = new ArrayList<>(List.of(
                mount(MANIFEST, Names.MANIFEST_PATH.substring(0, FILE_NAME - 1)),
                mount(SECRETS, Names.SECRETS_PATH),
                mount(PodVolume.SCRATCH, "/tmp")));
        tokenAudience(spec).ifPresent(_ -> mounts.add(mount(IDENTITY, Names.POD_TOKEN_FOLDER)));
        spec.pod()
                .volumeMounts()
                .forEach(given -> mounts.add(mount(given.name(), given.mountPath())
                        .edit()
                        .withReadOnly(given.readOnly())
                        .build()));
        return mounts;
    }

    static List<Volume> volumes(CanalDestination destination) {
        var volumes = new ArrayList<>(List.of(manifest(), secrets(SecretKeys.of(destination))));
        volumes.addAll(chosen(destination.getSpec().pod()));
        tokenAudience(destination.getSpec()).map(WorkerVolumes::identity).ifPresent(volumes::add);
        return volumes;
    }

    static List<String> scratchNames(PodOptions pod) {
        return chosen(pod).stream()
                .filter(volume -> volume.getEmptyDir() != null)
                .map(Volume::getName)
                .toList();
    }

    /** The volumes of the spec, and the scratch folder unless it is among them. */
    private static List<Volume> chosen(PodOptions pod) {
        var scratch = new PodVolume(PodVolume.SCRATCH, null, null, new EmptyDirVolumeSource(), null, null);
        boolean replaced =
                pod.volumes().stream().anyMatch(volume -> volume.name().equals(scratch.name()));
        return Stream.concat(replaced ? Stream.empty() : Stream.of(scratch), pod.volumes().stream())
                .map(volume -> new VolumeBuilder()
                        .withName(volume.name())
                        .withConfigMap(volume.configMap())
                        .withSecret(volume.secret())
                        .withEmptyDir(volume.emptyDir())
                        .withPersistentVolumeClaim(volume.persistentVolumeClaim())
                        .withCsi(volume.csi())
                        .build())
                .toList();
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
