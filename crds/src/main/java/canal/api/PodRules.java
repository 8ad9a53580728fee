package canal.api;

import io.fabric8.kubernetes.api.model.SeccompProfile;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of {@link SpecRules} that concerns the workers' pods. */
final class PodRules {
    private final SpecRules rules;

    PodRules(SpecRules rules) {
        this.rules = rules;
    }

    void check(String path, PodOptions pod) {
        rules.each(path + ".imagePullSecrets", pod.imagePullSecrets(), rules::secret);
        account(path + ".serviceAccount", pod.serviceAccount());
        env(path + ".env", pod.env());
        security(path + ".securityContext", pod.securityContext());
        volumes(path, pod);
    }

    private void account(String path, @Nullable ServiceAccountOptions account) {
        if (account != null && account.name() != null) {
            rules.require(account.annotations().isEmpty(), path, ServiceAccountOptions.ONE_OF);
            rules.require(
                    SpecRules.matches(SecretRef.NAME, 253, account.name()),
                    path + ".name",
                    "name a ServiceAccount, in lower-case letters, digits, '-' and '.'");
        }
    }

    private void env(String path, List<EnvVariable> env) {
        rules.require(
                env.stream().map(EnvVariable::name).distinct().count() == env.size(), path, "give each variable once");
        rules.each(path, env, (at, variable) -> {
            rules.require(
                    SpecRules.matches(EnvVariable.NAME, 64, variable.name()),
                    at + ".name",
                    "give one of " + EnvVariable.NAMES);
            rules.require((variable.value() == null) != (variable.valueFrom() == null), at, EnvVariable.ONE_OF);
            if (variable.valueFrom() != null) {
                rules.secretKey(
                        at + ".valueFrom.secretKeyRef", variable.valueFrom().secretKeyRef());
            }
        });
    }

    private void security(String path, PodSecurityOptions security) {
        rules.require(
                security.runAsUser() == null || security.runAsUser() > 0,
                path + ".runAsUser",
                "give a user other than root");
        rules.require(!Objects.equals(security.runAsNonRoot(), false), path, PodSecurityOptions.NOT_ROOT);
        SeccompProfile profile = security.seccompProfile();
        rules.require(
                profile == null || "RuntimeDefault".equals(profile.getType()) || "Localhost".equals(profile.getType()),
                path,
                PodSecurityOptions.CONFINED);
    }

    private void volumes(String path, PodOptions pod) {
        rules.each(path + ".volumes", pod.volumes(), this::volume);
        List<String> names = pod.volumes().stream().map(PodVolume::name).toList();
        rules.once(path + ".volumes", names.stream());
        rules.each(path + ".volumeMounts", pod.volumeMounts(), (at, mount) -> {
            rules.require(names.contains(mount.name()), path, PodVolume.Mount.LISTED);
            rules.require(
                    SpecRules.matches(PodVolume.Mount.PATH, 256, mount.mountPath()),
                    at + ".mountPath",
                    "give a folder under /mnt");
        });
    }

    private void volume(String path, PodVolume volume) {
        rules.require(
                SpecRules.matches(PodVolume.NAME, 63, volume.name()),
                path + ".name",
                "use lower-case letters, digits and '-'");
        rules.require(
                Stream.of(
                                        volume.configMap(),
                                        volume.secret(),
                                        volume.emptyDir(),
                                        volume.persistentVolumeClaim(),
                                        volume.csi())
                                .filter(Objects::nonNull)
                                .count()
                        == 1,
                path,
                PodVolume.ONE_OF);
        rules.require(
                !Set.of("manifest", "secrets", "identity").contains(volume.name())
                        && (!volume.name().equals(PodVolume.SCRATCH) || volume.emptyDir() != null),
                path,
                PodVolume.TAKEN);
    }
}
