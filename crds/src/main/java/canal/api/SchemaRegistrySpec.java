package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

@ValidationRule(value = "!has(self.tls) || self.url.startsWith('https://')", message = SchemaRegistrySpec.NEEDS_HTTPS)
public record SchemaRegistrySpec(
        @JsonPropertyDescription(
                "Where Confluent's API is served, such as https://registry:8081 or http://apicurio:8080/apis/ccompat/v6.")
        @Required
        @Pattern(URL)
        @Size(max = MAX_URL)
        String url,

        @JsonPropertyDescription("A Secret with the username and password, for HTTP basic authentication.") @Nullable
        SecretRef credentialsSecretRef,

        @JsonPropertyDescription("For an https URL: the authorities to trust, and a client certificate.") @Nullable
        BrokerTls tls,

        @JsonPropertyDescription(
                "A subject is <topic>-key or <topic>-value, the record's full name, or <topic>-<that name>.")
        @Default("TopicName")
        Subjects subjects,

        @JsonPropertyDescription("Register each new schema. Otherwise one that is not registered stops the stream.")
        @Default("true")
        Boolean register) {

    /** A password in it would be shown in the status and the log. */
    static final String URL = "^https?://([-a-zA-Z0-9.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?(/[-a-zA-Z0-9._~/]*)?$";

    static final int MAX_URL = 512;
    static final String NEEDS_HTTPS = "tls needs a url that starts with https://";

    public SchemaRegistrySpec {
        url = requireNonNullElse(url, "");
        subjects = requireNonNullElse(subjects, Subjects.TOPIC_NAME);
        register = requireNonNullElse(register, true);
    }

    public enum Subjects {
        @JsonProperty("TopicName")
        TOPIC_NAME,
        @JsonProperty("RecordName")
        RECORD_NAME,
        @JsonProperty("TopicRecordName")
        TOPIC_RECORD_NAME
    }
}
