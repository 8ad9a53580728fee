package canal.bench;

import canal.e2e.Worker;
import canal.testbed.Child;
import canal.testbed.Ports;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Locale;

/** Measures what a leader and its standby cost while the source is quiet. */
final class Idle {
    /** Left to the compilers. */
    private static final Duration SETTLING = Duration.ofSeconds(10);

    private static final Duration WATCHED = Duration.ofSeconds(30);

    private Idle() {}

    static String measure() throws SQLException, InterruptedException {
        try (var idle = Backlog.prepare(Workload.BULK, 0);
                Worker leader = Worker.streaming(Reader.manifest(idle).withTcp(Ports.free()));
                Worker standby = leader.standby(leader.manifest().withTcp(Ports.free()))) {
            standby.awaitReport("stand by", report -> !report.streaming());
            Thread.sleep(SETTLING);
            Duration leaderBefore = cpu(leader.process());
            Duration standbyBefore = cpu(standby.process());
            Thread.sleep(WATCHED);
            return """
                    %d s with no change

                    | Worker | Percent of a core | Peak RSS, MiB |
                    |---|--:|--:|
                    """.formatted(WATCHED.toSeconds())
                    + row("Leader", leader.process(), leaderBefore)
                    + row("Standby", standby.process(), standbyBefore);
        }
    }

    private static String row(String role, Child worker, Duration before) {
        return String.format(
                Locale.ROOT,
                "| %s | %.2f | %.0f |%n",
                role,
                100.0 * cpu(worker).minus(before).toMillis() / WATCHED.toMillis(),
                Stopwatch.field(worker, "status", "VmHWM:") / 1024.0);
    }

    private static Duration cpu(Child worker) {
        return worker.process().info().totalCpuDuration().orElseThrow();
    }
}
