package canal.worker.destination;

import canal.worker.binlog.Cursor;
import canal.worker.binlog.PositionOrder;
import canal.worker.buffer.ConsumerProgress;
import canal.worker.buffer.GroupCursor;
import canal.worker.capture.CascadeGraph;
import canal.worker.checkpoint.Checkpoint;
import canal.worker.schema.TableName;
import canal.worker.source.PositionResolver;
import canal.worker.source.StartingPoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * A loaded checkpoint, matched with the spec: each source in the spec's order, with its server, schema history and
 * cursors.
 *
 * @param timelines the timeline number that the next binlog will get
 * @param amended whether it differs from what is stored in more than its progress
 */
public record DestinationState(
        DestinationConfig config,
        List<SourceContext> sourceContexts,
        ConsumerProgress progress,
        int timelines,
        List<Checkpoint.Outcome> outcomes,
        boolean amended) {

    /**
     * The state for a first start. Operations that are already in the spec are ignored, except backfills, because they
     * were written for an earlier destination of this name.
     */
    public static DestinationState begin(DestinationConfig config) {
        var blank = new ConsumerProgress(UUID.randomUUID().toString(), GroupCursor.of(Map.of()), List.of());
        DestinationState destinationState =
                arrange(config, new Checkpoint(Map.of(), blank, 0, List.of()), _ -> new byte[0]);
        return OperationRunner.ignoreAll(destinationState);
    }

    /**
     * Loads a checkpoint, finds the start of each source that it does not have yet, and carries out the new operations.
     */
    public static DestinationState resume(
            DestinationConfig config, Checkpoint checkpoint, Function<String, byte[]> chunks) {
        Set<String> dropped = OperationRunner.sourcesToDrop(config, checkpoint);
        return OperationRunner.carryOut(arrange(config, checkpoint, chunks), dropped);
    }

    private static DestinationState arrange(
            DestinationConfig config, Checkpoint checkpoint, Function<String, byte[]> chunks) {
        var sourceContexts = new ArrayList<SourceContext>();
        var starts = new LinkedHashMap<String, Cursor>();
        boolean anyNew = false;
        for (SourceConfig source : config.sources()) {
            Checkpoint.SourceState state = checkpoint.sources().get(source.name());
            if (state != null) {
                sourceContexts.add(SourceContext.restore(source, state, chunks));
                starts.put(
                        source.name(),
                        checkpoint.progress().start().cursor(source.name()).orElseThrow());
                continue;
            }
            anyNew = true;
            Predicate<TableName> captured = config.capture().selection().tables()::accepts;
            sourceContexts.add(source.askAny(
                    source.servers().getFirst(),
                    server -> server.savingConnections(() -> {
                        var point = StartingPoint.find(
                                server,
                                source.start(),
                                () -> new PositionResolver(server).find(source.start(), checkpoint.timelines()),
                                captured);
                        CascadeGraph.refusal(
                                        point.schema().present(),
                                        config.capture().selection())
                                .ifPresent(refusal -> {
                                    throw refusal;
                                });
                        starts.put(source.name(), Cursor.at(point.found().position()));
                        return SourceContext.begin(
                                source, server, point.found(), point.schema().firstCatalog(captured));
                    })));
        }
        return new DestinationState(
                config,
                List.copyOf(sourceContexts),
                checkpoint.progress().forSources(GroupCursor.of(starts)),
                checkpoint.timelines() + (anyNew ? 1 : 0),
                checkpoint.operations(),
                anyNew);
    }

    /**
     * Stores what is new in the schema histories, and returns the checkpoint that refers to them. The histories are
     * ahead of the consumers' progress, so they cover it.
     *
     * @param put stores a chunk and names it
     */
    public Checkpoint persist(Function<byte[], String> put) {
        var states = new HashMap<String, Checkpoint.SourceState>();
        GroupCursor oldest = progress.oldest();
        for (int i = 0; i < sourceContexts.size(); i++) {
            SourceContext sourceContext = sourceContexts.get(i);
            PositionOrder wanted = sourceContext
                    .retention()
                    .keptFrom(progress.start().cursor(i).position(), config.rewindPeriod());
            states.put(
                    sourceContext.config().name(),
                    new Checkpoint.SourceState(
                            sourceContext.server().address(),
                            sourceContext.leftOut(),
                            sourceContext.skipped(),
                            sourceContext
                                    .history()
                                    .persist(oldest.cursor(i).position().order(), wanted, put),
                            sourceContext.retention().milestones(),
                            sourceContext.lastFailover()));
        }
        return new Checkpoint(states, progress, timelines, outcomes);
    }

    /** The outcomes of the operations that the spec still holds. */
    public List<Checkpoint.Outcome> currentOutcomes() {
        return outcomes.stream().filter(this::isInTheSpec).toList();
    }

    public DestinationState at(ConsumerProgress reached) {
        return new DestinationState(config, sourceContexts, reached, timelines, outcomes, amended);
    }

    boolean isInTheSpec(Checkpoint.Outcome outcome) {
        return config.operations().stream()
                .anyMatch(operation -> operation.name().equals(outcome.operation()));
    }

    DestinationState with(int source, SourceContext sourceContext) {
        var changed = new ArrayList<>(sourceContexts);
        changed.set(source, sourceContext);
        return new DestinationState(config, List.copyOf(changed), progress, timelines, outcomes, true);
    }

    /** With that source moved to a binlog that takes the next timeline number. */
    DestinationState moved(int source, SourceContext sourceContext, Cursor start, UnaryOperator<Cursor> clientCursors) {
        ConsumerProgress moved = progress.moved(source, start, clientCursors);
        return new DestinationState(
                config, with(source, sourceContext).sourceContexts, moved, timelines + 1, outcomes, true);
    }

    DestinationState withOutcomes(List<Checkpoint.Outcome> all) {
        return new DestinationState(config, sourceContexts, progress, timelines, List.copyOf(all), true);
    }
}
