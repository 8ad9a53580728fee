package canal.e2e.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.security.auth.callback.Callback;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallback;

/** Runs in a broker, which then takes tokens of MSK's form from one key, for two seconds each. */
public final class MskValidator implements AuthenticateCallbackHandler {
    private static final String FORM = "https://kafka\\.eu-west-1\\.amazonaws\\.com/\\?Action=kafka-cluster%3AConnect&"
            + ".*Credential=POD%2F\\d{8}%2Feu-west-1%2Fkafka-cluster%2F.*Token=session-of-POD.*";

    private record Accepted(String value, Set<String> scope, long lifetimeMs, String principalName, Long startTimeMs)
            implements OAuthBearerToken {}

    @Override
    public void handle(Callback[] callbacks) {
        if (callbacks[0] instanceof OAuthBearerValidatorCallback login) {
            long now = System.currentTimeMillis();
            if (new String(Base64.getUrlDecoder().decode(login.tokenValue()), UTF_8).matches(FORM)) {
                login.token(new Accepted(login.tokenValue(), Set.of(), now + 2000, "role", now));
            } else {
                login.error("invalid_token", null, null);
            }
        }
    }

    @Override
    public void configure(Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> jaas) {}

    @Override
    public void close() {}
}
