package canal.testbed.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.testbed.Daemon;
import canal.testbed.Ports;
import canal.testbed.Scratch;
import canal.testbed.kubernetes.SelfSigned;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Pulsar's standalone broker with one bookie. It has a plain listener and one with TLS, and wants a token, a password or
 * a client certificate on both.
 */
public final class PulsarServer implements AutoCloseable {
    /** The role that may do everything. It is also the name in the server's certificate, which clients may present. */
    public static final String ADMIN = "pulsar";

    public static final String PASSWORD = "pulsar-secret";
    public static final int MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

    private static final String SIGNING_KEY = "a key that signs the tokens of tests";

    private static final String SETTINGS = """
            clusterName=standalone
            bindAddress=%1$s
            advertisedAddress=%1$s
            brokerServicePort=%2$d
            brokerServicePortTls=%3$d
            webServicePort=%4$d
            webServicePortTls=%5$d
            tlsCertificateFilePath=%6$s
            tlsKeyFilePath=%7$s
            tlsTrustCertsFilePath=%6$s
            authenticationEnabled=true
            authorizationEnabled=true
            superUserRoles=pulsar
            authenticationProviders=%8$sToken,%8$sTls,%8$sBasic
            tokenSecretKey=data:;base64,%9$s
            basicAuthConf=%10$s
            brokerClientAuthenticationPlugin=org.apache.pulsar.client.impl.auth.AuthenticationToken
            brokerClientAuthenticationParameters=token:%11$s
            maxMessageSize=%12$d
            nettyMaxFrameSizeBytes=%13$d
            defaultRetentionTimeInMinutes=-1
            defaultRetentionSizeInMB=-1
            brokerDeleteInactiveTopicsEnabled=false
            managedLedgerDefaultEnsembleSize=1
            managedLedgerDefaultWriteQuorum=1
            managedLedgerDefaultAckQuorum=1
            managedLedgerCacheSizeMB=64
            defaultNumberOfNamespaceBundles=1
            loadBalancerEnabled=false
            loadManagerClassName=org.apache.pulsar.broker.loadbalance.NoopLoadManager
            webSocketServiceEnabled=false
            numIOThreads=2
            allowLoopback=true
            # Without this, the bookie listens on every address, and not on the advertised one.
            listeningInterface=lo
            journalSyncData=false
            journalMaxSizeMB=256
            diskUsageThreshold=0.999
            diskUsageWarnThreshold=0.999
            diskUsageLwmThreshold=0.99
            """;

    private static final String LOGGING = """
            appender.console.type=Console
            appender.console.name=console
            rootLogger.level=warn
            rootLogger.appenderRef.console.ref=console
            """;

    private final Scratch folder = new Scratch("pulsar");
    private final SelfSigned identity = SelfSigned.in(folder, ADMIN, "IP:127.0.0.1,DNS:localhost");
    private final String host;
    private final int port = Ports.free();
    private final int securePort = Ports.free();
    private final int webPort = Ports.free();
    private final int secureWebPort = Ports.free();
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String adminToken = token(ADMIN);
    private final Daemon daemon;

    public PulsarServer(String host) {
        this.host = host;
        String account = ADMIN + ":" + folder.run(List.of("openssl", "passwd", "-apr1", PASSWORD));
        String settings = SETTINGS.formatted(
                host,
                port,
                securePort,
                webPort,
                secureWebPort,
                identity.certificate(),
                identity.key(),
                "org.apache.pulsar.broker.authentication.AuthenticationProvider",
                Base64.getEncoder().encodeToString(SIGNING_KEY.getBytes(UTF_8)),
                folder.write("accounts", account),
                adminToken,
                MAX_MESSAGE_BYTES,
                MAX_MESSAGE_BYTES + 1024 * 1024);
        var command = new ArrayList<>(List.of("env", "--chdir=" + folder.resolve("")));
        command.addAll(Jvm.command(
                "pulsar",
                "--add-opens=java.base/java.io=ALL-UNNAMED",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/java.util.zip=ALL-UNNAMED",
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "--add-opens=java.base/jdk.internal.platform=ALL-UNNAMED",
                "--add-opens=java.base/sun.net=ALL-UNNAMED",
                "--add-opens=java.management/sun.management=ALL-UNNAMED",
                "-XX:MaxDirectMemorySize=1g",
                "-Djava.net.preferIPv4Stack=true",
                "-Djava.io.tmpdir=" + folder.resolve(""),
                "-Dlog4j2.configurationFile=" + folder.write("log4j2.properties", LOGGING),
                "org.apache.pulsar.PulsarStandaloneStarter",
                "--config=" + folder.write("standalone.conf", settings),
                "--bookkeeper-port=" + Ports.free(),
                "--no-functions-worker",
                "--no-stream-storage"));
        daemon = new Daemon(
                folder, command, () -> admin("GET", "namespaces/public", "").contains("public/default"));
    }

    public String serviceUrl() {
        return "pulsar://" + host + ":" + port;
    }

    public int securePort() {
        return securePort;
    }

    public String adminUrl() {
        return "http://" + host + ":" + webPort;
    }

    public int secureWebPort() {
        return secureWebPort;
    }

    /** The server's own, which is for 127.0.0.1 and localhost. */
    public String certificate() {
        return folder.read(identity.certificate().toString());
    }

    public String key() {
        return folder.read(identity.key().toString());
    }

    public static String token(String role) {
        Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
        String signed = base64.encodeToString("{\"alg\":\"HS256\"}".getBytes(UTF_8)) + "."
                + base64.encodeToString(("{\"sub\":\"" + role + "\"}").getBytes(UTF_8));
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(SIGNING_KEY.getBytes(UTF_8), mac.getAlgorithm()));
            return signed + "." + base64.encodeToString(mac.doFinal(signed.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Calls the admin API under /admin/v2/, and gives its answer, or throws it if the call fails. */
    public String admin(String method, String path, String json) {
        var request = HttpRequest.newBuilder(URI.create(adminUrl() + "/admin/v2/" + path))
                .header("Authorization", "Bearer " + adminToken)
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(json));
        try {
            HttpResponse<String> response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() / 100 != 2) {
                throw new IllegalStateException(path + ": " + response.statusCode() + " " + response.body());
            }
            return response.body();
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public Daemon daemon() {
        return daemon;
    }

    @Override
    public void close() {
        daemon.kill();
        http.shutdownNow();
        folder.close();
    }
}
