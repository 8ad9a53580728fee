package canal.operator;

import static canal.operator.ControlPlane.ADMIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.api.CanalDestination;
import canal.api.DestinationSpec;
import canal.api.SpecRules;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A manifest means the same to the API server as to a worker with no cluster. */
@Tag("server")
class CrdRulesTest {
    private static final String NAMESPACE = ControlPlane.newNamespace();

    @ParameterizedTest
    @CsvFileSource(resources = "/invalid-specs.txt", delimiter = '|', quoteCharacter = '`')
    void bothRefuseABadSpecAndNameTheSameField(String field, String fields) {
        assertThat(SpecRules.violations(Fixtures.destination(fields).getSpec()))
                .singleElement()
                .asString()
                .startsWith("spec." + field);
        assertThatThrownBy(() -> stored(fields))
                .hasMessageContaining("is invalid")
                .hasMessageContaining(field);
    }

    @ParameterizedTest
    @CsvFileSource(resources = "/valid-specs.txt", delimiter = '|', quoteCharacter = '`')
    void bothAcceptAGoodSpecAndFillInTheSameDefaults(String fields) {
        DestinationSpec alone = Fixtures.destination(fields).getSpec();

        assertThat(SpecRules.violations(alone)).isEmpty();
        assertThat(Fixtures.JSON
                        .unmarshal(stored(fields), CanalDestination.class)
                        .getSpec())
                .isEqualTo(alone);
    }

    @Test
    void theStoreCannotChange() {
        String onKubernetes = ControlPlane.newNamespace();
        String onEtcd = ControlPlane.newNamespace();
        ControlPlane.apply(onKubernetes, "");
        ControlPlane.apply(onEtcd, "state: {etcd: {endpoints: ['http://a']}}");

        ControlPlane.apply(onEtcd, "state: {etcd: {endpoints: ['http://b']}}");
        Map.of(
                        "state: {etcd: {endpoints: ['http://a']}}",
                        onKubernetes,
                        "state: {etcd: {endpoints: ['http://a'], prefix: /x}}",
                        onEtcd,
                        "",
                        onEtcd)
                .forEach((fields, namespace) -> assertThatThrownBy(() -> ControlPlane.apply(namespace, fields))
                        .hasMessageContaining("cannot change"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "pod: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 9999999999}]}}}",
                "pod: {resources: {limits: {memory: lots}}}"
            })
    void aNumberThatTheOperatorCouldNotReadIsRefused(String fields) {
        assertThatThrownBy(() -> stored(fields)).hasMessageContaining("is invalid");
    }

    private static String stored(String fields) {
        return ADMIN.raw(
                "/apis/canal-operator.io/v1alpha1/namespaces/" + NAMESPACE
                        + "/canaldestinations?dryRun=All&fieldValidation=Strict",
                "POST",
                Fixtures.manifest(fields).toString());
    }
}
