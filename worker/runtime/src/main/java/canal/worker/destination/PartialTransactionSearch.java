package canal.worker.destination;

import canal.worker.binlog.Cursor;
import canal.worker.binlog.PartialTransaction;
import canal.worker.capture.BinlogStreamReader;
import canal.worker.capture.CaptureSettings;
import canal.worker.capture.CapturedChange;
import canal.worker.capture.ChangeReceiver;
import canal.worker.change.ChangeKind;
import canal.worker.problem.Warnings;
import canal.worker.source.PositionResolver;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * After a failover, finds the cursor in the new server's binlog for a consumer that has received part of a transaction.
 */
final class PartialTransactionSearch implements ChangeReceiver {
    private final PartialTransaction wanted;
    private final long oldSkip;
    private @Nullable Cursor found;

    private PartialTransactionSearch(PartialTransaction wanted, long oldSkip) {
        this.wanted = wanted;
        this.oldSkip = oldSkip;
    }

    /**
     * Captures as the stream would, which also brings the source's schema history up to the cursor. Empty unless the
     * transaction begins with exactly the changes that the consumer has received, and they end at an event boundary.
     */
    static Optional<Cursor> find(Cursor old, SourceContext sourceContext, Cursor from, CaptureSettings settings) {
        if (old.partial() == null) {
            return Optional.empty();
        }
        var search = new PartialTransactionSearch(old.partial(), old.skip());
        try {
            new BinlogStreamReader(
                            sourceContext.input(),
                            settings,
                            from,
                            search,
                            new Warnings(),
                            BinlogStreamReader.Observer.NONE)
                    .runUntil(new PositionResolver(sourceContext.server())
                            .endOfLog(from.position().file()));
        } catch (SearchOverException _) {
            // The rest of the transaction may be huge, and is of no use here.
        }
        return Optional.ofNullable(search.found)
                .map(cursor -> new Cursor(cursor.position(), cursor.skip(), 0, old.snapshot(), cursor.partial()));
    }

    @Override
    public void accept(CapturedChange captured) {
        if (captured.kind() == ChangeKind.PROGRESS) {
            return;
        }
        Cursor after = captured.after();
        PartialTransaction partial = after.partial();
        if (partial == null || !Objects.equals(partial.gtid(), wanted.gtid())) {
            throw new SearchOverException();
        }
        if (partial.digest() != wanted.digest()) {
            if (found != null) {
                throw new SearchOverException();
            }
        } else if (found == null || after.skip() == oldSkip) {
            // The text of a statement adds nothing to a digest, so several cursors may share one.
            found = after;
        }
    }

    @Override
    public void flush() {}

    private static final class SearchOverException extends RuntimeException {}
}
