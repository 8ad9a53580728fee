package canal.worker.sink;

import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.GroupCursor;
import canal.worker.buffer.KeyPlacement;
import canal.worker.buffer.Redelivery;
import canal.worker.buffer.WaitingLetters;
import canal.worker.problem.Problem;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** What a sink may know of the current term of leadership. */
public final class SinkTerm {
    private final ChangeBuffer changeBuffer;
    private final SinkThreads threads;
    private final Runnable wake;
    private String failureDetail = "";

    SinkTerm(ChangeBuffer changeBuffer, SinkThreads threads, Runnable wake) {
        this.changeBuffer = changeBuffer;
        this.threads = threads;
        this.wake = wake;
    }

    /** Has the runner write the next batch or else call {@link SinkConnection#flush}. Any thread may call it. */
    public void wake() {
        wake.run();
    }

    /** The capacity of this sink's change buffer. */
    public long bufferBytes() {
        return changeBuffer.statistics().capacityBytes();
    }

    /** For a connection that needs threads of its own. */
    public SinkThreads threads() {
        return threads;
    }

    /** Drawn at the destination's first start. A bookmark or an epoch stored under another id means nothing here. */
    public String streamId() {
        return changeBuffer.id();
    }

    /** Higher than that of every earlier term of this stream. A target fences a deposed leader by comparing epochs. */
    public long epoch() {
        return changeBuffer.epoch();
    }

    /** Once false, it stays false. */
    public boolean isLeading() {
        return changeBuffer.isServing();
    }

    /** Whether the target has ever committed a bookmark. If it has none now, it has lost changes. */
    public boolean hasBookmarked() {
        return changeBuffer.hasBookmarked();
    }

    /** Whether the target has committed a later bookmark than this one, and so has lost changes. */
    public boolean isOutdated(SinkBookmark bookmark) {
        return changeBuffer.isOutdated(bookmark.unwrap());
    }

    /** The bookmark after all that the target has confirmed, which is where a new connection goes on by default. */
    public SinkBookmark confirmed() {
        return new SinkBookmark(changeBuffer.bookmark(changeBuffer.confirmed()));
    }

    /**
     * Has the log read again from an {@linkplain #isOutdated outdated} bookmark. It returns only if that cannot be done:
     * the bookmark is from before a source failover or a moved cursor, or older than the schema history.
     *
     * @throws InterruptedException to end this session. Let it pass, and the next one connects within moments
     */
    public void goBackTo(SinkBookmark bookmark) throws InterruptedException {
        if (changeBuffer.redelivery().askFrom(bookmark.unwrap().groupCursor())) {
            throw new InterruptedException();
        }
    }

    /**
     * Has tables copied as by a backfill, once for each name. The request replaces an earlier one and is not stored, so
     * keep it in the target, and repeat it at each connection until {@link #hasCopied}.
     *
     * @param name begins with a capital letter, as no operation's does
     * @param tables patterns, of which an empty list stands for all captured tables
     * @throws InterruptedException as {@link #goBackTo} does, if the request is new. So commit first
     */
    public void copyAgain(String name, List<String> tables) throws InterruptedException {
        if (changeBuffer.redelivery().askFor(new Redelivery.Copy(name, tables))) {
            throw new InterruptedException();
        }
    }

    /** Whether the target has confirmed all rows of that copy. */
    public boolean hasCopied(String name) {
        GroupCursor confirmed = changeBuffer.confirmed();
        return IntStream.range(0, confirmed.sources().size())
                .allMatch(source -> confirmed.cursor(source).snapshot().hasFinished(name));
    }

    /** Waits until the stored checkpoint has all DDL that the readers have met so far. */
    public void storeSchemaHistories() throws InterruptedException {
        try {
            changeBuffer.storeRequests().add().get();
        } catch (ExecutionException e) {
            throw Problem.of(e);
        }
    }

    public KeyPlacement keyPlacement() {
        return changeBuffer.placement();
    }

    /** Completes once it is in the stored checkpoint, and never if the term ends first. */
    public CompletableFuture<Void> storeKeyPlacement(KeyPlacement placement) {
        return changeBuffer.changeKeyPlacement(placement);
    }

    /** Adds to the failure that is about to be thrown. Only the log shows it, so it may hold a row's values. */
    public void addFailureDetail(String detail) {
        failureDetail = detail;
    }

    WaitingLetters letters() {
        return changeBuffer.letters();
    }

    CompletableFuture<Void> changeLetters(UnaryOperator<WaitingLetters> change) {
        return changeBuffer.changeLetters(change);
    }

    String takeFailureDetail() {
        String detail = failureDetail;
        failureDetail = "";
        return detail;
    }
}
