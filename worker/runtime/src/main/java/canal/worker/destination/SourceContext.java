package canal.worker.destination;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.binlog.GtidSet;
import canal.worker.capture.BinlogStreamReader;
import canal.worker.checkpoint.Checkpoint;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.SchemaHistory;
import canal.worker.source.BinlogSource;
import canal.worker.source.PositionResolver;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One source, with the server and the log in which it is being read.
 *
 * @param leftOut transactions that must not be delivered, wherever they are in the binlog
 * @param skipped the start of each transaction that the user has skipped
 */
public record SourceContext(
        SourceConfig config,
        BinlogSource server,
        SchemaHistory history,
        SchemaHistoryRetention retention,
        GtidSet leftOut,
        List<String> skipped,
        Checkpoint.@Nullable Failover lastFailover) {

    private static final int MAX_SKIPPED = 256;

    static SourceContext restore(SourceConfig config, Checkpoint.SourceState state, Function<String, byte[]> chunks) {
        return new SourceContext(
                config,
                config.serverAt(state.address()),
                SchemaHistory.restore(state.schemaChunks(), chunks),
                new SchemaHistoryRetention(state.milestones()),
                state.leftOut(),
                state.skipped(),
                state.lastFailover());
    }

    /** With a new schema history, for a position that does not continue from anything that was read before. */
    static SourceContext begin(
            SourceConfig config, BinlogSource server, PositionResolver.Found at, SchemaCatalog catalog) {
        var history = SchemaHistory.first(catalog, at.position().order());
        return new SourceContext(
                config, server, history, new SchemaHistoryRetention(List.of()), at.leftOut(), List.of(), null);
    }

    public BinlogStreamReader.Input input() {
        return new BinlogStreamReader.Input(server, history, leftOut, Set.copyOf(skipped));
    }

    /**
     * Checks that the binlog reaches a consumer's cursor. A consumer that is ahead of the reader gets none of the
     * changes in between. That is right only if it received them from this same binlog, which is not so after a server
     * or a checkpoint was restored.
     */
    public void requireLogToReach(Cursor reader, Cursor consumer) {
        BinlogPosition position = consumer.position();
        if (position.order().timeline() > reader.position().order().timeline()) {
            throw new Problem(
                    Reason.STATE_DAMAGED,
                    "The sink's bookmark, at %s, is from after a failover or a moved cursor of which the checkpoint knows nothing. Restore a newer checkpoint, or remove the bookmark, which repeats changes."
                            .formatted(position));
        }
        try {
            if (position.order().compareTo(reader.position().order()) > 0) {
                server.survey(position).close();
            }
        } catch (Problem problem) {
            // The reader's own file is then purged too, and it finds out whether anything was lost.
            if (problem.reason() != Reason.BINLOG_PURGED) {
                throw problem;
            }
        }
    }

    /** Whether a reader of the other would pass on the same transactions as one of this, from that position on. */
    public boolean deliversTheSameAs(SourceContext other, BinlogPosition from) {
        return server.address().equals(other.server.address())
                && skipped.equals(other.skipped)
                && (leftOut.toString().equals(other.leftOut.toString())
                        || (from.gtids().containsAll(leftOut) && from.gtids().containsAll(other.leftOut)));
    }

    SourceContext at(BinlogSource otherAddress) {
        return new SourceContext(config, otherAddress, history, retention, leftOut, skipped, lastFailover);
    }

    SourceContext skipping(List<String> positions) {
        List<String> all =
                Stream.concat(skipped.stream(), positions.stream()).distinct().toList();
        List<String> newest = all.subList(Math.max(0, all.size() - MAX_SKIPPED), all.size());
        return new SourceContext(config, server, history, retention, leftOut, newest, lastFailover);
    }

    SourceContext after(Checkpoint.@Nullable Failover failover) {
        return new SourceContext(config, server, history, retention, leftOut, skipped, failover);
    }
}
