package canal.worker.verify.compare;

import canal.worker.verify.source.Pace;
import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waits for a stream for as long as that moves. Where it has once stood still for too long, it is not waited for again. */
final class Patience {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(2);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(250);

    private final Set<Object> stalls = new HashSet<>();

    /** Returns false if the progress has stayed the same for that long. */
    boolean await(BooleanSupplier done, Supplier<Object> progress, Duration limit) {
        Object seen = null;
        long since = 0;
        for (Duration pause = FIRST_PAUSE;
                !done.getAsBoolean();
                pause = Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE)) {
            Object now = progress.get();
            if (!now.equals(seen)) {
                seen = now;
                since = System.nanoTime();
            }
            if (stalls.contains(now) || System.nanoTime() - since >= limit.toNanos()) {
                stalls.add(now);
                return false;
            }
            Pace.sleep(pause);
        }
        return true;
    }
}
