package canal.worker.cli;

import canal.worker.engine.Worker;
import canal.worker.problem.Problem;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Turns SIGTERM, or a fault that trying again cannot mend, into an orderly stop of the thread that made this. */
final class Shutdown implements AutoCloseable {
    /** Within the 30 seconds that Kubernetes allows by default. */
    private static final Duration GRACE = Duration.ofSeconds(20);

    private final Thread main = Thread.currentThread();
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile @Nullable Problem fatal;

    Shutdown() {
        Runtime.getRuntime().addShutdownHook(new Thread(this::onSignal, "shutdown"));
    }

    void run(Worker worker) {
        try {
            worker.run();
        } catch (InterruptedException _) {
            Problem problem = fatal;
            if (problem != null) {
                throw problem;
            }
        }
    }

    void because(Problem problem) {
        fatal = problem;
        main.interrupt();
    }

    @Override
    public void close() {
        closed.countDown();
    }

    private void onSignal() {
        if (closed.getCount() == 0) {
            return;
        }
        main.interrupt();
        try {
            // The JVM's own exit code would tell a supervisor that the signal had killed it.
            Runtime.getRuntime().halt(closed.await(GRACE.toMillis(), TimeUnit.MILLISECONDS) ? 0 : 1);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
