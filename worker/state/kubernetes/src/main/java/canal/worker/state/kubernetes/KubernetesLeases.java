package canal.worker.state.kubernetes;

import canal.api.Names;
import canal.worker.state.Versioned;
import canal.worker.state.lease.LeaseHolder;
import canal.worker.state.lease.LeaseStore;
import canal.worker.state.lease.LeaseView;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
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
    private final Names names;
    private final ObjectRef object;
    private volatile @Nullable ObjectWatch watch;

    KubernetesLeases(KubernetesApi api, String namespace, Names names) {
        this.api = api;
        this.names = names;
        this.object = new ObjectRef(ObjectRef.Kind.LEASE, namespace, names.lease());
    }

    @Override
    public Versioned<LeaseView> read() {
        return versioned(api.get(object).orElseGet(() -> api.ensure(object, names.labels())));
    }

    private static Versioned<LeaseView> versioned(JsonNode lease) {
        return new Versioned<>(KubernetesApi.versionOf(lease), view(lease));
    }

    private static LeaseView view(JsonNode lease) {
        String holder =
                lease.at("/metadata/annotations").path(HOLDER_ANNOTATION).asText();
        if (holder.equals(LeaseView.Released.HOLDER_TEXT)) {
            return new LeaseView.Released();
        }
        long seconds = lease.at("/spec/leaseDurationSeconds").asLong();
        Optional<LeaseHolder> by = LeaseHolder.decode(holder);
        return seconds == 0 || by.isEmpty()
                ? new LeaseView.Blank()
                : new LeaseView.Held(by.get(), Duration.ofSeconds(seconds));
    }

    @Override
    public Optional<String> claim(String version, LeaseHolder self, Duration duration) {
        ObjectNode patch = renewal(version, self, duration);
        patch.withObjectProperty("spec").put("acquireTime", MICRO_TIME.format(Instant.now()));
        return send(patch);
    }

    @Override
    public Optional<String> renew(String version, LeaseHolder self, Duration duration) {
        return send(renewal(version, self, duration));
    }

    private static ObjectNode renewal(String version, LeaseHolder self, Duration duration) {
        ObjectNode patch = heldBy(version, self.encode());
        patch.putObject("spec")
                .put("holderIdentity", self.name())
                .put("leaseDurationSeconds", duration.toSeconds())
                .put("renewTime", MICRO_TIME.format(Instant.now()));
        return patch;
    }

    @Override
    public boolean release(String version) {
        ObjectNode patch = heldBy(version, LeaseView.Released.HOLDER_TEXT);
        patch.putObject("spec").putNull("holderIdentity");
        return send(patch).isPresent();
    }

    private static ObjectNode heldBy(String version, String holder) {
        ObjectNode patch = KubernetesApi.patchOf(version);
        patch.withObjectProperty("metadata").putObject("annotations").put(HOLDER_ANNOTATION, holder);
        return patch;
    }

    private Optional<String> send(ObjectNode patch) {
        return api.patch(object, patch).map(KubernetesApi::versionOf);
    }

    @Override
    public void watch(Listener listener) {
        watch = api.watch(
                object,
                lease -> lease.map(KubernetesLeases::versioned)
                        .ifPresentOrElse(listener::onLeaseSeen, listener::missed));
    }

    @Override
    public void close() {
        Optional.ofNullable(watch).ifPresent(ObjectWatch::close);
    }
}
