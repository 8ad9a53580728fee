package canal.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.testbed.kubernetes.Helm;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("server")
class ChartTest {
    @ParameterizedTest
    @CsvSource({
        "logFormat=xml, logFormat",
        "monitoring.alert.enabled=true, alert",
        "operator.replicas=two, replicas",
        "watchNamespaces={Shop}, watchNamespaces"
    })
    void aWrongValueIsRefusedByName(String value, String name) {
        assertThatThrownBy(() -> Helm.template("--set=" + value)).hasMessageContainingAll("schema", name);
    }

    @Test
    void aConfinedReleaseHasNothingThatReachesOtherNamespaces() {
        assertThat(Helm.template("--set=watchNamespaces={shop},monitoring.podMonitor.enabled=true"))
                .contains("matchNames: [\"shop\"]")
                .doesNotContain("ClusterRole", "any: true");
    }
}
