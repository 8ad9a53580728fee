package canal.worker.tool.decode;

import canal.worker.binlog.LogFile;
import canal.worker.change.Change;
import canal.worker.change.GtidFields;
import canal.worker.change.Origin;
import canal.worker.filter.ColumnFilter;
import canal.worker.filter.Selection;
import canal.worker.filter.TableFilter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.RowsEvent;
import canal.worker.schema.InferredSchema;
import canal.worker.schema.Statement;
import canal.worker.schema.Statements;
import canal.worker.transaction.Stamp;
import canal.worker.transaction.Step;
import canal.worker.transaction.Transaction;
import canal.worker.transaction.Transaction.Ending;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes on the committed changes in a run of files. One reader goes a transaction ahead to learn how it ends, and
 * another follows for its rows, so a transaction of any size takes no memory.
 */
public final class Decoder {
    private record Prepared(BinlogFile file, Transaction transaction) {}

    private final List<BinlogFile> files;
    private final Selection selection;
    private final Window window;
    private final Window.Mark start;
    private final Window.Mark end;
    private final Consumer<Change> out;
    private final Consumer<String> warnings;
    private final Set<String> warned = new HashSet<>();
    private final Map<String, Prepared> prepared = new LinkedHashMap<>();
    private Tables tables;

    /** @param schema SQL that creates the tables as they were when the first file began */
    public Decoder(
            List<Path> paths,
            TableFilter filter,
            Window window,
            @Nullable String schema,
            Consumer<Change> out,
            Consumer<String> warnings) {
        this.files = BinlogFiles.at(paths);
        if (files.isEmpty()) {
            throw new Problem(Reason.INVALID_SPEC, "None of the files is a binlog. Name one such as binlog.000001.");
        }
        this.selection = new Selection(filter, new ColumnFilter(List.of()), EnumSet.allOf(Selection.Kind.class));
        this.window = window;
        this.start = window.start(files);
        this.end = window.end(files);
        this.out = out;
        this.warnings = warnings;
        var server = files.getFirst().server();
        this.tables = new Tables(
                schema == null ? InferredSchema.unknown(server) : InferredSchema.of(schema, server), this::warn);
    }

    public void run() {
        for (int index = 0; index < files.size() && index <= end.file(); index++) {
            BinlogFile file = files.get(index);
            if (index > 0 && !file.follows(files.get(index - 1))) {
                startAfresh(file, "does not follow " + files.get(index - 1).name());
            }
            read(file, index);
        }
        prepared.forEach((xid, xa) -> warn("XA transaction %s, prepared at %s, has no outcome yet and is not shown."
                .formatted(xid, xa.transaction().start())));
    }

    private void read(BinlogFile file, int index) {
        try (var ahead = new FileReader(file, LogFile.FIRST_OFFSET, _ -> false);
                var behind = new FileReader(file, LogFile.FIRST_OFFSET, selection.tables()::accepts)) {
            while (new Window.Mark(index, ahead.offset()).compareTo(end) < 0) {
                Transaction next = ahead.next(_ -> {});
                if (next == null) {
                    if (!file.inUse() && !ahead.endedInOrder()) {
                        warn("%s ends at offset %d with no rotation: its server crashed, or the copy is truncated."
                                .formatted(file.path(), file.size()));
                    }
                    return;
                }
                boolean shown =
                        new Window.Mark(index, next.end().offset()).compareTo(start) > 0 && window.isInTime(next);
                behind.next(new Steps(next, next, shown && next.ending() instanceof Ending.Commit));
                followXa(file, next, shown);
            }
        }
    }

    private void followXa(BinlogFile file, Transaction transaction, boolean shown) {
        switch (transaction.ending()) {
            case Ending.XaPrepare(String xid) -> prepared.put(xid, new Prepared(file, transaction));
            case Ending.XaRollback(String xid) -> prepared.remove(xid);
            case Ending.XaCommit(String xid) -> {
                Prepared xa = prepared.remove(xid);
                if (shown && xa == null) {
                    warn("XA transaction %s commits at %s, but its rows lie in an earlier file. Add that file."
                            .formatted(xid, transaction.start()));
                } else if (shown && xa != null) {
                    long offset = xa.transaction().start().offset();
                    try (var again = new FileReader(xa.file(), offset, selection.tables()::accepts)) {
                        again.next(new Steps(xa.transaction(), transaction, true));
                    }
                }
            }
            case Ending.Commit _, Ending.Abort _, Ending.Housekeeping _ -> {}
        }
    }

    private void startAfresh(BinlogFile file, String finding) {
        warn("%s %s, so DDL may be missing and earlier definitions are not used.".formatted(file.name(), finding));
        tables = new Tables(InferredSchema.unknown(file.server()), this::warn);
    }

    private void warn(String message) {
        if (warned.add(message)) {
            warnings.accept(message);
        }
    }

    /** Follows the DDL of one transaction, and shows its changes if they count. */
    private final class Steps implements Step.Receiver {
        private final Transaction content;
        private final Transaction commit;
        private final boolean shown;

        /** The two differ for an XA transaction. */
        Steps(Transaction content, Transaction commit, boolean shown) {
            this.content = content;
            this.commit = commit;
            this.shown = shown;
        }

        @Override
        public boolean wantsRows() {
            return shown;
        }

        @Override
        public void accept(Step step) {
            boolean counts =
                    shown && !content.savepoints().isUndone(step.stamp().index());
            if (step instanceof Step.Query query) {
                tables.follow(query.event());
                Statement statement = Statements.describe(query.event());
                if (counts && selection.accepts(statement)) {
                    out.accept(new Change.Sql(origin(query.stamp()), statement));
                }
            } else if (counts && step instanceof Step.Rows rows) {
                var event = RowsEvent.parse(rows.eventType(), rows.body(), tables.layoutOf(rows.table()));
                out.accept(new Change.Rows(origin(rows.stamp()), event));
            }
        }

        private Origin origin(Stamp stamp) {
            var gtids = new GtidFields(commit.end().gtids().toString(), null, 0, 0);
            return new Origin(
                    stamp.file(), stamp.offset(), stamp.length(), stamp.serverId(), stamp.epochSeconds(), gtids);
        }
    }
}
