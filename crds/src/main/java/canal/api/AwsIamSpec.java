package canal.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** A login by the pod's AWS identity. */
public record AwsIamSpec(
        @JsonPropertyDescription("The server's AWS region. By default the one in its host name, or else AWS_REGION.")
        @Pattern(REGION)
        @Size(max = 64)
        @Nullable
        String region) {

    static final String REGION = "^[a-z]{2,4}(-[a-z]{1,16}){1,2}-[0-9]{1,2}$";

    static final String MYSQL_RULE =
            "!has(self.awsIam) || (!has(self.passwordSecretRef) && self.tls.mode in ['VerifyCA', 'VerifyIdentity'])";
    static final String MYSQL_REMEDY =
            "awsIam sends a token as a clear-text password: give no passwordSecretRef, and set tls.mode to VerifyIdentity or VerifyCA";
}
