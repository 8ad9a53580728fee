package canal.testbed;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** Load on a server while a test does something else. */
public final class Background {
    private Background() {}

    /** Repeats the step on another thread until the action has ended. A failure of either is thrown. */
    public static void repeatDuring(Runnable action, Runnable step) {
        var done = new AtomicBoolean();
        var repeating = CompletableFuture.runAsync(
                () -> {
                    while (!done.get()) {
                        step.run();
                    }
                },
                Thread.ofPlatform().daemon()::start);
        try {
            action.run();
        } finally {
            done.set(true);
            repeating.join();
        }
    }
}
