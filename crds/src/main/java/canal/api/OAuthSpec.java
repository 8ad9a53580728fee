package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A login by SASL's OAUTHBEARER. */
@ValidationRule(value = "has(self.clientSecretRef) != has(self.podToken)", message = OAuthSpec.ONE_PROOF)
@ValidationRule(
        value = "!has(self.clientSecretRef) || (has(self.tokenUrl) && has(self.clientId))",
        message = OAuthSpec.SECRET_NEEDS)
@ValidationRule(
        value =
                "has(self.tokenUrl) || !(has(self.clientId) || has(self.scope) || has(self.audience) || has(self.caSecretRef))",
        message = OAuthSpec.ISSUER_NEEDED)
public record OAuthSpec(
        @JsonPropertyDescription(
                "The issuer's token endpoint. Without it, the brokers are shown the pod's token itself.")
        @Pattern(URL)
        @Size(max = 2048)
        @Nullable
        String tokenUrl,

        @JsonPropertyDescription("The client's id at the issuer.") @Size(min = 1, max = 512) @Nullable
        String clientId,

        @JsonPropertyDescription("The client's secret.") @Nullable
        SecretKeyRef clientSecretRef,

        @JsonPropertyDescription(
                "Use a token of the pod's service account: as the client assertion with tokenUrl, or else as the access token.")
        @Nullable
        PodTokenSpec podToken,

        @JsonPropertyDescription("The scopes to ask for, with spaces between them.")
        @Size(min = 1, max = 2048)
        @Nullable
        String scope,

        @JsonPropertyDescription("The audience to ask for, where the issuer wants one.")
        @Size(min = 1, max = 512)
        @Nullable
        String audience,

        @JsonPropertyDescription(
                "PEM certificates of the authorities to trust for the issuer. By default, the Java runtime's.")
        @Nullable
        SecretKeyRef caSecretRef,

        @JsonPropertyDescription("SASL extensions, such as Confluent Cloud's logicalCluster and identityPoolId.")
        Map<String, String> extensions) {

    static final String URL =
            "^https?://([-a-zA-Z0-9.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?(/[-a-zA-Z0-9._~%/?&=:@+,;]*)?$";
    static final String ONE_PROOF = "give exactly one of clientSecretRef and podToken";
    static final String SECRET_NEEDS = "clientSecretRef needs tokenUrl and clientId";
    static final String ISSUER_NEEDED = "clientId, scope, audience and caSecretRef need tokenUrl";

    public OAuthSpec {
        extensions = Defaults.map(extensions);
    }

    @ValidationRule(value = "!self.audience.endsWith('" + PodTokenSpec.AWS + "')", message = PodTokenSpec.NOT_FOR_AWS)
    public record PodTokenSpec(
            @JsonPropertyDescription("Whom the token is for. It cannot be the Kubernetes API or AWS.")
            @Required
            @Size(min = 1, max = 512)
            String audience) {

        static final String AWS = ".amazonaws.com";
        static final String NOT_FOR_AWS =
                "a token for AWS would give the account's whole role to whoever gets it: use awsIam, or choose another audience";

        public PodTokenSpec {
            audience = requireNonNullElse(audience, "");
        }
    }
}
