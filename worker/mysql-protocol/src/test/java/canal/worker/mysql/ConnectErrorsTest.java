package canal.worker.mysql;

import static canal.testbed.MysqlServer.CAPTURE_PASSWORD;
import static canal.testbed.MysqlServer.CAPTURE_USER;
import static canal.worker.mysql.Connections.PLAIN;
import static canal.worker.mysql.Connections.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.ResolvingServer;
import canal.testbed.Scratch;
import canal.worker.mysql.TlsSettings.Mode;
import canal.worker.problem.Reason;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Retries against servers that block an address after a few broken handshakes. */
@Tag("server")
class ConnectErrorsTest {
    private static final int LIMIT = 5;
    private static final int RETRIES = 2 * LIMIT;

    @AutoClose
    private final Scratch files = new Scratch("tls");

    @AutoClose
    private ResolvingServer server;

    static List<Flavor> flavors() {
        return "full".equals(System.getProperty("canal.matrix"))
                ? List.of(
                        Flavor.MYSQL_8_0, Flavor.MYSQL_8_4, Flavor.MYSQL_9_6, Flavor.MARIADB_10_11, Flavor.MARIADB_11_8)
                : List.of(Flavor.MYSQL_8_4, Flavor.MARIADB_11_8);
    }

    @BeforeEach
    void makeCertificates() {
        for (String name : List.of("server", "stranger")) {
            openssl("req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=%1$s -keyout %1$s.key -out %1$s.pem"
                    .formatted(name));
        }
    }

    @ParameterizedTest
    @MethodSource("flavors")
    void loginsThatWeGiveUpOrTheServerRefusesAreNotCounted(Flavor flavor) throws IOException {
        start(withCertificate(flavor));
        server.run("CREATE USER locked IDENTIFIED BY 'x' ACCOUNT LOCK; CREATE USER expired IDENTIFIED BY 'x'");
        server.run("ALTER USER expired PASSWORD EXPIRE; CREATE USER secure IDENTIFIED BY 'x' REQUIRE SSL");

        retry(Reason.TLS_FAILED, capture(new TlsSettings(Mode.PREFERRED, null, "not PEM", "not PEM")));
        server.run("SET GLOBAL require_secure_transport = ON");
        retry(Reason.TLS_FAILED, capture(trusting(Mode.VERIFY_CA, files.read("stranger.pem"))));
        retry(Reason.TLS_FAILED, capture(trusting(Mode.VERIFY_IDENTITY, files.read("server.pem"))));
        retry(Reason.TLS_FAILED, capture(trusting(Mode.VERIFY_CA, "not PEM")));
        assertThat(counted()).isZero();
        retry(flavor == Flavor.MARIADB_10_11 ? Reason.LOGIN_REFUSED : Reason.TLS_FAILED, capture(PLAIN))
                .contains("tls");
        MysqlConnection.open(capture(trusting(Mode.VERIFY_CA, files.read("server.pem"))))
                .close();
        server.run("SET GLOBAL require_secure_transport = OFF");

        retry(Reason.LOGIN_REFUSED, endpoint(CAPTURE_USER, "wrong", PLAIN));
        retry(Reason.LOGIN_REFUSED, endpoint("unknown", "x", PLAIN));
        retry(Reason.LOGIN_REFUSED, endpoint("secure", "x", PLAIN));
        retry(Reason.LOGIN_REFUSED, endpoint("locked", "x", PLAIN))
                .contains("ACCOUNT UNLOCK")
                .doesNotContain("password");
        retry(Reason.LOGIN_REFUSED, endpoint("expired", "x", PLAIN)).contains("expired password");
        for (int i = 0; i < RETRIES; i++) {
            interruptALogin();
        }
        assertThat(counted()).isZero();

        for (int i = 1; i <= LIMIT; i++) {
            hangUpAtTheGreeting();
            int expected = i;
            await().until(() -> counted() == expected);
        }
        retry(Reason.HOST_BLOCKED, capture(PLAIN))
                .contains("max_connect_errors", "FLUSH HOSTS")
                .doesNotContain("password");
        server.run(flavor.isMariaDb() ? "FLUSH HOSTS" : "TRUNCATE performance_schema.host_cache");
        MysqlConnection.open(capture(PLAIN)).close();

        server.run("DROP USER locked, expired, secure, canal, admin; FLUSH PRIVILEGES");
        retry(Reason.LOGIN_REFUSED, capture(PLAIN))
                .contains("error 1130", "host pattern")
                .doesNotContain("password");
    }

    @Test
    void aServerWithoutTlsOrWithAnotherPluginDoesNotBlockUs() {
        Flavor flavor = Flavor.MARIADB_11_8;
        start(MysqlOptions.of(flavor).withFlags("--skip-ssl", flavor.pluginFlag(), "--plugin-load-add=auth_parsec"));
        server.run("CREATE USER other IDENTIFIED VIA parsec USING PASSWORD('x')");

        retry(Reason.TLS_FAILED, capture(TlsSettings.of(Mode.REQUIRED))).contains("does not offer TLS");
        assertThat(counted()).isZero();
        retry(Reason.LOGIN_REFUSED, endpoint("other", "x", PLAIN)).contains("parsec");

        MysqlConnection.open(capture(PLAIN)).close();
    }

    @Test
    void aServerWhoseTlsIsTooOldDoesNotBlockUs() {
        openssl("rsa -in server.key -traditional -out server.key");
        start(withCertificate(Flavor.MYSQL_5_7));
        TlsSettings preferred = TlsSettings.of(Mode.PREFERRED);

        retry(Reason.TLS_FAILED, capture(TlsSettings.of(Mode.REQUIRED))).contains("TLS 1.2", "max_connect_errors");
        MysqlConnection.open(capture(preferred)).close();
        retry(Reason.LOGIN_REFUSED, endpoint(CAPTURE_USER, "wrong", preferred));

        for (int i = 0; i < RETRIES; i++) {
            MysqlConnection.open(capture(preferred)).close();
        }
        assertThat(counted()).isZero();
    }

    /** As a port check does. */
    private void hangUpAtTheGreeting() throws IOException {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            assertThat(socket.getInputStream().read()).isPositive();
        }
    }

    private void interruptALogin() {
        Duration patience = Duration.ofMinutes(1);
        try (var link = MysqlSocket.connect(endpoint(CAPTURE_USER, "wrong", PLAIN), patience)) {
            Thread.currentThread().interrupt();
            assertProblem(
                    Reason.LOGIN_REFUSED,
                    () -> link.deferringInterrupts(new LoginExchange(
                            link, link.endpoint().nextPassword(), patience, Mode.DISABLED, false)::perform));
        }
        assertThat(Thread.interrupted()).isTrue();
    }

    private void start(MysqlOptions options) {
        server = new ResolvingServer(options.withFlags("--max-connect-errors=" + LIMIT));
    }

    private MysqlOptions withCertificate(Flavor flavor) {
        return MysqlOptions.of(flavor)
                .withFlags("--ssl-cert=" + files.resolve("server.pem"), "--ssl-key=" + files.resolve("server.key"));
    }

    private static AbstractStringAssert<?> retry(Reason reason, Endpoint endpoint) {
        for (int i = 1; i < RETRIES; i++) {
            assertProblem(reason, () -> MysqlConnection.open(endpoint));
        }
        return assertProblem(reason, () -> MysqlConnection.open(endpoint));
    }

    private int counted() {
        return Integer.parseInt(server.run("SELECT SUM_CONNECT_ERRORS FROM performance_schema.host_cache"));
    }

    private static TlsSettings trusting(Mode mode, String authority) {
        return new TlsSettings(mode, authority, null, null);
    }

    private Endpoint capture(TlsSettings tls) {
        return endpoint(CAPTURE_USER, CAPTURE_PASSWORD, tls);
    }

    private Endpoint endpoint(String user, String password, TlsSettings tls) {
        return new Endpoint("127.0.0.1", server.port(), user, password, tls);
    }

    private void openssl(String arguments) {
        files.run(List.of(("openssl " + arguments).split(" ", -1)));
    }
}
