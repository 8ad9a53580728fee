package canal.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.StockClient;
import canal.e2e.demo.Ledger;
import canal.e2e.demo.Shop;
import canal.testbed.Ports;
import canal.testbed.Prometheus;
import canal.testbed.Tools;
import canal.testbed.kubernetes.Helm;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The chart's monitors, alerts and dashboard, on a real Prometheus that scrapes real pods. */
@Tag("cluster")
class MonitoringTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    @RegisterExtension
    final SharedCluster shared = new SharedCluster();

    private final List<JsonNode> chart = render();

    @AfterEach
    void restoreTheRetention() {
        shared.mysql().execute("SET GLOBAL binlog_expire_logs_seconds = DEFAULT");
    }

    @Test
    void everyAlertRisesWithItsCauseAndEveryPanelHasData() throws IOException {
        shared.mysql().execute("SET GLOBAL binlog_expire_logs_seconds = 8");
        Destination orders = shared.apply(shared.example().with("replicas", 1).with("sink/tcp/stalledAfterSeconds", 1));
        String namespace = shared.kubectl().namespace();
        String rules = of("PrometheusRule").getFirst().get("spec").toString();
        orders.awaitReady();
        int port = Ports.free();

        try (var prometheus = new Prometheus(rules, jobs(port));
                StockClient client = orders.client();
                var _ = new Shop(shared.mysql(), Duration.ofMillis(50))) {
            awaitAlerts(prometheus, "CanalOperatorDown: The operator is down, or is not scraped.");
            try (var _ = shared.kubectl().proxy(port)) {
                var ledger = new Ledger(_ -> {});
                ledger.readUntil(() -> ledger.last() >= 5 && alerts(prometheus).isEmpty(), client);

                shared.apply(Manifest.of("broken", "mysql", 3306).with("sources/0/passwordSecretRef/name", "absent"));
                shared.mysql().execute("FLUSH BINARY LOGS");
                awaitAlerts(
                        prometheus,
                        Stream.of(
                                        "CanalDestinationNotReady: No changes flow in %s/broken.",
                                        "CanalDestinationDegraded: %s/broken needs attention: SecretMissing.",
                                        "CanalNoStandby: No pod of %s/broken is ready to take over.",
                                        "CanalDestinationDegraded: %s/orders needs attention: ConsumerStalled.",
                                        "CanalLagHigh: %s/orders is Ns behind.",
                                        "CanalPurgeApproaching: The source of %s/orders will soon purge changes that have not been delivered.")
                                .map(alert -> alert.formatted(namespace))
                                .toArray(String[]::new));

                List<String> queries = parse(of("ConfigMap")
                                .getFirst()
                                .at("/data/canal-operator.json")
                                .asText())
                        .findValuesAsText("expr");
                assertThat(queries).isNotEmpty().allSatisfy(query -> {
                    String filled = query.replace("$namespace", namespace)
                            .replace("$destination", "orders")
                            .replace("$__rate_interval", "1m");
                    assertThat(parse(prometheus.query(filled)).at("/data/result"))
                            .as(filled)
                            .isNotEmpty();
                });
                assertThat(namesInTheManual())
                        .containsAll(
                                parse(prometheus.query("{__name__=~'canal_.*'}")).findValuesAsText("__name__").stream()
                                        .map(name -> name.replaceAll("^canal_instance_|_(bucket|count|sum)$", ""))
                                        .toList());
            }
        }
    }

    /** What the Prometheus operator makes of the PodMonitors. Pods are reached through the API server. */
    private String jobs(int proxyPort) throws IOException {
        var jobs = new ArrayList<Map<String, Object>>();
        for (JsonNode monitor : of("PodMonitor")) {
            Kubectl where = monitor.at("/spec/namespaceSelector/any").asBoolean()
                    ? shared.kubectl()
                    : shared.chart().kubectl();
            JsonNode endpoint = monitor.at("/spec/podMetricsEndpoints/0");
            Pod pod = where.pods(monitor.at("/spec/selector/matchLabels")
                            .propertyStream()
                            .map(label ->
                                    label.getKey() + "=" + label.getValue().asText())
                            .collect(Collectors.joining(",")))
                    .getFirst();
            String name = pod.getMetadata().getName();
            int port = pod.getSpec().getContainers().getFirst().getPorts().stream()
                    .filter(each -> each.getName().equals(endpoint.get("port").asText()))
                    .findFirst()
                    .orElseThrow()
                    .getContainerPort();
            jobs.add(Map.of(
                    "job_name", name,
                    "honor_labels", endpoint.path("honorLabels").asBoolean(),
                    "metrics_path",
                            "/api/v1/namespaces/%s/pods/%s:%d/proxy%s"
                                    .formatted(
                                            where.namespace(),
                                            name,
                                            port,
                                            endpoint.get("path").asText()),
                    "static_configs",
                            List.of(Map.of(
                                    "targets",
                                    List.of("127.0.0.1:" + proxyPort),
                                    "labels",
                                    Map.of("namespace", where.namespace(), "pod", name)))));
        }
        return JSON.writeValueAsString(jobs);
    }

    private static void awaitAlerts(Prometheus prometheus, String... expected) {
        Patience.await("the alerts")
                .untilAsserted(() -> assertThat(alerts(prometheus)).containsExactlyInAnyOrder(expected));
    }

    private static List<String> alerts(Prometheus prometheus) {
        return parse(prometheus.alerts())
                .at("/data/alerts")
                .valueStream()
                .map(alert -> alert.at("/labels/alertname").asText() + ": "
                        + alert.at("/annotations/summary").asText().replaceAll("is [\\dms ]+ behind", "is Ns behind"))
                .toList();
    }

    private static List<String> namesInTheManual() throws IOException {
        return Pattern.compile("`(\\w+)`")
                .matcher(Files.readString(Tools.repository().resolve("docs/monitoring.md")))
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    private static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<JsonNode> of(String kind) {
        return chart.stream()
                .filter(object -> object.path("kind").asText().equals(kind))
                .toList();
    }

    private static List<JsonNode> render() {
        String yaml = Helm.template(
                "--set=monitoring.podMonitor.enabled=true,monitoring.alerts.enabled=true,monitoring.alerts.lagSeconds=5,monitoring.dashboard.enabled=true");
        try (MappingIterator<JsonNode> objects =
                new YAMLMapper().readerFor(JsonNode.class).readValues(yaml)) {
            return objects.readAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
