package canal.worker.pod;

import canal.api.Names;
import canal.worker.pod.PodApi.Pod;
import canal.worker.problem.Problem;
import canal.worker.state.Term;
import canal.worker.state.kubernetes.ObjectWatch;
import canal.worker.state.lease.LeaseHolder;
import canal.worker.state.lease.WakeUpSignal;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the label that the Service selects on the leader's pod alone. A leader takes it from its peers, since the last
 * leader may be frozen, and every worker watches its own pod to put the label right if it is changed.
 */
final class LeaderLabel implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderLabel.class);
    private static final Duration RETRY_INTERVAL = Duration.ofMillis(500);
    private static final Duration IDLE = Duration.ofDays(1);

    private final PodApi pods;
    private final Names names;
    private final LeaseHolder self;
    private final Supplier<Optional<LeaseHolder>> holder;
    private final WakeUpSignal wakeUp = new WakeUpSignal();
    private final ObjectWatch ownPod;
    private final Thread thread;

    private volatile @Nullable Term term;
    private volatile boolean labelled;
    private volatile boolean replaced;
    private volatile boolean mustTake;

    LeaderLabel(PodApi pods, Names names, LeaseHolder self, Supplier<Optional<LeaseHolder>> holder) {
        this.pods = pods;
        this.names = names;
        this.self = self;
        this.holder = holder;
        this.ownPod = pods.watch(self.name(), this::onPodSeen);
        this.thread = Thread.startVirtualThread(this::run);
    }

    void take(Term started) {
        term = started;
        mustTake = true;
        wakeUp.signal();
    }

    void review() {
        wakeUp.signal();
    }

    private void onPodSeen(Pod pod) {
        replaced = !pod.uid().equals(self.seat());
        labelled = pod.hasLeaderLabel();
        wakeUp.signal();
    }

    private void run() {
        try {
            boolean failing = false;
            while (true) {
                wakeUp.await(failing ? RETRY_INTERVAL : IDLE);
                try {
                    correctLabel();
                    failing = false;
                } catch (Problem problem) {
                    if (!failing && !Thread.currentThread().isInterrupted()) {
                        LOG.warn("The Service may not lead to the leader. {}", problem.getMessage());
                    }
                    failing = true;
                }
            }
        } catch (InterruptedException _) {
            LOG.trace("No longer keeping the leader's label");
        }
    }

    private void correctLabel() {
        if (replaced) {
            return; // A new pod has taken our pod's name, so its label is not ours to change.
        }
        if (isLeading()) {
            if (mustTake || !labelled) {
                takeFromPeers();
            }
        } else if (labelled
                && holder.get().filter(by -> !by.seat().equals(self.seat())).isPresent()) {
            pods.setRole(self.name(), null);
        }
    }

    private void takeFromPeers() {
        mustTake = true;
        pods.setRole(self.name(), Names.LEADER);
        for (String peer : names.pods()) {
            if (!peer.equals(self.name()) && isLeading()) {
                pods.setRole(peer, null);
            }
        }
        mustTake = false;
    }

    private boolean isLeading() {
        Term current = term;
        return current != null && current.isLeading();
    }

    @Override
    public void close() {
        thread.interrupt();
        ownPod.close();
    }
}
