package canal.worker.sink.mysql;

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
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the rows of events, and has each written on the main connection, with its cascades. */
final class RowStatementWriter {
    /**
     * One row of an event.
     *
     * @param first the new row of an insert, and otherwise what finds the old one
     * @param before all that the log has of the old row, and for an insert the same as {@code first}
     * @param after the columns that an update sets, and else the same as {@code first}
     * @param whole an update's third image, if it has one
     * @param failure makes the problem from a clause that says what went wrong
     */
    record Row(
            ApplyInstruction.Rows event,
            TargetTable table,
            SqlRowValues first,
            SqlRowValues before,
            SqlRowValues after,
            @Nullable SqlRowValues whole,
            @Nullable LetterDraft draft,
            Function<String, Problem> failure) {
        LetterDraft requireDraft() {
            return requireNonNull(draft);
        }

        /** The columns in which the target's row must hold {@link #before}. */
        BitSet compared() {
            return BeforeImages.compared(this);
        }

        /** The same insert or update with other new values. */
        Row setting(SqlRowValues values) {
            return event.operation() == RowOperation.INSERT
                    ? new Row(event, table, values, values, values, null, draft, failure)
                    : new Row(event, table, first, before, values, null, draft, failure);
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

    private final RowStatements statements;
    private final TargetTables tables;
    private final RowFailures failures;
    private final CascadeRunner cascades;
    private final @Nullable DeadLetters letters;
    private final Consumer<Row> onRead;
    private @Nullable Failure lastFailure;

    RowStatementWriter(
            StatementBatch statements,
            TargetTables tables,
            RowFailures failures,
            CascadeRunner cascades,
            @Nullable DeadLetters letters,
            Consumer<Row> onRead) {
        this.onRead = onRead;
        this.statements = new RowStatements(statements);
        this.tables = tables;
        this.failures = failures;
        this.cascades = cascades;
        this.letters = letters;
    }

    /**
     * Adds the rows of one event, each followed by its cascades. They may be {@linkplain PendingRows held back} until
     * something else is added or sent.
     *
     * @param transaction the position at which their transaction begins
     * @param rowByRow gives each row a statement of its own, so that a refusal names the very row
     */
    void add(ApplyInstruction.Rows event, BinlogPosition transaction, boolean rowByRow) {
        forEachRow(event, transaction, row -> {
            if (rowByRow || !PendingRows.takes(row) || mayLack(row)) {
                write(row, rowByRow);
            } else {
                statements.hold(row);
            }
        });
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
        if (row.event().inDoubt()) {
            tables.compareKeys(row.table());
        }
        statements.write(row, rowByRow, mayLack(row));
    }

    void insertWhole(Row update) {
        statements.insertWhole(update);
    }

    void removeOldVersion(Row update) {
        statements.removeOldVersion(update);
    }

    /**
     * Moves the buffer past one of the event's rows.
     *
     * @param failure is given the row's first image, and a clause that says what went wrong
     */
    Row read(
            ApplyInstruction.Rows event,
            ByteBuffer in,
            TargetTable table,
            BiFunction<SqlRowValues, String, Problem> failure) {
        boolean update = event.operation() == RowOperation.UPDATE;
        LetterDraft draft = letters == null || event.operation() == RowOperation.DELETE ? null : LetterDraft.read(in);
        var first = new SqlRowValues(in, table.columns());
        SqlRowValues before = event.operation() != RowOperation.INSERT && in.get() != 0
                ? new SqlRowValues(in, table.columns())
                : first;
        SqlRowValues after = update ? new SqlRowValues(in, table.columns()) : first;
        SqlRowValues whole =
                update && (event.inDoubt() || letters != null) ? new SqlRowValues(in, table.columns()) : null;
        var row = new Row(event, table, first, before, after, whole, draft, why -> failure.apply(first, why));
        onRead.accept(row);
        return row;
    }

    private Row read(ApplyInstruction.Rows event, TargetTable table, BinlogPosition transaction, int number) {
        return read(event, event.rows(), table, (first, why) -> {
            Problem problem = failures.of(event, table, first, number, transaction, why);
            lastFailure = new Failure(problem, why);
            return problem;
        });
    }
}
