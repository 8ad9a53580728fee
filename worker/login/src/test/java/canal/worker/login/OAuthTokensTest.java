package canal.worker.login;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.testbed.TokenService;
import canal.testbed.TokenService.Reply;
import canal.testbed.TokenService.Request;
import canal.worker.problem.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OAuthTokensTest {
    private static final OAuthTokens.Client SECRET = new OAuthTokens.ClientSecret("a:b", "hush +é");

    @AutoClose
    private final TokenService issuer = new TokenService(_ -> TokenService.accessToken("one", 600));

    @TempDir
    Path folder;

    private Instant now = Instant.ofEpochSecond(1_000_000);

    @Test
    void aClientsSecretIsEncodedAsTheSpecificationSays() {
        assertThat(tokens(SECRET).next()).isEqualTo("one");

        assertThat(issuer.requests())
                .containsExactly(new Request(
                        "POST",
                        "Basic " + Base64.getEncoder().encodeToString("a%3Ab:hush+%2B%C3%A9".getBytes(UTF_8)),
                        Map.of("grant_type", "client_credentials", "scope", "a b&c")));
    }

    @Test
    void thePodsTokenIsTheAssertionAndIsReadEachTime() throws IOException {
        Path file = Files.writeString(folder.resolve("token"), "old");
        OAuthTokens tokens = tokens(new OAuthTokens.ClientAssertion("app", new PodToken(file, null)));
        var _ = tokens.next();

        Files.writeString(file, "new\n");
        tokens.refused();
        var _ = tokens.next();

        assertThat(issuer.requests().getLast())
                .isEqualTo(new Request(
                        "POST",
                        "",
                        Map.of(
                                "grant_type", "client_credentials",
                                "scope", "a b&c",
                                "client_id", "app",
                                "client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
                                "client_assertion", "new")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "expires_in":600   | {"exp":1}       | 300
            "expires_in":"600" | {}              | 300
            "other":1          | {"exp":1000200} | 100
            "other":1          | {}              | 30
            """)
    void aTokenIsRenewedAtHalfItsLife(String life, String claims, int seconds) {
        String first = TokenService.unsignedJwt(claims);
        issuer.replyWith(_ -> new Reply(200, "{\"access_token\":\"%s\",%s}".formatted(first, life)));
        OAuthTokens tokens = tokens(SECRET);
        assertThat(tokens.next()).isEqualTo(first);
        issuer.replyWith(_ -> TokenService.accessToken("two", 600));

        now = now.plusSeconds(seconds - 1);
        assertThat(tokens.next()).isEqualTo(first);
        now = now.plusSeconds(1);
        assertThat(tokens.next()).isEqualTo("two");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            401 | {"error":"invalid_client","error_description":"hush"} | (HTTP 401, invalid_client). Check
            400 | {"error":"hush"}                                      | (HTTP 400).
            200 | <html>hush                                            | no access_token
            200 | {"access_token":"hush\\u0001auth=x"}                  | no access_token
            200 | {"access_token":null}                                 | no access_token
            """)
    void aFailureNamesItsCauseAndQuotesNothing(int status, String body, String words) {
        issuer.replyWith(_ -> new Reply(status, body));

        assertThatThrownBy(tokens(SECRET)::next)
                .isInstanceOf(Problem.class)
                .hasNoCause()
                .hasMessageContaining(words)
                .hasMessageNotContaining("hush");
    }

    @Test
    void anAnswerBeyondAllReasonIsNotRead() {
        issuer.replyWith(_ -> TokenService.accessToken("a".repeat(1 << 20), 1));

        assertThatThrownBy(tokens(SECRET)::next).hasMessageContaining("no usable answer");
    }

    @Test
    void aTokenThatTheApiServerWouldTakeIsNeverShown() throws IOException {
        Path api = jwt("api", "{\"aud\":[\"https://kubernetes.default.svc\",\"k3s\"]}");

        assertThat(new PodToken(jwt("kafka", "{\"aud\":[\"kafka\"]}"), api).next())
                .startsWith("ey");
        assertThatThrownBy(new PodToken(jwt("same", "{\"aud\":\"k3s\"}"), api)::next)
                .hasMessageContaining("Choose another audience");
    }

    private Path jwt(String name, String claims) throws IOException {
        return Files.writeString(folder.resolve(name), TokenService.unsignedJwt(claims));
    }

    private OAuthTokens tokens(OAuthTokens.Client client) {
        return new OAuthTokens(issuer.url(), null, client, Map.of("scope", "a b&c"), () -> now);
    }
}
