package canal.worker.destination;

import canal.worker.checkpoint.Checkpoint;
import canal.worker.checkpoint.VerifyProgress;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Threads;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out the verify operations that are running, one after another, on a thread of its own beside the stream. Their
 * progress is part of their outcomes, and so of the checkpoint.
 */
public final class VerifyRunner implements AutoCloseable {
    static final String RUNNING = "Its progress is under verify.";

    private static final Logger LOG = LoggerFactory.getLogger(VerifyRunner.class);
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration RETRY = Duration.ofSeconds(5);
    private static final Duration MAX_WAIT_FOR_END = Duration.ofMillis(200);

    private final DestinationState state;
    private final Map<String, Checkpoint.Outcome> newer = new ConcurrentHashMap<>();
    private @Nullable Thread thread;

    public VerifyRunner(DestinationState state) {
        this.state = state;
    }

    /** @param copying whether a snapshot has rows left, which would all count as missing */
    public VerifyRunner start(ThreadFactory threads, BooleanSupplier copying) {
        if (running().findAny().isPresent()) {
            thread = Threads.start(threads, "verify", () -> run(copying));
        }
        return this;
    }

    /** The state with each outcome as it is now. */
    public DestinationState state() {
        return newer.isEmpty()
                ? state
                : state.withOutcomes(state.outcomes().stream()
                        .map(stored -> newer.getOrDefault(stored.operation(), stored))
                        .toList());
    }

    /** A handover does not wait for a query. A repair is as safe beside the next leader as beside this one. */
    @Override
    public void close() {
        if (thread != null) {
            thread.interrupt();
            Uninterruptibles.joinUninterruptibly(thread, MAX_WAIT_FOR_END);
        }
    }

    private Stream<Operation.Verify> running() {
        return state.config().operations().stream()
                .flatMap(operation -> operation instanceof Operation.Verify verify ? Stream.of(verify) : Stream.empty())
                .filter(verify -> outcomeOf(verify)
                        .filter(known -> known.result() == Checkpoint.Result.RUNNING)
                        .isPresent());
    }

    private void run(BooleanSupplier copying) {
        try {
            for (Operation.Verify verify : running().toList()) {
                while (copying.getAsBoolean()) {
                    show(verify, Checkpoint.Result.RUNNING, "It waits for the snapshot to end.");
                    Thread.sleep(POLL);
                }
                while (!attempt(verify)) {
                    Thread.sleep(RETRY);
                }
            }
        } catch (InterruptedException _) {
            // The next leader goes on.
        }
    }

    /** Returns whether it has ended. */
    private boolean attempt(Operation.Verify verify) throws InterruptedException {
        try {
            String result = verify.verifier()
                    .run(
                            state,
                            progressOf(verify),
                            progress -> newer.put(
                                    verify.name(),
                                    new Checkpoint.Outcome(
                                            verify.name(), Checkpoint.Result.RUNNING, RUNNING, progress)));
            show(verify, Checkpoint.Result.DONE, result);
            return true;
        } catch (RuntimeException | Error e) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            Problem problem = Problem.of(e);
            if (problem.reason() == Reason.FILTER_MATCHES_NOTHING) {
                // With no progress, it leaves the result to the other sinks.
                newer.put(
                        verify.name(),
                        new Checkpoint.Outcome(verify.name(), Checkpoint.Result.REFUSED, problem.getMessage()));
                return true;
            }
            boolean refused = (problem.reason() == Reason.INVALID_SPEC || problem.reason() == Reason.GRANT_MISSING)
                    && progressOf(verify).tables() == 0;
            show(
                    verify,
                    refused ? Checkpoint.Result.REFUSED : Checkpoint.Result.RUNNING,
                    (refused ? "" : "It waits: ") + problem.getMessage());
            return refused;
        }
    }

    private void show(Operation.Verify verify, Checkpoint.Result result, String message) {
        var next = new Checkpoint.Outcome(verify.name(), result, OperationRunner.cut(message), progressOf(verify));
        if (!next.equals(newer.put(verify.name(), next))) {
            LOG.info("Operation {}: {}. {}", verify.name(), result.name().toLowerCase(Locale.ROOT), message);
        }
    }

    private VerifyProgress progressOf(Operation.Verify verify) {
        return outcomeOf(verify).map(Checkpoint.Outcome::verify).orElse(VerifyProgress.NONE);
    }

    private Optional<Checkpoint.Outcome> outcomeOf(Operation operation) {
        return state().outcomes().stream()
                .filter(outcome -> outcome.operation().equals(operation.name()))
                .findFirst();
    }
}
