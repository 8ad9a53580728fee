package canal.worker.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.login.RenewingValue.Expiring;
import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Access tokens from OAuth's client credentials grant (RFC 6749, section 4.4). */
public final class OAuthTokens implements BearerTokens {
    private static final Set<String> ERRORS = Set.of(
            "invalid_request",
            "invalid_client",
            "invalid_grant",
            "unauthorized_client",
            "unsupported_grant_type",
            "invalid_scope",
            "access_denied");

    /** For a token that does not tell its own. */
    private static final Duration ASSUMED_LIFE = Duration.ofMinutes(1);

    private static final Duration LONGEST_LIFE = Duration.ofDays(1);

    /** How the client proves who it is. */
    public sealed interface Client {}

    /** Sent by HTTP's Basic scheme, which every issuer must take. */
    public record ClientSecret(String id, String secret) implements Client {
        @Override
        public String toString() {
            return id;
        }
    }

    /** A token from another issuer, whom this one trusts (RFC 7523, section 2.2). */
    public record ClientAssertion(@Nullable String id, BearerTokens assertions) implements Client {}

    private final TokenEndpoint issuer;
    private final Client client;
    private final Map<String, String> parameters;
    private final InstantSource clock;
    private final RenewingValue<String> token;

    /** @param parameters of the request, such as {@code scope} */
    public OAuthTokens(
            URI url, @Nullable SSLContext tls, Client client, Map<String, String> parameters, InstantSource clock) {
        this.issuer = new TokenEndpoint("the OAuth issuer", url, tls);
        this.client = client;
        this.parameters = Map.copyOf(parameters);
        this.clock = clock;
        this.token = new RenewingValue<>(this::fetch, clock);
    }

    @Override
    public String next() {
        return token.get();
    }

    @Override
    public void refused() {
        token.forget();
    }

    private Expiring<String> fetch() {
        Instant asked = clock.instant();
        TokenEndpoint.Answer answer = ask();
        JsonNode json = TokenEndpoint.json(answer.body());
        if (!answer.isOk()) {
            String code = json.path("error").asText();
            throw issuer.refusal(
                    answer,
                    ERRORS.contains(code) ? code : "",
                    "Check tokenUrl, clientId, the client's secret or the pod token's audience, and scope.");
        }
        String text = json.path("access_token").asText("");
        if (!TokenText.isWellFormed(text)) {
            throw issuer.problem("answered with no access_token", "Check that tokenUrl is its token endpoint.");
        }
        return new Expiring<>(text, asked.plusSeconds(secondsToLive(json, text, asked)));
    }

    private TokenEndpoint.Answer ask() {
        var form = new LinkedHashMap<>(parameters);
        var headers = new HashMap<>(Map.of("Accept", "application/json"));
        form.put("grant_type", "client_credentials");
        switch (client) {
            case ClientSecret(String id, String secret) -> {
                String pair = URLEncoder.encode(id, UTF_8) + ":" + URLEncoder.encode(secret, UTF_8);
                headers.put("Authorization", "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)));
            }
            case ClientAssertion assertion -> {
                if (assertion.id() != null) {
                    form.put("client_id", assertion.id());
                }
                form.put("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");
                form.put("client_assertion", assertion.assertions().next());
            }
        }
        return issuer.post(form, headers);
    }

    /** The issuer's count of seconds comes first, since it does not depend on our clock. */
    private static long secondsToLive(JsonNode answer, String token, Instant now) {
        long byClaim = TokenText.claims(token)
                        .path("exp")
                        .asLong(now.plus(ASSUMED_LIFE).getEpochSecond())
                - now.getEpochSecond();
        return Math.clamp(answer.path("expires_in").asLong(byClaim), 0, LONGEST_LIFE.toSeconds());
    }
}
