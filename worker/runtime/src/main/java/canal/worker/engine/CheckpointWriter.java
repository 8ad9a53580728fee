package canal.worker.engine;

import static java.util.stream.Collectors.toSet;

import canal.worker.checkpoint.Checkpoint;
import canal.worker.checkpoint.SinkCheckpoint;
import canal.worker.checkpoint.SinkCheckpointsFormat;
import canal.worker.checkpoint.SinkIdentity;
import canal.worker.checkpoint.SinkSuccession;
import canal.worker.destination.DestinationState;
import canal.worker.state.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes one term's checkpoints: new schema chunks first, then the checkpoint, and only then drops old chunks. Each write
 * holds the present state of all sinks, whichever of them has asked for it. Thread-safe.
 */
final class CheckpointWriter {
    private static final Logger LOG = LoggerFactory.getLogger(CheckpointWriter.class);

    private final Term term;
    private final List<SinkIdentity> sinks;
    private final Map<SinkIdentity, Supplier<DestinationState>> states = new ConcurrentHashMap<>();
    private @Nullable List<SinkCheckpoint> inherited;
    private List<SinkCheckpoint> predecessors = List.of();
    private byte[] stored;
    private Set<String> retained = Set.of();
    private volatile long lastAttemptNanos = System.nanoTime();

    CheckpointWriter(Term term, List<SinkIdentity> sinks) {
        this.term = term;
        this.sinks = sinks;
        this.stored = term.inheritedCheckpoint().orElse(new byte[0]);
    }

    /** What that sink goes on from. */
    SinkCheckpoint inheritedBy(SinkIdentity sink) {
        return inherited().get(sinks.indexOf(sink));
    }

    /** All that the last term has left, with the checkpoints of sinks that are gone. */
    synchronized List<Checkpoint> predecessors() {
        return predecessors.stream()
                .flatMap(each -> Stream.ofNullable(each.checkpoint()))
                .toList();
    }

    /** Every write from now on asks for that sink's state, on the thread that writes. */
    void track(SinkIdentity sink, Supplier<DestinationState> state) {
        states.put(sink, state);
    }

    /** When the last write began, or would have if anything had changed. */
    long lastAttemptNanos() {
        return lastAttemptNanos;
    }

    synchronized void storeIfChanged() {
        lastAttemptNanos = System.nanoTime();
        var checkpoints = new ArrayList<SinkCheckpoint>();
        for (SinkCheckpoint old : inherited()) {
            Supplier<DestinationState> state = states.get(old.sink());
            checkpoints.add(
                    state == null
                            ? old
                            : new SinkCheckpoint(
                                    old.sink(), old.late(), state.get().persist(term.chunks()::put)));
        }
        byte[] bytes = SinkCheckpointsFormat.write(checkpoints);
        if (!Arrays.equals(bytes, stored)) {
            // A write that fails may still have landed, so afterwards nothing is known to be stored.
            stored = new byte[0];
            term.store(bytes);
            stored = bytes;
        }
        Set<String> named = checkpoints.stream()
                .flatMap(each -> Stream.ofNullable(each.checkpoint()))
                .flatMap(checkpoint -> checkpoint.sources().values().stream())
                .flatMap(source -> source.schemaChunks().stream())
                .collect(toSet());
        if (!named.containsAll(retained) || retained.isEmpty()) {
            term.chunks().retainOnly(named);
        }
        retained = named;
    }

    private synchronized List<SinkCheckpoint> inherited() {
        if (inherited == null) {
            predecessors =
                    term.inheritedCheckpoint().map(SinkCheckpointsFormat::read).orElse(List.of());
            List<SinkCheckpoint> arranged = SinkSuccession.arrange(sinks, predecessors);
            predecessors.forEach(old -> logFate(old, arranged));
            inherited = arranged;
        }
        return inherited;
    }

    private static void logFate(SinkCheckpoint old, List<SinkCheckpoint> arranged) {
        Checkpoint checkpoint = old.checkpoint();
        if (checkpoint == null) {
            return;
        }
        Optional<SinkIdentity> heir = arranged.stream()
                .filter(each -> checkpoint.equals(each.checkpoint()))
                .map(SinkCheckpoint::sink)
                .findFirst();
        if (heir.isEmpty()) {
            LOG.warn(
                    "Forgetting {}, which has left the spec at {}",
                    called(old.sink()),
                    checkpoint.progress().start());
        } else if (!heir.get().name().equals(old.sink().name())) {
            LOG.info("The cursor of {} goes to {}", called(old.sink()), called(heir.get()));
        }
    }

    private static String called(SinkIdentity sink) {
        return sink.isListed() ? "sink " + sink.name() : "spec.sink";
    }
}
