package canal.worker.engine;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.CursorTranslation;
import canal.worker.buffer.EncodedChange;
import canal.worker.buffer.GroupCursor;
import canal.worker.destination.SourceContext;
import canal.worker.source.shared.Patience;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets lanes that would make the same bytes make them once. A <i>follower</i> stops its reader, and its buffer gets what
 * the <i>supplier</i>'s pipeline puts into the supplier's own. It is for destinations with one source.
 *
 * <p>A lane begins to follow only if it has all that the supplier has offered so far, and takes only what comes after its
 * own last change. So it can go back to its reader at any change. It does that before any DDL, so its schema history
 * holds nothing that it has not read itself. This object's lock guards the stations, and is taken before a buffer's.
 */
final class ChangeRelay {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeRelay.class);

    /** A lane that is further ahead would wait too long for its next change. */
    private static final long MAX_LEAD_BYTES = 4 * 1024 * 1024;

    private static final Duration SLICE = Duration.ofMillis(10);

    /** If both sinks are down, no patience runs out, and each must still get to close its connection. */
    private static final long MAX_WAIT_NANOS = Duration.ofSeconds(3).toNanos();

    private final List<Station> stations = new ArrayList<>();

    /** @param beforeReading run when the lane is about to go back to its own reader */
    synchronized Station join(
            String name,
            SourceContext source,
            ChangeBuffer buffer,
            SourceReader reader,
            Patience patience,
            Runnable beforeReading) {
        var station = new Station(name, source, buffer, reader, patience, beforeReading);
        stations.add(station);
        buffer.beforePut(station::offer);
        return station;
    }

    final class Station implements Sharing.Seat {
        private final String name;
        private final SourceContext source;
        private final ChangeBuffer buffer;
        private final SourceReader reader;
        private final Patience patience;
        private final Runnable beforeReading;

        /** The cursor after the last change of its own pipeline, or null while that does not run. */
        private @Nullable Cursor offered;

        private @Nullable Thread supervisor;
        private @Nullable Station supplier;

        /** Set while it follows, and its own pipeline has stopped. */
        private @Nullable CursorTranslation translation;

        private long lastReview = System.nanoTime();

        private Station(
                String name,
                SourceContext source,
                ChangeBuffer buffer,
                SourceReader reader,
                Patience patience,
                Runnable beforeReading) {
            this.name = name;
            this.source = source;
            this.buffer = buffer;
            this.reader = reader;
            this.patience = patience;
            this.beforeReading = beforeReading;
        }

        boolean isSharing() {
            synchronized (ChangeRelay.this) {
                return supplier != null || !followers().isEmpty();
            }
        }

        @Override
        public void onReading(GroupCursor from) {
            synchronized (ChangeRelay.this) {
                leave();
                offered = from.cursor(0);
                supervisor = Thread.currentThread();
            }
        }

        @Override
        public boolean onStopped() {
            synchronized (ChangeRelay.this) {
                offered = null;
                followers().forEach(Station::leave);
                return supplier != null;
            }
        }

        @Override
        public void follow() {
            synchronized (ChangeRelay.this) {
                try {
                    translation = new CursorTranslation(buffer);
                    ChangeRelay.this.notifyAll();
                    while (supplier != null) {
                        ChangeRelay.this.wait();
                    }
                } catch (InterruptedException _) {
                    // Closed, or a consumer needs older changes.
                } finally {
                    leave();
                    translation = null;
                }
            }
        }

        @Override
        public void review() {
            synchronized (ChangeRelay.this) {
                long now = System.nanoTime();
                long elapsed = Math.min(now - lastReview, 10 * SLICE.toNanos());
                lastReview = now;
                Station present = supplier;
                if (present == null) {
                    stations.stream().filter(this::mayFollow).findFirst().ifPresent(this::beginToFollow);
                } else if (!present.reader.isSteady()
                        || (present.holdsUp(this) && !present.patience.lastsAfter(elapsed))) {
                    leave();
                }
            }
        }

        @Override
        public void close() {
            synchronized (ChangeRelay.this) {
                onStopped();
                leave();
                stations.remove(this);
            }
        }

        private List<Station> followers() {
            return stations.stream().filter(other -> equals(other.supplier)).toList();
        }

        private boolean holdsUp(Station other) {
            return buffer.isFull() && other.buffer.isNearlyEmpty();
        }

        private boolean mayFollow(Station other) {
            Cursor theirs = other.offered;
            if (equals(other) || offered == null || theirs == null || other.supplier != null) {
                return false;
            }
            Cursor ours = buffer.putPosition().cursor(0);
            Cursor translated = CursorTranslation.inLogOf(ours, theirs);
            return translated.position().file().equals(ours.position().file())
                    && !translated.isAfter(ours)
                    && ours.position().offset() - theirs.position().offset() < MAX_LEAD_BYTES
                    && isReadyAt(ours)
                    && other.isReadyAt(theirs)
                    && source.deliversTheSameAs(other.source, theirs.position())
                    && !other.hasMetDdlSince(ours.position())
                    && !holdsUp(other)
                    && !other.holdsUp(this);
        }

        private boolean isReadyAt(Cursor cursor) {
            return reader.isSteady()
                    && patience.isRestored()
                    && !reader.snapshotContext().hasWorkAfter(cursor);
        }

        /** Its reader is ahead of its pipeline, so this covers all that it has offered. */
        private boolean hasMetDdlSince(BinlogPosition position) {
            return source.history().hasChangedSince(position.file().number(), position.offset());
        }

        private void beginToFollow(Station other) {
            LOG.debug("Takes its changes from sink {}", other.name);
            supplier = other;
            reader.standInBy(other.reader);
            if (supervisor != null) {
                supervisor.interrupt();
            }
        }

        private void leave() {
            if (supplier != null) {
                LOG.debug("Sink {} no longer takes its changes from sink {}", name, supplier.name);
                supplier = null;
                reader.standInBy(null);
                beforeReading.run();
                ChangeRelay.this.notifyAll();
            }
        }

        /** Runs on the pipeline's thread, before these changes are put into its own buffer. */
        private void offer(List<EncodedChange> entries) throws InterruptedException {
            List<Station> followers;
            synchronized (ChangeRelay.this) {
                offered = entries.getLast().after();
                followers = followers();
            }
            for (Station follower : followers) {
                supply(follower, entries);
            }
        }

        private void supply(Station follower, List<EncodedChange> entries) throws InterruptedException {
            long began = System.nanoTime();
            for (long last = began; !follower.takeFrom(this, entries); ) {
                follower.awaitRoom();
                long now = System.nanoTime();
                if ((buffer.isNearlyEmpty() && !follower.patience.lastsAfter(now - last))
                        || now - began > MAX_WAIT_NANOS) {
                    synchronized (ChangeRelay.this) {
                        follower.leave();
                    }
                }
                last = now;
            }
        }

        /** Adds what it lacks of these, as far as there is room, and returns whether it wants no more of them. */
        private boolean takeFrom(Station other, List<EncodedChange> entries) {
            synchronized (ChangeRelay.this) {
                CursorTranslation own = translation;
                if (!other.equals(supplier)) {
                    return true;
                }
                if (own == null) {
                    return false;
                }
                if (other.hasMetDdlSince(buffer.putPosition().cursor(0).position())) {
                    leave();
                    return true;
                }
                return own.addWhatFits(entries);
            }
        }

        @SuppressWarnings("WaitNotInLoop") // Its caller loops.
        private void awaitRoom() throws InterruptedException {
            synchronized (ChangeRelay.this) {
                if (translation == null) {
                    ChangeRelay.this.wait(SLICE.toMillis());
                    return;
                }
            }
            buffer.awaitFreeing(SLICE);
        }
    }
}
