package canal.worker.source.shared;

import canal.worker.mysql.DumpRequest;
import canal.worker.mysql.SemiSyncAcknowledger;
import canal.worker.problem.Threads;
import canal.worker.source.BinlogSource;
import canal.worker.source.DumpStarter;
import canal.worker.source.SourceConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** The dump connections to one source, which its readers share wherever they are close to each other. Thread-safe. */
public final class SharedBinlog {
    private static final long EXPECTED_NANOS = Duration.ofSeconds(5).toNanos();

    private final long windowBytes;
    private final ThreadFactory threads;
    private final List<Member> members = new ArrayList<>();

    /** By rank: one that acknowledges comes first, and then the oldest. */
    private final List<Feed> feeds = new ArrayList<>();

    /** @param windowBytes how far apart the readers of one connection may be, which each connection keeps in memory */
    public SharedBinlog(long windowBytes, ThreadFactory threads) {
        this.windowBytes = windowBytes;
        this.threads = threads;
    }

    public synchronized Member newMember(Patience patience) {
        var member = new Member(patience);
        members.add(member);
        return member;
    }

    /** One sink's use of the connections. */
    public final class Member implements DumpStarter, AutoCloseable {
        private final Patience patience;
        private long expectedUntil = System.nanoTime();

        private Member(Patience patience) {
            this.patience = patience;
        }

        /** Says that it is about to read, so that the others wait for it as for a reader that is behind. */
        public void expect() {
            synchronized (SharedBinlog.this) {
                expectedUntil = System.nanoTime() + EXPECTED_NANOS;
            }
        }

        /** Whether another sink reads from its connection. */
        public boolean isSharing() {
            synchronized (SharedBinlog.this) {
                return feeds.stream()
                        .map(feed -> feed.taps().stream()
                                .filter(tap -> !tap.acknowledges())
                                .map(Tap::member)
                                .distinct()
                                .toList())
                        .anyMatch(readers -> readers.size() > 1 && readers.contains(this));
            }
        }

        /** A dump that acknowledges always gets a new connection, to which the others then move. */
        @Override
        public SourceConnection.Dump start(
                BinlogSource source,
                SourceConnection checked,
                DumpRequest request,
                @Nullable SemiSyncAcknowledger semiSync) {
            if (!(request.from() instanceof DumpRequest.From.Offset(String name, long offset))) {
                return checked.dump(request, semiSync);
            }
            Server server = Server.behind(checked, source, request.heartbeat());
            checked.close();
            var file = new FileHead(name);
            synchronized (SharedBinlog.this) {
                expectedUntil = System.nanoTime();
                Feed.Entry entry = semiSync == null ? find(server, file, offset, null) : null;
                if (entry == null) {
                    entry = startFeed(server, Place.atEvent(file, offset), semiSync)
                            .atStart();
                }
                var tap = new Tap(SharedBinlog.this, this, entry, offset, semiSync != null);
                SharedBinlog.this.notifyAll();
                // The first event is a format description, which says whether there are checksums.
                return new SourceConnection.Dump(tap, false);
            }
        }

        @Override
        public void close() {
            synchronized (SharedBinlog.this) {
                members.remove(this);
            }
        }

        Patience patience() {
            return patience;
        }

        void onAwaited(long nanos) {
            if (!patience.lastsAfter(nanos)) {
                expectedUntil = System.nanoTime();
            }
        }
    }

    long windowBytes() {
        return windowBytes;
    }

    List<Feed> feeds() {
        return feeds;
    }

    List<Member> expected() {
        long now = System.nanoTime();
        return members.stream().filter(member -> member.expectedUntil - now > 0).toList();
    }

    /** @param present the feed of a tap that has one, which only a feed of a higher rank can replace */
    Feed.@Nullable Entry find(Server server, FileHead file, long offset, @Nullable Feed present) {
        for (Feed feed : feeds) {
            if (feed.equals(present)) {
                break;
            }
            Feed.Entry entry = feed.server().isSameAs(server) ? feed.find(file, offset, present != null) : null;
            if (entry != null) {
                return entry;
            }
        }
        return null;
    }

    /** The caller adds a tap before it lets go of the lock. */
    Feed startFeed(Server server, Place start, @Nullable SemiSyncAcknowledger semiSync) {
        var feed = new Feed(this, server, start, semiSync);
        feed.runOn(Threads.start(threads, "binlog-feed", feed));
        feeds.add(feed.acknowledges() ? 0 : feeds.size(), feed);
        return feed;
    }
}
