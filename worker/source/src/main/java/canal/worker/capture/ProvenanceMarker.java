package canal.worker.capture;

import canal.worker.binlog.Cursor;
import canal.worker.change.Change;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.StreamMark.Provenance;
import canal.worker.source.BinlogSource;
import canal.worker.source.ServerNames;
import canal.worker.source.SourceConnection;
import canal.worker.transaction.TransactionReader;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Says on each change where it comes from. A transaction is read to its end before any of it is passed on, so its mark
 * is known at its first change, even if it is too large to hold or the stream resumes inside it.
 */
final class ProvenanceMarker implements Consumer<CapturedChange> {
    private final Consumer<CapturedChange> next;
    private Provenance unmarked = new Provenance("", "");
    private @Nullable TransactionReader reader;

    ProvenanceMarker(Consumer<CapturedChange> next) {
        this.next = next;
    }

    /** Call it before the first transaction of each connection. */
    void begin(BinlogSource source, TransactionReader log) {
        try (SourceConnection server = source.connect()) {
            unmarked = new Provenance(String.join(" ", ServerNames.ofSource(server, server.version())), "");
        }
        log.readMarks();
        reader = log;
    }

    @Override
    public void accept(CapturedChange captured) {
        Change change = captured.change();
        if (change == null || change instanceof Change.Begin) {
            next.accept(captured);
            return;
        }
        Cursor after = captured.after();
        boolean fromSnapshot = after.skip() == 0 && after.step() > 0;
        String mark = reader == null || fromSnapshot ? null : reader.mark();
        ChangeOrigin origin = change.origin().with(mark == null ? unmarked : new Provenance(unmarked.servers(), mark));
        next.accept(captured.with(
                switch (change) {
                    case Change.Rows rows -> new Change.Rows(origin, rows.event(), rows.inDoubt(), rows.cascade());
                    case Change.Sql sql ->
                        new Change.Sql(
                                origin, sql.statement(), sql.event(), sql.refilled(), sql.schema(), sql.before());
                    case Change.Commit commit -> new Change.Commit(origin, commit.xid());
                    case Change.Begin begin -> begin;
                }));
    }
}
