package canal.worker.state.etcd;

import static canal.worker.state.ElectionContract.assertProblem;
import static canal.worker.state.ElectionContract.bytes;
import static canal.worker.state.ElectionContract.lead;
import static org.assertj.core.api.Assertions.assertThat;

import canal.api.SecretKeyRef;
import canal.api.SecretRef;
import canal.api.StateSpec;
import canal.testbed.Scratch;
import canal.testbed.kubernetes.Etcd;
import canal.testbed.kubernetes.SelfSigned;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.state.Election;
import canal.worker.state.Term;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("server")
@Timeout(180)
class SecuredEtcdTest {
    private static Scratch certificates;
    private static Etcd etcd;

    private final Map<String, String> secret = new HashMap<>(Map.of(
            "ca.crt", certificates.read("server.crt"),
            "tls.crt", certificates.read("client.crt"),
            "tls.key", certificates.read("client.key"),
            "username", "canal",
            "password", "open-sesame"));
    private String endpoint = etcd.endpoint();
    private String prefix = "/granted";

    @TempDir
    Path stateDir;

    @BeforeAll
    static void startEtcd() {
        certificates = new Scratch("certificates");
        etcd = Etcd.startWithTls(SelfSigned.in(certificates, "server"), SelfSigned.in(certificates, "client"));
        List.of(
                        "user add root:root",
                        "user grant-role root root",
                        "user add canal:open-sesame",
                        "role add canal",
                        "role grant-permission --prefix canal readwrite /granted/shop/orders/",
                        "user grant-role canal canal",
                        "auth enable")
                .forEach(command -> etcd.etcdctl(command.split(" ")));
    }

    @AfterAll
    static void stopEtcd() {
        etcd.close();
        certificates.close();
    }

    @Test
    void aUserWithRightsToOneDestinationsKeysLeadsOverMutualTls() throws Exception {
        try (Election election = join()) {
            try (Term term = lead(election)) {
                term.store(bytes(term.chunks().put(bytes("schema"))));
            }
            try (Term term = lead(election)) {
                assertThat(term.inheritedCheckpoint()).isPresent();
            }
        }
    }

    @Test
    void aClientKeyMayBeInPkcs1() throws Exception {
        secret.put("tls.key", certificates.run(List.of("openssl", "rsa", "-traditional", "-in", "client.key")));
        assertThat(secret.get("tls.key")).contains("BEGIN RSA PRIVATE KEY");

        try (Election election = join();
                Term term = lead(election)) {
            assertThat(term.isLeading()).isTrue();
        }
    }

    @Test
    void aWrongPasswordIsNamedButNotShown() {
        secret.put("password", "hunter2");

        assertThat(refusal(Reason.STATE_UNREACHABLE))
                .hasMessageContainingAll("authentication failed", "credentialsSecretRef")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aPrefixThatIsNotGrantedIsNamed() {
        prefix = "/other";

        assertThat(refusal(Reason.STATE_UNREACHABLE)).hasMessageContainingAll("permission denied", "the prefix");
    }

    @Test
    void aServerOfAnotherAuthorityIsRefused() {
        secret.put("ca.crt", certificates.read("client.crt"));

        assertThat(refusal(Reason.STATE_UNREACHABLE)).hasMessageContaining("spec.state.etcd.tls");
    }

    @Test
    void aServerWhoseCertificateNamesAnotherHostIsRefused() {
        endpoint = endpoint.replace("127.0.0.1", "localhost");

        assertThat(refusal(Reason.STATE_UNREACHABLE)).hasMessageContainingAll("localhost", "spec.state.etcd.tls");
    }

    @Test
    void aSecretThatHoldsNoCertificateIsNamed() {
        secret.put("ca.crt", "not PEM");

        assertThat(refusal(Reason.TLS_FAILED)).hasMessageContaining("PEM certificates");
    }

    private Problem refusal(Reason reason) {
        try (Election election = join()) {
            return assertProblem(reason, election::awaitTerm);
        }
    }

    private Election join() {
        var ref = new SecretRef("etcd");
        var tls = new StateSpec.EtcdTls(new SecretKeyRef("etcd", "ca.crt"), ref);
        var state = new StateSpec(null, new StateSpec.Etcd(List.of(endpoint), prefix, tls, ref), 120, null);
        return StandaloneEtcd.open(
                "shop",
                "orders",
                state,
                key -> secret.get(key.key()),
                stateDir,
                "127.0.0.1",
                Thread.ofPlatform().daemon().factory());
    }
}
