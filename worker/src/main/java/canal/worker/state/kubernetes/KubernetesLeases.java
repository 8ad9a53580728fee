package canal.worker.state.kubernetes;

import canal.api.Names;
import canal.worker.state.Versioned;
import canal.worker.state.lease.Holder;
import canal.worker.state.lease.LeaseStore;
import canal.worker.state.lease.LeaseView;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A Lease object. Its spec names the holder for people; an annotation says exactly which process that is. */
final class KubernetesLeases implements LeaseStore, AutoCloseable {
    private static final String HOLDER_ANNOTATION = Names.GROUP + "/holder";
    private static final DateTimeFormatter MICRO_TIME =
            new DateTimeFormatterBuilder().appendInstant(6).toFormatter();

    private final KubernetesApi api;
    private final Lease stub = new Lease();
    private volatile @Nullable ObjectWatch watch;

    KubernetesLeases(KubernetesApi api, ObjectMeta metadata) {
        this.api = api;
        stub.setMetadata(metadata);
    }

    @Override
    public Versioned<LeaseView> read() {
        return versioned(api.get(stub).orElseGet(() -> api.ensure(stub)));
    }

    private static Versioned<LeaseView> versioned(Lease lease) {
        return new Versioned<>(lease.getMetadata().getResourceVersion(), view(lease));
    }

    private static LeaseView view(Lease lease) {
        String holder = lease.getMetadata().getAnnotations().getOrDefault(HOLDER_ANNOTATION, "");
        if (holder.equals(LeaseView.Released.MARK)) {
            return new LeaseView.Released();
        }
        Integer seconds = lease.getSpec() == null ? null : lease.getSpec().getLeaseDurationSeconds();
        Optional<Holder> by = Holder.decode(holder);
        return seconds == null || by.isEmpty()
                ? new LeaseView.Blank()
                : new LeaseView.Held(by.get(), Duration.ofSeconds(seconds));
    }

    @Override
    public Optional<String> claim(String version, Holder self, Duration duration) {
        ObjectNode patch = renewal(version, self, duration);
        patch.withObjectProperty("spec").put("acquireTime", MICRO_TIME.format(Instant.now()));
        return send(patch);
    }

    @Override
    public Optional<String> renew(String version, Holder self, Duration duration) {
        return send(renewal(version, self, duration));
    }

    private static ObjectNode renewal(String version, Holder self, Duration duration) {
        ObjectNode patch = heldBy(version, self.encode());
        patch.putObject("spec")
                .put("holderIdentity", self.name())
                .put("leaseDurationSeconds", duration.toSeconds())
                .put("renewTime", MICRO_TIME.format(Instant.now()));
        return patch;
    }

    @Override
    public boolean release(String version) {
        ObjectNode patch = heldBy(version, LeaseView.Released.MARK);
        patch.putObject("spec").putNull("holderIdentity");
        return send(patch).isPresent();
    }

    private static ObjectNode heldBy(String version, String holder) {
        ObjectNode patch = KubernetesApi.patchOf(version);
        patch.withObjectProperty("metadata").putObject("annotations").put(HOLDER_ANNOTATION, holder);
        return patch;
    }

    private Optional<String> send(ObjectNode patch) {
        return api.patch(stub, patch).map(lease -> lease.getMetadata().getResourceVersion());
    }

    @Override
    public void watch(Listener listener) {
        watch = api.watch(
                Lease.class,
                stub,
                lease -> lease.map(KubernetesLeases::versioned).ifPresentOrElse(listener::saw, listener::missed));
    }

    @Override
    public void close() {
        Optional.ofNullable(watch).ifPresent(ObjectWatch::close);
    }
}
