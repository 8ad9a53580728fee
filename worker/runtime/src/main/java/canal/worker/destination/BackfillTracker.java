package canal.worker.destination;

import canal.worker.binlog.SnapshotProgress.Totals;
import canal.worker.buffer.GroupCursor;
import canal.worker.checkpoint.Checkpoint;
import canal.worker.filter.FilterSuggestions;
import canal.worker.filter.TableFilter;
import canal.worker.mysql.QueryRunner;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.snapshot.SelectGrantCheck;
import canal.worker.snapshot.SnapshotContext;
import canal.worker.snapshot.SnapshotRequest;
import canal.worker.snapshot.SnapshotSettings;
import canal.worker.snapshot.TableListing;
import canal.worker.source.BinlogSource;
import canal.worker.source.SourceConnection;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Tracks backfill operations. The checkpoint records that one was accepted, and each source's cursor records how far
 * its snapshot has come.
 */
public final class BackfillTracker {
    private BackfillTracker() {}

    /**
     * The snapshot requests for a source, in the order in which they were accepted. A cursor forgets finished requests
     * that have left the spec, except its last one. A request that comes back is therefore known to be finished if it
     * was accepted before that one.
     */
    public static SnapshotSettings dueAt(DestinationState destinationState, int source, SnapshotSettings asked) {
        List<String> accepted = destinationState.outcomes().stream()
                .filter(outcome -> outcome.result() != Checkpoint.Result.REFUSED)
                .map(Checkpoint.Outcome::operation)
                .toList();
        List<String> finished = destinationState.progress().start().cursor(source).snapshot().finished().stream()
                .map(Totals::request)
                .toList();
        int last = finished.stream().mapToInt(accepted::indexOf).max().orElse(-1);
        return asked.only(asked.requests().stream()
                .filter(request -> request.name().equals(SnapshotRequest.INITIAL)
                        || finished.contains(request.name())
                        || accepted.indexOf(request.name()) > last)
                .map(request -> DeadLetterRetry.narrowed(
                        request, destinationState.progress().letters()))
                .sorted(Comparator.comparingInt(request -> accepted.indexOf(request.name())))
                .toList());
    }

    /** The outcome as it is now: a backfill is done once no source has any of it left. */
    public static Checkpoint.Outcome current(
            Checkpoint.Outcome stored, List<SnapshotContext> sources, GroupCursor confirmed) {
        if (stored.result() != Checkpoint.Result.RUNNING || stored.verify() != null) {
            return stored;
        }
        var totalsBySource = new ArrayList<Totals>();
        for (int source = 0; source < sources.size(); source++) {
            Optional<Totals> totals = confirmed.cursor(source).snapshot().finished().stream()
                    .filter(each -> each.request().equals(stored.operation()))
                    .findFirst();
            if (totals.isEmpty() && sources.get(source).isAskedFor(stored.operation())) {
                return stored;
            }
            totals.ifPresent(totalsBySource::add);
        }
        if (!totalsBySource.isEmpty()
                && totalsBySource.stream()
                        .allMatch(totals ->
                                totals.tables() == 0 && totals.refused().isEmpty())) {
            return new Checkpoint.Outcome(
                    stored.operation(),
                    Checkpoint.Result.REFUSED,
                    "No captured table matched when its turn came. Check its patterns, and give it a new name.");
        }
        String message = totalsBySource.isEmpty()
                ? "It had ended before it came back into the spec."
                : "Copied %s of %s."
                        .formatted(
                                counted(
                                        totalsBySource.stream()
                                                .mapToLong(Totals::rows)
                                                .sum(),
                                        "row"),
                                counted(
                                        totalsBySource.stream()
                                                .mapToLong(Totals::tables)
                                                .sum(),
                                        "table"));
        return new Checkpoint.Outcome(stored.operation(), Checkpoint.Result.DONE, message);
    }

    /**
     * Checks the grants for an initial snapshot before the first start. A destination that started with only part of
     * the schema visible would stop at the first change to the rest.
     */
    public static void requireGrants(DestinationConfig config, SnapshotSettings asked) {
        for (SnapshotRequest request : asked.requests()) {
            if (request.name().equals(SnapshotRequest.INITIAL)) {
                config.sources()
                        .forEach(source -> ask(source, source.servers().getFirst(), server -> {
                            new SelectGrantCheck(server).require(request);
                            return true;
                        }));
            }
        }
    }

    /** The captured tables of all sources, each at its reader's position. */
    public static List<TableName> capturedBy(DestinationState destinationState) {
        return destinationState.sourceContexts().stream()
                .flatMap(sourceContext -> sourceContext.history().current().tableNames().stream())
                .filter(destinationState.config().capture().selection().tables()::accepts)
                .toList();
    }

    /** Why the backfill would not read the tables that it names, or empty if it would. */
    public static Optional<String> objection(
            Operation.Backfill backfill, TableFilter captured, List<TableName> tables) {
        for (String pattern : backfill.tables()) {
            TableFilter filter = TableFilter.of(List.of(pattern), List.of());
            if (!filter.acceptsAny(tables)) {
                return Optional.of(FilterSuggestions.explain("backfill.tables", pattern, tables));
            }
        }
        List<TableName> matched = tables.stream()
                .filter(TableFilter.of(backfill.tables(), List.of())::accepts)
                .toList();
        return captured.acceptsAny(matched)
                ? Optional.empty()
                : Optional.of("Only captured tables are copied, and spec.tables leaves out %s. Widen it."
                        .formatted(FilterSuggestions.named(matched)));
    }

    /** Asks the servers, since the schema history may not have come to a new table yet. Throws to refuse it. */
    static String accept(Operation.Backfill backfill, DestinationState destinationState) {
        List<TableName> tables = destinationState.sourceContexts().stream()
                .flatMap(sourceContext ->
                        ask(sourceContext.config(), sourceContext.server(), TableListing::namesAt).stream())
                .toList();
        objection(backfill, destinationState.config().capture().selection().tables(), tables)
                .ifPresent(why -> {
                    throw new Problem(Reason.INVALID_SPEC, why);
                });
        return "Its progress is in status.sources, under snapshot.";
    }

    private static <T> T ask(SourceConfig source, BinlogSource preferred, Function<QueryRunner, T> question) {
        return source.askAny(preferred, server -> {
            try (SourceConnection connection = server.connect()) {
                return question.apply(connection);
            }
        });
    }

    private static String counted(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
