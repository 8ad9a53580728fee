package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ValidationRule(value = MysqlAddress.HOST_RULE, message = MysqlAddress.HOST_REMEDY, fieldPath = ".host")
@ValidationRule(value = MysqlAddress.PORT_RULE, message = MysqlAddress.PORT_REMEDY, fieldPath = ".port")
@ValidationRule(value = AwsIamSpec.MYSQL_RULE, message = AwsIamSpec.MYSQL_REMEDY)
public record SourceSpec(
        @JsonPropertyDescription(
                "Names this source in the checkpoint and the status. The stored cursor is kept under it.")
        @Default("main")
        @Pattern(NAME)
        @Size(max = 63)
        String name,

        @JsonPropertyDescription(
                "The server's host name or address. It may end in a port, as in db:3306 or [::1]:3306.")
        @Required
        @Size(min = 1, max = 253)
        String host,

        @JsonPropertyDescription(PORT_DOC) @Min(1) @Max(65535) @Nullable
        Integer port,

        @JsonPropertyDescription("An account with SELECT, REPLICATION SLAVE and REPLICATION CLIENT.")
        @Required
        @Size(min = 1, max = 128)
        String username,

        @JsonPropertyDescription("The account's password. Leave it out for an account that has none.") @Nullable
        SecretKeyRef passwordSecretRef,

        @JsonPropertyDescription("Log in to RDS or Aurora by the pod's AWS identity. tls must verify the server.")
        @Nullable
        AwsIamSpec awsIam,

        @JsonPropertyDescription("Encryption of the connection.") @Default("{}")
        SourceTls tls,

        @JsonPropertyDescription(
                "How often an idle server is asked to show that it is there. Three missed heartbeats replace the connection.")
        @Default("3")
        @Min(1)
        @Max(3600)
        Integer heartbeatSeconds,

        @JsonPropertyDescription(
                "Where to begin the first time: one of from, file, gtidSet and time. A stored cursor always wins.")
        @Default("{}")
        StartSpec start,

        @JsonPropertyDescription(
                "Replicas to go on from when this server is gone, in order of preference. They have the same account, and log what they replicate.")
        @Size(max = MAX_STANDBYS)
        List<Standby> standbys,

        @JsonPropertyDescription(
                "When and how reading goes on at a standby, or at another server that answers at the same address.")
        @Default("{}")
        FailoverSpec failover,

        @JsonPropertyDescription(
                "Acts as a semi-synchronous replica, so that a commit on the server waits until the sink has confirmed it.")
        @Default("false")
        Boolean semiSync)
        implements MysqlAccount {

    public static final int MAX_STANDBYS = 8;

    static final String NAME = "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$";

    public SourceSpec {
        name = requireNonNullElse(name, "main");
        host = requireNonNullElse(host, "");

        username = requireNonNullElse(username, "");
        tls = requireNonNullElse(tls, SourceTls.DEFAULT);
        heartbeatSeconds = requireNonNullElse(heartbeatSeconds, 3);
        start = requireNonNullElse(start, StartSpec.DEFAULT);
        standbys = Defaults.list(standbys);
        failover = requireNonNullElse(failover, FailoverSpec.DEFAULT);
        semiSync = requireNonNullElse(semiSync, false);
    }

    @ValidationRule(value = MysqlAddress.HOST_RULE, message = MysqlAddress.HOST_REMEDY, fieldPath = ".host")
    @ValidationRule(value = MysqlAddress.PORT_RULE, message = MysqlAddress.PORT_REMEDY, fieldPath = ".port")
    public record Standby(
            @JsonPropertyDescription(
                    "The replica's host name or address. It may end in a port, as in db:3306 or [::1]:3306.")
            @Required
            @Size(min = 1, max = 253)
            String host,

            @JsonPropertyDescription(PORT_DOC) @Min(1) @Max(65535) @Nullable
            Integer port)
            implements MysqlAddress {
        public Standby {
            host = requireNonNullElse(host, "");
        }
    }
}
