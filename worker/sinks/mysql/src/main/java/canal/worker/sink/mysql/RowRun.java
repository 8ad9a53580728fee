package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import canal.worker.problem.Problem;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntConsumer;

/**
 * Neighbouring deletes of one table, or updates of the same columns, that share a statement. It changes the rows in the
 * source's order, and must find each of them, so it does and refuses just what a statement for each row would.
 */
final class RowRun {
    /** A server walks a CASE from its start for each row. */
    private static final int MAX_ROWS = 64;

    /** A larger row gains nothing, and a packet may be small. */
    private static final int MAX_BYTES = 48 * 1024;

    /** More than the keywords around one value take. */
    private static final int SYNTAX_BYTES = 32;

    private static final byte[] UPDATE = ascii("UPDATE ");
    private static final byte[] DELETE = ascii("DELETE FROM ");
    private static final byte[] SET = ascii(" SET ");
    private static final byte[] CASE = ascii("CASE ");
    private static final byte[] WHEN = ascii(" WHEN ");
    private static final byte[] THEN = ascii(" THEN ");
    private static final byte[] END = ascii(" END");
    private static final byte[] WHERE = ascii(" WHERE ");
    private static final byte[] IN = ascii(" IN (");
    private static final byte[] OR = ascii(" OR ");
    private static final byte[] ORDER_BY = ascii(" ORDER BY ");

    private final StatementBatch out;
    private final TargetTable table;
    private final BitSet columns;
    private final boolean counted;
    private final Function<String, Problem> failure;
    private final List<SqlRowValues> befores = new ArrayList<>();
    private final List<SqlRowValues> afters = new ArrayList<>();
    private final Set<List<ByteBuffer>> keys = new HashSet<>();
    private long bytes;

    /**
     * @param columns that are set, and none for deletes
     * @param counted whether each row must be there
     * @param failure the first row's. A refusal is put down to a row only once they have been tried one by one
     */
    RowRun(StatementBatch out, TargetTable table, BitSet columns, boolean counted, Function<String, Problem> failure) {
        this.out = out;
        this.table = table;
        this.columns = columns;
        this.counted = counted;
        this.failure = failure;
        this.bytes = table.syntaxBytes();
    }

    /** Returns false if the row needs another statement. */
    @SuppressWarnings("ReferenceEquality") // One object for each definition.
    boolean add(TargetTable other, BitSet set, boolean mustBeThere, SqlRowValues before, SqlRowValues after) {
        if (other != table || !set.equals(columns) || mustBeThere != counted || befores.size() == MAX_ROWS) {
            return false;
        }
        long more = (set.cardinality() + 2L) * (table.keyBytes(before) + SYNTAX_BYTES) + after.size();
        if (bytes + more > Math.min(MAX_BYTES, out.maxStatementBytes()) || !keys.add(table.keyValues(before))) {
            return false;
        }
        bytes += more;
        befores.add(before);
        afters.add(after);
        return true;
    }

    void write() {
        if (!out.hasRoomFor(bytes)) {
            out.send();
        }
        // The keys are unique, so a wrong count can only mean that a row is missing.
        out.begin(
                counted ? befores.size() : StatementBatch.ANY,
                StatementBatch.ANY,
                why -> failure.apply(why.endsWith("such rows") ? StatementBatch.NO_SUCH_ROW : why));
        out.append(columns.isEmpty() ? DELETE : UPDATE);
        out.append(table.quotedName());
        if (!columns.isEmpty()) {
            out.append(SET);
            table.assignments(columns, this::value, out);
        }
        out.append(WHERE);
        condition();
        if (befores.size() > 1) {
            out.append(ORDER_BY);
            byRow(row -> out.append(ascii(Integer.toString(row))));
        }
    }

    private void value(int column) {
        SqlRowValues first = afters.getFirst();
        byte[] sql = first.sql(column);
        if (afters.stream().allMatch(after -> after.is(column, sql))) {
            first.copy(column, out);
        } else {
            byRow(row -> afters.get(row).copy(column, out));
        }
    }

    /** Only for an integer is a list sure to compare as an equation does. */
    private void condition() {
        boolean listed = table.integerKey() >= 0 && befores.size() > 1;
        if (listed) {
            out.append(table.quotedColumn(table.integerKey()));
            out.append(IN);
        }
        for (int row = 0; row < befores.size(); row++) {
            if (row > 0 && listed) {
                out.append(',');
            } else if (row > 0) {
                out.append(OR);
            }
            identify(row, listed);
        }
        if (listed) {
            out.append(')');
        }
    }

    private void byRow(IntConsumer result) {
        boolean listed = table.integerKey() >= 0;
        out.append(CASE);
        if (listed) {
            out.append(table.quotedColumn(table.integerKey()));
        }
        for (int row = 0; row < befores.size(); row++) {
            out.append(WHEN);
            identify(row, listed);
            out.append(THEN);
            result.accept(row);
        }
        out.append(END);
    }

    private void identify(int row, boolean listed) {
        if (listed) {
            befores.get(row).copy(table.integerKey(), out);
        } else {
            table.condition(befores.get(row), out);
        }
    }

    private static byte[] ascii(String sql) {
        return sql.getBytes(US_ASCII);
    }
}
