package canal.worker.verify.compare;

import canal.worker.binlog.BinlogPosition;
import canal.worker.schema.StatementClassifier;
import canal.worker.schema.TableName;
import canal.worker.transaction.Transaction;
import canal.worker.transaction.TransactionEvent;
import canal.worker.verify.source.ServerLog;
import canal.worker.verify.source.Source;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the last transaction of a source that writes to some tables or names them in DDL. */
final class LastChange implements ServerLog.Follower {
    private final Source source;
    private final Predicate<TableName> tables;
    private boolean concerned;
    private @Nullable BinlogPosition found;

    LastChange(Source source, Predicate<TableName> tables) {
        this.source = source;
        this.tables = tables;
    }

    /** Where it ends. */
    Optional<BinlogPosition> after(BinlogPosition position) {
        source.log().read(source.quiet().skip(position), source.log().end(), tables, this);
        return Optional.ofNullable(found);
    }

    @Override
    public void onStart(BinlogPosition start) {
        concerned = false;
    }

    @Override
    public void accept(TransactionEvent event) {
        concerned |= event instanceof TransactionEvent.Rows
                || (event instanceof TransactionEvent.Query query
                        && StatementClassifier.describe(query.event()).targets().stream()
                                .map(source.catalog()::storedName)
                                .anyMatch(tables));
    }

    @Override
    public void onEnd(Transaction transaction) {
        found = concerned ? transaction.end() : found;
    }
}
