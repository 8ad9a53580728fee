package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** In a valid spec exactly one of kubernetes and etcd is set. */
@ValidationRule(value = "!(has(self.kubernetes) && has(self.etcd))", message = "give only one of kubernetes and etcd")
@ValidationRule(
        value = "!has(self.etcd) || self.deletionPolicy == 'Retain'",
        message = "keys in etcd are never deleted with the destination: set deletionPolicy to Retain")
@ValidationRule(
        value = "has(self.etcd) == has(oldSelf.etcd) && (!has(self.etcd) || self.etcd.prefix == oldSelf.etcd.prefix)",
        message =
                "the store and its prefix cannot change, because the checkpoint would stay behind: create another destination")
public record StateSpec(
        @JsonPropertyDescription("A Lease and ConfigMaps in the destination's namespace. This is the default.")
        @Nullable
        Kubernetes kubernetes,

        @JsonPropertyDescription("An etcd cluster of your own.") @Nullable
        Etcd etcd,

        @JsonPropertyDescription("How long a frozen or cut-off leader keeps its lease before a standby takes over.")
        @Default("10")
        @Min(2)
        @Max(600)
        Integer leaseSeconds,

        @JsonPropertyDescription(
                "Whether the checkpoint and generated credentials outlive the destination, so that applying it again resumes the stream.")
        @Default("Retain")
        DeletionPolicy deletionPolicy) {

    public static final StateSpec DEFAULT = new StateSpec(null, null, 10, DeletionPolicy.RETAIN);

    public StateSpec {
        if (kubernetes == null && etcd == null) {
            kubernetes = new Kubernetes();
        }
        leaseSeconds = requireNonNullElse(leaseSeconds, 10);
        deletionPolicy = requireNonNullElse(deletionPolicy, DeletionPolicy.RETAIN);
    }

    public record Kubernetes() {}

    public record Etcd(
            @JsonPropertyDescription("Client URLs, such as https://etcd.infra.svc:2379.")
            @Required
            @Size(min = 1, max = 16)
            List<String> endpoints,

            @JsonPropertyDescription("Keys are kept under <prefix>/<namespace>/<name>/.")
            @Default("/canal-operator")
            @Size(min = 1, max = 256)
            String prefix,

            @JsonPropertyDescription("Certificates for https endpoints.") @Default("{}")
            EtcdTls tls,

            @JsonPropertyDescription("A Secret with the username and password of an etcd user.") @Nullable
            SecretRef credentialsSecretRef) {

        static final String ENDPOINT = "^https?://[^/@ ]+/?$";

        public Etcd {
            endpoints = Defaults.list(endpoints);
            prefix = requireNonNullElse(prefix, "/canal-operator");
            tls = requireNonNullElse(tls, new EtcdTls(null, null));
        }
    }

    public record EtcdTls(
            @JsonPropertyDescription("PEM certificates of the authorities to trust. By default, the Java runtime's.")
            @Nullable
            SecretKeyRef caSecretRef,

            @JsonPropertyDescription("A Secret with tls.crt and tls.key, to present to etcd.") @Nullable
            SecretRef clientCertificateSecretRef) {}

    public enum DeletionPolicy {
        @JsonProperty("Retain")
        RETAIN,
        @JsonProperty("Delete")
        DELETE
    }
}
