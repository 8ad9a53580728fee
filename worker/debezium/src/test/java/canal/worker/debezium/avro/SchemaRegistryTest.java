package canal.worker.debezium.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.api.SchemaRegistrySpec;
import canal.testbed.Scratch;
import canal.testbed.kubernetes.SelfSigned;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.broker.BrokerCredentials;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Logins, TLS and answers that the real registry of the black-box tests cannot be made to give. */
class SchemaRegistryTest {
    private static final String LOGIN = "Basic " + Base64.getEncoder().encodeToString("me:pä:ss".getBytes(UTF_8));

    @AutoClose
    private static final Scratch FOLDER = new Scratch("registry");

    private static final SelfSigned IDENTITY = SelfSigned.in(FOLDER, "registry");

    private final HttpsServer server;
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private volatile int registering = 200;

    SchemaRegistryTest() throws IOException {
        var tls = (JdkSslContext) SslContextBuilder.forServer(
                        IDENTITY.certificate().toFile(), IDENTITY.key().toFile())
                .sslProvider(SslProvider.JDK)
                .build();
        server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls.context()));
        server.createContext("/", this::answer);
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void aNewSchemaIsLookedUpAndThenRegisteredWithTheLoginOverTls() {
        assertThat(registry("127.0.0.1", true, "pä:ss", true).idOf("a b/c", "{}"))
                .isEqualTo(7);
        assertThat(requests).containsExactly("POST /subjects/a%20b%2Fc", "POST /subjects/a%20b%2Fc/versions");
    }

    @Test
    void anUnknownAuthorityAnotherNameAndAWrongPasswordAreEachRefused() {
        assertFails(registry("127.0.0.1", false, "pä:ss", true), Reason.TLS_FAILED);
        assertFails(registry("localhost", true, "pä:ss", true), Reason.TLS_FAILED);
        assertThat(requests).isEmpty();
        assertFails(registry("127.0.0.1", true, "wrong-pass", true), Reason.LOGIN_REFUSED);
    }

    @Test
    void withoutRegisterNothingIsWritten() {
        assertFails(registry("127.0.0.1", true, "pä:ss", false), Reason.SCHEMA_REFUSED);
        assertThat(requests).doesNotContain("POST /subjects/s/versions");
    }

    @ParameterizedTest
    @CsvSource({
        "503, SINK_UNREACHABLE",
        "429, SINK_UNREACHABLE",
        "409, SCHEMA_REFUSED",
        "422, SCHEMA_REFUSED",
        "302, SINK_FAILED"
    })
    void onlySuccessGivesAnId(int status, Reason reason) {
        registering = status;

        assertFails(registry("127.0.0.1", true, "pä:ss", true), reason);
    }

    private static void assertFails(SchemaRegistry registry, Reason reason) {
        assertThatThrownBy(() -> registry.idOf("s", "{}"))
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.reason()).isEqualTo(reason))
                .message()
                .doesNotContain("pä:ss", "wrong-pass");
    }

    private SchemaRegistry registry(String host, boolean trusted, String password, boolean register) {
        String url = "https://" + host + ":" + server.getAddress().getPort() + "/";
        return new SchemaRegistry(
                new SchemaRegistrySpec(url, null, null, SchemaRegistrySpec.Subjects.TOPIC_NAME, register),
                new BrokerCredentials(
                        new BrokerCredentials.Login("me", password),
                        trusted ? new BrokerCredentials.Certificates(FOLDER.read("registry.crt"), null, null) : null));
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getRawPath();
            requests.add(exchange.getRequestMethod() + " " + path);
            boolean known = LOGIN.equals(exchange.getRequestHeaders().getFirst("Authorization"));
            int status = !known ? 401 : path.endsWith("/versions") ? registering : 404;
            byte[] body = (status == 404 ? "{\"error_code\":40401}" : "{\"id\":7}").getBytes(UTF_8);
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
