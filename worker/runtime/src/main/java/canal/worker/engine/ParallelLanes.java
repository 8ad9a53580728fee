package canal.worker.engine;

import canal.worker.destination.DestinationConfig;
import canal.worker.destination.SourceConfig;
import canal.worker.problem.LogContext;
import canal.worker.problem.Problem;
import canal.worker.problem.Threads;
import canal.worker.source.shared.Patience;
import canal.worker.source.shared.SharedBinlog;
import canal.worker.state.Term;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The lanes of {@code spec.sinks}, each on a thread of its own, under one term and with one checkpoint. */
final class ParallelLanes implements Lanes {
    /** The windows of all connections take this share of the heap, even if no two lanes are together. */
    private static final int WINDOWS_SHARE = 16;

    private static final long MIN_WINDOW_BYTES = 512 * 1024;
    private static final long MAX_WINDOW_BYTES = 16 * 1024 * 1024;

    private final Destination whole;
    private final List<SharedBinlog> logs = new ArrayList<>();
    private final List<Member> members = new ArrayList<>();

    static Lanes of(List<Lane> lanes) {
        return new ParallelLanes(lanes);
    }

    private ParallelLanes(List<Lane> lanes) {
        whole = lanes.getFirst().destination();
        int sources = whole.config().sources().size();
        long window = Math.clamp(
                whole.memory().bytes() / WINDOWS_SHARE / sources / lanes.size(), MIN_WINDOW_BYTES, MAX_WINDOW_BYTES);
        while (lanes.size() > 1 && logs.size() < sources) {
            logs.add(new SharedBinlog(window, whole.threads()));
        }
        Map<Object, ChangeRelay> relays = new HashMap<>();
        for (Lane lane : lanes) {
            Object encoding = sources == 1 && lanes.size() > 1 ? lane.encoding() : null;
            members.add(new Member(
                    lane, encoding == null ? null : relays.computeIfAbsent(encoding, _ -> new ChangeRelay())));
        }
    }

    @Override
    public void lead(Term term, BooleanSupplier handingOver, Consumer<Supplier<WorkerHealth>> showHealth)
            throws InterruptedException {
        var checkpoints = new CheckpointWriter(
                term, members.stream().map(member -> member.lane.identity()).toList());
        List<SemiSyncReplica> replicas = IntStream.range(0, logs.size())
                .filter(source -> whole.config().sources().get(source).semiSync())
                .mapToObj(source -> new SemiSyncReplica(source, members.size(), logs.get(source), whole.threads()))
                .toList();
        BlockingQueue<Optional<Problem>> endings = new LinkedBlockingQueue<>();
        var threads = new ArrayList<Thread>();
        try {
            members.forEach(member -> member.begin(term));
            showHealth.accept(() -> HealthSummary.of(
                    members.stream().map(Member::health).toList(),
                    members.stream()
                            .map(member -> member.lane.destination().config().operations())
                            .toList(),
                    replicas.stream()
                            .flatMap(replica -> replica.warnings().stream())
                            .toList()));
            for (Member member : members) {
                var task = new LeaderTask(
                        member.lane,
                        term,
                        checkpoints,
                        member.sharing(replicas),
                        handingOver,
                        shown -> member.health = shown);
                threads.add(Threads.start(
                        whole.threads(), "sink-" + member.lane.identity().name(), () -> endings.add(member.run(task))));
            }
            for (int ended = 0; ended < threads.size(); ended++) {
                // A lane cannot begin again within a term, since it would use batch ids twice.
                Optional<Problem> failure = endings.take();
                if (failure.isPresent()) {
                    throw failure.get();
                }
            }
        } finally {
            // Only one interrupt each, or it would cut short a sink's last acks and their checkpoint.
            threads.forEach(Thread::interrupt);
            threads.forEach(Uninterruptibles::joinUninterruptibly);
            replicas.forEach(SemiSyncReplica::close);
        }
    }

    private final class Member {
        private final Patience patience = new Patience();
        private final List<SharedBinlog.Member> connections =
                logs.stream().map(log -> log.newMember(patience)).toList();
        private final Lane lane;
        private final @Nullable ChangeRelay relay;
        private volatile Supplier<WorkerHealth> health = () -> WorkerHealth.idle(0, Optional.empty());
        private volatile ChangeRelay.@Nullable Station station;

        Member(Lane own, @Nullable ChangeRelay relay) {
            this.relay = relay;
            this.lane = connections.isEmpty()
                    ? own
                    : new Lane(own.identity(), connected(own.destination()), own.sink(), own.encoding());
        }

        void begin(Term term) {
            health = () -> WorkerHealth.idle(term.epoch(), Optional.empty());
            expect();
        }

        Optional<Problem> run(LeaderTask task) {
            LogContext.setSink(lane.identity().name());
            try {
                task.lead();
            } catch (InterruptedException _) {
                // The term is over.
            } catch (RuntimeException | Error e) {
                return Optional.of(Problem.of(e).ofSink(lane.identity().name()));
            }
            return Optional.empty();
        }

        Sharing sharing(List<SemiSyncReplica> replicas) {
            return (state, changeBuffer, readers) -> {
                replicas.forEach(replica -> replica.watch(members.indexOf(this), state, changeBuffer));
                if (relay == null) {
                    return Sharing.Seat.NONE;
                }
                ChangeRelay.Station joined = relay.join(
                        lane.identity().name(),
                        state.sourceContexts().getFirst(),
                        changeBuffer,
                        readers.getFirst(),
                        patience,
                        this::expect);
                station = joined;
                return joined;
            };
        }

        WorkerHealth.SinkHealth health() {
            ChangeRelay.Station relayed = station;
            boolean shares = (relayed != null && relayed.isSharing())
                    || (!connections.isEmpty() && connections.stream().allMatch(SharedBinlog.Member::isSharing));
            return new WorkerHealth.SinkHealth(
                    lane.identity().name(), lane.identity().kind(), shares, health.get());
        }

        private void expect() {
            connections.forEach(SharedBinlog.Member::expect);
        }

        /** No lane acknowledges by itself: see {@link SemiSyncReplica}. */
        private Destination connected(Destination own) {
            DestinationConfig config = own.config();
            var sources = new ArrayList<SourceConfig>();
            for (SourceConfig source : config.sources()) {
                SharedBinlog.Member connection = connections.get(sources.size());
                sources.add(source.with(
                        source.servers().stream()
                                .map(server -> server.followedThrough(connection))
                                .toList(),
                        source.start(),
                        false));
            }
            return own.with(config.with(List.copyOf(sources)));
        }
    }
}
