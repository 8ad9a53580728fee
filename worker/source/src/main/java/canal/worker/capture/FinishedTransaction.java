package canal.worker.capture;

import canal.worker.binlog.GtidEvent;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.GtidFields;
import canal.worker.transaction.EventMetadata;
import canal.worker.transaction.Transaction;
import canal.worker.transaction.TransactionEvent;
import org.jspecify.annotations.Nullable;

/** A transaction that has committed or rolled back, so it is known which of its events took effect. */
public final class FinishedTransaction {
    private final Transaction content;
    private final Transaction commit;
    private final @Nullable TransactionBuffer buffer;
    private final TransactionResolver.Rereader rereader;

    FinishedTransaction(
            Transaction content,
            Transaction commit,
            @Nullable TransactionBuffer buffer,
            TransactionResolver.Rereader rereader) {
        this.content = content;
        this.commit = commit;
        this.buffer = buffer;
        this.rereader = rereader;
    }

    /** The part of the binlog that holds its events. For an XA transaction, that is the prepared part. */
    public Transaction content() {
        return content;
    }

    /** The part that ends it: the later XA COMMIT for an XA transaction, and otherwise {@link #content}. */
    public Transaction commit() {
        return commit;
    }

    public boolean isCommitted() {
        return !(commit.ending() instanceof Transaction.Ending.Abort);
    }

    /** False if the event was rolled back, with the whole transaction or to a savepoint. */
    public boolean tookEffect(TransactionEvent event) {
        return isCommitted() && !content.savepoints().isUndone(event.metadata().index());
    }

    /** Gives all of its events to the receiver, from memory if they were kept and otherwise from the binlog. */
    public void replay(TransactionEvent.Receiver receiver) {
        if (buffer != null && buffer.isComplete()) {
            buffer.replay(receiver);
        } else {
            rereader.readAgain(content, receiver);
        }
    }

    /** The origin of a change that comes from this event. */
    public ChangeOrigin originOf(EventMetadata event, @Nullable GtidFields gtid) {
        GtidEvent opening = commit.gtid();
        return new ChangeOrigin(
                event.file(),
                event.offset(),
                event.length(),
                event.serverId(),
                event.epochSeconds(),
                gtid,
                opening == null ? 0 : opening.committedMicros(),
                opening == null ? null : opening.gtid(),
                content.begin() == null ? 0 : content.begin().threadId(),
                null);
    }

    boolean isXa() {
        return commit.ending() instanceof Transaction.Ending.XaCommit;
    }

    boolean isInMemory() {
        return buffer != null && buffer.isComplete();
    }

    boolean isKnownToBeEmpty() {
        return buffer != null && buffer.isEmpty();
    }
}
