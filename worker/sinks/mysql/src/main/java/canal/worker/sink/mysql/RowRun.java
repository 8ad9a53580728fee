package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import canal.worker.row.DataType;
import canal.worker.sink.mysql.RowStatementWriter.Row;
import java.util.BitSet;
import java.util.function.IntConsumer;

/**
 * Neighbouring deletes of one table, or updates of the same columns, that share a statement. It must find each of the rows
 * as it was, and changes them in this order wherever that could show. So it does and refuses just what a statement for
 * each row would.
 */
final class RowRun {
    /** A server walks a CASE from its start for each row. */
    private static final int MAX_ROWS = 64;

    /** A larger row gains nothing, and a packet may be small. */
    private static final int MAX_BYTES = 96 * 1024;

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

    /**
     * What the rows of a run have in common.
     *
     * @param set empty for deletes
     * @param compared the columns that must hold their before-image
     * @param counted whether each row must be there
     */
    record Form(BitSet set, BitSet compared, boolean counted) {}

    private final StatementBatch out;
    private final TargetTable table;
    private final RowClauses clauses;
    private final RowKeys keys;
    private final Form form;
    private final Row[] rows = new Row[MAX_ROWS];
    private final SqlRowValues[] afters = new SqlRowValues[MAX_ROWS];
    private final long[] hashes = new long[MAX_ROWS];

    /** What one row takes besides its values, and how often its key is written. */
    private final long rowSyntaxBytes;

    private final int keyCopies;
    private int size;
    private long bytes;

    RowRun(StatementBatch out, TargetTable table, Form form) {
        this.out = out;
        this.table = table;
        this.clauses = table.clauses();
        this.keys = table.keys();
        this.form = form;
        bytes = clauses.syntaxBytes();
        keyCopies = form.set().cardinality() + form.compared().cardinality() + 2;
        long keySyntax = keys.key().stream()
                .mapToLong(column -> clauses.quotedColumn(column).length + RowClauses.AND.length + 1L)
                .sum();
        rowSyntaxBytes = keyCopies * (keySyntax + SYNTAX_BYTES)
                + form.compared().stream().mapToLong(clauses::checkBytes).sum();
    }

    /** Returns false if the row needs another statement. */
    boolean add(Row row, Form its, SqlRowValues after) {
        if (size == MAX_ROWS || !table.isLike(row.table()) || !form.equals(its)) {
            return false;
        }
        long more = rowSyntaxBytes
                + keyCopies * row.first().size(keys.key())
                + after.size(form.set())
                + row.before().size(form.compared());
        if (bytes + more > Math.min(MAX_BYTES, out.maxStatementBytes())) {
            return false;
        }
        long hash = keys.of(row.first(), row.first());
        for (int earlier = 0; earlier < size; earlier++) {
            if (hashes[earlier] == hash) {
                return false;
            }
        }
        bytes += more;
        rows[size] = row;
        afters[size] = after;
        hashes[size++] = hash;
        return true;
    }

    void write() {
        if (!out.hasRoomFor(bytes)) {
            out.send();
        }
        // The keys are unique, so a wrong count can only mean that a row is missing or differs. A refusal is put down
        // to a
        // row only once they have been tried one by one.
        Row first = rows[0];
        out.begin(
                form.counted() ? size : StatementBatch.ANY,
                StatementBatch.ANY,
                why -> first.failure().apply(why.endsWith("such rows") ? StatementBatch.NO_SUCH_ROW : why));
        out.append(form.set().isEmpty() ? DELETE : UPDATE);
        out.append(clauses.quotedName());
        if (!form.set().isEmpty()) {
            out.append(SET);
            clauses.assignments(form.set(), column -> value(column, false), out);
        }
        out.append(WHERE);
        find();
        check();
        if (size > 1 && (table.triggers() == TargetTable.Triggers.HARMLESS || keys.areChangedBy(form.set()))) {
            out.append(ORDER_BY);
            byRow(row -> out.append(ascii(Integer.toString(row))));
        }
    }

    private void value(int column, boolean before) {
        boolean same = true;
        for (int row = 1; row < size && same; row++) {
            same = image(row, before).hasSame(column, image(0, before));
        }
        if (same) {
            image(0, before).copy(column, out);
        } else {
            byRow(row -> image(row, before).copy(column, out));
        }
    }

    private SqlRowValues image(int row, boolean before) {
        return before ? rows[row].before() : afters[row];
    }

    /** Only for an integer is a list sure to compare as an equation does. */
    private void find() {
        boolean listed = keys.integerKey() >= 0 && size > 1;
        if (listed) {
            out.append(clauses.quotedColumn(keys.integerKey()));
            out.append(IN);
        } else {
            out.append('(');
        }
        for (int row = 0; row < size; row++) {
            if (row > 0 && listed) {
                out.append(',');
            } else if (row > 0) {
                out.append(OR);
            }
            identify(row, listed);
        }
        out.append(')');
    }

    /** A CASE of values is much cheaper than one of conditions, but compares as a literal does only for some types. */
    private void check() {
        var others = new BitSet();
        BitSet compared = form.compared();
        for (int next = compared.nextSetBit(0); next >= 0; next = compared.nextSetBit(next + 1)) {
            int column = next;
            DataType type = table.field(column).type();
            if (!table.converts(column)
                    && !table.own(column).type().equals("json")
                    && (type.isInteger() || type.isString() || type == DataType.DECIMAL)) {
                out.append(RowClauses.AND);
                clauses.holds(column, () -> value(column, true), out);
            } else {
                others.set(column);
            }
        }
        if (!others.isEmpty()) {
            out.append(RowClauses.AND);
            byRow(row -> clauses.holds(rows[row].before(), others, out));
        }
    }

    private void byRow(IntConsumer result) {
        boolean listed = keys.integerKey() >= 0;
        out.append(CASE);
        if (listed) {
            out.append(clauses.quotedColumn(keys.integerKey()));
        }
        for (int row = 0; row < size; row++) {
            out.append(WHEN);
            identify(row, listed);
            out.append(THEN);
            result.accept(row);
        }
        out.append(END);
    }

    private void identify(int row, boolean listed) {
        if (listed) {
            rows[row].first().copy(keys.integerKey(), out);
        } else {
            clauses.byKey(rows[row].first(), keys.key(), out);
        }
    }

    private static byte[] ascii(String sql) {
        return sql.getBytes(US_ASCII);
    }
}
