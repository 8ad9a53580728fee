package canal.bench.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.api.Names;
import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/** Does for every destination what its two workers would do to the control plane. No change is captured. */
final class StandIns implements AutoCloseable {
    private static final String LEADERS = "127.0.0.2";
    private static final String STANDBYS = "127.0.0.3";
    private static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(1);

    /** A fifth of the default lease. */
    private static final Duration RENEWAL_INTERVAL = Duration.ofSeconds(2);

    private static final int CHECKPOINT_BYTES = 1000;

    private final KubernetesClient admin;
    private final String namespace;
    private final List<HttpServer> servers;
    private volatile boolean streaming;

    record Load(double seconds, double wantedPerSecond, double donePerSecond, Duration p99) {}

    StandIns(KubernetesClient admin, String namespace) throws IOException {
        this.admin = admin;
        this.namespace = namespace;
        System.setProperty("sun.net.httpserver.maxIdleConnections", "10000");
        servers = List.of(serve(LEADERS, this::leadersReport), serve(STANDBYS, () -> "{\"role\": \"Standby\"}"));
    }

    void addPods(List<Names> destinations) {
        destinations.parallelStream().forEach(names -> {
            PodTemplateSpec template = admin.resources(StatefulSet.class)
                    .inNamespace(namespace)
                    .withName(names.workers())
                    .require()
                    .getSpec()
                    .getTemplate();
            addPod(template, names.pod(0), LEADERS);
            addPod(template, names.pod(1), STANDBYS);
        });
    }

    /** From now on, every report has a new position. */
    void stream() {
        streaming = true;
    }

    /** Each leader renews its Lease and stores its checkpoint, and falls behind if the server is slow. */
    Load writeState(List<Names> leaders, Duration window) {
        var latencies = new ConcurrentLinkedQueue<Duration>();
        Instant start = Instant.now();
        Instant end = start.plus(window);
        var writers = new ArrayList<Future<?>>();
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < leaders.size(); i++) {
                Names names = leaders.get(i);
                Instant checkpoints =
                        start.plus(CHECKPOINT_INTERVAL.multipliedBy(i).dividedBy(leaders.size()));
                Instant renewals = start.plus(RENEWAL_INTERVAL.multipliedBy(i).dividedBy(leaders.size()));
                writers.add(threads.submit(
                        () -> repeat(() -> storeCheckpoint(names), checkpoints, CHECKPOINT_INTERVAL, end, latencies)));
                writers.add(
                        threads.submit(() -> repeat(() -> renew(names), renewals, RENEWAL_INTERVAL, end, latencies)));
            }
        }
        // A write that failed must fail the benchmark.
        writers.forEach(Future::resultNow);
        double seconds = Duration.between(start, Instant.now()).toMillis() / 1e3;
        List<Duration> sorted = latencies.stream().sorted().toList();
        double each = 1.0 / CHECKPOINT_INTERVAL.toSeconds() + 1.0 / RENEWAL_INTERVAL.toSeconds();
        return new Load(seconds, leaders.size() * each, sorted.size() / seconds, sorted.get(sorted.size() * 99 / 100));
    }

    @Override
    public void close() {
        servers.forEach(server -> server.stop(0));
    }

    private static Instant repeat(
            Runnable write, Instant first, Duration interval, Instant end, Queue<Duration> latencies)
            throws InterruptedException {
        Instant due = first;
        for (; due.isBefore(end) && Instant.now().isBefore(end); due = due.plus(interval)) {
            Thread.sleep(Duration.between(Instant.now(), due));
            Instant sent = Instant.now();
            write.run();
            latencies.add(Duration.between(sent, Instant.now()));
        }
        return due;
    }

    private void storeCheckpoint(Names names) {
        String content = System.nanoTime() + "x".repeat(CHECKPOINT_BYTES);
        merge(new ConfigMap(), names.checkpoint(), "{\"data\": {\"checkpoint\": \"%s\"}}".formatted(content));
    }

    private void renew(Names names) {
        merge(new Lease(), names.lease(), "{\"spec\": {\"holderIdentity\": \"%d\"}}".formatted(System.nanoTime()));
    }

    private void merge(HasMetadata object, String name, String patch) {
        object.setMetadata(
                new ObjectMetaBuilder().withNamespace(namespace).withName(name).build());
        admin.resource(object).patch(PatchContext.of(PatchType.JSON_MERGE), patch);
    }

    private void addPod(PodTemplateSpec template, String name, String address) {
        Pod pod = admin.resource(new PodBuilder()
                        .withMetadata(template.getMetadata()
                                .edit()
                                .withNamespace(namespace)
                                .withName(name)
                                .build())
                        .withSpec(template.getSpec())
                        .build())
                .create();
        pod.setStatus(admin.getKubernetesSerialization().unmarshal("""
                podIP: %s
                conditions: [{type: Ready, status: 'True'}]
                containerStatuses: [{name: worker, state: {running: {}}}]
                """.formatted(address), PodStatus.class));
        admin.resource(pod).updateStatus();
    }

    private String leadersReport() {
        return """
                {"role": "Leader", "streaming": true, "epoch": 1,
                 "sources": [{"name": "main", "address": "mysql:3306", "position": "binlog.000001:%1$d", "lagSeconds": 0}],
                 "subscribers": [{"id": "1001", "filter": "", "position": "binlog.000001:%1$d", "lagSeconds": 0}]}""".formatted(streaming ? System.currentTimeMillis() : 4);
    }

    private static HttpServer serve(String address, Supplier<String> report) throws IOException {
        var socket = new InetSocketAddress(InetAddress.ofLiteral(address), Names.HTTP_PORT);
        HttpServer server = HttpServer.create(socket, 4096, Names.STATUS_PATH, exchange -> {
            try (exchange) {
                byte[] body = report.get().getBytes(UTF_8);
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
        return server;
    }
}
