package canal.e2e.sink.twoway;

import static canal.e2e.sink.twoway.Sites.awaitSilence;
import static canal.e2e.sink.twoway.Sites.awaitThat;
import static canal.e2e.sink.twoway.Sites.rows;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.io.IOException;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two sites take clashing writes, while the workers between them, a leader and a standby each way, meet faults. */
@Tag("server")
class TwoWayFaultsTest {
    private enum Fault {
        KILL,
        EVICTION,
        FREEZE,
        SOURCE_PARTITION,
        TARGET_PARTITION,
        BROKEN_CONNECTIONS
    }

    /** A new worker takes most of a run's time, so the faults that need none come twice. */
    private static final List<Fault> ROUND = Stream.concat(
                    Stream.of(Fault.values()), Stream.of(Fault.values()).skip(2))
            .toList();

    @Test
    void bothSitesEndEqualAndSilentAfterEachKindOfFault() throws Exception {
        run(Flavor.MYSQL_8_4, "PreferSource", "PreferTarget", Fault.values().length, 1);
    }

    @Tag("long")
    @Test
    void theNewestRowsEndEqualOnMariaDb() throws Exception {
        run(Flavor.MARIADB_10_11, "Newest", "Newest", 24, Long.getLong("canal.seed", 2));
    }

    @Tag("long")
    @Test
    void twoHundredFaultsLeaveNoDifference() throws Exception {
        run(
                Flavor.MYSQL_8_4,
                "PreferSource",
                "PreferTarget",
                Integer.getInteger("canal.faults", 200),
                Long.getLong("canal.seed", 3));
    }

    private static void run(Flavor flavor, String forward, String backward, int faults, long seed) throws Exception {
        var random = new Random(seed);
        var arrived = new AtomicIntegerArray(3);
        try (var one = MysqlServer.start(flavor);
                var two = MysqlServer.start(flavor)) {
            Sites.prepare(one, "shop", "canal_operator", ClashingWriter.TABLES);
            Sites.prepare(two, "shop", "canal_operator", ClashingWriter.TABLES);
            try (var out = new Direction("out", one, two, forward);
                    var back = new Direction("back", two, one, backward);
                    var first =
                            new ClashingWriter(one, 1, random.nextLong(), arrived, () -> out.leads() && back.leads());
                    var second =
                            new ClashingWriter(two, 2, random.nextLong(), arrived, () -> out.leads() && back.leads())) {
                List<Worker> workers = List.of(out.leader, out.standby, back.leader, back.standby);
                List<Fault> schedule = new ArrayList<>(IntStream.range(0, faults)
                        .mapToObj(i -> ROUND.get(i % ROUND.size()))
                        .toList());
                Collections.shuffle(schedule, random);
                long began = System.nanoTime();
                var there = CompletableFuture.runAsync(
                        out.suffering(schedule.subList(0, faults / 2), random.nextLong(), workers),
                        Thread::startVirtualThread);
                back.suffering(schedule.subList(faults / 2, faults), random.nextLong(), workers)
                        .run();
                there.join();
                long ended = System.nanoTime();
                first.close();
                second.close();
                awaitSilence(workers, one, two);
                long silent = System.nanoTime();
                List<MysqlServer.Position> ends = List.of(one.position(), two.position());

                for (String table : List.of("prices", "items", "parts", "counters")) {
                    String all = "SELECT * FROM shop." + table + " ORDER BY id";
                    assertThat(rows(two, all))
                            .as("%s, with seed %d", table, seed)
                            .isEqualTo(rows(one, all));
                }
                for (MysqlServer site : List.of(one, two)) {
                    assertThat(rows(
                                    site,
                                    "SELECT COUNT(*), COUNT(DISTINCT n) FROM shop.journal GROUP BY site ORDER BY site"))
                            .containsExactly(
                                    first.commits() + " " + first.commits(), second.commits() + " " + second.commits());
                    assertThat(rows(site, "SELECT n1, n2 FROM shop.counters ORDER BY id"))
                            .containsExactly(
                                    first.commits() + " " + second.commits(),
                                    first.commits() + " 0",
                                    "0 " + second.commits());
                }
                out.requireCounted(two);
                back.requireCounted(one);
                Cli.Result verified = Cli.on(List.of(out.manifest, back.manifest), "verify");
                assertThat(verified.code()).as(verified.out() + verified.err()).isZero();
                assertThat(List.of(one.position(), two.position())).isEqualTo(ends);
                assertThat(workers)
                        .noneMatch(worker ->
                                worker.log().matches("(?s).*(InternalError|ChangeNotApplied|CannotConverge).*"));
                System.out.printf(
                        "%d faults in %.0f s, silent %.1f s later, %d and %d transactions, conflicts %s and %s%n",
                        faults,
                        (ended - began) / 1e9,
                        (silent - ended) / 1e9,
                        first.commits(),
                        second.commits(),
                        kinds(one),
                        kinds(two));
            }
        }
    }

    private static List<String> kinds(MysqlServer site) {
        return rows(site, "SELECT kind, COUNT(*) FROM canal_operator.conflicts GROUP BY kind ORDER BY kind");
    }

    /** One destination. */
    private static final class Direction implements AutoCloseable {
        final Manifest manifest;
        Worker leader;
        Worker standby;

        private final MysqlServer target;
        private final Link toSource;
        private final Link toTarget;

        Direction(String name, MysqlServer source, MysqlServer target, String rule) {
            this.target = target;
            toSource = new Link(source.port());
            toTarget = new Link(target.port());
            manifest = Sites.resolving(Sites.link(name, source, target, "shop", "canal_operator"), rule)
                    .with("sources/0/port", toSource.port())
                    .with("sink/mysql/port", toTarget.port());
            leader = Worker.start(manifest);
            standby = leader.standby(manifest);
        }

        Runnable suffering(List<Fault> faults, long seed, List<Worker> all) {
            var random = new Random(seed);
            return () -> {
                try {
                    for (Fault fault : faults) {
                        suffer(fault, random, all);
                        System.out.printf("%tT %s: %s%n", LocalTime.now(ZoneOffset.UTC), manifest.name(), fault);
                    }
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            };
        }

        /** Waits until changes flow, so that no fault strikes a worker that has nothing to lose. */
        private void suffer(Fault fault, Random random, List<Worker> all) throws InterruptedException {
            awaitLeader(all);
            String bookmark = "SELECT bookmark FROM canal_operator.bookmarks";
            List<String> before = rows(target, bookmark);
            awaitThat(
                    all,
                    "changes to flow before " + fault,
                    () -> !rows(target, bookmark).equals(before));
            Thread.sleep(random.nextInt(100));
            int lasting = random.nextInt(100, 900);
            switch (fault) {
                case KILL -> {
                    leader.kill();
                    leader.restart();
                }
                case EVICTION -> leader.restart();
                case FREEZE -> {
                    leader.process().signal("STOP");
                    Thread.sleep(lasting);
                    leader.process().signal("CONT");
                }
                case SOURCE_PARTITION, TARGET_PARTITION -> {
                    Link link = fault == Fault.SOURCE_PARTITION ? toSource : toTarget;
                    link.silence(true);
                    Thread.sleep(lasting);
                    if (random.nextBoolean()) {
                        link.breakConnections();
                    }
                    link.silence(false);
                }
                case BROKEN_CONNECTIONS -> List.of(toSource, toTarget).forEach(Link::breakConnections);
            }
        }

        /** Whether any of its workers has come as far as the target. */
        boolean leads() {
            return !target.rows("SHOW DATABASES LIKE 'canal_operator'").isEmpty();
        }

        void requireCounted(MysqlServer site) {
            awaitLeader(List.of(leader, standby));
            long recorded = Long.parseLong(site.value("SELECT COUNT(*) FROM canal_operator.conflicts"));
            assertThat(recorded).isPositive();
            assertThat(leader.awaitStreaming().subscribers().getFirst().conflicts())
                    .isEqualTo(recorded);
        }

        @Override
        public void close() throws IOException {
            leader.kill();
            standby.close();
            leader.close();
            toSource.close();
            toTarget.close();
        }

        private void awaitLeader(List<Worker> all) {
            awaitThat(all, "a leader", () -> {
                if (standby.report().filter(report -> report.epoch() > 0).isPresent()) {
                    Worker former = leader;
                    leader = standby;
                    standby = former;
                }
                return leader.report().filter(report -> report.streaming()).isPresent();
            });
        }
    }
}
