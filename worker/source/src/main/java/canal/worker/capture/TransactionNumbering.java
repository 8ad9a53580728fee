package canal.worker.capture;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Gtid;
import canal.worker.binlog.PartialTransaction;
import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.ChangeKind;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.Encoder;
import canal.worker.change.StreamMark;
import canal.worker.schema.TableName;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Counts the messages of each transaction, on the reader's thread. A reader always goes through a transaction from its
 * start, and drops what was delivered earlier only after this stage, so the numbers are the same after a restart.
 */
final class TransactionNumbering implements Consumer<CapturedChange> {
    private final Encoder counter;
    private final ByteWriter nothing = new ByteWriter();
    private final Consumer<CapturedChange> next;

    /** Null outside a transaction of the binlog. */
    private @Nullable String id;

    private SequencedMap<TableName, Long> byTable = new LinkedHashMap<>();
    private long total;

    TransactionNumbering(Encoder counter, Consumer<CapturedChange> next) {
        this.counter = counter;
        this.next = next;
    }

    @Override
    public void accept(CapturedChange captured) {
        PartialTransaction transaction = captured.after().partial();
        if (captured.kind() == ChangeKind.BEGIN && transaction != null) {
            next.accept(captured.with(begin(captured, transaction)));
        } else if (id != null && captured.change() instanceof Change.Rows rows) {
            next.accept(captured.with(number(rows, id)));
        } else if (id != null && captured.change() instanceof Change.Commit commit) {
            ChangeOrigin origin = commit.origin().with(new StreamMark.TransactionEnd(id, byTable));
            id = null;
            next.accept(captured.with(new Change.Commit(origin, commit.xid())));
        } else {
            next.accept(captured);
        }
    }

    private Change begin(CapturedChange captured, PartialTransaction transaction) {
        BinlogPosition start = captured.after().position();
        Gtid gtid = transaction.gtid();
        // MariaDB logs no BEGIN.
        ChangeOrigin origin = captured.change() != null
                ? captured.change().origin()
                : new ChangeOrigin(
                        start.file().name(), start.offset(), 0, transaction.serverId(), captured.epochSeconds(), null);
        String begun = gtid != null
                ? gtid.origin() + gtid.separator() + gtid.number()
                : "file=" + origin.file() + ",pos=" + origin.offset();
        id = begun;
        byTable = new LinkedHashMap<>();
        total = 0;
        return new Change.Begin(origin.with(new StreamMark.InTransaction(begun, 0, 0)), origin.threadId());
    }

    private Change number(Change.Rows rows, String transaction) {
        TableName table = rows.event().layout().name();
        long inTable = byTable.getOrDefault(table, 0L);
        var mark = new StreamMark.InTransaction(transaction, total, inTable);
        int messages = counter.encode(rows, 0, nothing);
        total += messages;
        if (messages > 0) {
            byTable.put(table, inTable + messages);
        }
        return new Change.Rows(rows.origin().with(mark), rows.event(), rows.inDoubt(), rows.cascade());
    }
}
