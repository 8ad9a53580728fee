package canal.bench;

import canal.testbed.Child;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Times one run, and is made just before the reader is launched.
 *
 * <p>The clock starts when the server begins to read the binlog for the reader. Starting it at the first delivery
 * would give a reader for free whatever it had buffered by then.
 */
final class Stopwatch {
    private static final Duration LIMIT = Duration.ofMinutes(20);
    private static final Duration TICK = Duration.ofMillis(2);
    /** More than a login and a look at the schema make the server read. */
    private static final long FIRST_BYTES = 512 * 1024;

    private final Backlog backlog;
    private final long readBefore;
    private final long launched = System.nanoTime();
    private final CompletableFuture<Moment> began = new CompletableFuture<>();
    private long firstDelivery;

    Stopwatch(Backlog backlog) {
        this.backlog = backlog;
        this.readBefore = serverRead();
    }

    /** Runs the consumer of a reader that has just been launched, until it has the last row. */
    Measurement time(Child reader, Supplier<String> log, Consumer consumer) {
        long threshold = readBefore + Math.min(FIRST_BYTES, backlog.bytes() / 2);
        Thread.startVirtualThread(() -> {
            while (reader.isAlive() && serverRead() < threshold) {
                LockSupport.parkNanos(TICK.toNanos());
            }
            began.complete(Moment.of(reader));
        });
        consumer.consume(polling(
                reader, log, launched, () -> firstDelivery = firstDelivery == 0 ? System.nanoTime() : firstDelivery));
        Moment end = Moment.of(reader);
        Moment start = began.join();
        return new Measurement(
                backlog.rows() / ((end.nanos() - start.nanos()) / 1e9),
                end.cpu().minus(start.cpu()).toNanos() / 1e3 / backlog.rows(),
                field(reader, "status", "VmHWM:") / 1024.0,
                (firstDelivery - launched) / 1e9,
                backlog.rows() / ((end.nanos() - firstDelivery) / 1e9));
    }

    static Progress polling(Child reader, Supplier<String> log, long launched, Runnable onDelivery) {
        return new Progress() {
            @Override
            public void delivered() {
                onDelivery.run();
            }

            @Override
            public void await(BooleanSupplier condition) {
                while (!condition.getAsBoolean()) {
                    if (!reader.isAlive() || System.nanoTime() - launched > LIMIT.toNanos()) {
                        throw new IllegalStateException("The reader did not finish. Its log:\n" + log.get());
                    }
                    LockSupport.parkNanos(TICK.toNanos());
                }
            }
        };
    }

    private long serverRead() {
        return field(backlog.server().process(), "io", "rchar:");
    }

    static long field(Child child, String file, String name) {
        try {
            return Files.readAllLines(
                            Path.of("/proc", Long.toString(child.process().pid()), file))
                    .stream()
                    .filter(line -> line.startsWith(name))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .findFirst()
                    .orElseThrow();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    interface Consumer {
        void consume(Progress progress);
    }

    interface Progress {
        /** Notes that changes have arrived. */
        void delivered();

        /** Polls, and fails if the reader dies or takes too long. */
        void await(BooleanSupplier condition);
    }

    private record Moment(long nanos, Duration cpu) {
        static Moment of(Child reader) {
            return new Moment(
                    System.nanoTime(),
                    reader.process().info().totalCpuDuration().orElse(Duration.ZERO));
        }
    }
}
