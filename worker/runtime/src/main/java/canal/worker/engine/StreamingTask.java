package canal.worker.engine;

import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.CursorRange;
import canal.worker.buffer.GroupCursor;
import canal.worker.buffer.Redelivery;
import canal.worker.checkpoint.Checkpoint;
import canal.worker.destination.BackfillTracker;
import canal.worker.destination.DestinationState;
import canal.worker.destination.RedeliveryRules;
import canal.worker.destination.VerifyRunner;
import canal.worker.problem.Problem;
import canal.worker.problem.RetryState;
import canal.worker.problem.Warnings;
import canal.worker.sink.Sink;
import canal.worker.sink.SinkThreads;
import canal.worker.snapshot.SnapshotContext;
import canal.worker.source.BinlogSource;
import canal.worker.state.Term;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Streams from one {@link DestinationState} to the sink, and keeps the checkpoint up to date. */
final class StreamingTask {
    private static final Duration TICK = Duration.ofMillis(50);
    private static final long CHECKPOINT_NANOS = Duration.ofSeconds(1).toNanos();

    /** Early in a snapshot, the time between checkpoints is the time streamed so far divided by this. */
    private static final int EARLY_SHARE = 5;

    /** How long a failover waits for clients to take the rest of the old log. */
    private static final Duration MAX_WAIT_FOR_CLIENTS = Duration.ofSeconds(3);

    /** Streaming has stopped, so that a source can go on at another server. */
    record Interruption(DestinationState destinationState, CursorRange range, int source, BinlogSource successor) {}

    private final Lane lane;
    private final Destination destination;
    private final DestinationState destinationState;
    private final Term term;
    private final CheckpointWriter checkpointWriter;
    private final ChangeBuffer changeBuffer;
    private final List<SourceReader> sources;
    private final VerifyRunner verifies;
    private final RetryState storing = new RetryState();
    private volatile boolean over;

    StreamingTask(
            Lane lane,
            DestinationState destinationState,
            Term term,
            CheckpointWriter checkpointWriter,
            @Nullable StreamingTask previous) {
        this.lane = lane;
        this.destination = lane.destination();
        this.destinationState = destinationState;
        this.verifies = new VerifyRunner(destinationState);
        this.term = term;
        this.checkpointWriter = checkpointWriter;
        BooleanSupplier serving = () -> !over && term.isLeading();
        this.changeBuffer = previous == null
                ? new ChangeBuffer(destinationState.progress(), destination.bufferBytes(), term.epoch(), serving)
                : previous.changeBuffer.successor(destinationState.progress(), serving);
        changeBuffer.redelivery().allowFrom(cursor -> RedeliveryRules.canReadFrom(destinationState, cursor));
        changeBuffer.useCatalogs((source, cursor) -> destinationState
                .sourceContexts()
                .get(source)
                .history()
                .peek(cursor.position().order()));
        this.sources = IntStream.range(0, destinationState.sourceContexts().size())
                .mapToObj(source -> new SourceReader(
                        destinationState,
                        source,
                        RedeliveryRules.withCopy(
                                BackfillTracker.dueAt(destinationState, source, destination.snapshot()),
                                destinationState,
                                changeBuffer.redelivery()),
                        changeBuffer,
                        destination.threads()))
                .toList();
    }

    /** Returns when a source is ready to fail over, or with nothing when the sink asks for a redelivery or this worker should lead no longer. */
    Optional<Interruption> run(Sharing sharing, BooleanSupplier shouldLead, Consumer<Supplier<WorkerHealth>> showHealth)
            throws InterruptedException {
        Optional<SourceReader.Successor> successor = Optional.empty();
        Sink sink = lane.sink();
        checkpointWriter.track(lane.identity(), () -> verifies.state().at(changeBuffer.progress()));
        // Closed in reverse: reading stops, the sink drains, and then its last acks are stored.
        try (Sink.Session session =
                        sink.open(changeBuffer, SinkThreads.of(destination.threads(), destination.memory()));
                Sharing.Seat seat = sharing.join(destinationState, changeBuffer, sources);
                var readers = new ReaderSupervisor(destination, sources, sink::newEncoder, changeBuffer, seat);
                var _ = verifies.start(destination.threads(), () -> hasSnapshotWorkAfter(changeBuffer.confirmed()))) {
            showHealth.accept(() -> health(session));
            long began = System.nanoTime();
            long lastStored = began;
            boolean snapshotHasMoved = false;
            while (shouldLead.getAsBoolean()
                    && successor.isEmpty()
                    && !changeBuffer.redelivery().isAsked()) {
                if (!isClientWaiting()) {
                    changeBuffer.storeRequests().awaitNext(TICK);
                } else if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                readers.stopIfNeeded();
                seat.review();
                // A write that another sink has asked for holds this one's state too.
                lastStored += Math.max(0, checkpointWriter.lastAttemptNanos() - lastStored);
                if (!snapshotHasMoved
                        && snapshotRows(changeBuffer.confirmed())
                                != snapshotRows(destinationState.progress().start())) {
                    snapshotHasMoved = true;
                    began = lastStored;
                }
                if (System.nanoTime() - lastStored >= checkpointNanos(lastStored - began) || isClientWaiting()) {
                    lastStored = System.nanoTime();
                    store();
                }
                successor = sources.stream()
                        .flatMap(source -> source.successor().stream())
                        .filter(found -> mayFailOver(found, session))
                        .findFirst();
            }
        } finally {
            over = true;
            store();
        }
        return successor.map(found ->
                new Interruption(verifies.state(), changeBuffer.cursorRange(), found.source(), found.server()));
    }

    /** The state to stream from next, if this task has ended because its sink asked for a redelivery. */
    Optional<DestinationState> redelivering() {
        return Optional.of(changeBuffer.redelivery())
                .filter(Redelivery::isAsked)
                .map(asked -> verifies.state()
                        .at(asked.applyTo(changeBuffer.cursorRange().progress())));
    }

    /**
     * What a consumer has not confirmed is read again from the new log, from the start of its transaction. A sink that
     * commits bookmarks would repeat changes then, so it must have read its bookmark and have nothing under way.
     */
    private boolean mayFailOver(SourceReader.Successor found, Sink.Session session) {
        if (session.isConnected() && changeBuffer.isDrained(found.source())) {
            return true;
        }
        return !changeBuffer.hasSoleConsumer()
                && System.nanoTime() - found.sinceNanos() > MAX_WAIT_FOR_CLIENTS.toNanos();
    }

    private static long snapshotRows(GroupCursor groupCursor) {
        return IntStream.range(0, groupCursor.sources().size())
                .mapToLong(source ->
                        groupCursor.cursor(source).snapshot().task().totals().rows())
                .sum();
    }

    /**
     * The time between two checkpoints. It is short when a term begins and again when the snapshot's first rows are
     * confirmed. Otherwise a worker that keeps crashing soon after its start would never store any progress.
     */
    private long checkpointNanos(long ageNanos) {
        boolean early = ageNanos / EARLY_SHARE < CHECKPOINT_NANOS
                && hasSnapshotWorkAfter(destinationState.progress().start());
        return early ? ageNanos / EARLY_SHARE : CHECKPOINT_NANOS;
    }

    private boolean hasSnapshotWorkAfter(GroupCursor cursor) {
        return IntStream.range(0, sources.size())
                .anyMatch(source -> sources.get(source).snapshotContext().hasWorkAfter(cursor.cursor(source)));
    }

    private boolean isClientWaiting() {
        return !changeBuffer.storeRequests().isEmpty() && storing.current().isEmpty();
    }

    /** The stream goes on while the store is unreachable, for as long as the lease lasts. */
    private void store() {
        if (!term.isLeading()) {
            return;
        }
        Runnable onStored = changeBuffer.storeRequests().answer();
        try {
            checkpointWriter.storeIfChanged();
            onStored.run();
            storing.clear();
        } catch (Problem | OutOfMemoryError e) {
            // A write that a stop has cut short is no fault, and the last write follows it.
            if (!Thread.currentThread().isInterrupted()) {
                storing.report(Problem.of(e));
            }
        }
    }

    private List<Checkpoint.Outcome> outcomes() {
        List<SnapshotContext> snapshots =
                sources.stream().map(SourceReader::snapshotContext).toList();
        GroupCursor confirmed = changeBuffer.confirmed();
        return verifies.state().currentOutcomes().stream()
                .map(outcome -> BackfillTracker.current(outcome, snapshots, confirmed))
                .toList();
    }

    private WorkerHealth health(Sink.Session session) {
        if (!term.isLeading()) {
            return WorkerHealth.idle(0, Optional.empty());
        }
        // A source that waits to fail over waits for the sink, whose problem is then the one to show.
        Optional<Problem> problem = sources.stream()
                .filter(source ->
                        source.successor().isEmpty() || session.problem().isEmpty())
                .flatMap(source -> source.problem().stream())
                .findFirst()
                .or(session::problem);
        List<Warnings.Warning> shown = new ArrayList<>();
        sources.forEach(source -> shown.addAll(source.warnings()));
        shown.addAll(session.warnings());
        storing.current().ifPresent(fault -> shown.add(new Warnings.Warning(fault.reason(), fault.getMessage())));
        List<WorkerHealth.SourceHealth> sourceHealth =
                sources.stream().map(SourceReader::health).toList();
        long lag = sourceHealth.stream()
                .mapToLong(WorkerHealth.SourceHealth::lagSeconds)
                .max()
                .orElse(0);
        long now = Instant.now().getEpochSecond();
        List<WorkerHealth.ConsumerHealth> consumers = changeBuffer.consumerStatuses().stream()
                .map(consumer -> new WorkerHealth.ConsumerHealth(
                        consumer.id(),
                        consumer.filter(),
                        consumer.acked(),
                        Math.max(lag, now - consumer.oldestUnconfirmedSeconds().orElse(now)),
                        session.encrypted(),
                        changeBuffer.letters(),
                        session.conflicts()))
                .toList();
        return new WorkerHealth(
                term.epoch(),
                sources.stream().allMatch(SourceReader::isConnected) && session.isConnected() && problem.isEmpty(),
                problem,
                Optional.of(new WorkerHealth.Traffic(changeBuffer.statistics(), session.clientTraffic())),
                shown,
                sourceHealth,
                consumers,
                outcomes(),
                List.of());
    }
}
