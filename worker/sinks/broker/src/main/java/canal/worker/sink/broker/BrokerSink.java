package canal.worker.sink.broker;

import canal.worker.bytes.HeapGuard;
import canal.worker.bytes.MemoryBudget;
import canal.worker.change.Encoder;
import canal.worker.change.StreamMarks;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.RequiredTable;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.schema.TableName;
import canal.worker.sink.DeadLetters;
import canal.worker.sink.PushSink;
import canal.worker.sink.RunnerSettings;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkConnection;
import canal.worker.sink.SinkReport;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.SinkWait;
import canal.worker.sink.outbox.Outboxes;
import canal.worker.sink.route.FrameReader;
import canal.worker.sink.route.MessageFormat;
import canal.worker.sink.route.MessageFrames;
import canal.worker.sink.route.RoutingRules;
import canal.worker.sink.route.SizeLimit;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Puts any {@link MessageSink} on the runner: it routes and formats changes, and hands each batch over as messages. */
public final class BrokerSink implements PushSink {
    /** The heap is asked for room for the copies of a batch that is larger than this. */
    private static final long LARGE_BATCH_BYTES = 2 * 1024 * 1024;

    /** One out of the change buffer, and up to two in the client, whose own threads would not survive a full heap. */
    private static final long COPIES_OF_A_MESSAGE = 3;

    private static final Duration STALL = Duration.ofSeconds(5);

    private final RoutingRules routes;
    private final Outboxes outboxes;
    private final ZoneId zone;
    private final MemoryBudget memory;
    private final MessageSink broker;
    private final @Nullable LetterTopic letterTopic;
    private final Warnings warnings = new Warnings();

    /** @param zone in which a TIMESTAMP is shown */
    public BrokerSink(MessageSink broker, RoutingRules routes, ZoneId zone, MemoryBudget memory) {
        this(broker, routes, Outboxes.NONE, null, zone, memory);
    }

    public BrokerSink(
            MessageSink broker,
            RoutingRules routes,
            Outboxes outboxes,
            @Nullable LetterTopic letterTopic,
            ZoneId zone,
            MemoryBudget memory) {
        this.letterTopic = letterTopic;
        this.outboxes = outboxes;
        this.broker = broker;
        this.routes = routes;
        this.zone = zone;
        this.memory = memory;
    }

    /** Whether it can send what an encoder has made for a sink with another topic, and otherwise the same settings. */
    public boolean takesChangesOfAnyTopic() {
        return routes.settings().onlyTopic() != null;
    }

    @Override
    public Encoder newEncoder() {
        Encoder changes = routes.newEncoder(zone, memory, warnings);
        // An outbox's row is never a letter: it is usually deleted at once, and a retry could not read it again.
        return outboxes.before(
                letterTopic == null ? changes : new LetterEncoder(changes, zone),
                zone,
                new SizeLimit(routes.settings(), memory, warnings),
                warnings);
    }

    @Override
    public Set<ChangeSelection.Kind> kinds(Set<ChangeSelection.Kind> chosen) {
        return routes.settings().format().kinds(chosen);
    }

    @Override
    public StreamMarks marks() {
        return outboxes.uncountedIn(routes.settings().format().marks());
    }

    @Override
    public List<RequiredTable> requiredTables() {
        return outboxes.requiredTables();
    }

    @Override
    public RunnerSettings runnerSettings() {
        MessageSink.Batching batching = broker.batching();
        return new RunnerSettings(
                "publisher",
                RunnerSettings.Blocking.IN_SOCKETS,
                batching.batchBytes(),
                batching.batchesInFlight(),
                batching.linger(),
                RunnerSettings.Retry.SMALLER_BATCHES);
    }

    @Override
    public void warmUp() {
        broker.warmUp();
    }

    /** A missing topic is missing for every worker, so only a failure to reach the broker counts. */
    @Override
    public void probe() throws InterruptedException {
        var _ = broker.check(List.of(routes.settings().topic()));
    }

    @Override
    public void check(Map<TableName, List<String>> tables, SinkReport report) throws InterruptedException {
        BrokerCheck.check(routes, letterTopic, broker, outboxes.check(tables, report), report);
    }

    @Override
    public SinkConnection connect(SinkTerm term) throws InterruptedException {
        LetterTopic topic = letterTopic;
        if (topic == null) {
            return new PublisherConnection(broker.connect(term), routes, SinkBatch::buffers);
        }
        var letters = new DeadLetters(term, topic.limit());
        return new PublisherConnection(broker.connect(term), routes, batch -> topic.framesOf(batch, letters));
    }

    @Override
    public Optional<Problem> slowness(SinkWait waiting) {
        if (!waiting.hasLasted(STALL)) {
            return Optional.empty();
        }
        return Optional.of(new Problem(
                Reason.SINK_UNREACHABLE,
                "%s has %s for over %d seconds. Check that it runs, has room and can be reached. The stream goes on by itself."
                        .formatted(
                                broker,
                                waiting.connected() ? "confirmed nothing" : "not accepted a connection",
                                STALL.toSeconds())));
    }

    @Override
    public List<Warnings.Warning> warnings() {
        return warnings.list();
    }

    @Override
    public String toString() {
        return broker.toString();
    }

    private interface Frames {
        List<ByteBuffer> of(SinkBatch batch) throws InterruptedException;
    }

    private record PublisherConnection(Publisher publisher, RoutingRules routes, Frames frames)
            implements SinkConnection {
        @Override
        public Optional<SinkBookmark> bookmark() throws InterruptedException {
            return publisher.bookmark();
        }

        @Override
        public CompletableFuture<?> write(SinkBatch batch) throws InterruptedException {
            if (batch.length() > LARGE_BATCH_BYTES) {
                HeapGuard.require(COPIES_OF_A_MESSAGE * batch.length());
            }
            List<ByteBuffer> buffers = frames.of(batch);
            if (publisher instanceof FramePublisher direct
                    && !(routes.settings().format() instanceof MessageFormat.Packing format
                            && format.mustPack(new FrameReader(buffers)))) {
                return direct.publishFrames(
                        new FrameReader(buffers, routes.settings().onlyTopic()), batch.end());
            }
            return publisher.publish(MessageFrames.read(buffers, batch.id(), routes.settings()), batch.end());
        }

        @Override
        public void flush() throws InterruptedException {
            publisher.flush();
        }

        @Override
        public void close() {
            publisher.close();
        }
    }
}
