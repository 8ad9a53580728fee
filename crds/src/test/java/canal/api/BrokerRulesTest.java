package canal.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BrokerRulesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "acks",
                "enable.idempotence",
                "transactional.id",
                "interceptor.classes",
                "sasl.jaas.config",
                "ssl.truststore.location",
                "config.providers"
            })
    void aPropertyThatWeakensAGuaranteeLoadsAClassOrReadsAFileIsRefused(String name) throws JsonProcessingException {
        assertThat(violations("topic: t, properties: {linger.ms: '1', %s: secret}".formatted(name)))
                .singleElement()
                .asString()
                .startsWith("spec.sink.kafka.properties: " + name + " cannot be set")
                .doesNotContain("secret");
    }

    @Test
    void aTopicThatIsNamedIsNeverMappedSoItMustBeLegal() throws JsonProcessingException {
        assertThat(violations("topic: 'a b'"))
                .containsExactly("spec.sink.kafka.topic: use 1 to 249 bytes of [-a-zA-Z0-9._]");
    }

    @Test
    void namesThatAreTooLongAreCutBetweenCharactersAndStayApart() {
        var syntax = new TopicSyntax("\\s\\S", 20);

        assertThat(List.of(syntax.legalize("😀".repeat(9) + "a"), syntax.legalize("😀".repeat(9) + "b")))
                .doesNotHaveDuplicates()
                .allMatch(name -> name.matches("😀😀-[0-9a-f]{8}"));
    }

    private static List<String> violations(String kafka) throws JsonProcessingException {
        String spec =
                "{sources: [{host: h, username: u}], sink: {kafka: {bootstrapServers: 'k:1', %s}}}".formatted(kafka);
        return SpecRules.violations(new YAMLMapper().readValue(spec, DestinationSpec.class));
    }
}
