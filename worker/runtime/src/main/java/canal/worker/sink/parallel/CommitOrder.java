package canal.worker.sink.parallel;

import java.util.concurrent.TimeUnit;

/** Whose turn it is among the groups of one wave. Thread-safe. */
final class CommitOrder {
    private int committed;

    /** No group from this one on may commit. */
    private int abandonedFrom = Integer.MAX_VALUE;

    private long turnBeganNanos = System.nanoTime();

    /**
     * Returns false if the group must roll back. That includes when another's turn lasts too long, since it may wait for
     * a lock of this group's, and the target cannot see such a deadlock.
     */
    synchronized boolean awaitTurn(int group, long patienceNanos) throws InterruptedException {
        long arrived = System.nanoTime();
        while (committed < group && group < abandonedFrom) {
            long now = System.nanoTime();
            long left = patienceNanos - Math.min(now - arrived, now - turnBeganNanos);
            if (left <= 0) {
                abandonFrom(group);
            } else {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
        }
        return group < abandonedFrom;
    }

    synchronized void onCommitted() {
        committed++;
        turnBeganNanos = System.nanoTime();
        notifyAll();
    }

    synchronized void abandonFrom(int group) {
        abandonedFrom = Math.min(abandonedFrom, group);
        notifyAll();
    }

    synchronized int committed() {
        return committed;
    }
}
