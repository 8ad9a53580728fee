package canal.e2e.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import canal.e2e.chaos.Saboteur.Target;
import canal.e2e.chaos.Schedule.Step;
import canal.e2e.cluster.LocalNode;
import canal.e2e.cluster.SharedCluster;
import canal.testbed.broker.KafkaServer;
import canal.testbed.kubernetes.Etcd;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("cluster")
class ChaosTest {
    /** A check reads the whole history, which takes seconds late in a run. Those before the last only end it sooner. */
    private static final int FAULTS_BETWEEN_CHECKS = 10;

    @RegisterExtension
    final SharedCluster shared = new SharedCluster();

    private final List<Lane> lanes = new ArrayList<>();
    private final List<Impact> impacts = new ArrayList<>();

    @Test
    void aShortScheduleBreaksNoGuarantee() throws Exception {
        List<Fault> kinds = List.of(
                Fault.EVICTION,
                Fault.KILL,
                Fault.FREEZE,
                Fault.STORE_PARTITION,
                Fault.MYSQL_PARTITION,
                Fault.LEASE_DELETION,
                Fault.CONSUMER_RESTART);
        run(new Schedule(1, Sink.TCP, List.of(Store.values()), kinds, kinds.size(), Duration.ofSeconds(4)));
    }

    /** {@code make chaos} runs this. */
    @ParameterizedTest
    @MethodSource("requestedSinks")
    @Tag("long")
    void theRequestedScheduleBreaksNoGuarantee(Sink sink) throws Exception {
        run(new Schedule(
                Long.getLong("chaos.seed", new Random().nextInt(1_000_000)),
                sink,
                requested("chaos.stores", Store.class),
                requested("chaos.kinds", Fault.class),
                Integer.getInteger("chaos.faults", 200),
                Duration.ofSeconds(Integer.getInteger("chaos.lease", 4))));
    }

    static List<Sink> requestedSinks() {
        return requested("chaos.sinks", Sink.class);
    }

    private static <E extends Enum<E>> List<E> requested(String property, Class<E> type) {
        String names = System.getProperty(property, "").toUpperCase(Locale.ROOT);
        return names.isEmpty()
                ? List.of(type.getEnumConstants())
                : Stream.of(names.split(","))
                        .map(name -> Enum.valueOf(type, name))
                        .toList();
    }

    private void run(Schedule schedule) throws Exception {
        assumeTrue(shared.cluster() instanceof LocalNode, "Faults need the local node's network, daemons and etcd.");
        var node = (LocalNode) shared.cluster();
        System.out.println(schedule);
        Writer.createTable(shared.mysql());
        try (Etcd etcd = Etcd.startOn(node.bindAddress());
                KafkaServer kafka = schedule.sink() == Sink.KAFKA ? new KafkaServer(node.bindAddress()) : null) {
            var destinations = schedule.stores().stream()
                    .map(store -> Lane.manifest(store, shared, etcd, schedule.lease()))
                    .map(manifest -> shared.apply(kafka == null ? manifest : TopicReader.addressed(manifest, kafka)))
                    .toList();
            for (int i = 0; i < destinations.size(); i++) {
                lanes.add(new Lane(schedule.stores().get(i), shared, etcd, destinations.get(i), kafka));
            }
            try (var writer = new Writer(shared.mysql(), schedule.seed())) {
                var saboteur = new Saboteur(shared, node, etcd, writer, schedule.lease());
                for (Step step : schedule.steps()) {
                    endure(step, saboteur);
                    if (step.number() % FAULTS_BETWEEN_CHECKS == 0) {
                        check(schedule.sink(), 0);
                    }
                }
                lanes.forEach(Lane::awaitTrueStatus);
                long last = writer.finish();
                lanes.forEach(lane -> lane.awaitChange(last));
                check(schedule.sink(), last);
                System.out.printf("Each consumer got all %d changes.%n", last);
            }
            ruinCheckpoints();
        }
    }

    private void endure(Step step, Saboteur saboteur) throws InterruptedException {
        List<Target> targets = lanes.stream()
                .map(lane -> new Target(lane, lane.awaitLeader(step.fault().needsStandby())))
                .toList();
        awaitNews(saboteur.writer());
        Thread.sleep(step.delay());
        long struckAt = System.nanoTime();
        saboteur.strike(step.fault(), targets);
        awaitNews(saboteur.writer());
        for (Lane lane : lanes) {
            Impact impact = Impact.of(step.fault(), lane.store(), lane.history(), struckAt);
            impacts.add(impact);
            System.out.printf("%tT %3d %s%n", System.currentTimeMillis(), step.number(), impact.line());
        }
    }

    private void awaitNews(Writer writer) {
        long next = writer.committed() + 1;
        lanes.forEach(lane -> lane.awaitChange(next));
    }

    private void check(Sink sink, long due) {
        lanes.forEach(lane -> assertThat(Checker.violations(lane.history(), sink, due))
                .as("violations on " + lane.store().label())
                .isEmpty());
    }

    /** These faults come last, because no destination recovers from them unaided. */
    private void ruinCheckpoints() {
        lanes.forEach(Lane::close);
        lanes.forEach(Lane::damageCheckpoint);
        lanes.forEach(lane -> lane.awaitBlocked("StateDamaged"));
        lanes.forEach(Lane::deleteCheckpoint);
        lanes.forEach(lane -> lane.awaitBlocked("StateMissing"));
    }

    @AfterEach
    void report() {
        lanes.forEach(Lane::close);
        System.out.println(Impact.table(impacts));
    }
}
