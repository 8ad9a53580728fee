package canal.worker.source.shared;

import canal.worker.bytes.ArrayPool;
import canal.worker.mysql.DumpRequest;
import canal.worker.mysql.SemiSyncAcknowledger;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.source.SourceConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One dump connection, and a window of what it has read. It reads as fast as its fastest tap takes. A tap that keeps the
 * window from moving while another has nothing left is dropped, once the patience with it has run out.
 *
 * <p>An index counts the weights of all blocks before a byte, and means something only in this feed.
 */
final class Feed implements Runnable {
    private static final int MISSED_HEARTBEATS = 3;
    private static final long SLICE_MILLIS = 10;

    /** The rest of the window is for taps that are behind, and for readers that come back. */
    private static final int READ_AHEAD_SHARE = 8;

    private final SharedBinlog log;
    private final Server server;
    private final Place start;
    private final @Nullable SemiSyncAcknowledger semiSync;
    private final NavigableMap<Long, Block> blocks = new TreeMap<>();
    private final List<Tap> taps = new ArrayList<>();

    /** The window outlives a young collection, so new slabs would soon cost a full one. */
    private final ArrayPool slabs = new ArrayPool(DumpSplitter.SLAB_BYTES);

    /** Those that a tap may still be reading although it has left. */
    @SuppressWarnings("UndefinedEquals") // By identity.
    private final Set<byte[]> takenAlong = Collections.newSetFromMap(new WeakHashMap<>());

    private Place head;
    private long endIndex;
    private boolean awaitsRoom;
    private OptionalLong listeningSince = OptionalLong.empty();
    private @Nullable Problem failure;
    private @Nullable Thread thread;

    Feed(SharedBinlog log, Server server, Place start, @Nullable SemiSyncAcknowledger semiSync) {
        this.log = log;
        this.server = server;
        this.start = start;
        this.head = start;
        this.semiSync = semiSync;
    }

    /** Where a tap goes on in a feed. */
    record Entry(Feed feed, long index, FileHead file) {}

    Server server() {
        return server;
    }

    boolean acknowledges() {
        return semiSync != null;
    }

    List<Tap> taps() {
        return taps;
    }

    Entry atStart() {
        return new Entry(this, 0, start.file());
    }

    /** @param recent whether only the newer half of the window counts, from which a tap is not soon dropped again */
    @Nullable
    Entry find(FileHead file, long offset, boolean recent) {
        if (head.offset() == offset && head.file().mayBe(file)) {
            return new Entry(this, endIndex, head.file());
        }
        long from = recent ? endIndex - log.windowBytes() / 2 : 0;
        for (Map.Entry<Long, Block> each : blocks.tailMap(from, true).reversed().entrySet()) {
            Place place = each.getValue().start();
            if (place.offset() <= offset && place.file().mayBe(file)) {
                return each.getValue().continues(offset)
                        ? new Entry(this, each.getKey() + offset - place.offset(), place.file())
                        : null;
            }
        }
        return null;
    }

    /** The block that holds this index, with its own, or null if it has not arrived. */
    Map.@Nullable Entry<Long, Block> blockAt(long index) {
        return index < endIndex ? blocks.floorEntry(index) : null;
    }

    @Nullable
    Problem failure() {
        return failure;
    }

    /** Since when it has waited for the server. Empty while it connects, or is held up by a tap. */
    OptionalLong listeningSince() {
        return listeningSince;
    }

    void onTaken() {
        if (awaitsRoom) {
            log.notifyAll();
        }
    }

    void remove(Tap tap) {
        taps.remove(tap);
        takenAlong.add(tap.array());
        if (taps.isEmpty()) {
            log.feeds().remove(this);
            if (thread != null) {
                thread.interrupt();
            }
        }
        log.notifyAll();
    }

    void runOn(Thread started) {
        thread = started;
    }

    @Override
    public void run() {
        var request = new DumpRequest(
                new DumpRequest.From.Offset(start.file().name(), start.offset()), server.heartbeat(), false);
        Duration silence = server.heartbeat().multipliedBy(MISSED_HEARTBEATS);
        try (SourceConnection connection = server.connect()) {
            SourceConnection.Dump dump = connection.dump(request, semiSync);
            try (var _ = dump.bytes()) {
                var splitter = new DumpSplitter(dump, start, slabs);
                while (awaitRoom()) {
                    if (!splitter.read(silence)) {
                        throw new Problem(
                                Reason.SOURCE_UNREACHABLE,
                                "The server has sent nothing, not even a heartbeat, for %d seconds. Check it and the network to it."
                                        .formatted(silence.toSeconds()));
                    }
                    publish(splitter.take());
                }
            }
        } catch (InterruptedException | RuntimeException | Error e) {
            synchronized (log) {
                failure = Problem.of(e);
                log.feeds().remove(this);
                log.notifyAll();
            }
        }
    }

    private void publish(List<Block> more) {
        synchronized (log) {
            for (Block block : more) {
                blocks.put(endIndex, block);
                endIndex += block.weight();
                head = block.end();
            }
            listeningSince = OptionalLong.empty();
            log.notifyAll();
        }
    }

    /** Returns false if no tap is left. */
    private boolean awaitRoom() throws InterruptedException {
        synchronized (log) {
            while (!taps.isEmpty()) {
                long fastest = taps.stream().mapToLong(Tap::index).max().orElseThrow();
                boolean fits = trim();
                if (fits && endIndex - fastest < log.windowBytes() / READ_AHEAD_SHARE) {
                    listeningSince = OptionalLong.of(System.nanoTime());
                    return true;
                }
                awaitsRoom = true;
                if (fits || fastest < endIndex) {
                    log.wait();
                } else {
                    waitForLaggards();
                }
                awaitsRoom = false;
            }
            return false;
        }
    }

    /** Drops the oldest blocks that nobody needs, and returns whether the rest fit the window. */
    private boolean trim() {
        while (!blocks.isEmpty() && endIndex - blocks.firstKey() > log.windowBytes()) {
            if (!laggards().isEmpty() || !log.expected().isEmpty()) {
                return false;
            }
            byte[] slab = blocks.pollFirstEntry().getValue().array();
            if (!isInUse(slab)) {
                slabs.giveBack(slab);
            }
        }
        return true;
    }

    /** A tap's index passes a block when it begins to read it. With no later block, the slab is still being filled. */
    @SuppressWarnings("ReferenceEquality")
    private boolean isInUse(byte[] slab) {
        return blocks.isEmpty()
                || blocks.firstEntry().getValue().array() == slab
                || takenAlong.contains(slab)
                || taps.stream().anyMatch(tap -> tap.array() == slab);
    }

    private List<Tap> laggards() {
        long firstEnd = blocks.firstKey() + blocks.firstEntry().getValue().weight();
        return taps.stream().filter(tap -> tap.index() < firstEnd).toList();
    }

    @SuppressWarnings("WaitNotInLoop") // Its caller loops.
    private void waitForLaggards() throws InterruptedException {
        List<Tap> laggards = laggards();
        long began = System.nanoTime();
        log.wait(SLICE_MILLIS);
        long waited = System.nanoTime() - began;
        for (Tap tap : laggards) {
            if (taps.contains(tap) && !tap.member().patience().lastsAfter(waited)) {
                tap.drop();
            }
        }
        log.expected().forEach(member -> member.onAwaited(waited));
    }
}
