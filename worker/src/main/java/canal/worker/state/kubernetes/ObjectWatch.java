package canal.worker.state.kubernetes;

import canal.worker.state.lease.Alarm;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A watch on one object that outlasts outages. Each new connection starts from the present, so none can be too old. */
public final class ObjectWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ObjectWatch.class);
    private static final Duration RECONNECT_PAUSE = Duration.ofMillis(500);

    /** A connection that died without a word looks like one on which nothing happens. */
    private static final Duration LIFETIME = Duration.ofMinutes(1);

    private final Thread thread;

    private ObjectWatch(Thread thread) {
        this.thread = thread;
    }

    static <T extends HasMetadata> ObjectWatch start(
            FilterWatchListDeletable<T, KubernetesResourceList<T>, ?> object, Consumer<Optional<T>> listener) {
        return new ObjectWatch(Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    watchOnce(object, listener);
                }
            } catch (InterruptedException _) {
                LOG.trace("The watch was closed");
            }
        }));
    }

    private static <T extends HasMetadata> void watchOnce(
            FilterWatchListDeletable<T, KubernetesResourceList<T>, ?> object, Consumer<Optional<T>> listener)
            throws InterruptedException {
        var broken = new Alarm();
        var watcher = new Watcher<T>() {
            @Override
            public void eventReceived(Action action, T changed) {
                listener.accept(action == Action.DELETED ? Optional.empty() : Optional.of(changed));
            }

            @Override
            public void onClose(WatcherException cause) {
                broken.ring();
            }
        };
        try {
            // A watch can bring the present state itself, but an API server on an older etcd refuses to.
            KubernetesResourceList<T> present = object.list();
            listener.accept(present.getItems().stream().findFirst());
            try (Watch _ = object.withResourceVersion(present.getMetadata().getResourceVersion())
                    .watch(watcher)) {
                if (!broken.await(LIFETIME)) {
                    return;
                }
            }
        } catch (KubernetesClientException | IllegalStateException e) {
            // The second comes from a client that is closed, which happens only after this watch is.
            LOG.debug("Cannot watch", e);
        }
        Thread.sleep(RECONNECT_PAUSE);
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
