package canal.api;

import org.jspecify.annotations.Nullable;

/** The fields that say how to reach a MySQL or MariaDB server, be it a source or a target. */
public interface MysqlAccount extends MysqlAddress {

    String username();

    @Nullable
    SecretKeyRef passwordSecretRef();

    @Nullable
    AwsIamSpec awsIam();

    SourceTls tls();
}
