package canal.e2e.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.cases.Comparison;
import canal.e2e.commands.Cli;
import canal.e2e.sink.Sources;
import canal.testbed.Scratch;
import canal.testbed.kubernetes.SelfSigned;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The test server has no security plugin, so a front asks for TLS and a login, and withholds grants. */
@Tag("server")
@Tag("long")
class AccessTest {
    private final IndexCopy target = IndexCopy.shared();

    @Test
    void theSinkLogsInOverTlsAndCheckNamesWhatIsWrongAndChangesNothing() throws IOException, GeneralSecurityException {
        try (var folder = new Scratch("front");
                var front = new Front(target.server(), context(folder))) {
            String basic = "Basic " + Base64.getEncoder().encodeToString("indexer:pässword".getBytes(UTF_8));
            front.handle(request -> {
                if (request.authorization().equals("ApiKey aWQ6cmVhZGVy")) {
                    boolean reads =
                            request.method().equals("GET") || request.path().contains("_search");
                    return reads ? front.forward(request) : Front.Answer.error(403, "security_exception");
                }
                return request.authorization().equals(basic)
                        ? front.forward(request)
                        : Front.Answer.error(401, "security_exception");
            });
            Manifest anonymous = Sources.schema("os_access")
                    .withSecret(
                            "search",
                            Map.of(
                                    "ca",
                                    folder.read("front.crt"),
                                    "username",
                                    "indexer",
                                    "password",
                                    "pässword",
                                    "key",
                                    "id:reader\n"))
                    .with(
                            "sink",
                            IndexCopy.yaml("opensearch: {url: '%s/', tls: {caSecretRef: {name: search, key: ca}}}"
                                    .formatted(front.url())));
            Manifest good = anonymous.with("sink/opensearch/credentialsSecretRef", Map.of("name", "search"));

            String before = target.request("GET", "/*?expand_wildcards=all", "").toString();
            Cli.Result passed = Cli.check(good);
            assertThat(passed.out()).contains("is OpenSearch 3.5", "The account may create");
            assertThat(passed.code()).isZero();
            assertThat(target.request("GET", "/*?expand_wildcards=all", "")).hasToString(before);

            assertFails(anonymous, "401", "credentialsSecretRef");
            assertFails(good.with("sink/opensearch/tls", Map.of()), "TlsFailed", "tls.caSecretRef");
            assertFails(good.with("sink/opensearch/url", front.url().replace("127.0.0.1", "localhost")), "TlsFailed");
            assertFails(
                    anonymous
                            .with("sink/opensearch/apiKeySecretRef", Map.of("name", "search", "key", "key"))
                            .with(
                                    "sink/opensearch/indexes",
                                    IndexCopy.yaml(
                                            "[{name: mine, table: os_access.t, fields: [{column: nope}]}, {name: other, table: os_access.u}]")),
                    "lacks create_index, delete_index, manage, write on mine*",
                    "os_access.t.nope",
                    "os_access.u, which is not a captured table");

            try (Worker worker = Worker.streaming(good)) {
                Sources.MYSQL.execute("INSERT INTO os_access.t VALUES (1, 'over TLS')");
                Sources.awaitConfirmed(worker);
                Comparison.assertEqual(Sources.MYSQL, "os_access", target);
                assertThat(worker.log()).doesNotContain("ssword", basic);
            }
        }
    }

    private static void assertFails(Manifest manifest, String... words) {
        Cli.Result result = Cli.check(manifest);
        assertThat(result.out()).contains(words);
        assertThat(result.code()).isNotZero();
    }

    private static SSLContext context(Scratch folder) throws IOException, GeneralSecurityException {
        SelfSigned.in(folder, "front");
        folder.run(List.of(
                "openssl pkcs12 -export -in front.crt -inkey front.key -out front.p12 -passout pass:front".split(" ")));
        var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(
                KeyStore.getInstance(folder.resolve("front.p12").toFile(), "front".toCharArray()),
                "front".toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        return context;
    }
}
