package canal.operator;

import static canal.operator.ControlPlane.ADMIN;
import static canal.operator.ControlPlane.SERVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.api.CanalDestination;
import canal.operator.status.StatusEvent;
import canal.testbed.Tools;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.javaoperatorsdk.operator.Operator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The operator, with the chart's rights, against a real API server. */
@Tag("server")
class OperatorTest {
    private static final String PASSWORD =
            "sources: [{host: h, username: u, passwordSecretRef: {name: mysql, key: password}}]";
    private static Operator operator;

    private final String namespace = ControlPlane.newNamespace();

    @BeforeAll
    static void startOperator() {
        operator = OperatorMain.operator(
                ControlPlane.operatorsClient(),
                new OperatorSettings(Fixtures.INSTALLATION, Set.of(), null),
                new DestinationReconciler(Fixtures.INSTALLATION, InstantSource.system()));
        operator.start();
    }

    @AfterAll
    static void stopOperator() {
        operator.stop();
    }

    @AfterEach
    void deleteDestination() {
        orders().delete();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            service/orders                    | /spec/selector/canal-operator.io~1role         | "standby"
            service/orders                    | /spec/publishNotReadyAddresses                 | false
            service/orders                    | /spec/ports/0/port                             | 1234
            service/orders                    | /metadata/labels/app.kubernetes.io~1managed-by | "me"
            statefulset/orders-worker         | /spec/replicas                                 | 5
            statefulset/orders-worker         | /spec/template/spec/containers/0/image         | "other"
            poddisruptionbudget/orders-worker | /spec/maxUnavailable                           | 2
            role/orders-worker                | /rules/1/resourceNames/0                       | "other"
            rolebinding/orders-worker         | /subjects/0/name                               | "other"
            """)
    void anEditIsUndone(String object, String field, String value) {
        applyAndAwait("", "NoPods");
        JsonNode wanted = json(object).requiredAt(field);

        kubectl(
                "patch",
                object,
                "--type=json",
                "--patch=[{op: replace, path: '%s', value: %s}]".formatted(field, value));

        eventually(() -> assertThat(json(object).at(field)).isEqualTo(wanted));
    }

    @Test
    void whatIsDeletedComesBackButForTheCheckpoint() {
        applyAndAwait("", "NoPods");
        String kinds = "services,statefulsets,poddisruptionbudgets,roles,rolebindings,serviceaccounts,leases,secrets";
        String all = kubectl("get", kinds, "--output=name");

        kubectl("delete", "configmap", "orders-checkpoint");
        kubectl("delete", kinds, "--all", "--wait=false");

        eventually(() -> assertThat(kubectl("get", kinds, "--output=name"))
                .hasLineCount(8)
                .isEqualTo(all));
        awaitReason("StateMissing");
        assertThat(object(ConfigMap.class, "orders-checkpoint").get()).isNull();
    }

    @Test
    void aCheckpointDeletedBetweenTwoLivesOfADestinationIsNoFirstStart() {
        applyAndAwait("", "NoPods");
        orders().delete();
        kubectl("delete", "configmap/orders-checkpoint", "statefulset/orders-worker");

        applyAndAwait("", "StateMissing");

        kubectl("create", "configmap", "orders-checkpoint", "--from-literal=firstStart=true");
        awaitReason("NoPods");
    }

    @Test
    void aCheckpointMadeByHandIsAdoptedAlsoWhenAWorkerWasQuicker() {
        kubectl("create", "configmap", "orders-checkpoint", "--from-literal=checkpoint=x");

        applyAndAwait("", "NoPods");

        assertThat(json("configmap/orders-checkpoint").get("data")).hasToString("{\"checkpoint\":\"x\"}");
    }

    @Test
    void theContentOfStateIsNeverWrittenAndItsOwnerFollowsThePolicy() {
        applyAndAwait("", "NoPods");
        assertThat(json("configmap/orders-checkpoint").get("data")).hasToString("{\"firstStart\":\"true\"}");
        kubectl(
                "patch",
                "configmap/orders-checkpoint",
                "--type=merge",
                "--patch=data: {firstStart: null, checkpoint: x}");
        kubectl("patch", "lease/orders-leader", "--type=merge", "--patch=spec: {holderIdentity: x}");
        List<String> state = List.of("configmap/orders-checkpoint", "lease/orders-leader", "secret/orders-credentials");
        Supplier<List<JsonNode>> content = () -> state.stream()
                .map(name -> json(name).<JsonNode>without("metadata"))
                .toList();
        List<JsonNode> before = content.get();

        applyAndAwait("state: {deletionPolicy: Delete}", "NoPods");
        assertThat(state)
                .allMatch(name -> json(name)
                        .at("/metadata/ownerReferences/0/name")
                        .asText()
                        .equals("orders"));
        applyAndAwait("", "NoPods");
        assertThat(state)
                .allMatch(name -> json(name).at("/metadata/ownerReferences").isEmpty());
        assertThat(content.get()).isEqualTo(before);
    }

    @Test
    void stateThatIsAboutToBeCollectedIsNotBuiltOn() {
        applyAndAwait("state: {deletionPolicy: Delete}", "NoPods");
        orders().delete();

        applyAndAwait("", "AwaitingDeletion");

        kubectl(
                "delete",
                "statefulset/orders-worker",
                "configmap/orders-checkpoint",
                "secret/orders-credentials",
                "lease/orders-leader");
        awaitReason("NoPods");
    }

    @Test
    void aDestinationThatComesBackWithAnotherStoreIsRefused() {
        applyAndAwait("", "NoPods");
        orders().delete();

        applyAndAwait("state: {etcd: {endpoints: ['http://etcd']}}", "StateStoreChanged");
    }

    @Test
    void anothersServiceOfTheSameNameIsLeftAlone() {
        kubectl("create", "service", "clusterip", "orders", "--tcp=80");
        JsonNode theirs = json("service/orders");

        applyAndAwait("", "NameTaken");
        applyAndAwait("sink: {stdout: {}}", "NoPods");

        assertThat(json("service/orders")).isEqualTo(theirs);
    }

    @Test
    void theServiceFollowsTheSink() {
        applyAndAwait("", "NoPods");
        applyAndAwait("sink: {tcp: {port: 2222}}, service: {type: NodePort}", "NoPods");
        assertThat(json("service/orders").at("/spec/ports").findValuesAsText("port"))
                .containsExactly("2222");
        assertThat(json("service/orders").at("/spec/ports/0/appProtocol").asText())
                .isEqualTo("tcp");
        applyAndAwait("", "NoPods");
        assertThat(json("service/orders").at("/spec/type").asText()).isEqualTo("ClusterIP");
        applyAndAwait("sink: {stdout: {}}", "NoPods");
        eventually(() -> assertThat(object(Service.class, "orders").get()).isNull());
    }

    @Test
    void aMissingSecretAndKeyAreNamedAndOnlyAKeyInUseChangesThePods() {
        applyAndAwait(PASSWORD, "SecretMissing");
        kubectl("create", "secret", "generic", "mysql", "--from-literal=other=1");
        awaitReason("SecretKeyMissing");
        kubectl("patch", "secret/mysql", "--patch=stringData: {password: first-secret}");
        awaitReason("NoPods");

        kubectl("patch", "secret/mysql", "--patch=stringData: {other: '2'}");
        applyAndAwait(PASSWORD + ", service: {annotations: {a: b}}", "NoPods");
        assertThat(json("statefulset/orders-worker").at("/metadata/generation").asInt())
                .isOne();

        kubectl("patch", "secret/mysql", "--patch=stringData: {password: second-secret}");
        eventually(() -> assertThat(json("statefulset/orders-worker")
                        .at("/metadata/generation")
                        .asInt())
                .isEqualTo(2));
    }

    @Test
    void aDestinationCanBeStoppedWhileItsSpecCannotBeCarriedOut() {
        applyAndAwait("", "NoPods");

        applyAndAwait(PASSWORD + ", replicas: 0", "SecretMissing");
        assertThat(json("statefulset/orders-worker").at("/spec/replicas")).hasToString("0");

        applyAndAwait("replicas: 3", "NoPods");
        assertThat(json("statefulset/orders-worker").at("/spec/replicas")).hasToString("3");
    }

    @Test
    void aSuspensionAndItsEndAreAnEventEach() {
        applyAndAwait("", "NoPods");
        applyAndAwait("suspend: true", "Suspended");
        assertThat(json("statefulset/orders-worker").at("/spec/replicas")).hasToString("0");
        applyAndAwait("suspend: true, replicas: 3", "Suspended");
        applyAndAwait("replicas: 3", "NoPods");

        assertThat(json("statefulset/orders-worker").at("/spec/replicas")).hasToString("3");
        assertThat(eventReasons()).containsExactlyInAnyOrder("Suspended", "Resumed");
    }

    @Test
    void aHappeningThatIsFoundAgainBecauseItsStatusWasLostHasOneEvent() {
        applyAndAwait("", "NoPods");
        var log = new EventLog(orders().get(), ControlPlane.operatorsClient());
        var done = new StatusEvent("rewind", false, "OperationDone", "x".repeat(5000));

        log.record(done, "2026-01-01T00:00:00Z");
        log.record(done, "2026-01-01T00:00:09Z");

        assertThat(eventReasons()).containsExactly("OperationDone");
    }

    @Test
    void theNetworkPolicyAdmitsOurOwnPodsAndThoseNamedAndGoesWithItsField() {
        applyAndAwait("networkPolicy: {clients: [{podSelector: {matchLabels: {app: search}}}]}", "NoPods");

        assertThat(json("networkpolicy/orders-worker").at("/spec/ingress"))
                .isEqualTo(Fixtures.JSON.unmarshal("""
                ingress:
                  - ports: [{protocol: TCP, port: http}]
                    from:
                      - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: canal-system}}
                        podSelector: {matchLabels: {app.kubernetes.io/name: canal-operator}}
                  - ports: [{protocol: TCP, port: canal}]
                    from:
                      - podSelector: {matchLabels: {canal-operator.io/destination: orders}}
                      - podSelector: {matchLabels: {app: search}}
                """, ObjectNode.class).get("ingress"));

        applyAndAwait("", "NoPods");
        eventually(() ->
                assertThat(kubectl("get", "networkpolicies", "--output=name")).isEmpty());
    }

    @Test
    void everyExampleGetsItsObjectsOnceItsSecretsExist() throws IOException {
        Path examples = Tools.repository().resolve("docs/examples");
        kubectl("apply", "--filename=" + examples);
        String readme = Files.readString(Tools.repository().resolve("README.md"));
        SERVER.apply(readme.replaceFirst("(?s).*<<'EOF'\n(.*?)\nEOF.*", "$1")
                .replace("name: orders", "{name: readme, namespace: " + namespace + "}"));
        var all = ADMIN.resources(CanalDestination.class).inNamespace(namespace);
        assertThat(all.list().getItems()).hasSize(examples.toFile().list().length + 1);
        kubectl("patch", "secret/mysql", "--patch=stringData: {ca.crt: x}");
        kubectl("create", "secret", "generic", "masks", "--from-literal=key=" + "k".repeat(32));
        kubectl("create", "secret", "generic", "pulsar", "--from-literal=token=x");
        for (String secret : List.of("analytics", "registry")) {
            kubectl("create", "secret", "generic", secret, "--from-literal=username=x", "--from-literal=password=x");
        }
        for (String secret : List.of("etcd-client", "payments-tls")) {
            kubectl(
                    "create",
                    "secret",
                    "generic",
                    secret,
                    "--from-literal=ca.crt=x",
                    "--from-literal=tls.crt=x",
                    "--from-literal=tls.key=x");
        }

        eventually(() -> assertThat(all.list().getItems())
                .allSatisfy(each -> assertThat(each.getStatus())
                        .isNotNull()
                        .extracting(status -> status.conditions().getFirst().getReason())
                        .isEqualTo("NoPods")));
        assertThat(json("statefulset/payments-worker").at("/spec/template").toString())
                .contains(
                        "\"priorityClassName\":\"streams\"",
                        "\"pool\":\"data\"",
                        "NoSchedule",
                        "\"team\":\"payments\"",
                        "\"owner\":\"payments\"",
                        "registry");
        all.delete();
    }

    @Test
    void aZoneThatOnlyTheApiServerKnowsIsRefusedByTheOperator() {
        applyAndAwait("timeZone: Local", "InvalidSpec");

        assertThat(object(StatefulSet.class, "orders-worker").get()).isNull();
    }

    @Test
    void whatKubernetesRefusesIsInTheStatus() {
        applyAndAwait("pod: {labels: {team: 'not a label'}}", "ApiRequestFailed");

        assertThat(ready().getMessage()).contains("not a label");
    }

    @Test
    void aReconciliationThatFindsNothingToDoWritesOnlyTheNewGeneration() {
        String fields =
                "pod: {resources: {limits: {cpu: '0.5', memory: 1024Mi}}, tolerations: [{operator: Exists}]}, networkPolicy: {}";
        applyAndAwait(fields, "NoPods");
        applyAndAwait(fields + ", state: {kubernetes: {}}", "NoPods");
        List<String> before = patchCounts();

        applyAndAwait(fields, "NoPods");

        assertThat(patchCounts()).isNotEmpty().isEqualTo(before);
    }

    @Test
    void workersReachTheirOwnStateAndNothingElse() {
        applyAndAwait("", "NoPods");
        List<String> allowed = List.of(
                "patch configmap/orders-checkpoint",
                "patch lease/orders-leader",
                "delete configmap/orders-chunk-0",
                "patch pod/orders-worker-1");
        List<String> denied = List.of(
                "get secret/orders-credentials",
                "list configmaps",
                "create configmaps",
                "delete configmap/orders-checkpoint",
                "get configmap/users-checkpoint",
                "patch lease/users-leader",
                "patch pod/users-worker-0",
                "delete pod/orders-worker-1",
                "patch destination/orders");

        allowed.forEach(request -> assertThat(askAsWorker(request)).as(request).contains("yes"));
        denied.forEach(request ->
                assertThatThrownBy(() -> askAsWorker(request), request).hasMessageEndingWith("no\n"));
    }

    @Test
    void aWorkerMayChangeNothingOnItsPodsButTheRoleLabel() {
        applyAndAwait("", "NoPods");
        kubectl("run", "orders-worker-0", "--image=worker", "--labels=app.kubernetes.io/managed-by=canal-operator,a=b");
        Consumer<String> patch = change -> kubectl(
                "patch",
                "pod/orders-worker-0",
                "--patch=" + change,
                "--as=system:serviceaccount:%s:orders-worker".formatted(namespace));

        for (String change : List.of(
                "spec: {containers: [{name: orders-worker-0, image: other}]}",
                "metadata: {annotations: {a: b}}",
                "metadata: {finalizers: [a.io/b]}",
                "metadata: {labels: {a: c}}",
                "metadata: {labels: {c: d}}",
                "metadata: {labels: {app.kubernetes.io/managed-by: null}}")) {
            assertThatThrownBy(() -> patch.accept(change), change).hasMessageContaining("may change only the label");
        }
        patch.accept("metadata: {labels: {canal-operator.io/role: leader}}");
        assertThat(json("pod/orders-worker-0").at("/metadata/labels").has("canal-operator.io/role"))
                .isTrue();
        patch.accept("metadata: {labels: {canal-operator.io/role: null}}");
        kubectl("annotate", "pod/orders-worker-0", "by=admin");
    }

    @Test
    void podsRunAsAnotherAccountOnlyWhileItIsLent() {
        String lent = "canal-operator.io/destinations=";
        kubectl("create", "serviceaccount", "shared");
        kubectl("annotate", "serviceaccount", "shared", lent + "orders-2");

        applyAndAwait("pod: {serviceAccount: {name: shared}}", "ServiceAccountRefused");
        assertThat(kubectl("get", "statefulsets,rolebindings", "--output=name")).doesNotContain("orders");

        kubectl("annotate", "serviceaccount", "shared", "--overwrite", lent + "users, orders");
        applyAndAwait("replicas: 3, pod: {serviceAccount: {name: shared}}", "NoPods");
        assertThat(json("statefulset/orders-worker").at("/spec/template/spec/serviceAccountName"))
                .hasToString("\"shared\"");
        assertThat(json("rolebinding/orders-worker").get("subjects").findValuesAsText("name"))
                .containsExactly("shared");

        kubectl("annotate", "serviceaccount", "shared", "--overwrite", lent);
        applyAndAwait("replicas: 4, pod: {serviceAccount: {name: shared}}", "ServiceAccountRefused");
        assertThat(json("statefulset/orders-worker").at("/spec/replicas")).hasToString("0");

        applyAndAwait(
                "pod: {serviceAccount: {annotations: {role: a}}}, sink: {kafka: {bootstrapServers: 'k:1', topic: t, oauth: {podToken: {audience: k}}}}",
                "NoPods");
        assertThat(json("serviceaccount/orders-worker").at("/metadata/annotations/role"))
                .hasToString("\"a\"");
        assertThat(json("statefulset/orders-worker").at("/spec/replicas")).hasToString("2");
    }

    private List<String> eventReasons() {
        return json("events").findValuesAsText("reason");
    }

    private String askAsWorker(String request) {
        String[] words = request.split(" ", 2);
        return kubectl(
                "auth", "can-i", words[0], words[1], "--as=system:serviceaccount:" + namespace + ":orders-worker");
    }

    private static List<String> patchCounts() {
        return ADMIN.raw("/metrics")
                .lines()
                .filter(line -> line.matches("apiserver_request_total.*verb=\"(APPLY|PATCH)\".*")
                        && !line.contains("canaldestinations"))
                .toList();
    }

    private void applyAndAwait(String fields, String reason) {
        ControlPlane.apply(namespace, fields);
        awaitReason(reason);
    }

    private void awaitReason(String reason) {
        eventually(() -> assertThat(ready()).hasFieldOrPropertyWithValue("reason", reason));
    }

    private Condition ready() {
        CanalDestination destination = orders().get();
        assertThat(destination.getStatus())
                .hasFieldOrPropertyWithValue(
                        "observedGeneration", destination.getMetadata().getGeneration());
        return destination.getStatus().conditions().getFirst();
    }

    private Resource<CanalDestination> orders() {
        return object(CanalDestination.class, "orders");
    }

    private <T extends HasMetadata> Resource<T> object(Class<T> kind, String name) {
        return ADMIN.resources(kind).inNamespace(namespace).withName(name);
    }

    private ObjectNode json(String object) {
        return Fixtures.JSON.unmarshal(kubectl("get", object, "--output=json"), ObjectNode.class);
    }

    private String kubectl(String... arguments) {
        return SERVER.kubectl(Stream.concat(Stream.of("--namespace=" + namespace), Stream.of(arguments))
                .toArray(String[]::new));
    }

    private static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(200))
                .untilAsserted(assertion);
    }
}
