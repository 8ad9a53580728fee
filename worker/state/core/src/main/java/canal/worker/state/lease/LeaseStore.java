package canal.worker.state.lease;

import canal.worker.state.Versioned;
import java.time.Duration;
import java.util.Optional;

/**
 * Keeps one lease. Each change is a compare-and-set, and gives no new version if the lease has another version by now.
 * A call that gets no answer throws a {@link canal.worker.problem.Problem}, and may still take effect later.
 */
public interface LeaseStore {
    /** Makes a deleted lease again as a blank one, so that every state of the lease has a version of its own. */
    Versioned<LeaseView> read();

    Optional<String> claim(String version, LeaseHolder self, Duration duration);

    Optional<String> renew(String version, LeaseHolder self, Duration duration);

    boolean release(String version);

    /** Reports changes until the store is closed. Reports make failover quick; safety does not rest on them. */
    void watch(Listener listener);

    interface Listener {
        void onLeaseSeen(Versioned<LeaseView> lease);

        /** The lease may have changed, and should be read. */
        void missed();
    }
}
