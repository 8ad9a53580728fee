package canal.worker.capture;

import canal.worker.binlog.LogOrder;
import canal.worker.binlog.Position;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.source.Source;
import canal.worker.transaction.Transaction;
import canal.worker.transaction.Transaction.Ending;
import canal.worker.transaction.TransactionReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * XA transactions that wait for their outcome. Nothing of this is stored: one that was prepared before reading began is
 * searched for in the log when its commit arrives. So a forgotten transaction never holds a cursor back.
 */
final class PreparedTransactions {
    /** A prepared transaction, with its steps if they are in memory. */
    record Prepared(Transaction transaction, @Nullable HeldSteps steps) {}

    private final Source source;
    private final long holdBytes;
    private final Map<String, Prepared> byXid = new HashMap<>();
    private long heldBytes;
    /** Every transaction that was prepared from here on, and is still open, is known. */
    private Position knownFrom;

    PreparedTransactions(Source source, Position readingFrom, long holdBytes) {
        this.source = source;
        this.knownFrom = readingFrom;
        this.holdBytes = holdBytes;
    }

    void add(String xid, Transaction transaction, HeldSteps steps) {
        boolean fits = heldBytes + steps.bytes() <= holdBytes;
        heldBytes += fits ? steps.bytes() : 0;
        byXid.put(xid, new Prepared(transaction, fits ? steps : null));
    }

    Optional<Prepared> remove(String xid) {
        Prepared prepared = byXid.remove(xid);
        if (prepared != null && prepared.steps() != null) {
            heldBytes -= prepared.steps().bytes();
        }
        return Optional.ofNullable(prepared);
    }

    /** Empty if the transaction was never logged, as when it changed nothing. */
    Optional<Prepared> commit(String xid, Position at) {
        if (!byXid.containsKey(xid)) {
            search(xid, at);
        }
        return remove(xid);
    }

    private void search(String xid, Position commit) {
        List<Position> files = source.fileStarts(knownFrom.file().timeline());
        for (Position fileStart : files.reversed()) {
            if (fileStart.order().compareTo(knownFrom.order()) < 0) {
                // Newer files are read first, and an id's latest use is the one that counts.
                openAt(fileStart, knownFrom.order()).forEach(byXid::putIfAbsent);
                knownFrom = fileStart;
                if (byXid.containsKey(xid)) {
                    return;
                }
            }
        }
        if (knownFrom.file().number() > 1) {
            throw new Problem(
                    Reason.BINLOG_PURGED,
                    "XA transaction %s commits at %s, but its rows were prepared before %s, the oldest binlog on %s. Restore the missing files, or pass over it with skipTransaction in spec.operations."
                            .formatted(xid, commit, knownFrom.file().name(), source.address()));
        }
    }

    private Map<String, Prepared> openAt(Position from, LogOrder until) {
        var open = new HashMap<String, Prepared>();
        try (TransactionReader reader = source.survey(from)) {
            while (reader.position().order().compareTo(until) < 0) {
                Transaction transaction = reader.expectNext(_ -> {});
                switch (transaction.ending()) {
                    case Ending.XaPrepare(String xid) -> open.put(xid, new Prepared(transaction, null));
                    case Ending.XaCommit(String xid) -> open.remove(xid);
                    case Ending.XaRollback(String xid) -> open.remove(xid);
                    case Ending.Commit _, Ending.Abort _, Ending.Housekeeping _ -> {}
                }
            }
        }
        return open;
    }
}
