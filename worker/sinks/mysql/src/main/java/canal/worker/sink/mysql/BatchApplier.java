package canal.worker.sink.mysql;

import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Applies batches over one connection. It cannot be used after a failure. */
final class BatchApplier {
    private final TargetConnection target;
    private final BookmarkRow row;
    private final StatementBatch statements;
    private final DdlRunner ddl;
    private final TargetTables tables;
    private final RowStatementWriter rows;
    private final QualifiedName bookmarkTable;
    private boolean inTransaction;

    /** Claims the bookmark row, which fences earlier leaders. */
    BatchApplier(MysqlSettings settings, SinkTerm term, TargetConnection target) {
        this.target = target;
        this.row = new BookmarkRow(settings, term, target);
        this.statements = new StatementBatch(target);
        this.ddl = new DdlRunner(target, row);
        this.tables = new TargetTables(settings, target, statements);
        this.rows = new RowStatementWriter(
                statements,
                tables,
                new RowFailures(target),
                new CascadeRunner(settings, target, statements, tables, row));
        this.bookmarkTable = settings.bookmarkTable();
    }

    Optional<SinkBookmark> bookmark() {
        return row.bookmark();
    }

    boolean isInTransaction() {
        return inTransaction;
    }

    /** All source transactions that end in the batch share one commit. One that goes on in the next batch stays open. */
    void apply(SinkBatch batch) {
        List<List<ApplyInstruction>> instructions = IntStream.range(0, batch.size())
                .mapToObj(index -> ApplyInstruction.readAll(batch.bytes(index)))
                .toList();
        int lastCommit = instructions.lastIndexOf(List.of(new ApplyInstruction.Commit()));
        tables.review();
        for (int i = 0; i < instructions.size(); i++) {
            for (ApplyInstruction instruction : instructions.get(i)) {
                switch (instruction) {
                    case ApplyInstruction.Rows event -> {
                        begin();
                        rows.add(event, batch.position(i), batch.isRowByRow());
                    }
                    case ApplyInstruction.Commit _ -> {
                        if (batch.isRowByRow() || i == lastCommit) {
                            commit(batch, batch.bookmarkAfter(i));
                        }
                    }
                    case ApplyInstruction.Ddl statement -> run(statement, batch, i);
                    case ApplyInstruction.BlockedStatement blocked -> {
                        ApplyInstruction.Ddl statement = pass(blocked);
                        if (statement != null) {
                            run(statement, batch, i);
                        }
                    }
                }
            }
        }
        statements.send();
    }

    private void begin() {
        if (!inTransaction) {
            inTransaction = true;
            statements.add("BEGIN");
        }
    }

    /** COMMIT is sent by itself, after the row counts are checked: a server does not stop at a statement that finds no row. */
    private void commit(SinkBatch batch, SinkBookmark bookmark) {
        if (!inTransaction) {
            return;
        }
        statements.add(row.moveTo(bookmark), 1, row::notMoved);
        statements.send();
        tables.requireNoTriggerWrote();
        target.execute("COMMIT");
        inTransaction = false;
        batch.onCommitted(bookmark);
    }

    private void run(ApplyInstruction.Ddl statement, SinkBatch batch, int index) {
        commit(batch, batch.bookmarkBefore(index));
        SinkBookmark bookmark = batch.bookmarkAfter(index);
        ddl.run(statement, bookmark);
        batch.onCommitted(bookmark);
        tables.reset();
    }

    /** Returns what to run instead, if anything. Throws unless the user has skipped it or it affects no rows. */
    private ApplyInstruction.@Nullable Ddl pass(ApplyInstruction.BlockedStatement blocked) {
        if (row.isSkipped(blocked.position())) {
            return null;
        }
        statements.send();
        if (!blocked.affectedTables().isEmpty()
                && blocked.affectedTables().stream().noneMatch(this::holdsRows)) {
            return blocked.otherwise();
        }
        throw new Problem(
                        blocked.reason(),
                        "%s To go on, make the change in the target by hand, and then run: %s"
                                .formatted(blocked.why(), row.howToSkip(blocked.position())))
                .at(blocked.position());
    }

    private boolean holdsRows(QualifiedName name) {
        String listed =
                name.table().isEmpty() ? "TABLE_SCHEMA = " + SqlLiterals.text(name.schema()) : SqlText.isTable(name);
        return target
                .rows("SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_TYPE <> 'VIEW' AND " + listed)
                .stream()
                .map(found -> new QualifiedName(name.schema(), TargetConnection.cell(found, 0)))
                .filter(table -> !table.equals(bookmarkTable))
                .anyMatch(table -> !target.rows("SELECT 1 FROM " + DdlRewriter.quoted(table) + " LIMIT 1")
                        .isEmpty());
    }
}
