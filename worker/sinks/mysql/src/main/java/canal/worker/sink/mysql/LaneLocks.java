package canal.worker.sink.mysql;

import static java.util.stream.Collectors.joining;

import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.parallel.Lanes;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Each further connection of a stream holds a named lock, by which a successor finds it and ends it. */
final class LaneLocks {
    private static final int WAIT_SECONDS = 5;

    private LaneLocks() {}

    static void take(String streamId, int lane, TargetConnection target) {
        if (!target.value("SELECT GET_LOCK(%s, %d)".formatted(name(streamId, lane), WAIT_SECONDS))
                .equals(Optional.of("1"))) {
            throw new Problem(
                    Reason.SINK_FAILED,
                    "An earlier connection of this destination to %s is still rolling back. The stream goes on when it has ended. If it is idle under another account, kill it."
                            .formatted(target.address()));
        }
    }

    /** Returns once none of them is left, so none can commit or hold a row's lock. */
    static void evict(String streamId, TargetConnection target) {
        List<@Nullable String> holders = target.rows(IntStream.range(1, Lanes.MAX_CONNECTIONS)
                        .mapToObj(lane -> "IS_USED_LOCK(" + name(streamId, lane) + ")")
                        .collect(joining(",", "SELECT ", "")))
                .getFirst();
        for (String holder : holders) {
            if (holder != null) {
                var _ = target.run("KILL " + Long.parseLong(holder));
            }
        }
        for (int lane = 1; lane <= holders.size(); lane++) {
            if (holders.get(lane - 1) != null) {
                take(streamId, lane, target);
                target.execute("DO RELEASE_LOCK(" + name(streamId, lane) + ")");
            }
        }
    }

    private static String name(String streamId, int lane) {
        return SqlLiterals.text("canal-operator " + streamId + " " + lane);
    }
}
