package canal.worker.engine;

import canal.worker.destination.SourceConfig;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Threads;
import canal.worker.source.BinlogSource;
import canal.worker.source.SourceConnection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Tests which servers this worker can log in to. Not thread-safe.
 *
 * <p>A slow probe is left to end by itself, because MySQL blocks an address that keeps disconnecting during the
 * handshake.
 */
final class ReachabilityProbes {
    private static final String SINK = "sink";

    private final Destination destination;
    private final List<Lane> lanes;
    private final Map<String, Future<?>> latest = new HashMap<>();

    ReachabilityProbes(Destination destination, List<Lane> lanes) {
        this.destination = destination;
        this.lanes = lanes;
    }

    /** Names one server of a source by its index in the spec. */
    static String key(int source, int server) {
        return source + "." + server;
    }

    static Set<String> sinksAmong(Set<String> keys) {
        return keys.stream().filter(key -> key.startsWith(SINK)).collect(Collectors.toSet());
    }

    /** The index in the spec of the server that a source is read from. */
    static int serverInUse(SourceConfig config, int source, WorkerHealth health) {
        List<String> addresses =
                config.servers().stream().map(BinlogSource::address).toList();
        return health.sources().isEmpty()
                ? 0
                : Math.max(0, addresses.indexOf(health.sources().get(source).address()));
    }

    /** The keys of all servers that answer in time, and of the sinks that do. */
    Set<String> reachable() throws InterruptedException {
        Map<String, Future<?>> probes = new LinkedHashMap<>();
        List<SourceConfig> sources = destination.config().sources();
        for (int source = 0; source < sources.size(); source++) {
            for (int server = 0; server < sources.get(source).servers().size(); server++) {
                probes.put(key(source, server), probe(source, server));
            }
        }
        for (Lane lane : lanes) {
            String key =
                    lane.identity().isListed() ? SINK + "." + lane.identity().name() : SINK;
            probes.put(key, start(key, () -> {
                lane.sink().probe();
                return true;
            }));
        }
        await(List.copyOf(probes.values()));
        probes.values().removeIf(probe -> probe.state() != Future.State.SUCCESS);
        return new TreeSet<>(probes.keySet());
    }

    /** The servers in use that give no answer in time. A refused login is an answer. */
    List<BinlogSource> silent(WorkerHealth health) throws InterruptedException {
        List<SourceConfig> sources = destination.config().sources();
        int[] inUse = IntStream.range(0, sources.size())
                .map(source -> serverInUse(sources.get(source), source, health))
                .toArray();
        List<Future<?>> probes = IntStream.range(0, inUse.length)
                .<Future<?>>mapToObj(source -> probe(source, inUse[source]))
                .toList();
        await(probes);
        return IntStream.range(0, inUse.length)
                .filter(source -> isSilent(probes.get(source)))
                .mapToObj(source -> sources.get(source).servers().get(inUse[source]))
                .toList();
    }

    private static boolean isSilent(Future<?> probe) {
        return !probe.isDone()
                || (probe.state() == Future.State.FAILED
                        && Problem.of(probe.exceptionNow()).reason() == Reason.SOURCE_UNREACHABLE);
    }

    private Future<?> probe(int source, int server) {
        return start(key(source, server), () -> {
            try (SourceConnection connection = destination
                    .config()
                    .sources()
                    .get(source)
                    .servers()
                    .get(server)
                    .connect()) {
                return connection.rows("SELECT 1");
            }
        });
    }

    /** A probe that is still running is not started a second time. */
    private Future<?> start(String key, Callable<?> attempt) {
        Future<?> running = latest.get(key);
        if (running != null && !running.isDone()) {
            return running;
        }
        var probe = new FutureTask<>(attempt);
        Threads.start(destination.threads(), "probe", probe);
        latest.put(key, probe);
        return probe;
    }

    private void await(List<Future<?>> probes) throws InterruptedException {
        long deadline = System.nanoTime() + destination.timeouts().probe().toNanos();
        for (Future<?> probe : probes) {
            try {
                probe.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            } catch (ExecutionException | TimeoutException _) {
                // Its state tells the caller.
            }
        }
    }
}
