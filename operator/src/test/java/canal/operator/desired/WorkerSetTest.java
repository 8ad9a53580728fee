package canal.operator.desired;

import static org.assertj.core.api.Assertions.assertThat;

import canal.api.CanalDestination;
import canal.api.DestinationSpec;
import canal.api.Names;
import canal.api.SecretRef;
import canal.api.SpecRules;
import canal.operator.Fixtures;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkerSetTest {
    @Test
    void podsPreferDifferentZonesUnlessTheSpecSpreadsThemOtherwise() {
        var ours = Map.of(Names.DESTINATION_LABEL, "orders");
        String[] fields = {"topologyKey", "whenUnsatisfiable", "labelSelector.matchLabels"};

        assertThat(template("").getSpec().getTopologySpreadConstraints())
                .singleElement()
                .extracting(fields)
                .containsExactly("topology.kubernetes.io/zone", "ScheduleAnyway", ours);
        assertThat(template(
                                "pod: {topologySpreadConstraints: [{topologyKey: rack, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]}")
                        .getSpec()
                        .getTopologySpreadConstraints())
                .singleElement()
                .extracting(fields)
                .containsExactly("rack", "DoNotSchedule", ours);
    }

    @Test
    void theSecretsAndThePortOfEachListedSinkReachTheWorker() {
        String sinks =
                "sinks: [{name: a, mysql: {host: h, username: u, passwordSecretRef: {name: target, key: p}}}, {name: b, tcp: {port: 1234}}]";
        var destination = Fixtures.destination(sinks);
        DestinationSpec spec = Fixtures.JSON
                .unmarshal(WorkerManifest.json(destination), CanalDestination.class)
                .getSpec();

        assertThat(SecretKeys.of(destination)).containsOnlyKeys("target", "orders-credentials");
        assertThat(template(sinks).getSpec().getContainers().getFirst().getPorts())
                .extracting("containerPort")
                .contains(1234);
        assertThat(SpecRules.violations(spec)).isEmpty();
        assertThat(spec.tcpSink().orElseThrow().credentialsSecretRef()).isEqualTo(new SecretRef("orders-credentials"));
    }

    @Test
    void volumesAreMountedAndNoEmptyDirHoldsTheAutoscalerUp() {
        String annotation = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes";
        PodTemplateSpec template = template("""
        pod: {volumes: [{name: tmp, emptyDir: {sizeLimit: 64Mi}}, {name: a, emptyDir: {}}, {name: b, csi: {driver: d}}],
          volumeMounts: [{name: b, mountPath: /mnt/b, readOnly: true}]}
        """);

        assertThat(template("").getMetadata().getAnnotations()).containsEntry(annotation, "tmp");
        assertThat(template.getMetadata().getAnnotations()).containsEntry(annotation, "tmp,a");
        assertThat(template.getSpec().getVolumes())
                .extracting("name")
                .containsExactly("manifest", "secrets", "tmp", "a", "b");
        assertThat(template.getSpec()
                        .getContainers()
                        .getFirst()
                        .getVolumeMounts()
                        .getLast())
                .extracting("name", "mountPath", "readOnly")
                .containsExactly("b", "/mnt/b", true);
    }

    @Test
    void anotherUserKeepsThePodRestricted() {
        assertThat(template("pod: {securityContext: {runAsUser: 1000, fsGroup: 2000}}")
                        .getSpec()
                        .getSecurityContext())
                .extracting("runAsUser", "fsGroup", "runAsNonRoot", "seccompProfile.type")
                .containsExactly(1000L, 2000L, true, "RuntimeDefault");
    }

    @Test
    void whatOnlyTheOperatorActsOnReplacesNoPod() {
        assertThat(
                        template(
                                "replicas: 3, suspend: true, networkPolicy: {}, service: {type: NodePort}, state: {deletionPolicy: Delete}"))
                .isEqualTo(template(""));
        assertThat(template("timeZone: Asia/Shanghai")).isNotEqualTo(template(""));
        assertThat(template("operations: [{name: a, moveCursor: {to: Latest}}]"))
                .isNotEqualTo(template(""));
    }

    @Test
    void theWorkersManifestIsValidAndNamesTheGeneratedCredentials() {
        String json = template("tables: {include: ['店\\.\"$(HOME)\"']}")
                .getMetadata()
                .getAnnotations()
                .get(Names.MANIFEST_ANNOTATION);
        DestinationSpec spec =
                Fixtures.JSON.unmarshal(json, CanalDestination.class).getSpec();

        assertThat(SpecRules.violations(spec)).isEmpty();
        assertThat(spec.tables().include()).containsExactly("店\\.\"$(HOME)\"");
        assertThat(spec.sink().tcp().credentialsSecretRef()).isEqualTo(new SecretRef("orders-credentials"));
    }

    @Test
    void exactlyTheKeysThatTheSpecNamesAreMounted() {
        PodTemplateSpec template = template("""
                sources: [{host: h, username: u, passwordSecretRef: {name: db, key: pw},
                  tls: {mode: VerifyCA, caSecretRef: {name: db, key: ca}, clientCertificateSecretRef: {name: me}}},
                  {name: second, host: h2, username: u, passwordSecretRef: {name: db2, key: pw},
                  tls: {mode: VerifyCA, caSecretRef: {name: db2, key: ca}, clientCertificateSecretRef: {name: me}}}],
                sink: {tcp: {credentialsSecretRef: {name: clients},
                  tls: {certificateSecretRef: {name: server}, clientCaSecretRef: {name: server, key: ca}}}},
                state: {etcd: {endpoints: ['https://e'], credentialsSecretRef: {name: etcd},
                  tls: {caSecretRef: {name: db, key: ca}, clientCertificateSecretRef: {name: peer}}}}
                """);

        assertThat(template.getSpec().getVolumes().stream()
                        .filter(volume -> volume.getProjected() != null)
                        .flatMap(volume -> volume.getProjected().getSources().stream())
                        .flatMap(source -> source.getSecret().getItems().stream())
                        .map(item -> item.getPath()))
                .containsExactly(
                        "clients/password",
                        "clients/username",
                        "db/ca",
                        "db/pw",
                        "db2/ca",
                        "db2/pw",
                        "etcd/password",
                        "etcd/username",
                        "me/tls.crt",
                        "me/tls.key",
                        "peer/tls.crt",
                        "peer/tls.key",
                        "server/ca",
                        "server/tls.crt",
                        "server/tls.key");
    }

    @Test
    void aUsersLabelsCannotMakeEveryPodALeaderOrAnothersWorker() {
        assertThat(template(
                                "pod: {labels: {team: a, canal-operator.io/role: leader, canal-operator.io/destination: other}}")
                        .getMetadata()
                        .getLabels())
                .containsEntry("team", "a")
                .containsEntry(Names.DESTINATION_LABEL, "orders")
                .doesNotContainKey(Names.ROLE_LABEL);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                        | {limits: {memory: 256Mi}, requests: {cpu: 100m}}
            {requests: {memory: 1Gi}} | {limits: {memory: 1Gi}, requests: {memory: 1Gi, cpu: 100m}}
            {limits: {cpu: 50m}}      | {limits: {memory: 256Mi, cpu: 50m}}
            """)
    void defaultResourcesNeverContradictTheUsers(String given, String expected) {
        assertThat(template("pod: {resources: " + given + "}")
                        .getSpec()
                        .getContainers()
                        .getFirst()
                        .getResources())
                .isEqualTo(Fixtures.JSON.unmarshal("---\n" + expected, ResourceRequirements.class));
    }

    @Test
    void podsPreferDifferentNodesUnlessTheUserHasAnAntiAffinity() {
        Affinity added =
                template("pod: {affinity: {nodeAffinity: {}}}").getSpec().getAffinity();
        Affinity own =
                template("pod: {affinity: {podAntiAffinity: {}}}").getSpec().getAffinity();

        assertThat(added.getNodeAffinity()).isNotNull();
        assertThat(added.getPodAntiAffinity().getPreferredDuringSchedulingIgnoredDuringExecution())
                .hasSize(1);
        assertThat(own.getPodAntiAffinity().getPreferredDuringSchedulingIgnoredDuringExecution())
                .isEmpty();
    }

    private static PodTemplateSpec template(String fields) {
        return WorkerSet.desired(Fixtures.destination(fields), Fixtures.INSTALLATION, "")
                .getSpec()
                .getTemplate();
    }
}
