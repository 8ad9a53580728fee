package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import canal.worker.problem.Problem;
import canal.worker.sink.mysql.RowStatementWriter.Row;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Adds rows to one connection's {@link StatementBatch}, as statements. A run of inserts into one table shares a statement,
 * and so does a {@link RowRun}. The session must have {@link SqlText#ROW_SETTINGS}.
 */
final class RowStatements {
    private static final byte[] INSERT = "INSERT INTO ".getBytes(US_ASCII);
    private static final byte[] INSERT_IGNORE = "INSERT IGNORE INTO ".getBytes(US_ASCII);
    private static final byte[] REPLACE = "REPLACE INTO ".getBytes(US_ASCII);
    private static final byte[] VALUES = ") VALUES ".getBytes(US_ASCII);
    private static final byte[] ON_DUPLICATE_KEY = " ON DUPLICATE KEY UPDATE ".getBytes(US_ASCII);
    private static final byte[] UPDATE = "UPDATE ".getBytes(US_ASCII);
    private static final byte[] UPDATE_IGNORE = "UPDATE IGNORE ".getBytes(US_ASCII);
    private static final byte[] SET = " SET ".getBytes(US_ASCII);
    private static final byte[] DELETE = "DELETE FROM ".getBytes(US_ASCII);
    private static final byte[] WHERE = " WHERE ".getBytes(US_ASCII);

    /** A server keeps a statement's whole parse tree in memory, and a packet may hold megabytes. */
    private static final int MAX_INSERT_BYTES = 64 * 1024;

    private static final BitSet NO_COLUMNS = new BitSet();

    /** An INSERT that takes more rows for as long as it is the last statement of the batch. */
    private record OpenInsert(long statementNumber, TargetTable table, BitSet columns, boolean replaces) {}

    private final StatementBatch statements;
    private @Nullable OpenInsert openInsert;

    RowStatements(StatementBatch statements) {
        this.statements = statements;
    }

    /** For a row that {@link PendingRows#takes}. It is written before anything else that is added or sent. */
    void hold(Row row) {
        PendingRows pending = statements.pending();
        if (pending == null) {
            pending = new PendingRows(each -> write(each, false, false));
            statements.hold(pending);
        } else if (pending.isFull() || pending.hasUnlike(row.table())) {
            statements.writePending();
            hold(row);
            return;
        }
        pending.add(row);
    }

    /**
     * @param rowByRow gives the row a statement of its own, so that a refusal names the very row
     * @param mayLack whether the target may lack the row, or hold an older version
     */
    void write(Row row, boolean rowByRow, boolean mayLack) {
        statements.writePending();
        TargetTable table = row.table();
        Function<String, Problem> failure = row.failure();
        SqlRowValues first = converted(row, row.first());
        boolean lenient = row.event().inDoubt();
        switch (row.event().operation()) {
            case INSERT -> {
                table.completeIfSequence(first);
                if (lenient) {
                    replace(row, first, rowByRow);
                } else {
                    insert(table, first, rowByRow, failure);
                }
            }
            case DELETE -> {
                boolean counted = !lenient && !mayLack;
                BitSet compared = counted ? compared(row) : NO_COLUMNS;
                if (rowByRow || !joinsRun(row, first, new RowRun.Form(NO_COLUMNS, compared, counted))) {
                    delete(row, first, first.present(), compared, counted ? 1 : StatementBatch.ANY);
                }
            }
            case UPDATE -> {
                if (lenient) {
                    updateInDoubt(row, converted(row, row.after()), converted(row, row.whole()), rowByRow);
                } else {
                    // Some new values in an older version would make a row that the source never had.
                    SqlRowValues set = converted(row, mayLack && row.isWhole() ? row.whole() : row.after());
                    BitSet columns = table.writable(set);
                    BitSet compared = mayLack ? NO_COLUMNS : compared(row);
                    if (rowByRow
                            || columns.isEmpty()
                            || table.invalidEnums(set, columns) > 0
                            || !joinsRun(row, set, new RowRun.Form(columns, compared, true))) {
                        update(row, set, compared, 1);
                    }
                }
            }
        }
    }

    void insertWhole(Row update) {
        insert(update.table(), converted(update, update.whole()), true, update.failure());
    }

    void removeOldVersion(Row update) {
        remove(update, converted(update, update.first()), update.first().present());
    }

    private boolean joinsRun(Row row, SqlRowValues after, RowRun.Form form) {
        if (!row.table().mayShare(row.first(), form.set())) {
            return false;
        }
        RowRun open = statements.run();
        if (open != null && open.add(row, form, after)) {
            return true;
        }
        var next = new RowRun(statements, row.table(), form);
        if (!next.add(row, form, after)) {
            return false;
        }
        statements.beginRun(next);
        return true;
    }

    private static SqlRowValues converted(Row row, @Nullable SqlRowValues image) {
        row.table().convert(requireNonNull(image), row.failure());
        return image;
    }

    private static BitSet compared(Row row) {
        BitSet compared = row.compared();
        row.table().convert(row.before(), compared, row.failure());
        return compared;
    }

    /** The target may lack the row, or hold a stale one that conflicts with it. So the whole row is written, if the binlog has it. */
    private void updateInDoubt(Row row, SqlRowValues after, SqlRowValues whole, boolean rowByRow) {
        TargetTable table = row.table();
        BitSet columns = table.writable(whole);
        if (!columns.isEmpty() && !rowByRow && table.hasKey() && table.hasOwnColumns() && table.sourceKeys() == null) {
            // A new row would lose those columns' values. If this fails, the batch is retried row by row.
            update(row, whole, NO_COLUMNS, StatementBatch.ANY);
            makeRoom(table, 2L * whole.size());
            statements.begin(StatementBatch.ANY, StatementBatch.ANY, row.failure());
            values(INSERT, table, whole, columns);
            statements.append(ON_DUPLICATE_KEY);
            table.clauses().assignments(whole, columns, statements);
        } else if (!columns.isEmpty()) {
            remove(row, row.first(), row.first().present());
            replace(row, whole, true);
        }
        update(row, after, NO_COLUMNS, StatementBatch.ANY);
    }

    private void insert(TargetTable table, SqlRowValues after, boolean rowByRow, Function<String, Problem> failure) {
        BitSet columns = table.writable(after);
        int invalidEnums = table.invalidEnums(after, columns);
        makeRoom(table, after.size());
        if (invalidEnums == 0) {
            share(table, after, columns, false, rowByRow, failure);
        } else {
            statements.begin(1, invalidEnums, failure);
            values(INSERT_IGNORE, table, after, columns);
            sendIfWarningsNeedReading(table);
        }
    }

    private void replace(Row row, SqlRowValues after, boolean rowByRow) {
        TargetTable table = row.table();
        List<BitSet> sourceKeys = table.sourceKeys();
        if (sourceKeys != null) {
            // Only a row that the source cannot hold beside this one may go. A clash with any other stops the stream.
            sourceKeys.stream()
                    .filter(key -> key.stream().allMatch(after::hasValue))
                    .forEach(key -> remove(row, after, key));
            insert(table, after, rowByRow, row.failure());
            return;
        }
        BitSet columns = table.writable(after);
        int invalidEnums = table.invalidEnums(after, columns);
        if (invalidEnums == 0) {
            makeRoom(table, after.size());
            share(table, after, columns, true, rowByRow, row.failure());
        } else {
            statements.add(SqlText.LAX_MODE);
            makeRoom(table, after.size());
            statements.begin(StatementBatch.ANY, invalidEnums, row.failure());
            values(REPLACE, table, after, columns);
            sendIfWarningsNeedReading(table);
            statements.add(SqlText.STRICT_MODE);
        }
    }

    private void share(
            TargetTable table,
            SqlRowValues after,
            BitSet columns,
            boolean replaces,
            boolean rowByRow,
            Function<String, Problem> failure) {
        OpenInsert open = openInsert;
        if (!rowByRow
                && open != null
                && open.statementNumber() == statements.statementNumber()
                && open.table().isLike(table)
                && open.columns().equals(columns)
                && open.replaces() == replaces
                && statements.statementBytes() < MAX_INSERT_BYTES) {
            statements.expectAnotherRow();
            statements.append(',');
            row(table, after, columns);
        } else {
            statements.begin(replaces ? StatementBatch.ANY : 1, StatementBatch.ANY, failure);
            openInsert = new OpenInsert(statements.statementNumber(), table, columns, replaces);
            values(replaces ? REPLACE : INSERT, table, after, columns);
        }
    }

    /** Under IGNORE, a warning beyond those for the ENUMs stands for an error. */
    private void update(Row row, SqlRowValues after, BitSet compared, int rows) {
        TargetTable table = row.table();
        BitSet columns = table.writable(after);
        if (columns.isEmpty()) {
            return;
        }
        int invalidEnums = table.invalidEnums(after, columns);
        makeRoom(
                table,
                2L * row.first().size() + row.table().clauses().valueBytes(row.before(), compared) + after.size());
        statements.begin(rows, invalidEnums == 0 ? StatementBatch.ANY : invalidEnums, row.failure());
        statements.append(invalidEnums == 0 ? UPDATE : UPDATE_IGNORE);
        statements.append(table.clauses().quotedName());
        statements.append(SET);
        table.clauses().assignments(after, columns, statements);
        where(row, row.first(), row.first().present(), compared);
        if (invalidEnums > 0) {
            sendIfWarningsNeedReading(table);
        }
    }

    /** A server shows the warnings of its last statement only, so no other may follow in the same round trip. */
    private void sendIfWarningsNeedReading(TargetTable table) {
        if (table.hasDeprecatedCharset()) {
            statements.send();
        }
    }

    private void remove(Row row, SqlRowValues values, BitSet identity) {
        delete(row, values, identity, NO_COLUMNS, StatementBatch.ANY);
    }

    private void delete(Row row, SqlRowValues values, BitSet identity, BitSet compared, int rows) {
        makeRoom(row.table(), 2L * values.size() + row.table().clauses().valueBytes(row.before(), compared));
        statements.begin(rows, StatementBatch.ANY, row.failure());
        statements.append(DELETE);
        statements.append(row.table().clauses().quotedName());
        where(row, values, identity, compared);
    }

    private void where(Row row, SqlRowValues values, BitSet identity, BitSet compared) {
        RowClauses clauses = row.table().clauses();
        statements.append(WHERE);
        if (!compared.isEmpty()) {
            clauses.holds(row.before(), compared, statements);
            statements.append(RowClauses.AND);
        }
        if (row.table().isFoundByKey(identity)) {
            clauses.byKey(values, identity, statements);
        } else {
            clauses.byValues(values, identity, statements);
        }
    }

    private void values(byte[] verb, TargetTable table, SqlRowValues after, BitSet columns) {
        statements.append(verb);
        statements.append(table.clauses().quotedName());
        statements.append('(');
        table.clauses().names(columns, statements);
        statements.append(VALUES);
        row(table, after, columns);
    }

    private void row(TargetTable table, SqlRowValues after, BitSet columns) {
        statements.append('(');
        table.clauses().values(after, columns, statements);
        statements.append(')');
    }

    private void makeRoom(TargetTable table, long valueBytes) {
        if (!statements.hasRoomFor(table.clauses().syntaxBytes() + valueBytes)) {
            statements.send();
        }
    }
}
