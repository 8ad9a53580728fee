package canal.worker.sink;

import java.util.function.UnaryOperator;
import canal.worker.buffer.WaitingLetters;
import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.KeyPlacement;
import java.util.concurrent.CompletableFuture;

/** What a sink may know of the current term of leadership. */
public final class SinkTerm {
    private final ChangeBuffer changeBuffer;
    private final SinkThreads threads;
    private String failureDetail = "";

    SinkTerm(ChangeBuffer changeBuffer, SinkThreads threads) {
        this.changeBuffer = changeBuffer;
        this.threads = threads;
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
