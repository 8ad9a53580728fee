package canal.worker.login;

import canal.worker.problem.Problem;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A value that expires. It is fetched again when half its life is over, which leaves the other half for an outage. */
final class RenewingValue<T> {
    private static final Logger LOG = LoggerFactory.getLogger(RenewingValue.class);

    /** A value must outlast the login that it is given to. */
    private static final Duration MARGIN = Duration.ofSeconds(10);

    record Expiring<T>(T value, Instant expiry) {
        @Override
        public String toString() {
            return "valid until " + expiry;
        }
    }

    private final Supplier<Expiring<T>> fetch;
    private final InstantSource clock;
    private @Nullable Expiring<T> held;
    private Instant renewal = Instant.MIN;

    RenewingValue(Supplier<Expiring<T>> fetch, InstantSource clock) {
        this.fetch = fetch;
        this.clock = clock;
    }

    synchronized T get() {
        Instant now = clock.instant();
        Expiring<T> old = held;
        if (old != null && now.isBefore(renewal)) {
            return old.value();
        }
        try {
            Expiring<T> fresh = fetch.get();
            held = fresh;
            renewal = now.plus(Duration.between(now, fresh.expiry()).dividedBy(2));
            return fresh.value();
        } catch (Problem problem) {
            if (old == null || clock.instant().plus(MARGIN).isAfter(old.expiry())) {
                throw problem;
            }
            LOG.warn("{} The last one serves until {}.", problem.getMessage(), old.expiry());
            return old.value();
        }
    }

    synchronized void forget() {
        held = null;
    }
}
