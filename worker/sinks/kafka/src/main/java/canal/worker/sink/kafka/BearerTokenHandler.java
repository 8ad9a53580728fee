package canal.worker.sink.kafka;

import canal.worker.login.BearerTokens;
import canal.worker.problem.Problem;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.auth.SaslExtensions;
import org.apache.kafka.common.security.auth.SaslExtensionsCallback;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.jspecify.annotations.Nullable;

/**
 * Gives Kafka's client a token whenever it opens a connection, or logs in again on one. The client's own login would
 * renew by a timer instead, and share its token with every client of the process that has the same JAAS text.
 */
public final class BearerTokenHandler implements AuthenticateCallbackHandler {
    /** The client makes its handlers by reflection, and passes them the settings that it does not know. */
    static final String SETTING = "canal.bearer.login";

    private record Login(BearerTokens tokens, Map<String, String> extensions) {}

    private @Nullable Login login;

    static Map<String, Object> settings(BearerTokens tokens, Map<String, String> extensions) {
        return Map.of(
                "sasl.mechanism",
                OAuthBearerLoginModule.OAUTHBEARER_MECHANISM,
                "sasl.jaas.config",
                OAuthBearerLoginModule.class.getName() + " required;",
                "sasl.client.callback.handler.class",
                BearerTokenHandler.class,
                SETTING,
                new Login(tokens, extensions));
    }

    @Override
    public void configure(Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> jaas) {
        login = (Login) settings.get(SETTING);
    }

    @Override
    public void handle(Callback[] callbacks) throws IOException, UnsupportedCallbackException {
        Login configured = Objects.requireNonNull(login);
        for (Callback callback : callbacks) {
            switch (callback) {
                case OAuthBearerTokenCallback request -> request.token(next(configured.tokens()));
                case SaslExtensionsCallback request -> request.extensions(new SaslExtensions(configured.extensions()));
                default -> throw new UnsupportedCallbackException(callback);
            }
        }
    }

    @Override
    public void close() {
        // It holds nothing open.
    }

    private static OAuthBearerToken next(BearerTokens tokens) throws IOException {
        try {
            return new OpaqueToken(tokens.next());
        } catch (Problem problem) {
            // The client takes this for a failed login, and passes the cause on.
            throw new IOException(problem.getMessage(), problem);
        }
    }

    /** The client reads only the value. The broker tells it when to log in again. */
    private record OpaqueToken(String value) implements OAuthBearerToken {
        @Override
        public Set<String> scope() {
            return Set.of();
        }

        @Override
        public long lifetimeMs() {
            return Long.MAX_VALUE;
        }

        @Override
        public String principalName() {
            return "canal";
        }

        @Override
        public Long startTimeMs() {
            return 0L;
        }

        @Override
        public String toString() {
            return "a token";
        }
    }
}
