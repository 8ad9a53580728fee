package canal.worker.verify.compare;

import canal.worker.binlog.BinlogPosition;
import canal.worker.schema.StatementClassifier;
import canal.worker.schema.TableName;
import canal.worker.transaction.Transaction;
import canal.worker.transaction.TransactionEvent;
import canal.worker.verify.source.QuietSpan;
import canal.worker.verify.source.ServerLog;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the last transaction in a log that a stream must apply to some tables. It reads no part of the log twice. */
final class LastChange implements ServerLog.Follower {
    private final ServerLog log;
    private final Predicate<TableName> tables;
    private final Predicate<String> isDropped;
    private final QuietSpan read = new QuietSpan();
    private boolean concerned;
    private @Nullable BinlogPosition found;

    /** @param isDropped whether the stream leaves out a transaction with that mark */
    LastChange(ServerLog log, Predicate<TableName> tables, Predicate<String> isDropped) {
        this.log = log;
        this.tables = tables;
        this.isDropped = isDropped;
    }

    /** Where it ends. */
    Optional<BinlogPosition> after(BinlogPosition position) {
        BinlogPosition from = read.skip(position);
        BinlogPosition end = log.end();
        log.read(from, end, tables, this);
        read.add(from, end);
        return Optional.ofNullable(found).filter(last -> last.compareOrder(position) > 0);
    }

    @Override
    public void onStart(BinlogPosition start) {
        concerned = false;
    }

    @Override
    public void accept(TransactionEvent event) {
        concerned = switch (event) {
            case TransactionEvent.Rows _ -> true;
            case TransactionEvent.Query query ->
                concerned
                        || StatementClassifier.describe(query.event()).targets().stream()
                                .anyMatch(tables);
            case TransactionEvent.RowsQuery _, TransactionEvent.Setting _, TransactionEvent.Mark _ -> concerned;
        };
    }

    @Override
    public void onEnd(Transaction transaction, @Nullable String mark) {
        found = concerned && (mark == null || !isDropped.test(mark)) ? transaction.end() : found;
    }
}
