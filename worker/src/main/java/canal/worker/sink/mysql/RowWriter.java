package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import canal.worker.binlog.Position;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Adds rows to a script, as statements. A run of inserts into one table shares a statement. */
final class RowWriter {
    private static final byte[] INSERT = "INSERT INTO ".getBytes(US_ASCII);
    private static final byte[] INSERT_IGNORE = "INSERT IGNORE INTO ".getBytes(US_ASCII);
    private static final byte[] VALUES = ") VALUES ".getBytes(US_ASCII);
    private static final byte[] UPDATE = "UPDATE ".getBytes(US_ASCII);
    private static final byte[] UPDATE_IGNORE = "UPDATE IGNORE ".getBytes(US_ASCII);
    private static final byte[] SET = " SET ".getBytes(US_ASCII);
    private static final byte[] DELETE = "DELETE FROM ".getBytes(US_ASCII);
    private static final byte[] WHERE = " WHERE ".getBytes(US_ASCII);
    private static final int MAX_KNOWN_COLUMNS = 20_000;

    /** An INSERT that takes more rows for as long as it is the script's last statement. */
    private record OpenInsert(long statementNumber, TargetTable table, BitSet columns) {}

    private final Target target;
    private final Script script;
    private final Map<ByteBuffer, TargetTable> tablesByShape = new HashMap<>();
    private int knownColumns;
    private boolean foreignKeyChecks = true;
    private @Nullable OpenInsert openInsert;

    /** The session must have {@link Sqls#ROW_SETTINGS}. */
    RowWriter(Target target, Script script) {
        this.target = target;
        this.script = script;
    }

    /**
     * Adds the rows of one event.
     *
     * @param transaction where theirs begins
     * @param singly gives each row a statement of its own, so that a refusal names the very row
     */
    void add(Instruction.Rows event, Position transaction, boolean singly) {
        TargetTable table = tableOf(event.shape());
        if (event.foreignKeyChecks() != foreignKeyChecks) {
            // With them on, the target repeats the cascades that the source did not log.
            foreignKeyChecks = event.foreignKeyChecks();
            script.add("SET foreign_key_checks = " + (foreignKeyChecks ? 1 : 0));
        }
        ByteBuffer rows = event.rows();
        while (rows.hasRemaining()) {
            var first = new Cells(rows, table.columns());
            switch (event.operation()) {
                case INSERT -> insert(table, first, singly, failure("insert into", table, first, transaction));
                case UPDATE ->
                    update(
                            table,
                            first,
                            new Cells(rows, table.columns()),
                            failure("update of", table, first, transaction));
                case DELETE -> delete(table, first, failure("delete from", table, first, transaction));
            }
        }
    }

    private void insert(TargetTable table, Cells after, boolean singly, Function<String, Problem> failure) {
        makeRoom(table, after.size());
        BitSet columns = table.writable(after);
        int invalidEnums = table.invalidEnums(after, columns);
        boolean shares = !singly && invalidEnums == 0;
        if (shares && new OpenInsert(script.statementNumber(), table, columns).equals(openInsert)) {
            script.expectAnotherRow();
            script.append(',');
        } else {
            begin(invalidEnums, INSERT, INSERT_IGNORE, failure);
            openInsert = shares ? new OpenInsert(script.statementNumber(), table, columns) : null;
            script.append(table.quotedName());
            script.append('(');
            table.names(columns, script);
            script.append(VALUES);
        }
        script.append('(');
        table.values(after, columns, script);
        script.append(')');
    }

    private void update(TargetTable table, Cells before, Cells after, Function<String, Problem> failure) {
        BitSet columns = table.writable(after);
        if (columns.isEmpty()) {
            return;
        }
        makeRoom(table, 2L * before.size() + after.size());
        begin(table.invalidEnums(after, columns), UPDATE, UPDATE_IGNORE, failure);
        script.append(table.quotedName());
        script.append(SET);
        table.assignments(after, columns, script);
        script.append(WHERE);
        table.condition(before, script);
    }

    private void delete(TargetTable table, Cells before, Function<String, Problem> failure) {
        makeRoom(table, 2L * before.size());
        script.beginRow(failure);
        script.append(DELETE);
        script.append(table.quotedName());
        script.append(WHERE);
        table.condition(before, script);
    }

    private void begin(int invalidEnums, byte[] verb, byte[] lenientVerb, Function<String, Problem> failure) {
        if (invalidEnums == 0) {
            script.beginRow(failure);
            script.append(verb);
        } else {
            script.beginRow(invalidEnums, failure);
            script.append(lenientVerb);
        }
    }

    private void makeRoom(TargetTable table, long valueBytes) {
        if (!script.hasRoomFor(table.syntaxBytes() + valueBytes)) {
            script.send();
        }
    }

    private TargetTable tableOf(ByteBuffer shape) {
        TargetTable known = tablesByShape.get(shape);
        if (known != null) {
            return known;
        }
        if (knownColumns > MAX_KNOWN_COLUMNS) {
            tablesByShape.clear();
            knownColumns = 0;
        }
        TableShape read = TableShape.read(shape);
        var table = new TargetTable(read, target);
        // A copy, since the shape lies in an array that holds many rows too.
        tablesByShape.put(ByteBuffer.wrap(read.toBytes()), table);
        knownColumns += table.columns();
        return table;
    }

    private Function<String, Problem> failure(String what, TargetTable table, Cells row, Position transaction) {
        return why -> new Problem(
                Reason.CHANGE_NOT_APPLIED,
                "The %s %s, of the transaction at %s, cannot be applied to %s: %s. Put that right in the target, and the stream goes on."
                        .formatted(what, table.describe(row), transaction, target.address(), why));
    }
}
