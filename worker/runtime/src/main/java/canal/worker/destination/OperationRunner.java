package canal.worker.destination;

import static java.util.stream.Collectors.toSet;

import canal.worker.binlog.BinlogPosition;
import canal.worker.buffer.ConsumerProgress;
import canal.worker.buffer.GroupCursor;
import canal.worker.checkpoint.Checkpoint;
import canal.worker.checkpoint.VerifyProgress;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.source.PositionResolver;
import canal.worker.source.StartPosition;
import canal.worker.transaction.Transaction;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out each operation of the spec that has no outcome yet. A refusal is final, so that an operation cannot take
 * effect unexpectedly days later. An unreachable server causes no refusal: the start of the term fails, and is retried.
 */
final class OperationRunner {
    private static final Logger LOG = LoggerFactory.getLogger(OperationRunner.class);

    /** An outcome is kept after its operation has left the spec, so that a reverted spec does not run it again. */
    private static final int MAX_REMEMBERED = 256;

    private static final int MAX_MESSAGE = 1000;

    private final Set<String> droppedSources;
    private DestinationState destinationState;

    private OperationRunner(DestinationState destinationState, Set<String> droppedSources) {
        this.destinationState = destinationState;
        this.droppedSources = droppedSources;
    }

    static DestinationState carryOut(DestinationState destinationState, Set<String> droppedSources) {
        var operations = new OperationRunner(destinationState, droppedSources);
        pending(destinationState.config(), destinationState.outcomes()).forEach(operations::carryOut);
        return operations.destinationState;
    }

    static DestinationState ignoreAll(DestinationState destinationState) {
        var operations = new OperationRunner(destinationState, Set.of());
        for (Operation operation : destinationState.config().operations()) {
            if (operation instanceof Operation.Backfill
                    || (operation instanceof Operation.Verify verify && !verify.repair())) {
                // These name no position and remove nothing, so they are valid at a first start too.
                operations.carryOut(operation);
                continue;
            }
            operations.record(
                    operation,
                    Checkpoint.Result.IGNORED,
                    "It was in the spec at the first start. To have it carried out, give it a new name.");
        }
        return operations.destinationState;
    }

    /** The checkpoint's sources that the spec no longer has. Throws unless the user has asked to drop each. */
    static Set<String> sourcesToDrop(DestinationConfig config, Checkpoint checkpoint) {
        var gone = new TreeSet<>(checkpoint.sources().keySet());
        config.sources().forEach(source -> gone.remove(source.name()));
        List<Operation> pending = pending(config, checkpoint.operations());
        for (String name : gone) {
            if (pending.stream()
                    .noneMatch(each -> each instanceof Operation.DropSource drop
                            && drop.source().equals(name))) {
                throw new Problem(
                        Reason.INVALID_SPEC,
                        "The checkpoint holds the cursor of a source named %s, which the spec does not have. Give it its old name back, or add dropSource to spec.operations to forget it."
                                .formatted(name));
            }
        }
        return gone;
    }

    private static List<Operation> pending(DestinationConfig config, List<Checkpoint.Outcome> outcomes) {
        Set<String> done = outcomes.stream().map(Checkpoint.Outcome::operation).collect(toSet());
        return config.operations().stream()
                .filter(operation -> !done.contains(operation.name()))
                .toList();
    }

    private void carryOut(Operation operation) {
        DestinationState before = destinationState;
        try {
            String done = switch (operation) {
                case Operation.Backfill backfill -> BackfillTracker.accept(backfill, destinationState);
                case Operation.RetryDeadLetters retry -> retry(retry);
                case Operation.Verify _ -> VerifyRunner.RUNNING;
                case Operation.Unclear unclear -> throw refusal(unclear.remedy());
                case Operation.MoveCursor move -> move(move);
                case Operation.SkipTransaction skip -> skip(skip);
                case Operation.DropSubscriber drop -> dropSubscriber(drop.id());
                case Operation.DropSource drop -> dropSource(drop.source());
            };
            record(
                    operation,
                    operation instanceof Operation.Backfill
                                    || operation instanceof Operation.RetryDeadLetters
                                    || operation instanceof Operation.Verify
                            ? Checkpoint.Result.RUNNING
                            : Checkpoint.Result.DONE,
                    done);
        } catch (Problem problem) {
            if (!isRefusal(problem.reason())) {
                throw new Problem(
                        problem.reason(),
                        "Operation %s waits: %s".formatted(operation.name(), problem.getMessage()),
                        problem);
            }
            destinationState = before;
            record(operation, Checkpoint.Result.REFUSED, problem.getMessage());
        }
    }

    private static boolean isRefusal(Reason reason) {
        return reason.isAboutAnEvent()
                || EnumSet.of(Reason.INVALID_SPEC, Reason.START_NOT_FOUND, Reason.BINLOG_PURGED, Reason.SOURCE_CHANGED)
                        .contains(reason);
    }

    private String retry(Operation.RetryDeadLetters retry) {
        ConsumerProgress progress = destinationState.progress();
        destinationState = destinationState.at(progress.with(DeadLetterRetry.accept(retry, progress.letters())));
        return "Its progress is in status.sources, under snapshot.";
    }

    private String move(Operation.MoveCursor move) {
        boolean meansOneLog =
                move.to() instanceof StartPosition.Offset || move.to() instanceof StartPosition.AfterGtids;
        GroupCursor from = destinationState.progress().start();
        for (int source : sourcesNamed(move.source(), meansOneLog)) {
            destinationState = new CursorMove(destinationState, source).to(move.to());
        }
        return "Moved the cursor from %s to %s."
                .formatted(from, destinationState.progress().start());
    }

    private String skip(Operation.SkipTransaction skip) {
        int source = sourcesNamed(skip.source(), true).getFirst();
        SourceContext sourceContext = destinationState.sourceContexts().get(source);
        BinlogPosition cursor =
                destinationState.progress().start().cursor(source).position();
        Transaction found = new PositionResolver(sourceContext.server()).transactionAt(skip.at(), cursor.file());
        // The rows of an XA transaction are delivered at its commit, which may still lie ahead.
        if (found.start().order().compareTo(cursor.order()) < 0
                && !(found.ending() instanceof Transaction.Ending.XaPrepare)) {
            throw refusal(
                    "The transaction at %s lies before the cursor, %s. Copy the place from the message of the stop."
                            .formatted(found.start(), cursor));
        }
        destinationState = destinationState.with(
                source, sourceContext.skipping(List.of(found.start().toString())));
        return "Skipped the transaction from %s to %s.".formatted(found.start(), found.end());
    }

    private String dropSubscriber(String id) {
        List<ConsumerProgress.Subscriber> clients = destinationState.progress().subscribers();
        ConsumerProgress.Subscriber client = clients.stream()
                .filter(each -> each.id().equals(id))
                .findFirst()
                .orElseThrow(() -> refusal("There is no client %s. The ids are %s."
                        .formatted(
                                id,
                                clients.stream()
                                        .map(ConsumerProgress.Subscriber::id)
                                        .toList())));
        destinationState = destinationState.at(destinationState.progress().without(id));
        return "Dropped client %s, which stood at %s.".formatted(id, client.acked());
    }

    private String dropSource(String name) {
        if (!droppedSources.contains(name)) {
            throw refusal(
                    "There is no source %s to drop. Remove it from spec.sources in the same change.".formatted(name));
        }
        return "Dropped the cursor of source %s.".formatted(name);
    }

    private List<Integer> sourcesNamed(@Nullable String name, boolean onlyOne) {
        List<String> names = destinationState.progress().start().sources();
        if (name == null && (names.size() == 1 || !onlyOne)) {
            return IntStream.range(0, names.size()).boxed().toList();
        }
        if (name == null || !names.contains(name)) {
            throw refusal("Set source to one of %s.".formatted(names));
        }
        return List.of(names.indexOf(name));
    }

    private void record(Operation operation, Checkpoint.Result result, String message) {
        LOG.info("Operation {}: {}. {}", operation.name(), result.name().toLowerCase(Locale.ROOT), message);
        var outcomes = new ArrayList<>(destinationState.outcomes());
        if (outcomes.size() >= MAX_REMEMBERED) {
            outcomes.stream()
                    .filter(old -> !destinationState.isInTheSpec(old))
                    .findFirst()
                    .ifPresent(outcomes::remove);
        }
        outcomes.add(new Checkpoint.Outcome(
                operation.name(),
                result,
                cut(message),
                operation instanceof Operation.Verify && result == Checkpoint.Result.RUNNING
                        ? VerifyProgress.NONE
                        : null));
        destinationState = destinationState.withOutcomes(outcomes);
    }

    static String cut(String message) {
        return message.substring(0, Math.min(message.length(), MAX_MESSAGE));
    }

    private static Problem refusal(String why) {
        return new Problem(Reason.INVALID_SPEC, why);
    }
}
