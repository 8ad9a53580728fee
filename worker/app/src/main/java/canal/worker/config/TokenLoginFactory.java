package canal.worker.config;

import static java.util.Objects.requireNonNull;

import canal.api.AwsIamSpec;
import canal.api.KafkaSpec;
import canal.api.Names;
import canal.api.OAuthSpec;
import canal.api.SecretKeyRef;
import canal.worker.login.AwsTokens;
import canal.worker.login.BearerTokens;
import canal.worker.login.OAuthTokens;
import canal.worker.login.PodToken;
import canal.worker.manifest.Secrets;
import canal.worker.mysql.Password;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.broker.BrokerCredentials;
import java.net.URI;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Builds the logins that use tokens. It is not loaded for a spec that has none. */
final class TokenLoginFactory {
    private static final String POD_TOKEN_ENV = "CANAL_POD_TOKEN_FILE";
    private static final String API_TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount/token";

    private TokenLoginFactory() {}

    static Password rds(AwsIamSpec iam) {
        Password.Token tokens = aws(iam)::forRds;
        return tokens;
    }

    static BearerTokens kafka(KafkaSpec kafka, Secrets secrets) {
        AwsIamSpec iam = kafka.awsIam();
        return iam != null ? aws(iam).forMsk(kafka.bootstrapServers()) : oauth(requireNonNull(kafka.oauth()), secrets);
    }

    private static AwsTokens aws(AwsIamSpec iam) {
        return new AwsTokens(iam.region(), System.getenv(), InstantSource.system());
    }

    private static BearerTokens oauth(OAuthSpec oauth, Secrets secrets) {
        if (oauth.tokenUrl() == null) {
            return podToken();
        }
        OAuthTokens.Client client = oauth.clientSecretRef() == null
                ? new OAuthTokens.ClientAssertion(oauth.clientId(), podToken())
                : new OAuthTokens.ClientSecret(
                        requireNonNull(oauth.clientId()), secrets.value(oauth.clientSecretRef()));
        var parameters = new HashMap<String, String>();
        if (oauth.scope() != null) {
            parameters.put("scope", oauth.scope());
        }
        if (oauth.audience() != null) {
            parameters.put("audience", oauth.audience());
        }
        return new OAuthTokens(
                URI.create(oauth.tokenUrl()),
                trusting(oauth.caSecretRef(), secrets),
                client,
                parameters,
                InstantSource.system());
    }

    /** Whoever can set the variable runs the process, and needs no guard. A destination's author cannot. */
    private static BearerTokens podToken() {
        String named = System.getenv(POD_TOKEN_ENV);
        return named != null
                ? new PodToken(Path.of(named), null)
                : new PodToken(Path.of(Names.POD_TOKEN_FOLDER, Names.POD_TOKEN_FILE), Path.of(API_TOKEN_PATH));
    }

    private static @Nullable SSLContext trusting(@Nullable SecretKeyRef authorities, Secrets secrets) {
        try {
            return authorities == null
                    ? null
                    : new BrokerCredentials.Certificates(secrets.value(authorities), null, null)
                            .context()
                            .context();
        } catch (IllegalArgumentException e) {
            throw new Problem(Reason.TLS_FAILED, "Cannot read oauth.caSecretRef. Give certificates as PEM.", e);
        }
    }
}
