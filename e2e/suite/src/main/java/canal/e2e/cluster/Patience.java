package canal.e2e.cluster;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits for a cluster: long enough for a busy machine, and seldom enough not to make it busier. */
public final class Patience {
    public static final Duration LIMIT = Duration.ofMinutes(4);

    private Patience() {}

    public static ConditionFactory await(String what) {
        return Awaitility.await(what)
                .atMost(LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(500))
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }
}
