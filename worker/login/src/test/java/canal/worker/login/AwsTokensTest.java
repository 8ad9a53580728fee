package canal.worker.login;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.testbed.TokenService;
import canal.testbed.TokenService.Reply;
import canal.worker.problem.Problem;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4FamilyHttpSigner.AuthLocation;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.identity.spi.AwsSessionCredentialsIdentity;

/** Every environment here is the test's own, and every address in it is on loopback. */
class AwsTokensTest {
    private static final String HOST = "shop.c1.eu-west-1.rds.amazonaws.com";
    private static final Map<String, String> KEYS = Map.of(
            "AWS_ACCESS_KEY_ID", "K",
            "AWS_SECRET_ACCESS_KEY", "secret-of-K\n",
            "AWS_SESSION_TOKEN", TokenService.sessionToken("K"));

    @TempDir
    Path folder;

    private Instant now = Instant.parse("2026-01-31T23:59:59Z");

    @Test
    void aTokenHasTheSignatureThatAwsPublishesForIt() {
        now = Instant.parse("2016-11-07T17:39:33Z");

        assertThat(tokens(Map.of("AWS_ACCESS_KEY_ID", "akid", "AWS_SECRET_ACCESS_KEY", "skid"))
                        .forRds("prod-instance.us-east-1.rds.amazonaws.com", 3306, "someusername"))
                .startsWith("prod-instance.us-east-1.rds.amazonaws.com:3306/?Action=connect&DBUser=someusername&")
                .endsWith("&X-Amz-Signature=d1138cdbc0ca63eec012ec0fc6c2267e03642168f5884a7795320d4c18374c61");
    }

    @ParameterizedTest
    @ValueSource(strings = {"canal", "a b+c", "a&Action=b", "*~-_.%/", "店😀"})
    void awsSignsAnRdsTokenTheSameWay(String username) {
        String token = tokens(KEYS).forRds(HOST, 3307, username);

        assertThat(token).startsWith(HOST + ":3307/?");
        assertThat(query(token)).isEqualTo(signedByAws("K", "rds-db", HOST + ":3307", "connect", username));
    }

    @Test
    void awsSignsAnMskTokenTheSameWay() {
        String token = tokens(KEYS)
                .forMsk("b-1.shop.x.c2.kafka.eu-west-1.amazonaws.com:9098")
                .next();
        String url = new String(Base64.getUrlDecoder().decode(token), UTF_8);
        Map<String, String> query = query(url);

        assertThat(token).doesNotContain("=");
        assertThat(url).startsWith("https://kafka.eu-west-1.amazonaws.com/?");
        assertThat(query.remove("User-Agent")).isEqualTo("canal-operator");
        assertThat(query)
                .isEqualTo(signedByAws(
                        "K", "kafka-cluster", "kafka.eu-west-1.amazonaws.com", "kafka-cluster:Connect", ""));
    }

    @Test
    void aRoleIsAssumedAgainAtHalfTimeWithTheFilesNewTokenAndOutlastsAnOutage() throws IOException {
        Path file = Files.writeString(folder.resolve("token"), "first\n");
        try (var sts = new TokenService(_ -> TokenService.assumedRole("A", now.plusSeconds(3600)))) {
            AwsTokens tokens = tokens(webIdentity(sts, file));
            assertSignedWith(tokens, "A");
            assertThat(sts.requests().getFirst().form())
                    .isEqualTo(Map.of(
                            "Action", "AssumeRoleWithWebIdentity",
                            "Version", "2011-06-15",
                            "RoleArn", "arn:aws:iam::1:role/a+b",
                            "RoleSessionName", "canal-worker",
                            "WebIdentityToken", "first"));

            Files.writeString(file, "second");
            sts.replyWith(_ -> TokenService.assumedRole("B", now.plusSeconds(3600)));
            now = now.plusSeconds(1799);
            assertSignedWith(tokens, "A");
            now = now.plusSeconds(1);
            assertSignedWith(tokens, "B");
            assertThat(sts.requests()).hasSize(2).last().asString().contains("WebIdentityToken=second");

            sts.replyWith(_ -> new Reply(503, ""));
            now = now.plusSeconds(3500);
            assertSignedWith(tokens, "B");
            now = now.plusSeconds(95);
            assertThatThrownBy(() -> tokens.forRds(HOST, 1, "u"))
                    .isInstanceOf(Problem.class)
                    .hasMessageContaining("is not serving us (HTTP 503)");
        }
    }

    @Test
    void podIdentitysAgentIsShownItsToken() throws IOException {
        try (var agent = new TokenService(_ -> TokenService.containerKeys("P", now.plusSeconds(3600)))) {
            assertSignedWith(
                    tokens(Map.of(
                            "AWS_CONTAINER_CREDENTIALS_FULL_URI",
                            agent.url().toString(),
                            "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
                            Files.writeString(folder.resolve("token"), "proof\n")
                                    .toString())),
                    "P");

            assertThat(agent.requests()).containsExactly(new TokenService.Request("GET", "proof", Map.of()));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            403 | <E><Error><Code>AccessDenied</Code><Message>hush</Message></Error></E> | (HTTP 403, AccessDenied). Check that the role
            400 | <E><Code>the token hush</Code></E>                                     | (HTTP 400).
            302 | hush                                                                   | (HTTP 302).
            200 | <a><AccessKeyId>hush</AccessKeyId><SecretAccessKey>hush</Secr          | no keys
            200 | <!DOCTYPE a [<!ENTITY e "hush">]><a>&e;</a>                            | no keys
            """)
    void aFailureNamesItsCauseAndQuotesNothing(int status, String body, String words) throws IOException {
        try (var sts = new TokenService(_ -> new Reply(status, body))) {
            AwsTokens tokens = tokens(webIdentity(sts, Files.writeString(folder.resolve("token"), "hush")));

            assertThatThrownBy(() -> tokens.forRds(HOST, 1, "u"))
                    .isInstanceOf(Problem.class)
                    .hasNoCause()
                    .hasMessageContaining(words)
                    .hasMessageNotContaining("hush");
        }
    }

    @Test
    void withNoIdentityNobodyIsAsked() {
        assertThatThrownBy(() -> tokens(Map.of()).forRds(HOST, 1, "u")).hasMessageContaining("this process has none");
    }

    /** These only work an address out. */
    @Test
    void aTokenGoesOnlyToAwsOrToAnAgent() {
        assertThat(identity(Map.of()).stsUrl()).hasToString("https://sts.eu-west-1.amazonaws.com/");
        assertThat(identity(Map.of("AWS_REGION", "cn-north-1")).stsUrl())
                .hasToString("https://sts.cn-north-1.amazonaws.com.cn/");
        assertThatThrownBy(identity(Map.of("AWS_REGION", "example.invalid/"))::stsUrl)
                .hasMessageContaining("is not a region");
        assertThatThrownBy(identity(Map.of("AWS_CONTAINER_CREDENTIALS_FULL_URI", "http://example.invalid/"))::agentUrl)
                .hasMessageContaining("without TLS");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            a.cluster-c1.US-GOV-WEST-1.rds.amazonaws.com,                us-gov-west-1
            a.c1.rds.cn-north-1.amazonaws.com.cn,                        cn-north-1
            boot-a.c1.kafka-serverless.ap-southeast-2.amazonaws.com:9098, ap-southeast-2
            db.eu-west-1.example.com,                                    sa-east-1
            """)
    void theRegionIsTheSpecsOrTheHostsOrThePods(String host, String region) {
        var environment = Map.of("AWS_REGION", "sa-east-1");

        assertThat(AwsRegion.of(null, host, environment).name()).isEqualTo(region);
        assertThat(AwsRegion.of("eu-north-1", host, environment).name()).isEqualTo("eu-north-1");
    }

    private void assertSignedWith(AwsTokens tokens, String keyId) {
        assertThat(query(tokens.forRds(HOST, 3306, "u")))
                .isEqualTo(signedByAws(keyId, "rds-db", HOST + ":3306", "connect", "u"));
    }

    private Map<String, String> signedByAws(String keyId, String service, String host, String action, String user) {
        var request = SdkHttpRequest.builder()
                .method(SdkHttpMethod.GET)
                .uri(URI.create("https://" + host + "/"))
                .putRawQueryParameter("Action", action);
        if (!user.isEmpty()) {
            request.putRawQueryParameter("DBUser", user);
        }
        return query(AwsV4HttpSigner.create()
                .sign(signing -> signing.identity(AwsSessionCredentialsIdentity.create(
                                keyId, "secret-of-" + keyId, TokenService.sessionToken(keyId)))
                        .request(request.build())
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, service)
                        .putProperty(AwsV4HttpSigner.REGION_NAME, "eu-west-1")
                        .putProperty(AwsV4HttpSigner.AUTH_LOCATION, AuthLocation.QUERY_STRING)
                        .putProperty(AwsV4HttpSigner.EXPIRATION_DURATION, Duration.ofMinutes(15))
                        .putProperty(AwsV4HttpSigner.SIGNING_CLOCK, Clock.fixed(now, ZoneOffset.UTC)))
                .request()
                .getUri()
                .toString());
    }

    private static Map<String, String> webIdentity(TokenService sts, Path token) {
        return Map.of(
                "AWS_ENDPOINT_URL_STS", sts.url().toString(),
                "AWS_ROLE_ARN", "arn:aws:iam::1:role/a+b",
                "AWS_WEB_IDENTITY_TOKEN_FILE", token.toString());
    }

    private static Map<String, String> query(String url) {
        return TokenService.fields(url.substring(url.indexOf('?') + 1));
    }

    private AwsTokens tokens(Map<String, String> environment) {
        return new AwsTokens(null, environment, () -> now);
    }

    private AwsIdentity identity(Map<String, String> environment) {
        return new AwsIdentity(environment, new AwsRegion("eu-west-1"), () -> now);
    }
}
