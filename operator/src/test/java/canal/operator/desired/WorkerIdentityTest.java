package canal.operator.desired;

import static org.assertj.core.api.Assertions.assertThat;

import canal.api.Names;
import canal.operator.Fixtures;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.rbac.Subject;
import java.util.List;
import org.junit.jupiter.api.Test;

class WorkerIdentityTest {
    private static final String KAFKA = "sink: {kafka: {bootstrapServers: 'k:1', topic: t, oauth: {%s}}}";

    @Test
    void aTokenForTheAudienceIsMountedWhereTheWorkerReadsIt() {
        PodSpec pod = template(KAFKA.formatted("podToken: {audience: kafka}")).getSpec();
        Volume volume = pod.getVolumes().getLast();

        assertThat(volume.getProjected().getSources().getFirst().getServiceAccountToken())
                .extracting("audience", "expirationSeconds", "path")
                .containsExactly("kafka", 3600L, Names.POD_TOKEN_FILE);
        assertThat(pod.getContainers().getFirst().getVolumeMounts().getLast())
                .extracting("name", "mountPath")
                .containsExactly(volume.getName(), Names.POD_TOKEN_FOLDER);
        assertThat(template("").getSpec().getVolumes()).noneMatch(volume::equals);
    }

    @Test
    void theSecretsOfALoginAreWatchedAndTheirValuesStayOutOfThePod() {
        String fields = KAFKA.formatted("clientSecretRef: {name: idp, key: secret}, caSecretRef: {name: idp, key: ca}")
                + ", pod: {env: [{name: AWS_SECRET_ACCESS_KEY, valueFrom: {secretKeyRef: {name: aws, key: key}}}]}";
        EnvVar variable =
                template(fields).getSpec().getContainers().getFirst().getEnv().getLast();

        assertThat(SecretKeys.of(Fixtures.destination(fields))).hasToString("{aws=[key], idp=[ca, secret]}");
        assertThat(variable)
                .extracting("name", "value", "valueFrom.secretKeyRef.name", "valueFrom.secretKeyRef.key")
                .containsExactly("AWS_SECRET_ACCESS_KEY", null, "aws", "key");
    }

    @Test
    void anotherRoleReplacesThePods() {
        assertThat(template("pod: {serviceAccount: {annotations: {role: a}}}"))
                .isNotEqualTo(template("pod: {serviceAccount: {annotations: {role: b}}}"));
    }

    @Test
    void anAuthorCannotLendTheAccount() {
        var destination = Fixtures.destination(
                "pod: {serviceAccount: {annotations: {role: a, canal-operator.io/destinations: '*'}}}");

        assertThat(WorkerAccess.account(destination).getMetadata().getAnnotations())
                .containsOnlyKeys("role");
    }

    @Test
    void anOldAccountHasTheRightsUntilItsLastPodIsGone() {
        var destination = Fixtures.destination("pod: {serviceAccount: {name: shared}}");
        Pod leader = new PodBuilder()
                .withNewSpec()
                .withServiceAccountName("orders-worker")
                .endSpec()
                .build();

        assertThat(WorkerAccess.binding(destination, List.of(leader)).getSubjects())
                .extracting(Subject::getName)
                .containsExactly("orders-worker", "shared");
        assertThat(WorkerAccess.binding(destination, List.of()).getSubjects())
                .extracting(Subject::getName)
                .containsExactly("shared");
    }

    private static PodTemplateSpec template(String fields) {
        return WorkerSet.desired(Fixtures.destination(fields), Fixtures.INSTALLATION, "")
                .getSpec()
                .getTemplate();
    }
}
