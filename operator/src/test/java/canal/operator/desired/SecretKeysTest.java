package canal.operator.desired;

import static org.assertj.core.api.Assertions.assertThat;

import canal.operator.Fixtures;
import org.junit.jupiter.api.Test;

class SecretKeysTest {
    @Test
    void theKeyOfTheMasksIsWatchedAndMounted() {
        var destination = Fixtures.destination("tables: {hashKeySecretRef: {name: masks, key: hmac}}");

        assertThat(SecretKeys.of(destination).get("masks")).containsExactly("hmac");
        assertThat(WorkerSet.desired(destination, Fixtures.INSTALLATION, "")
                        .getSpec()
                        .getTemplate()
                        .getSpec()
                        .getVolumes())
                .asString()
                .contains("masks", "hmac");
    }
}
