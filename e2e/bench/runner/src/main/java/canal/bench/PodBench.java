package canal.bench;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.cluster.Chart;
import canal.e2e.cluster.Cluster;
import canal.e2e.cluster.Destination;
import canal.e2e.cluster.Kubectl;
import canal.e2e.cluster.Patience;
import canal.testbed.Ports;
import canal.testbed.Tools;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.BooleanSupplier;

/**
 * Times a catch-up in a pod with the default memory limit, and in a plain process beside the same idle cluster. It is a
 * program of its own, since the cluster needs a JVM from {@code e2e/cluster/bin/java}.
 */
final class PodBench {
    private static final int PORT = 11111;

    private final int rounds = Integer.parseInt(System.getProperty("bench.rounds"));
    private final double size = Double.parseDouble(System.getProperty("bench.size"));
    private String memoryLimit = "";

    void main() throws IOException, SQLException {
        double[] inPod = new double[rounds];
        double[] inProcess = new double[rounds];
        try (Cluster cluster = Cluster.start();
                var backlog = Backlog.kept(Workload.BULK, size, cluster.bindAddress())) {
            Chart.install(cluster);
            for (int round = 0; round < rounds; round++) {
                inPod[round] = inPod(cluster, cluster.kubectl("round-" + round).createNamespace(), backlog);
                try (var worker = Worker.streaming(Reader.manifest(backlog).withTcp(Ports.free()))) {
                    inProcess[round] = rate(worker.address(), backlog);
                }
            }
        }
        Arrays.sort(inPod);
        Arrays.sort(inProcess);
        double pod = Results.median(inPod);
        double process = Results.median(inProcess);
        String report = String.format(Locale.ROOT, """

                **pod**: bulk, to the consumer that only counts

                | Worker | Thousand rows/s | Share |
                |---|--:|--:|
                | A plain process | %.0f | 1.00 |
                | A pod with a limit of %s | %.0f | %.2f |
                """, process / 1000, memoryLimit, pod / 1000, pod / process);
        IO.println(report);
        Files.writeString(
                Tools.repository().resolve("target/bench.md"),
                report,
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    private double inPod(Cluster cluster, Kubectl kubectl, Backlog backlog) {
        Manifest manifest = Reader.manifest(backlog)
                .with("sources/0/host", cluster.hostOf(backlog.server().port()))
                .with("replicas", 1)
                .withTcp(PORT);
        var destination = Destination.apply(cluster, kubectl, manifest);
        destination.awaitSettled();
        double rate = rate(cluster.serviceOf(destination), backlog);
        Pod pod = destination.pods().getFirst();
        if (pod.getStatus().getContainerStatuses().getFirst().getRestartCount() > 0) {
            throw new IllegalStateException("The pod has restarted:\n" + destination.describe());
        }
        memoryLimit = String.valueOf(pod.getSpec()
                .getContainers()
                .getFirst()
                .getResources()
                .getLimits()
                .get("memory"));
        destination.delete();
        return rate;
    }

    /** From the first delivery to the last, since a pod's start is mostly the cluster's doing. */
    private static double rate(InetSocketAddress server, Backlog backlog) {
        var clock = new Stopwatch.Progress() {
            long firstDelivery;

            @Override
            public void delivered() {
                firstDelivery = firstDelivery == 0 ? System.nanoTime() : firstDelivery;
            }

            @Override
            public void await(BooleanSupplier condition) {
                Patience.await("the backlog").pollInterval(Duration.ofMillis(2)).until(condition::getAsBoolean);
            }
        };
        new CountingConsumer().consume(server, backlog.captured().rows(), clock);
        return backlog.rows() / ((System.nanoTime() - clock.firstDelivery) / 1e9);
    }
}
