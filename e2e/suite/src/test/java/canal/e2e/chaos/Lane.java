package canal.e2e.chaos;

import canal.api.DestinationStatus;
import canal.api.Names;
import canal.e2e.Manifest;
import canal.e2e.cluster.Destination;
import canal.e2e.cluster.Patience;
import canal.e2e.cluster.SharedCluster;
import canal.testbed.broker.KafkaServer;
import canal.testbed.kubernetes.Etcd;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.awaitility.core.ConditionFactory;
import org.jspecify.annotations.Nullable;

/** One destination on one store, with its consumer and the log of its checkpoint. */
final class Lane implements AutoCloseable {
    private static final String API_SERVERS_ETCD = "http://127.0.0.1:2379";
    private static final int API_SERVER_PORT = 6443;

    private final Store store;
    private final SharedCluster shared;
    private final Etcd etcd;
    private final Destination destination;
    private final Downstream consumer;
    private final StateLog log;

    /** @param destination as {@link #manifest} gives it */
    Lane(Store store, SharedCluster shared, Etcd etcd, Destination destination, @Nullable KafkaServer kafka) {
        this.store = store;
        this.shared = shared;
        this.etcd = etcd;
        this.destination = destination;
        destination.awaitReady();
        log = switch (store) {
            case KUBERNETES ->
                new StateLog(
                        API_SERVERS_ETCD, "/registry/configmaps/%s/%s".formatted(namespace(), names().checkpoint()));
            case ETCD -> new StateLog(etcd.endpoint(), etcdKey("checkpoint"));
        };
        consumer = kafka == null
                ? new Subscriber(shared.cluster().serviceOf(destination), names().destination())
                : new TopicReader(kafka, names().destination());
    }

    static Manifest manifest(Store store, SharedCluster shared, Etcd etcd, Duration lease) {
        Manifest manifest = Manifest.of("on-" + store.label(), shared.mysql())
                .withTcp(11111)
                .including("chaos\\.ledger")
                .startingAt(shared.mysql().position())
                .with("sources/0/heartbeatSeconds", 1)
                .with("state/leaseSeconds", lease.toSeconds());
        return store == Store.ETCD ? manifest.with("state/etcd/endpoints", List.of(etcd.endpoint())) : manifest;
    }

    Store store() {
        return store;
    }

    Destination destination() {
        return destination;
    }

    Downstream consumer() {
        return consumer;
    }

    History history() {
        // In this order, so that no write is newer than the batches that it is judged by.
        List<History.Write> writes = log.writes();
        return new History(consumer.batches(), writes);
    }

    int storePort() {
        return store == Store.ETCD ? etcd.port() : API_SERVER_PORT;
    }

    void deleteLease() {
        switch (store) {
            case KUBERNETES -> shared.kubectl().run("delete", "lease", names().lease(), "--wait=false");
            case ETCD -> etcd.etcdctl("del", "--prefix", etcdKey("leader/"));
        }
    }

    void damageCheckpoint() {
        switch (store) {
            case KUBERNETES ->
                shared.kubectl().run("patch", "configmap", names().checkpoint(), "--patch=data: {checkpoint: junk}");
            case ETCD -> etcd.etcdctl("put", etcdKey("checkpoint"), "junk");
        }
    }

    void deleteCheckpoint() {
        switch (store) {
            case KUBERNETES -> shared.kubectl().run("delete", "configmap", names().checkpoint());
            case ETCD -> etcd.etcdctl("del", etcdKey("checkpoint"));
        }
    }

    void awaitBlocked(String reason) {
        destination.awaitStatus(
                reason,
                status -> Destination.condition(status, DestinationStatus.READY)
                        .getReason()
                        .equals(reason));
    }

    void awaitChange(long number) {
        soon("change " + number).until(() -> consumer.hasReached(number));
    }

    long epoch() {
        return log.writes().getLast().epoch();
    }

    void awaitTermAfter(long epoch) {
        soon("a new term").until(() -> epoch() > epoch);
    }

    /** Waits until the Service selects only the pod that wrote last, and gives that pod. */
    Pod awaitLeader(boolean withStandby) {
        return Patience.await("a leader on " + store.label())
                .until(() -> settledLeader(withStandby), Optional::isPresent)
                .orElseThrow();
    }

    private Optional<Pod> settledLeader(boolean withStandby) {
        List<Pod> pods = destination.pods();
        long ready = pods.stream()
                .filter(pod -> Readiness.isPodReady(pod) && !pod.isMarkedForDeletion())
                .count();
        List<Pod> labelled = pods.stream()
                .filter(pod -> pod.getMetadata().getLabels().containsKey(Names.ROLE_LABEL))
                .toList();
        String writer = log.writes().getLast().writer();
        return labelled.stream()
                .filter(pod -> writer.startsWith(pod.getMetadata().getName() + "@"))
                .filter(_ -> (ready == 2 || !withStandby) && labelled.size() == 1)
                .findFirst();
    }

    /** Waits until the resource's status tells of the present term. */
    void awaitTrueStatus() {
        destination.awaitStatus(
                "the present term", status -> Destination.isSettled(status) && status.epoch() == epoch());
    }

    private ConditionFactory soon(String what) {
        return Patience.await(what + " on " + store.label()).pollInterval(Duration.ofMillis(50));
    }

    private String etcdKey(String name) {
        return "/canal-operator/%s/%s/%s".formatted(namespace(), names().destination(), name);
    }

    private String namespace() {
        return shared.kubectl().namespace();
    }

    private Names names() {
        return destination.names();
    }

    /** Stops recording. */
    @Override
    public void close() {
        consumer.close();
        log.close();
    }
}
