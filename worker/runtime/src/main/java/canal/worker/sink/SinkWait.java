package canal.worker.sink;

import static java.util.stream.Collectors.joining;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * How long the runner has been waiting for the target.
 *
 * @param connected false while it waits for a connection, and true while it waits for a batch or a ping
 * @param tables the first few tables of the oldest unconfirmed batch
 */
public record SinkWait(boolean connected, Duration duration, List<TableName> tables) {
    private static final Duration SLOW_CONNECTION = Duration.ofSeconds(5);
    private static final Duration SLOW_BATCH = Duration.ofSeconds(10);

    public boolean hasLasted(Duration limit) {
        return duration.compareTo(limit) >= 0;
    }

    /**
     * The problem to show, if any, for a target that keeps a bookmark table and can make a session wait for a lock.
     *
     * @param longWork what else may take that long, after "unless it is"
     * @param sessions where that server lists its sessions
     */
    public Optional<Problem> onDatabase(PushSink target, String longWork, String sessions) {
        if (!connected && hasLasted(SLOW_CONNECTION)) {
            return Optional.of(new Problem(
                    Reason.SINK_UNREACHABLE,
                    "Still connecting to %s after %d s. Check that it runs and can be reached, and that no other session locks the bookmark table."
                            .formatted(target, SLOW_CONNECTION.toSeconds())));
        }
        if (!hasLasted(SLOW_BATCH)) {
            return Optional.empty();
        }
        String named = tables.isEmpty()
                ? ""
                : tables.stream().map(TableName::toString).collect(joining(", ", ", with changes to ", ""));
        return Optional.of(new Problem(
                Reason.SINK_FAILED,
                "%s has taken more than %d s over one batch%s. Unless it is %s, another session probably holds a lock: see %s there. Otherwise check its load and the network."
                        .formatted(target, SLOW_BATCH.toSeconds(), named, longWork, sessions)));
    }
}
