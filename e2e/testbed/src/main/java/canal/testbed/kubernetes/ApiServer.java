package canal.testbed.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.testbed.Daemon;
import canal.testbed.Ports;
import canal.testbed.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** A kube-apiserver with RBAC and an etcd of its own. No controller runs, so pods are only records. */
public final class ApiServer implements AutoCloseable {
    private final Scratch folder = new Scratch("apiserver");
    private final SelfSigned identity = SelfSigned.in(folder, "apiserver");
    private final Etcd etcd = Etcd.start();
    private final int port = Ports.free();
    private final Path adminKubeconfig;
    private final Daemon daemon;

    private ApiServer() {
        String adminToken = UUID.randomUUID().toString();
        adminKubeconfig = folder.write("kubeconfig", kubeconfigWith(adminToken));
        List<String> command = List.of(
                Etcd.binary("kube-apiserver"),
                "--etcd-servers=" + etcd.endpoint(),
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--secure-port=" + port,
                "--service-cluster-ip-range=10.96.0.0/16",
                "--tls-cert-file=" + identity.certificate(),
                "--tls-private-key-file=" + identity.key(),
                "--token-auth-file=" + folder.write("tokens.csv", adminToken + ",admin,admin,system:masters\n"),
                "--authorization-mode=RBAC",
                "--disable-admission-plugins=ServiceAccount",
                // OpenShift has this one on.
                "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
                "--service-account-key-file=" + identity.key(),
                "--service-account-signing-key-file=" + identity.key(),
                "--service-account-issuer=https://kubernetes.default.svc");
        daemon = new Daemon(folder, command, kubectlCommand("get", "--raw=/readyz"));
    }

    public static ApiServer start() {
        return new ApiServer();
    }

    /** One server for all tests of this JVM, which keep apart by namespace. Do not close it. */
    public static ApiServer shared() {
        return Shared.SERVER;
    }

    /** The text of a kubeconfig with every right. */
    public String adminKubeconfig() {
        return folder.read("kubeconfig");
    }

    /** The text of a kubeconfig with the rights of a service account, which must exist. */
    public String kubeconfigOf(String namespace, String serviceAccount) {
        return kubeconfigWith(kubectl("create", "token", serviceAccount, "--namespace=" + namespace)
                .strip());
    }

    /** Applies the chart's objects to the default namespace, and gives the text of a kubeconfig with the operator's rights. */
    public String installChart() {
        apply(Helm.template("--include-crds"));
        // Waiting for a condition fails while there is none yet.
        kubectl("wait", "--for=jsonpath={.status.acceptedNames.kind}=CanalDestination", "crd", "--all", "--timeout=2m");
        kubectl("wait", "--for=condition=Established", "crd", "--all", "--timeout=2m");
        return kubeconfigOf("default", Helm.RELEASE);
    }

    private String kubeconfigWith(String token) {
        return """
                apiVersion: v1
                kind: Config
                current-context: test
                contexts: [{name: test, context: {cluster: test, user: test}}]
                clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: "%s"}}]
                users: [{name: test, user: {token: "%s"}}]
                """.formatted(port, identity.certificate(), token);
    }

    /** Runs kubectl as the administrator. It gives the output, or throws it if the command fails. */
    public String kubectl(String... arguments) {
        return folder.run(kubectlCommand(arguments));
    }

    public String apply(String manifests) {
        return folder.run(kubectlCommand("apply", "--filename=-"), manifests.getBytes(UTF_8));
    }

    private List<String> kubectlCommand(String... arguments) {
        var command = new ArrayList<>(List.of(
                Etcd.binary("kubectl"), "--kubeconfig=" + adminKubeconfig, "--cache-dir=" + folder.resolve("cache")));
        command.addAll(List.of(arguments));
        return command;
    }

    public void kill() {
        daemon.kill();
    }

    /** Kills it if it runs, starts it on the same data and port, and waits until it answers. */
    public void restart() {
        daemon.restart();
    }

    /** Sends a signal such as STOP or CONT. */
    public void signal(String name) {
        daemon.signal(name);
    }

    @Override
    public void close() {
        daemon.kill();
        etcd.close();
        folder.close();
    }

    private static final class Shared {
        static final ApiServer SERVER = start();
    }
}
