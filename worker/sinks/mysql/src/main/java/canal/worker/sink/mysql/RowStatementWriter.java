package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import canal.worker.binlog.BinlogPosition;
import canal.worker.problem.Problem;
import canal.worker.row.RowOperation;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.DeadLetters;
import canal.worker.sink.LetterDraft;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Adds rows to a {@link StatementBatch}, as statements. A run of inserts into one table shares a statement, and so does a {@link RowRun}. */
final class RowStatementWriter {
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

    private static final BitSet NO_COLUMNS = new BitSet();

    /** An INSERT that takes more rows for as long as it is the last statement of the batch. */
    private record OpenInsert(long statementNumber, TargetTable table, BitSet columns, boolean replaces) {}

    /**
     * One row of an event.
     *
     * @param first the new row of an insert, and otherwise what finds the old one
     * @param after the columns that an update sets, and else the same as {@code first}
     * @param whole an update's third image, if it has one
     * @param failure makes the problem from a clause that says what went wrong
     */
    record Row(
            ApplyInstruction.Rows event,
            TargetTable table,
            SqlRowValues first,
            SqlRowValues after,
            @Nullable SqlRowValues whole,
            @Nullable LetterDraft draft,
            Function<String, Problem> failure) {
        LetterDraft requireDraft() {
            return requireNonNull(draft);
        }

        /** Whether the log has all of an update's new row. */
        boolean isWhole() {
            return whole != null
                    && !whole.present().isEmpty()
                    && (!event.inDoubt() || after.present().isEmpty());
        }

        /** Whether an update changes the values by which its row is found. */
        boolean changesIdentity() {
            SqlRowValues set = isWhole() ? requireNonNull(whole) : after;
            BitSet columns = first.present();
            columns.and(set.present());
            return columns.stream().anyMatch(column -> !Arrays.equals(first.sql(column), set.sql(column)));
        }

        boolean mayChangeAny(List<String> columns) {
            BitSet named = table.columnsNamed(columns);
            return event.inDoubt() ? !named.isEmpty() : named.intersects(after.present());
        }
    }

    private record Failure(Problem problem, String why) {}

    private final StatementBatch statements;
    private final TargetTables tables;
    private final RowFailures failures;
    private final CascadeRunner cascades;
    private final @Nullable DeadLetters letters;
    private @Nullable OpenInsert openInsert;
    private @Nullable Failure lastFailure;

    /** The session must have {@link SqlText#ROW_SETTINGS}. */
    RowStatementWriter(
            StatementBatch statements,
            TargetTables tables,
            RowFailures failures,
            CascadeRunner cascades,
            @Nullable DeadLetters letters) {
        this.statements = statements;
        this.tables = tables;
        this.failures = failures;
        this.cascades = cascades;
        this.letters = letters;
    }

    /**
     * Adds the rows of one event, each followed by its cascades.
     *
     * @param transaction the position at which their transaction begins
     * @param rowByRow gives each row a statement of its own, so that a refusal names the very row
     */
    void add(ApplyInstruction.Rows event, BinlogPosition transaction, boolean rowByRow) {
        forEachRow(event, transaction, row -> write(row, rowByRow));
    }

    /** As {@link #add}, for a caller that writes each row itself. */
    void forEachRow(ApplyInstruction.Rows event, BinlogPosition transaction, Consumer<Row> writing) {
        TargetTable table = event.shape().hasRemaining() ? tables.of(event.shape()) : null;
        for (int number = 1; event.rows().hasRemaining(); number++) {
            // The parent's old values may have to be read from the target, so this comes first.
            Runnable cascade = event.cascade().hasRemaining() ? cascades.prepare(event, table, transaction) : null;
            if (table != null) {
                writing.accept(read(event, table, transaction, number));
            }
            if (cascade != null) {
                cascade.run();
            }
        }
    }

    /** What went wrong, if the problem is that of a row. */
    @SuppressWarnings("ReferenceEquality") // The very one that was thrown.
    Optional<String> causeOf(Problem problem) {
        return Optional.ofNullable(lastFailure)
                .filter(last -> last.problem() == problem)
                .map(Failure::why);
    }

    /** Whether the row's table has dead letters, so that the target may lack the row or hold an older version. */
    boolean mayLack(Row row) {
        QualifiedName source = row.table().source();
        return letters != null && letters.concern(new TableName(source.schema(), source.table()));
    }

    void write(Row row, boolean rowByRow) {
        TargetTable table = row.table();
        Function<String, Problem> failure = row.failure();
        SqlRowValues first = converted(row, row.first());
        boolean lenient = row.event().inDoubt();
        if (lenient) {
            tables.compareKeys(table);
        }
        switch (row.event().operation()) {
            case INSERT -> {
                table.completeIfSequence(first);
                if (lenient) {
                    replace(table, first, rowByRow, failure);
                } else {
                    insert(table, first, rowByRow, failure);
                }
            }
            case DELETE -> {
                boolean counted = !lenient && !mayLack(row);
                if (rowByRow || !joinsRun(row, first, NO_COLUMNS, counted)) {
                    delete(table, first, counted ? 1 : StatementBatch.ANY, failure);
                }
            }
            case UPDATE -> {
                if (lenient) {
                    updateInDoubt(
                            table, first, converted(row, row.after()), converted(row, row.whole()), rowByRow, failure);
                } else {
                    // Some new values in an older version would make a row that the source never had.
                    SqlRowValues set = converted(row, mayLack(row) && row.isWhole() ? row.whole() : row.after());
                    BitSet columns = table.writable(set);
                    if (rowByRow
                            || columns.isEmpty()
                            || table.invalidEnums(set, columns) > 0
                            || !joinsRun(row, set, columns, true)) {
                        update(table, first, set, 1, failure);
                    }
                }
            }
        }
    }

    void insertWhole(Row update) {
        insert(update.table(), converted(update, update.whole()), true, update.failure());
    }

    void removeOldVersion(Row update) {
        delete(update.table(), converted(update, update.first()), StatementBatch.ANY, update.failure());
    }

    /** @param columns that an update sets to the values in {@code after} */
    private boolean joinsRun(Row row, SqlRowValues after, BitSet columns, boolean counted) {
        TargetTable table = row.table();
        if (!table.mayShare(row.first(), columns)) {
            return false;
        }
        RowRun open = statements.run();
        if (open != null && open.add(table, columns, counted, row.first(), after)) {
            return true;
        }
        var next = new RowRun(statements, table, columns, counted, row.failure());
        if (!next.add(table, columns, counted, row.first(), after)) {
            return false;
        }
        statements.beginRun(next);
        return true;
    }

    private Row read(ApplyInstruction.Rows event, TargetTable table, BinlogPosition transaction, int number) {
        ByteBuffer in = event.rows();
        boolean update = event.operation() == RowOperation.UPDATE;
        LetterDraft draft = letters == null || event.operation() == RowOperation.DELETE ? null : LetterDraft.read(in);
        var first = new SqlRowValues(in, table.columns());
        SqlRowValues after = update ? new SqlRowValues(in, table.columns()) : first;
        SqlRowValues whole =
                update && (event.inDoubt() || letters != null) ? new SqlRowValues(in, table.columns()) : null;
        return new Row(event, table, first, after, whole, draft, why -> {
            Problem problem = failures.of(event, table, first, number, transaction, why);
            lastFailure = new Failure(problem, why);
            return problem;
        });
    }

    private static SqlRowValues converted(Row row, @Nullable SqlRowValues image) {
        row.table().convert(requireNonNull(image), row.failure());
        return image;
    }

    /** The target may lack the row, or hold a stale one that conflicts with it. So the whole row is written, if the binlog has it. */
    private void updateInDoubt(
            TargetTable table,
            SqlRowValues before,
            SqlRowValues after,
            SqlRowValues whole,
            boolean rowByRow,
            Function<String, Problem> failure) {
        BitSet columns = table.writable(whole);
        if (!columns.isEmpty() && !rowByRow && table.hasKey() && table.hasOwnColumns() && table.sourceKeys() == null) {
            // A new row would lose those columns' values. If this fails, the batch is retried row by row.
            update(table, before, whole, StatementBatch.ANY, failure);
            makeRoom(table, 2L * whole.size());
            statements.begin(StatementBatch.ANY, StatementBatch.ANY, failure);
            values(INSERT, table, whole, columns);
            statements.append(ON_DUPLICATE_KEY);
            table.assignments(whole, columns, statements);
        } else if (!columns.isEmpty()) {
            delete(table, before, StatementBatch.ANY, failure);
            replace(table, whole, true, failure);
        }
        update(table, before, after, StatementBatch.ANY, failure);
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

    private void replace(TargetTable table, SqlRowValues after, boolean rowByRow, Function<String, Problem> failure) {
        List<BitSet> sourceKeys = table.sourceKeys();
        if (sourceKeys != null) {
            // Only a row that the source cannot hold beside this one may go. A clash with any other stops the stream.
            sourceKeys.stream()
                    .filter(key -> key.stream().allMatch(after::hasValue))
                    .forEach(key -> delete(table, after, key, StatementBatch.ANY, failure));
            insert(table, after, rowByRow, failure);
            return;
        }
        BitSet columns = table.writable(after);
        int invalidEnums = table.invalidEnums(after, columns);
        if (invalidEnums == 0) {
            makeRoom(table, after.size());
            share(table, after, columns, true, rowByRow, failure);
        } else {
            statements.add(SqlText.LAX_MODE);
            makeRoom(table, after.size());
            statements.begin(StatementBatch.ANY, invalidEnums, failure);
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
        if (!rowByRow && new OpenInsert(statements.statementNumber(), table, columns, replaces).equals(openInsert)) {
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
    private void update(
            TargetTable table, SqlRowValues before, SqlRowValues after, int rows, Function<String, Problem> failure) {
        BitSet columns = table.writable(after);
        if (columns.isEmpty()) {
            return;
        }
        int invalidEnums = table.invalidEnums(after, columns);
        makeRoom(table, 2L * before.size() + after.size());
        statements.begin(rows, invalidEnums == 0 ? StatementBatch.ANY : invalidEnums, failure);
        assignments(invalidEnums == 0 ? UPDATE : UPDATE_IGNORE, table, before, after);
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

    private void delete(TargetTable table, SqlRowValues before, int rows, Function<String, Problem> failure) {
        delete(table, before, before.present(), rows, failure);
    }

    private void delete(
            TargetTable table, SqlRowValues before, BitSet compared, int rows, Function<String, Problem> failure) {
        makeRoom(table, 2L * before.size());
        statements.begin(rows, StatementBatch.ANY, failure);
        statements.append(DELETE);
        statements.append(table.quotedName());
        statements.append(WHERE);
        table.condition(before, compared, statements);
    }

    private void values(byte[] verb, TargetTable table, SqlRowValues after, BitSet columns) {
        statements.append(verb);
        statements.append(table.quotedName());
        statements.append('(');
        table.names(columns, statements);
        statements.append(VALUES);
        row(table, after, columns);
    }

    private void row(TargetTable table, SqlRowValues after, BitSet columns) {
        statements.append('(');
        table.values(after, columns, statements);
        statements.append(')');
    }

    private void assignments(byte[] verb, TargetTable table, SqlRowValues before, SqlRowValues after) {
        statements.append(verb);
        statements.append(table.quotedName());
        statements.append(SET);
        table.assignments(after, table.writable(after), statements);
        statements.append(WHERE);
        table.condition(before, statements);
    }

    private void makeRoom(TargetTable table, long valueBytes) {
        if (!statements.hasRoomFor(table.syntaxBytes() + valueBytes)) {
            statements.send();
        }
    }
}
