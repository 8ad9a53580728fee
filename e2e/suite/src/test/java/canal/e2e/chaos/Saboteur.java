package canal.e2e.chaos;

import canal.e2e.cluster.LocalNode;
import canal.e2e.cluster.Patience;
import canal.e2e.cluster.SharedCluster;
import canal.testbed.kubernetes.Etcd;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Brings a fault about on every lane at once, and returns when its cause has been taken away. */
record Saboteur(SharedCluster shared, LocalNode node, Etcd etcd, Writer writer, Duration lease) {
    /** Longer than three of the lanes' heartbeats. */
    private static final Duration MYSQL_SILENCE = Duration.ofSeconds(4);

    /** They restart with the control plane. Left running, they back off for minutes, and no Service moves meanwhile. */
    private static final List<String> CONTROL_PLANE_CLIENTS =
            List.of("kube-controller-manager", "kube-scheduler", "kube-proxy");

    record Target(Lane lane, Pod leader) {
        String pod() {
            return leader.getMetadata().getName();
        }
    }

    void strike(Fault fault, List<Target> targets) {
        switch (fault) {
            case EVICTION -> depose(targets, this::evict);
            case FORCED_DELETION ->
                depose(
                        targets,
                        target -> shared.kubectl().run("delete", "pod", target.pod(), "--force", "--wait=false"));
            case KILL -> depose(targets, target -> target.lane().destination().signal(target.pod(), "KILL"));
            case FREEZE -> each(targets, this::freezeUntilReplaced);
            case STORE_PARTITION -> each(targets, this::cutOffUntilReplaced);
            case BRIEF_STORE_PARTITION ->
                each(targets, target -> cutOff(target, target.lane().storePort(), lease.dividedBy(4)));
            case MYSQL_PARTITION ->
                each(targets, target -> cutOff(target, shared.mysql().port(), MYSQL_SILENCE));
            case LEASE_DELETION -> each(targets, this::deleteLease);
            case CONSUMER_RESTART ->
                each(targets, target -> target.lane().consumer().crash());
            case API_SERVER_RESTART -> restart("kube-apiserver");
            case ETCD_RESTART -> {
                etcd.restart();
                restart("etcd");
            }
            case MYSQL_RESTART -> {
                shared.mysql().kill();
                shared.mysql().restart();
            }
            case OPERATOR_RESTART -> restartOperator();
        }
    }

    private void depose(List<Target> targets, Consumer<Target> blow) {
        each(targets, target -> {
            long epoch = target.lane().epoch();
            blow.accept(target);
            awaitSuccessor(target.lane(), epoch);
        });
    }

    /** The disruption budget refuses until it has heard that the standby is ready. */
    private void evict(Target target) {
        Patience.await("an eviction")
                .ignoreExceptions()
                .untilAsserted(() -> shared.kubectl().evict(target.pod()));
    }

    private void freezeUntilReplaced(Target target) {
        long epoch = target.lane().epoch();
        target.lane().destination().signal(target.pod(), "STOP");
        try {
            awaitSuccessor(target.lane(), epoch);
        } finally {
            target.lane().destination().signal(target.pod(), "CONT");
        }
    }

    private void cutOffUntilReplaced(Target target) {
        long epoch = target.lane().epoch();
        try (var _ = partition(target, target.lane().storePort())) {
            awaitSuccessor(target.lane(), epoch);
        }
    }

    private void awaitSuccessor(Lane lane, long epoch) {
        lane.awaitTermAfter(epoch);
        lane.awaitChange(writer.committed() + 1);
    }

    private void cutOff(Target target, int port, Duration length) {
        try (var _ = partition(target, port)) {
            pause(length);
        }
    }

    private Partition partition(Target target, int port) {
        return new Partition(node, target.leader().getStatus().getPodIP(), port);
    }

    /** Whatever comes of it does so within one lease. */
    private void deleteLease(Target target) {
        target.lane().deleteLease();
        pause(lease);
    }

    private void restart(String daemon) {
        node.stop(daemon);
        node.start(daemon);
        for (String client : CONTROL_PLANE_CLIENTS) {
            node.stop(client);
            node.start(client);
        }
    }

    /** The next faults strike while it is still away. */
    private void restartOperator() {
        shared.chart().kubectl().run("delete", "pods", "--all", "--grace-period=1");
    }

    private static void pause(Duration length) {
        try {
            Thread.sleep(length);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    private static void each(List<Target> targets, Consumer<Target> action) {
        CompletableFuture.allOf(targets.stream()
                        .map(target -> CompletableFuture.runAsync(
                                () -> action.accept(target), Thread.ofPlatform().daemon()::start))
                        .toArray(CompletableFuture[]::new))
                .join();
    }
}
