package canal.worker.engine;

import static java.util.stream.Collectors.joining;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.source.BinlogSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says which source a leader is waiting for, long before its attempt to connect times out. A slow start is no fault,
 * since a large schema takes time to read, so only a server that does not answer a probe is named.
 */
final class SlowConnectionMonitor {
    private record Finding(long epoch, Problem problem) {}

    private final ReachabilityProbes probes;
    private volatile @Nullable Finding finding;
    private int polls;

    SlowConnectionMonitor(ReachabilityProbes probes) {
        this.probes = probes;
    }

    /** May be called from any thread. */
    WorkerHealth explain(WorkerHealth health) {
        Finding last = finding;
        return last != null && last.epoch() == health.epoch() && isConnecting(health)
                ? health.with(last.problem())
                : health;
    }

    /** An ordinary start is over by the second poll, and costs no probe. */
    void poll(WorkerHealth health) throws InterruptedException {
        polls = isConnecting(health) ? polls + 1 : 0;
        List<BinlogSource> silent = polls < 2 ? List.of() : probes.silent(health);
        finding = silent.isEmpty() ? null : new Finding(health.epoch(), waitingFor(silent));
    }

    private static boolean isConnecting(WorkerHealth health) {
        return health.epoch() != 0 && !health.streaming() && health.problem().isEmpty();
    }

    private static Problem waitingFor(List<BinlogSource> servers) {
        return new Problem(
                Reason.SOURCE_UNREACHABLE,
                "Still connecting to %s, which does not answer. Check the host and port, the server's load, and any firewall or NetworkPolicy on the way."
                        .formatted(servers.stream().map(BinlogSource::address).collect(joining(" and "))));
    }
}
