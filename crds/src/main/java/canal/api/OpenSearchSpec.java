package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ValidationRule(value = "!has(self.tls) || self.url.startsWith('https://')", message = SchemaRegistrySpec.NEEDS_HTTPS)
@ValidationRule(
        value = "!(has(self.credentialsSecretRef) && has(self.apiKeySecretRef))",
        message = OpenSearchSpec.ONE_LOGIN)
public record OpenSearchSpec(
        @JsonPropertyDescription("Where OpenSearch or Elasticsearch is served, such as https://search.infra.svc:9200.")
        @Required
        @Pattern(SchemaRegistrySpec.URL)
        @Size(max = SchemaRegistrySpec.MAX_URL)
        String url,

        @JsonPropertyDescription("A Secret with the username and password, for HTTP basic authentication.") @Nullable
        SecretRef credentialsSecretRef,

        @JsonPropertyDescription("An API key of Elasticsearch, in its encoded form or as id:key.") @Nullable
        SecretKeyRef apiKeySecretRef,

        @JsonPropertyDescription("For an https URL: the authorities to trust, and a client certificate.") @Nullable
        BrokerTls tls,

        @JsonPropertyDescription(
                "A table that indexes does not mention gets the index <indexPrefix><schema>.<table>, in lower case.")
        @Pattern(IndexSpec.NAME)
        @Size(max = MAX_PREFIX)
        @Nullable
        String indexPrefix,

        @JsonPropertyDescription("Indexes with a name, an id, fields or joins of your choosing.")
        @Size(max = MAX_INDEXES)
        List<IndexSpec> indexes,

        @JsonPropertyDescription(
                "The index that holds the cursor. The sink's other indexes and aliases of its own begin with this name and a dot.")
        @Default(STATE_INDEX)
        @Pattern(IndexSpec.NAME)
        @Size(max = MAX_PREFIX)
        String stateIndex,

        @JsonPropertyDescription(DeadLettersSpec.DOC) @Nullable
        DeadLettersSpec deadLetters) {

    public static final String LETTER_INDEX = "canal-dead-letters";

    static final int MAX_PREFIX = 64;
    static final int MAX_INDEXES = 200;
    static final String ONE_LOGIN = "give only one of credentialsSecretRef and apiKeySecretRef";

    private static final String STATE_INDEX = "canal-operator";

    public OpenSearchSpec {
        url = requireNonNullElse(url, "");
        indexes = Defaults.list(indexes);
        stateIndex = requireNonNullElse(stateIndex, STATE_INDEX);
    }
}
