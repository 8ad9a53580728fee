package canal.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

public record BrokerTls(
        @JsonPropertyDescription("PEM certificates of the authorities to trust. By default, the Java runtime's.")
        @Nullable
        SecretKeyRef caSecretRef,

        @JsonPropertyDescription("A Secret with tls.crt and tls.key, to present to the broker.") @Nullable
        SecretRef clientCertificateSecretRef) {}
