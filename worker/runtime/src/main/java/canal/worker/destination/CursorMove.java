package canal.worker.destination;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.capture.BinlogStreamReader;
import canal.worker.capture.ChangeReceiver;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.SchemaHistory;
import canal.worker.schema.TableName;
import canal.worker.source.BinlogSource;
import canal.worker.source.HistoricalSchemaResolver;
import canal.worker.source.PositionResolver;
import canal.worker.source.StartPosition;
import canal.worker.source.StartingPoint;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Moves all consumers of one source to another position. The binlog gets a new timeline number, even if it is the same
 * binlog, so that no bookmark or late ack from before the move can undo it.
 */
final class CursorMove {
    private final DestinationState destinationState;
    private final int source;
    private final SourceContext sourceContext;
    private final BinlogPosition from;
    private final Predicate<TableName> captured;

    CursorMove(DestinationState destinationState, int source) {
        this.destinationState = destinationState;
        this.source = source;
        this.sourceContext = destinationState.sourceContexts().get(source);
        this.from = destinationState.progress().start().cursor(source).position();
        this.captured = destinationState.config().capture().selection().tables()::accepts;
    }

    DestinationState to(StartPosition target) {
        return sourceContext.config().askAny(sourceContext.server(), server -> {
            boolean sameLog = server.holds(from);
            Supplier<PositionResolver.Found> search = () -> sameLog
                    ? new PositionResolver(server).find(target, from.file().renumbered(destinationState.timelines()))
                    : new PositionResolver(server).find(target, destinationState.timelines());
            // Nobody who asks for the end wants to wait while all before it is read.
            if (sameLog && !(target instanceof StartPosition.Latest)) {
                PositionResolver.Found found = search.get();
                return moved(
                        found,
                        keepingHistory(server, found)
                                .orElseGet(() -> withSchemaFromServer(
                                        server,
                                        new StartingPoint(
                                                found, new HistoricalSchemaResolver(server, found.position())),
                                        sourceContext.skipped())));
            }
            var point = StartingPoint.find(server, target, search, captured);
            return moved(
                    point.found(), withSchemaFromServer(server, point, sameLog ? sourceContext.skipped() : List.of()));
        });
    }

    private DestinationState moved(PositionResolver.Found found, SourceContext moved) {
        Cursor cursor = destinationState.progress().start().cursor(source).continuedAt(found.position());
        return destinationState.moved(source, moved.after(sourceContext.lastFailover()), cursor, _ -> cursor);
    }

    /** Empty if the history cannot be made to reach the position. */
    private Optional<SourceContext> keepingHistory(BinlogSource server, PositionResolver.Found found) {
        BinlogPosition to = found.position();
        SchemaHistory history = sourceContext.history().renumbered(destinationState.timelines());
        BinlogPosition renumbered = from.movedTo(from.file().renumbered(destinationState.timelines()), from.offset());
        var moved = new SourceContext(
                sourceContext.config(),
                server,
                history,
                sourceContext.retention(),
                found.leftOut(),
                sourceContext.skipped(),
                null);
        if (!history.reachesBackTo(to.order())) {
            return Optional.empty();
        }
        try {
            if (renumbered.order().compareTo(to.order()) < 0) {
                dryRun(moved, renumbered).followDdlUntil(to.order());
            }
            return Optional.of(moved);
        } catch (Problem problem) {
            if (problem.reason().isAboutAnEvent()) {
                return Optional.empty();
            }
            throw problem;
        }
    }

    /**
     * Works the schema out backwards from the server's current tables. Refuses the move unless that gives a definition
     * for every row after the new position.
     */
    private SourceContext withSchemaFromServer(BinlogSource server, StartingPoint point, List<String> skipped) {
        PositionResolver.Found found = point.found();
        BinlogPosition to = found.position();
        HistoricalSchemaResolver historicalSchema = point.schema();
        SchemaCatalog catalog = historicalSchema
                .startingCatalog(captured)
                .succeeding(sourceContext.history().catalogAt(from.order()));
        try {
            historicalSchema
                    .lastStatement()
                    .ifPresent(last -> dryRun(
                                    SourceContext.begin(sourceContext.config(), server, found, catalog)
                                            .skipping(skipped),
                                    to)
                            .runUntil(last));
        } catch (Problem problem) {
            if (problem.reason() != Reason.SCHEMA_UNKNOWN && problem.reason() != Reason.SCHEMA_MISMATCH) {
                throw problem;
            }
            throw new Problem(
                    problem.reason(),
                    "The schema history does not reach %s, and rows after it could be mislabelled. %s"
                            .formatted(to, problem.getMessage()));
        }
        return SourceContext.begin(sourceContext.config(), server, found, catalog)
                .skipping(skipped);
    }

    private BinlogStreamReader dryRun(SourceContext moved, BinlogPosition start) {
        return new BinlogStreamReader(
                moved.input(),
                destinationState.config().capture(),
                Cursor.at(start),
                ChangeReceiver.NONE,
                new Warnings(),
                BinlogStreamReader.Observer.NONE);
    }
}
