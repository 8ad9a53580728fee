package canal.worker.tool.decode;

import canal.worker.binlog.LogFile;
import canal.worker.capture.FinishedTransaction;
import canal.worker.capture.TransactionResolver;
import canal.worker.change.Change;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.GtidFields;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ColumnFilter;
import canal.worker.filter.TableFilter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.RowsEvent;
import canal.worker.schema.InferredSchema;
import canal.worker.schema.LoggedStatement;
import canal.worker.schema.StatementClassifier;
import canal.worker.transaction.EventMetadata;
import canal.worker.transaction.Transaction;
import canal.worker.transaction.Transaction.Ending;
import canal.worker.transaction.TransactionEvent;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes on the committed changes in a run of files. One reader goes a transaction ahead to learn how it ends, and
 * another follows for its rows, so a transaction of any size takes no memory.
 */
public final class BinlogFileDecoder {
    private final List<BinlogFile> files;
    private final ChangeSelection selection;
    private final DecodeRange range;
    private final DecodeRange.FileOffset start;
    private final DecodeRange.FileOffset end;
    private final Consumer<Change> out;
    private final Consumer<String> warnings;
    private final Set<String> warned = new HashSet<>();
    private FileSchemaResolver tables;

    /** @param schema SQL that creates the tables as they were when the first file began */
    public BinlogFileDecoder(
            List<Path> paths,
            TableFilter filter,
            DecodeRange range,
            @Nullable String schema,
            Consumer<Change> out,
            Consumer<String> warnings) {
        this.files = BinlogFiles.at(paths);
        if (files.isEmpty()) {
            throw new Problem(Reason.INVALID_SPEC, "None of the files is a binlog. Name one such as binlog.000001.");
        }
        this.selection =
                new ChangeSelection(filter, new ColumnFilter(List.of()), EnumSet.allOf(ChangeSelection.Kind.class));
        this.range = range;
        this.start = range.start(files);
        this.end = range.end(files);
        this.out = out;
        this.warnings = warnings;
        var server = files.getFirst().server();
        this.tables = new FileSchemaResolver(
                schema == null ? InferredSchema.unknown(server) : InferredSchema.of(schema, server), this::warn);
    }

    public void run() {
        try (var rereader = new BinlogFileRereader(files, selection.tables()::accepts)) {
            var resolver = new TransactionResolver(rereader);
            for (int index = 0; index < files.size() && index <= end.file(); index++) {
                BinlogFile file = files.get(index);
                if (index > 0 && !file.follows(files.get(index - 1))) {
                    startAfresh(file, "does not follow " + files.get(index - 1).name());
                }
                read(file, index, resolver);
            }
            resolver.forEachPrepared(
                    (xid, prepared) -> warn("XA transaction %s, prepared at %s, has no outcome yet and is not shown."
                            .formatted(xid, prepared.start())));
        }
    }

    private void read(BinlogFile file, int index, TransactionResolver resolver) {
        try (var reader = new BinlogFileReader(file, index, LogFile.FIRST_OFFSET, _ -> false)) {
            while (new DecodeRange.FileOffset(index, reader.offset()).compareTo(end) < 0) {
                Transaction next = reader.next(_ -> {});
                if (next == null) {
                    if (!file.inUse() && !reader.endedInOrder()) {
                        warn("%s ends at offset %d with no rotation: its server crashed, or the copy is truncated."
                                .formatted(file.path(), file.size()));
                    }
                    return;
                }
                boolean shown = new DecodeRange.FileOffset(index, next.end().offset()).compareTo(start) > 0
                        && range.isInTime(next);
                FinishedTransaction finished = resolver.resolve(next);
                if (finished != null) {
                    finished.replay(new Printer(finished, shown && finished.isCommitted()));
                } else if (shown && next.ending() instanceof Ending.XaCommit(String xid)) {
                    warn("XA transaction %s commits at %s, but its rows lie in an earlier file. Add that file."
                            .formatted(xid, next.start()));
                }
            }
        }
    }

    private void startAfresh(BinlogFile file, String finding) {
        warn("%s %s, so DDL may be missing and earlier definitions are not used.".formatted(file.name(), finding));
        tables = new FileSchemaResolver(InferredSchema.unknown(file.server()), this::warn);
    }

    private void warn(String message) {
        if (warned.add(message)) {
            warnings.accept(message);
        }
    }

    /** Follows the DDL of one transaction, and passes on its changes if it is in the range. */
    private final class Printer implements TransactionEvent.Receiver {
        private final FinishedTransaction transaction;
        private final boolean shown;

        Printer(FinishedTransaction transaction, boolean shown) {
            this.transaction = transaction;
            this.shown = shown;
        }

        @Override
        public boolean wantsRows() {
            return shown;
        }

        @Override
        public void accept(TransactionEvent transactionEvent) {
            boolean counts = shown && transaction.tookEffect(transactionEvent);
            if (transactionEvent instanceof TransactionEvent.Query query) {
                tables.follow(query.event());
                LoggedStatement statement = StatementClassifier.describe(
                        StatementClassifier.asTruncate(query.event()).orElse(query.event()));
                if (counts && selection.accepts(statement)) {
                    out.accept(new Change.Sql(origin(query.metadata()), statement));
                }
            } else if (counts && transactionEvent instanceof TransactionEvent.Rows rows) {
                var event = RowsEvent.parse(rows.eventType(), rows.body(), tables.layoutOf(rows.table()));
                out.accept(new Change.Rows(origin(rows.metadata()), event));
            }
        }

        private ChangeOrigin origin(EventMetadata metadata) {
            var gtids = new GtidFields(transaction.commit().end().gtids().toString(), null, 0, 0);
            return transaction.originOf(metadata, gtids);
        }
    }
}
