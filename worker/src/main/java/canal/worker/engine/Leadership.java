package canal.worker.engine;

import canal.worker.binlog.Cursor;
import canal.worker.binlog.Position;
import canal.worker.capture.Capture;
import canal.worker.checkpoint.Checkpoint;
import canal.worker.checkpoint.CheckpointFormat;
import canal.worker.delivery.Delivery;
import canal.worker.delivery.Progress;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Trouble;
import canal.worker.problem.Warnings;
import canal.worker.schema.SchemaHistory;
import canal.worker.sink.Sink;
import canal.worker.source.Locator;
import canal.worker.source.SchemaWitness;
import canal.worker.state.Term;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One term: takes up the checkpoint or makes the first, then streams and keeps the checkpoint current. */
final class Leadership {
    private static final Duration TICK = Duration.ofMillis(50);
    private static final long CHECKPOINT_NANOS = Duration.ofSeconds(1).toNanos();

    private final Destination destination;
    private final Term term;
    private final Capture.Input input;
    private final Checkpointer checkpointer;
    private final Delivery delivery;
    private final Warnings warnings = new Warnings();
    private final Trouble storing = new Trouble();

    private record Inheritance(Capture.Input input, Progress progress) {}

    /** When this returns, a start position is stored. */
    Leadership(Destination destination, Term term) {
        this.destination = destination;
        this.term = term;
        Optional<byte[]> inherited = term.inheritedCheckpoint();
        Inheritance inheritance =
                inherited.map(CheckpointFormat::read).map(this::restore).orElseGet(this::startAfresh);
        input = inheritance.input();
        checkpointer = new Checkpointer(term, destination.sourceName(), input.leftOut(), input.history());
        if (inherited.isEmpty()) {
            checkpointer.storeIfChanged(inheritance.progress());
        }
        delivery = new Delivery(inheritance.progress(), destination.bufferBytes(), term.epoch(), term::isLeading);
    }

    /** Streams until the term ends or the thread is interrupted. */
    void stream(Sink sink, Consumer<Supplier<Health>> showHealth) throws InterruptedException {
        // Closed in reverse: reading stops, the sink drains, and then its last acks are stored.
        try (Sink.Session session = sink.open(delivery);
                var reader = new Reader(destination, input, sink::newEncoder, delivery, warnings)) {
            showHealth.accept(() -> health(reader, session));
            long lastStored = System.nanoTime();
            while (term.isLeading()) {
                Thread.sleep(TICK);
                reader.rewindIfNeeded();
                if (System.nanoTime() - lastStored >= CHECKPOINT_NANOS || isClientWaiting()) {
                    lastStored = System.nanoTime();
                    store();
                }
            }
        } finally {
            store();
        }
    }

    private boolean isClientWaiting() {
        return delivery.hasClientWaitingForStore() && storing.current().isEmpty();
    }

    /** The stream goes on while the store is away, for as long as the lease lasts. */
    private void store() {
        if (!term.isLeading()) {
            return;
        }
        Delivery.Snapshot snapshot = delivery.snapshot();
        try {
            checkpointer.storeIfChanged(snapshot.progress());
            snapshot.onStored().run();
            storing.clear();
        } catch (Problem problem) {
            storing.report(problem);
        }
    }

    private Inheritance restore(Checkpoint checkpoint) {
        if (!checkpoint.source().equals(destination.sourceName())) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "The checkpoint holds the cursor of a source named %s, but the spec names it %s. Give it its old name back."
                            .formatted(checkpoint.source(), destination.sourceName()));
        }
        SchemaHistory history = SchemaHistory.restore(checkpoint.schemaChunks(), term.chunks()::get);
        return new Inheritance(
                new Capture.Input(destination.source(), history, checkpoint.leftOut()), checkpoint.progress());
    }

    private Inheritance startAfresh() {
        Locator.Found found = new Locator(destination.source()).find(destination.start(), 0);
        Position start = found.position();
        var history = SchemaHistory.first(
                new SchemaWitness(destination.source(), start).catalogAt(start.order()), start.order());
        return new Inheritance(
                new Capture.Input(destination.source(), history, found.leftOut()),
                new Progress(UUID.randomUUID().toString(), Cursor.at(start), List.of()));
    }

    private Health health(Reader reader, Sink.Session session) {
        if (!term.isLeading()) {
            return Health.idle(0, Optional.empty());
        }
        Optional<Problem> problem = reader.problem().or(session::problem);
        List<Warnings.Warning> shown = new ArrayList<>(warnings.list());
        shown.addAll(session.warnings());
        storing.current().ifPresent(fault -> shown.add(new Warnings.Warning(fault.reason(), fault.getMessage())));
        long now = Instant.now().getEpochSecond();
        long lag = reader.lagSeconds();
        List<Health.Consuming> consumers = delivery.standings().stream()
                .map(standing -> new Health.Consuming(
                        standing.id(),
                        standing.filter(),
                        standing.acked().position(),
                        Math.max(lag, now - standing.oldestUnconfirmedSeconds().orElse(now))))
                .toList();
        var reading = new Health.Reading(
                destination.sourceName(), delivery.putPosition().position(), lag);
        return new Health(
                term.epoch(),
                reader.isConnected() && session.isConnected() && problem.isEmpty(),
                problem,
                shown,
                List.of(reading),
                consumers);
    }
}
