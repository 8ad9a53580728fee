package canal.worker.destination;

import canal.worker.binlog.PositionOrder;
import canal.worker.buffer.GroupCursor;
import canal.worker.buffer.Redelivery;
import canal.worker.filter.TableFilter;
import canal.worker.snapshot.SnapshotRequest;
import canal.worker.snapshot.SnapshotSettings;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How the sources meet a sink's {@link Redelivery}. */
public final class RedeliveryRules {
    private RedeliveryRules() {}

    /** Whether each source is still read in that cursor's log, and knows the definitions that held there. */
    public static boolean canReadFrom(DestinationState state, GroupCursor cursor) {
        GroupCursor start = state.progress().start();
        GroupCursor wanted = start.overriddenBy(cursor);
        return IntStream.range(0, start.sources().size()).allMatch(source -> {
            PositionOrder position = wanted.cursor(source).position().order();
            return position.timeline()
                            == start.cursor(source).position().order().timeline()
                    && state.sourceContexts().get(source).history().reachesBackTo(position);
        });
    }

    /** The requests that are due, and after them the sink's own. */
    public static SnapshotSettings withCopy(SnapshotSettings due, DestinationState state, Redelivery redelivery) {
        TableFilter captured = state.config().capture().selection().tables();
        Stream<SnapshotRequest> own = redelivery.copy().stream().map(copy -> {
            TableFilter chosen = TableFilter.of(copy.tables(), List.of());
            return new SnapshotRequest(
                    copy.name(),
                    table -> captured.accepts(table) && (copy.tables().isEmpty() || chosen.accepts(table)),
                    copy.tables().isEmpty() ? List.of(captured) : List.of(chosen, captured));
        });
        return due.only(Stream.concat(due.requests().stream(), own).toList());
    }
}
