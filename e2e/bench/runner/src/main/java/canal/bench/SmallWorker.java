package canal.bench;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/**
 * Times a worker whose JVM is sized as in a pod of 256 MiB. It is killed when the clock stops, so it cannot write
 * anything later that the check of the target would count.
 */
final class SmallWorker {
    static final String LABEL = "canal-worker";

    /** With no limit on its container, the launcher would let the heap grow further. */
    private static final String LIMITS = "-XX:MaxRAM=256m -Xmx128m ";

    /** A target that is asked more often has less time for the rows. */
    private static final Duration POLL = Duration.ofMillis(20);

    private SmallWorker() {}

    /** Reads the backlog's binlog. */
    static Contest.Run catchUp(Backlog backlog, UnaryOperator<Manifest> sink, Stopwatch.Consumer awaitEnd) {
        Manifest manifest = sink.apply(Reader.manifest(backlog));
        var stopwatch = new Stopwatch(backlog);
        try (Worker worker = launch(manifest)) {
            Measurement measured = stopwatch.time(worker.process(), worker::log, awaitEnd);
            return new Contest.Run(measured.rowsPerSecond(), measured.cpuMicrosPerRow(), measured.peakRssMib());
        }
    }

    /** Copies the backlog's table, timed from the launch. */
    static Contest.Run copy(Backlog backlog, UnaryOperator<Manifest> sink, Stopwatch.Consumer awaitEnd) {
        Manifest manifest = sink.apply(
                Reader.manifest(backlog).startingAt(backlog.server().position()).with("snapshot/mode", "Initial"));
        long launched = System.nanoTime();
        try (Worker worker = launch(manifest)) {
            awaitEnd.consume(Stopwatch.polling(worker.process(), worker::log, launched, () -> {}));
            double rate = Contest.Run.since(launched, backlog.rows()).rowsPerSecond();
            Duration cpu = worker.process().process().info().totalCpuDuration().orElseThrow();
            return new Contest.Run(
                    rate,
                    cpu.toNanos() / 1e3 / backlog.rows(),
                    Stopwatch.field(worker.process(), "status", "VmHWM:") / 1024.0);
        }
    }

    static Stopwatch.Consumer until(BooleanSupplier targetIsFull) {
        return progress -> progress.await(() -> {
            LockSupport.parkNanos(POLL.toNanos());
            return targetIsFull.getAsBoolean();
        });
    }

    private static Worker launch(Manifest manifest) {
        return Worker.start(manifest, LIMITS + System.getProperty("bench.javaOptions", ""));
    }
}
