package canal.worker.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import canal.testbed.MysqlServer;
import canal.testbed.Scratch;
import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.Subscription;
import canal.worker.change.Encoder;
import canal.worker.config.DestinationFactory;
import canal.worker.config.Resources;
import canal.worker.format.FlatJsonEncoder;
import canal.worker.manifest.Manifest;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Threads;
import canal.worker.sink.Sink;
import canal.worker.sink.SinkRequirements;
import canal.worker.sink.SinkThreads;
import canal.worker.state.Election;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A worker in this process, with short timeouts. The test is its consumer. */
final class LocalWorker implements AutoCloseable {
    private static final Timeouts SHORT = new Timeouts(
            Duration.ofMillis(300),
            Duration.ofMillis(30),
            Duration.ofSeconds(2),
            Duration.ofMillis(100),
            Duration.ofSeconds(1));
    private static final Pattern ID = Pattern.compile("\\{\"id\":\"(\\d+)\"");

    private final Election election;
    private final Worker worker;
    private final Thread thread;

    private volatile @Nullable Subscription subscription;
    private volatile @Nullable Problem sinkProblem;
    private volatile boolean sinkReachable = true;

    /** @param spec members of a YAML flow mapping, without the sink */
    LocalWorker(String spec, Election election) {
        this(spec, election, Resources.wholeProcess());
    }

    LocalWorker(String spec, Election election, Resources resources) {
        this.election = election;
        this.worker = new Worker(destination(spec, resources, SHORT), election, new TestSink());
        this.thread = Thread.ofPlatform().daemon().start(() -> {
            try {
                worker.run();
            } catch (InterruptedException _) {
                // Closed.
            }
        });
    }

    /** One source of a spec, with more members if any. */
    static String source(int port, String more) {
        return "{host: 127.0.0.1, port: %d, username: %s, passwordSecretRef: {name: mysql, key: password}, %s}"
                .formatted(port, MysqlServer.CAPTURE_USER, more);
    }

    WorkerHealth health() {
        return worker.health();
    }

    WorkerHealth awaitHealth(Predicate<WorkerHealth> condition) {
        return await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(20))
                .until(this::health, condition);
    }

    Problem awaitProblem(Reason reason) {
        return awaitHealth(health -> health.problem().map(Problem::reason).equals(Optional.of(reason)))
                .problem()
                .orElseThrow();
    }

    /** @param reachable whether a probe of the sink succeeds all the same */
    void breakSink(boolean reachable) {
        sinkReachable = reachable;
        sinkProblem = new Problem(Reason.SINK_UNREACHABLE, "The sink confirms nothing.");
    }

    /** Takes and confirms one batch, if there is one, and returns the ids of its rows. */
    List<Integer> consume() {
        var ids = new ArrayList<Integer>();
        subscription.take(new Subscription.Shape(4 << 20, false)).ifPresent(batch -> {
            batch.buffers()
                    .forEach(bytes -> ID.matcher(UTF_8.decode(bytes))
                            .results()
                            .forEach(id -> ids.add(Integer.valueOf(id.group(1)))));
            subscription.ack(batch.id());
        });
        return ids;
    }

    /** Consumes until that id has come. */
    List<Integer> consumeThrough(int id) {
        var ids = new ArrayList<Integer>();
        await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(5)).until(() -> {
            ids.addAll(consume());
            return ids.contains(id);
        });
        return ids;
    }

    @Override
    public void close() {
        Threads.stop(thread);
        election.close();
    }

    static Destination destination(String spec, Resources resources, Timeouts timeouts) {
        try (var folder = new Scratch("manifest")) {
            Destination real = DestinationFactory.of(
                    Manifest.read(folder.write("manifest.yaml", """
                    {apiVersion: v1, kind: Secret, metadata: {name: mysql}, stringData: {password: %s}}
                    ---
                    {apiVersion: canal-operator.io/v1alpha1, kind: CanalDestination, metadata: {name: orders},
                     spec: {sink: {stdout: {}}, %s}}
                    """.formatted(MysqlServer.CAPTURE_PASSWORD, spec))),
                    resources,
                    SinkRequirements.NONE);
            return new Destination(
                    real.config(),
                    real.snapshot(),
                    real.byCommitTime(),
                    real.memory(),
                    real.bufferBytes(),
                    1,
                    real.threads(),
                    timeouts);
        }
    }

    private final class TestSink implements Sink {
        @Override
        public Encoder newEncoder() {
            return new FlatJsonEncoder(ZoneOffset.UTC);
        }

        @Override
        public void probe() {
            if (!sinkReachable) {
                throw sinkProblem;
            }
        }

        @Override
        public Session open(ChangeBuffer changeBuffer, SinkThreads threads) {
            subscription = changeBuffer.soleConsumer();
            // Reading starts once a sole consumer has asked.
            var _ = subscription.take(new Subscription.Shape(1, false));
            return new Session() {
                @Override
                public Optional<Problem> problem() {
                    return Optional.ofNullable(sinkProblem);
                }

                @Override
                public void close() {}
            };
        }

        @Override
        public void close() {}
    }
}
