package canal.bench.control;

import canal.api.CanalDestination;
import canal.api.DestinationStatus;
import canal.api.DestinationStatus.Phase;
import canal.api.Names;
import canal.testbed.kubernetes.ApiServer;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

public final class ControlBench {
    private static final String NAMESPACE = "default";

    /** Two rounds of the operator's writes of progress. */
    private static final Duration WINDOW = Duration.ofSeconds(20);

    private static final Duration LOAD_WINDOW = Duration.ofSeconds(10);

    private final KubernetesClient admin;
    private final OperatorProcess operator;
    private final List<Names> destinations;

    private ControlBench(KubernetesClient admin, OperatorProcess operator, int count) {
        this.admin = admin;
        this.operator = operator;
        this.destinations = IntStream.range(0, count)
                .mapToObj(number -> new Names("stream-" + number))
                .toList();
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        try (ApiServer server = ApiServer.start();
                KubernetesClient admin = new KubernetesClientBuilder()
                        .withConfig(Config.fromKubeconfig(server.adminKubeconfig()))
                        .build();
                var workers = new StandIns(admin, NAMESPACE);
                var operator = new OperatorProcess(server.installChart())) {
            new ControlBench(admin, operator, Integer.parseInt(args[0])).run(workers);
        }
    }

    private void run(StandIns workers) throws IOException, InterruptedException {
        destinations.forEach(this::create);
        System.out.println(
                "| Phase | Seconds | Operator's writes/s | Operator's cores | Peak RSS, MiB |\n|---|--:|--:|--:|--:|");
        operator.start();
        measure("Start, and create all objects", () -> awaitAll(Phase.STARTING));
        workers.addPods(destinations);
        awaitAll(Phase.STREAMING);
        measure("Idle", () -> Thread.sleep(WINDOW));
        operator.start();
        workers.stream();
        String restart = Instant.now().toString();
        measure(
                "Restart, and bring every status up to date",
                () -> awaitAll(status -> status.updateTime().compareTo(restart) > 0));
        measure("Streaming", () -> Thread.sleep(WINDOW));

        System.out.println(
                "\n| Leaders that stream | Writes/s wanted | Writes/s done | p99, ms | API server's cores |\n|--:|--:|--:|--:|--:|");
        for (int share : new int[] {5, 2, 1}) {
            List<Names> writing = destinations.subList(0, destinations.size() / share);
            double cpu = sum("process_cpu_seconds_total .*");
            StandIns.Load load = workers.writeState(writing, LOAD_WINDOW);
            System.out.printf(
                    "| %d | %.0f | %.0f | %d | %.2f |%n",
                    writing.size(),
                    load.wantedPerSecond(),
                    load.donePerSecond(),
                    load.p99().toMillis(),
                    (sum("process_cpu_seconds_total .*") - cpu) / load.seconds());
        }
    }

    private void create(Names names) {
        admin.resource("""
                apiVersion: canal-operator.io/v1alpha1
                kind: CanalDestination
                metadata: {name: %s, namespace: %s}
                spec: {sources: [{host: mysql, username: canal}], sink: {tcp: {}}}
                """.formatted(names.destination(), NAMESPACE)).create();
    }

    private void measure(String phase, Wait wait) throws IOException, InterruptedException {
        // The API server renews a Lease of its own, and the operator only ever creates them.
        String writes = "apiserver_request_total(?!.*leases.*(PUT|PATCH)).*verb=\"(POST|PUT|PATCH|APPLY|DELETE)\".*";
        double writesBefore = sum(writes);
        Duration cpuBefore = operator.cpu();
        long start = System.nanoTime();
        wait.run();
        double seconds = (System.nanoTime() - start) / 1e9;
        System.out.printf(
                "| %s | %.0f | %.1f | %.2f | %d |%n",
                phase,
                seconds,
                (sum(writes) - writesBefore) / seconds,
                operator.cpu().minus(cpuBefore).toMillis() / 1e3 / seconds,
                operator.peakRssMib());
    }

    private double sum(String samples) {
        return admin.raw("/metrics")
                .lines()
                .filter(Pattern.compile(samples).asMatchPredicate())
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    private void awaitAll(Phase phase) throws InterruptedException {
        awaitAll(status -> status.phase() == phase);
    }

    private void awaitAll(Predicate<DestinationStatus> condition) throws InterruptedException {
        try (var watch =
                admin.resources(CanalDestination.class).inNamespace(NAMESPACE).inform()) {
            while (!watch.getStore().list().stream()
                    .allMatch(each -> each.getStatus() != null && condition.test(each.getStatus()))) {
                operator.requireAlive();
                Thread.sleep(200);
            }
        }
    }

    private interface Wait {
        void run() throws InterruptedException;
    }
}
