package canal.worker.snapshot;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.SnapshotProgress;
import canal.worker.binlog.SnapshotProgress.Table;
import canal.worker.problem.Problem;
import canal.worker.source.BinlogSource;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the fetcher at work, and passes each chunk on once the reader has come to its place in the log, with the changes
 * that it has missed. Only the reader's thread uses it.
 */
final class ChunkMerger {
    private static final Logger LOG = LoggerFactory.getLogger(ChunkMerger.class);
    private static final Duration POLL = Duration.ofMillis(2);
    private static final Duration IDLE = Duration.ofDays(1);

    private final SnapshotContext snapshotContext;
    private final BinlogSource source;
    private final SnapshotPlan snapshotPlan;
    private final TableQueue tables;
    private final ChunkWriter writer;
    private final KeylessRefill refill;
    private final SnapshotStallMonitor stallMonitor;
    private final BinlogPosition resumesAt;

    /**
     * Null until the reader reaches the position at which the snapshot resumes, and again once the snapshot is
     * complete.
     */
    private @Nullable ChunkFetcher fetcher;

    /** Null if the next job is still to be started. */
    private @Nullable RecentChanges recent;

    /** The reader's current file. The fetcher numbers the server's files relative to it. */
    private volatile LogFile file;

    ChunkMerger(
            SnapshotContext snapshotContext,
            BinlogSource source,
            SnapshotPlan snapshotPlan,
            TableQueue tables,
            ChunkWriter writer,
            KeylessRefill refill,
            SnapshotStallMonitor stallMonitor,
            BinlogPosition resumesAt) {
        this.snapshotContext = snapshotContext;
        this.source = source;
        this.snapshotPlan = snapshotPlan;
        this.tables = tables;
        this.writer = writer;
        this.refill = refill;
        this.stallMonitor = stallMonitor;
        this.resumesAt = resumesAt;
        this.file = resumesAt.file();
    }

    boolean isActive() {
        return fetcher != null;
    }

    /** Where the changes to the tables that are being read must be noted. Null if none is being read. */
    @Nullable
    RecentChanges recent() {
        return recent;
    }

    /** Drops what has been fetched and not passed on. */
    void readAgain() {
        recent = null;
    }

    /** Passes on at most one chunk. Call it between transactions, with all before that position passed on. */
    void advance(BinlogPosition reached) {
        if (snapshotPlan.request() == null || reached.compareOrder(resumesAt) < 0) {
            return;
        }
        file = reached.file();
        if (fetcher == null) {
            var pool = ChunkPages.newPool();
            fetcher = new ChunkFetcher(
                    () -> new SnapshotSession(source, file, pool),
                    snapshotContext.settings(),
                    snapshotContext.threads());
        }
        ChunkFetcher running = fetcher;
        if (recent != null) {
            switch (running.peek()) {
                case FetchResult.Fetched fetched
                when isDue(fetched, reached) -> handleResult(fetched, recent, running, reached);
                case FetchResult.Fetched fetched -> {
                    if (fetched.findings() instanceof FetchFindings.Tables listing
                            && tables.resumesEarly(listing.sizes())) {
                        recent = null;
                    }
                }
                case FetchResult.Failed(Problem problem) -> {
                    // The table may be gone, or have changed in a part of the log that is still to be read.
                    stallMonitor.add(current(), problem.getMessage());
                    tables.forgetListing();
                    recent = null;
                }
                case null -> {}
            }
        }
        if (recent == null) {
            recent = new RecentChanges(reached, snapshotContext.settings().changeBytes());
            selectTable(reached);
            tables.planAhead();
            startJob(running, false);
        }
    }

    /** How long the reader may wait for the log before it should call {@link #advance} again. */
    Duration maxWait(BinlogPosition reached) {
        if (fetcher == null) {
            return IDLE;
        }
        return fetcher.peek() instanceof FetchResult.Fetched fetched && isDue(fetched, reached)
                ? Duration.ZERO
                : POLL.plus(fetcher.pause());
    }

    void close() {
        if (fetcher != null) {
            fetcher.close();
            fetcher = null;
        }
        recent = null;
        refill.reset();
    }

    private static boolean isDue(FetchResult.Fetched result, BinlogPosition reached) {
        return result.logEnd().compareTo(reached.order()) <= 0;
    }

    /**
     * Emits the chunks that belong before the waiting transaction. This ends soon, because chunks fetched from now on
     * belong after it.
     */
    void catchUp(BinlogPosition reached, Runnable flush) {
        while (fetcher != null) {
            flush.run();
            if (refill.isUnderWay()) {
                fetcher.awaitResult();
            } else if (!(fetcher.peekAfterRead() instanceof FetchResult.Fetched fetched && isDue(fetched, reached))) {
                return;
            }
            advance(reached);
        }
    }

    private void selectTable(BinlogPosition reached) {
        if (!tables.selectTable()) {
            SnapshotProgress.Totals totals = snapshotPlan.progress().task().totals();
            LOG.info(
                    "Copied {} rows of {} tables from {} for {}",
                    totals.rows(),
                    totals.tables(),
                    source.address(),
                    totals.request());
            snapshotPlan.finishRequest();
            writer.writeProgress(reached);
            onProgress();
            tables.forgetListing();
        }
    }

    private void startJob(ChunkFetcher running, boolean keyless) {
        refill.reset();
        SnapshotRequest request = snapshotPlan.request();
        if (request == null) {
            close();
        } else {
            running.start(tables.assignment(request, keyless), stallMonitor.pause());
        }
    }

    private void handleResult(
            FetchResult.Fetched result, RecentChanges changes, ChunkFetcher running, BinlogPosition reached) {
        if (refill.isUnderWay() && result.findings() instanceof FetchFindings.Chunk chunk) {
            // Since its view the table has had only inserts, which may come in any order.
            write(chunk, chunk.parts(), result, running, reached);
            return;
        }
        LowWatermark floor = running.floor();
        if (floor != null) {
            changes.forgetSeenBy(floor);
        }
        RecentChanges.Missed missed =
                changes.since(result.lowWatermark(), current()).orElse(null);
        if (missed == null) {
            tryAgain(
                    "The server has logged transactions that it does not show yet. Check whether its commits wait for a semi-synchronous replica.",
                    running);
            return;
        }
        if (missed.unkept()) {
            // The table was read ahead, and has changed since. It is read again, now that its changes are kept.
            recent = null;
            return;
        }
        switch (result.findings()) {
            case FetchFindings.Tables listing -> {
                tables.onListed(listing.sizes());
                recent = null;
            }
            case FetchFindings.NoKey _ -> {
                tables.dropAhead();
                startJob(running, true);
            }
            case FetchFindings.View view -> {
                if (!refill.accept(view, missed, result, reached)) {
                    stallMonitor.addUselessView(current());
                }
                running.remove();
            }
            case FetchFindings.Chunk _
            when missed.cascades() ->
                tryAgain(
                        "Foreign keys keep changing its rows, and the log does not say which. Pause the changes that cascade into it.",
                        running);
            case FetchFindings.Chunk chunk -> {
                var reconciler = new ChunkReconciler(chunk.key());
                missed.rows().forEach(rows -> reconciler.follow(rows.event(), rows.delivered()));
                reconciler
                        .applyTo(chunk.parts())
                        .ifPresentOrElse(
                                parts -> write(chunk, parts, result, running, reached),
                                () -> tryAgain(
                                        "Its rows keep changing in ways that the log holds only in part. Set binlog_row_image=FULL.",
                                        running));
            }
        }
    }

    private void write(
            FetchFindings.Chunk chunk,
            List<ChunkEvent> parts,
            FetchResult.Fetched result,
            ChunkFetcher running,
            BinlogPosition reached) {
        writer.write(chunk, parts, result, reached);
        running.remove();
        onProgress();
        if (chunk.last() && !tables.movesOn()) {
            recent = null;
        }
    }

    private void tryAgain(String why, ChunkFetcher running) {
        stallMonitor.add(current(), why);
        tables.dropAhead();
        startJob(running, false);
    }

    private void onProgress() {
        stallMonitor.onProgress(current().equals(Table.NONE));
    }

    private Table current() {
        return snapshotPlan.tableProgress().table();
    }
}
