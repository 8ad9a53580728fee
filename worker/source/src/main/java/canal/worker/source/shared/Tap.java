package canal.worker.source.shared;

import static java.util.Objects.requireNonNull;

import canal.worker.binlog.LogFile;
import canal.worker.mysql.DumpRequest;
import canal.worker.mysql.EventBytes;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.source.BinlogSource;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one reader takes for a dump. It goes from feed to feed between two blocks, and the reader does not notice. */
final class Tap implements EventBytes {
    private static final Logger LOG = LoggerFactory.getLogger(Tap.class);
    private static final long BETWEEN_LOOKS_NANOS = Duration.ofMillis(20).toNanos();

    private final SharedBinlog log;
    private final SharedBinlog.Member member;
    private final Server server;

    /** Whether its own feed is the only one that will do. */
    private final boolean acknowledges;

    /** Null once it has been dropped. */
    private @Nullable Feed feed;

    private long index;

    /** The end of the block at hand. */
    private Place place;

    /** A dump from the middle of a file begins with that file's format description. */
    private boolean owesDescription;

    /** Set on a new feed, which begins at an event, until it has come to {@link #place}. */
    private boolean skipping;

    private boolean hasFallenBack;
    private long lastLook = System.nanoTime();

    // What is left of the block at hand.
    private byte[] array = {};
    private int at;
    private int end;

    Tap(SharedBinlog log, SharedBinlog.Member member, Feed.Entry entry, long offset, boolean acknowledges) {
        this.log = log;
        this.member = member;
        this.server = entry.feed().server();
        this.acknowledges = acknowledges;
        this.place = Place.atEvent(entry.file(), offset);
        this.owesDescription = offset > LogFile.FIRST_OFFSET;
        enter(entry);
    }

    SharedBinlog.Member member() {
        return member;
    }

    long index() {
        return index;
    }

    /** The array of the block at hand. */
    byte[] array() {
        return array;
    }

    boolean acknowledges() {
        return acknowledges;
    }

    /** Leaves its feed. It finds or starts another when it is next read, so a sink that is down has no connection. */
    void drop() {
        if (feed != null) {
            feed.remove(this);
            feed = null;
        }
    }

    @Override
    public int read(byte[] into, int offset, int length, Duration wait) {
        try {
            if (at == end && !awaitBlock(wait.toNanos())) {
                return 0;
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
        int count = Math.min(length, end - at);
        System.arraycopy(array, at, into, offset, count);
        at += count;
        return count;
    }

    @Override
    public void close() {
        synchronized (log) {
            drop();
        }
    }

    /** Only time in which the server is silent counts, since the reader takes an empty wait for the end of the log. */
    private boolean awaitBlock(long waitNanos) throws InterruptedException {
        long began = System.nanoTime();
        synchronized (log) {
            while (true) {
                Feed current = chooseFeed();
                if (takeFrom(current)) {
                    return true;
                }
                Problem failure = current.failure();
                if (failure != null) {
                    throw failure;
                }
                long now = System.nanoTime();
                long left = waitNanos
                        - Math.min(now - began, now - current.listeningSince().orElse(now));
                if (left <= 0) {
                    return false;
                }
                boolean looksAround =
                        log.feeds().size() > 1 || current.listeningSince().isEmpty();
                TimeUnit.NANOSECONDS.timedWait(log, looksAround ? Math.min(left, 5 * BETWEEN_LOOKS_NANOS) : left);
            }
        }
    }

    private Feed chooseFeed() {
        if (feed == null) {
            fallBack();
        } else if (log.feeds().size() > 1 && !acknowledges && System.nanoTime() - lastLook >= BETWEEN_LOOKS_NANOS) {
            lastLook = System.nanoTime();
            rejoin();
        }
        return requireNonNull(feed);
    }

    private void fallBack() {
        if (acknowledges) {
            // A server takes the start of such a dump as acknowledged, so only its owner may start another.
            throw new Problem(Reason.SOURCE_UNREACHABLE, "The semi-synchronous connection has fallen behind.");
        }
        if (!hasFallenBack) {
            LOG.info(
                    "Fell behind the other sinks, and reads {} over another connection",
                    server.source().address());
            hasFallenBack = true;
        }
        long from = place.eventStart();
        boolean fromHead = from < BinlogSource.FILE_HEAD_BYTES || from > DumpRequest.From.Offset.MAX;
        var start = Place.atEvent(new FileHead(place.file().name()), fromHead ? LogFile.FIRST_OFFSET : from);
        enter(log.startFeed(server, start, null).atStart());
        skipping = true;
    }

    /** Taps move only to a feed that ranks before theirs, so those of two feeds end up together and never swap. */
    private void rejoin() {
        Feed.Entry entry = member.patience().isRestored() ? log.find(server, place.file(), place.offset(), feed) : null;
        if (entry != null) {
            drop();
            enter(entry);
            skipping = false;
            if (hasFallenBack) {
                LOG.info("Shares its connection to {} again", server.source().address());
                hasFallenBack = false;
            }
        }
    }

    private void enter(Feed.Entry entry) {
        feed = entry.feed();
        index = entry.index();
        entry.feed().taps().add(this);
        if (place.file().description() == null) {
            // The feed that was to bring it may be gone.
            place = new Place(entry.file(), place.offset(), place.eventStart());
        }
    }

    private boolean takeFrom(Feed current) {
        byte[] description = place.file().description();
        if (owesDescription && description != null) {
            owesDescription = false;
            hold(description, 0, description.length);
            return true;
        }
        for (Map.Entry<Long, Block> next; (next = current.blockAt(index)) != null; ) {
            Block block = next.getValue();
            long within = index - next.getKey();
            index = next.getKey() + block.weight();
            current.onTaken();
            if (skipping) {
                requireSameFile(block);
                if (!block.continues(place.offset())) {
                    continue;
                }
                within = place.offset() - block.start().offset();
                skipping = false;
            }
            hold(block.array(), block.from() + (int) within, block.from() + block.length());
            place = block.end();
            return true;
        }
        return false;
    }

    /** The reader finds out what has happened when it connects again, and checks its position. */
    private void requireSameFile(Block block) {
        if (!block.start().file().mayBe(place.file()) || block.start().offset() > place.offset()) {
            throw new Problem(
                    Reason.SOURCE_UNREACHABLE,
                    "%s has changed on %s while it was being read. Check whether the log was reset."
                            .formatted(place.file().name(), server.source().address()));
        }
    }

    private void hold(byte[] bytes, int from, int to) {
        array = bytes;
        at = from;
        end = to;
    }
}
