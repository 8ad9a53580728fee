package canal.worker.snapshot;

import canal.worker.problem.Problem;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection of a {@link ChunkFetcher}, and the loop that runs tasks on it. */
final class FetchThread implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(FetchThread.class);

    private final ChunkFetcher fetcher;
    private final Supplier<SnapshotSession> sessions;
    private final boolean extra;
    private @Nullable SnapshotSession session;

    /** @param extra false for the first thread, which stays to the end. The others leave when they are not needed */
    FetchThread(ChunkFetcher fetcher, Supplier<SnapshotSession> sessions, boolean extra) {
        this.fetcher = fetcher;
        this.sessions = sessions;
        this.extra = extra;
    }

    @Override
    public void run() {
        try {
            // An extra thread takes a task only when it can begin at once, since later results would wait for it.
            while (!extra || connects()) {
                FetchTask task = fetcher.awaitTask(extra);
                if (task == null) {
                    return;
                }
                switch (task) {
                    case FetchTask.Read read -> read(read);
                    case FetchTask.SmallTables tables -> read(tables);
                    case FetchTask.Probe probe -> probe(probe);
                    case FetchTask.Keyless(KeylessScan scan) -> scan(scan);
                }
            }
        } catch (InterruptedException _) {
            // Closed.
        } finally {
            disconnect();
        }
    }

    private boolean connects() {
        try {
            session();
            return true;
        } catch (RuntimeException | Error e) {
            if (!Thread.currentThread().isInterrupted()) {
                LOG.info(
                        "The snapshot goes on over one connection for now: {}",
                        Problem.of(e).getMessage());
                fetcher.onExtraConnectionRefused();
            }
            return false;
        }
    }

    private void read(FetchTask.Read read) {
        long began = System.nanoTime();
        FetchResult result = null;
        try {
            result = session().read(read.job());
        } catch (FetchJob.TooMuchException _) {
            disconnect();
        } catch (RuntimeException | Error e) {
            disconnect();
            result = new FetchResult.Failed(Problem.of(e));
        }
        fetcher.onRead(read.slot(), result, began);
    }

    private void read(FetchTask.SmallTables tables) {
        long began = System.nanoTime();
        List<FetchResult.Fetched> results = List.of();
        try {
            results = session().read(tables.read());
        } catch (RuntimeException | Error e) {
            // If the fault lasts, the table that has it will meet and report it when it is read alone.
            LOG.debug("Cannot read small tables together: {}", Problem.of(e).getMessage());
            disconnect();
        }
        fetcher.onRead(tables.slots(), results, began);
    }

    private void probe(FetchTask.Probe probe) {
        boolean succeeded = false;
        try {
            probe.scheduled().step().run(session());
            succeeded = true;
        } catch (RuntimeException | Error e) {
            LOG.debug("Cannot look up where chunks end: {}", Problem.of(e).getMessage());
            disconnect();
        }
        fetcher.onProbed(probe.scheduled(), succeeded);
    }

    private void scan(KeylessScan scan) {
        disconnect();
        ChunkFetcher.ScanControl control = fetcher.new ScanControl(scan);
        try {
            scan.run(sessions, control);
        } catch (FetchJob.TooMuchException | CancellationException _) {
            // The scan has been dropped, or is handed out again.
        } catch (RuntimeException | Error e) {
            control.fail(Problem.of(e));
        }
    }

    private SnapshotSession session() {
        if (session == null) {
            session = sessions.get();
        }
        return session;
    }

    private void disconnect() {
        if (session != null) {
            session.close();
            session = null;
        }
    }
}
