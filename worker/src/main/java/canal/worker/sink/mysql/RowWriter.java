package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import canal.worker.binlog.Position;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Operation;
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
    private static final byte[] REPLACE = "REPLACE INTO ".getBytes(US_ASCII);
    private static final byte[] VALUES = ") VALUES ".getBytes(US_ASCII);
    private static final byte[] UPDATE = "UPDATE ".getBytes(US_ASCII);
    private static final byte[] UPDATE_IGNORE = "UPDATE IGNORE ".getBytes(US_ASCII);
    private static final byte[] SET = " SET ".getBytes(US_ASCII);
    private static final byte[] DELETE = "DELETE FROM ".getBytes(US_ASCII);
    private static final byte[] WHERE = " WHERE ".getBytes(US_ASCII);
    private static final int MAX_KNOWN_COLUMNS = 20_000;

    /** An INSERT that takes more rows for as long as it is the script's last statement. */
    private record OpenInsert(long statementNumber, TargetTable table, BitSet columns, boolean replaces) {}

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
        ByteBuffer rows = event.rows();
        while (rows.hasRemaining()) {
            if (event.duringCopy()) {
                addDuringCopy(event, table, transaction, singly);
                continue;
            }
            // With them on, the target repeats the cascades that the source did not log.
            checkForeignKeys(event.foreignKeyChecks());
            var first = new Cells(rows, table.columns());
            Function<String, Problem> failure = failure(event.operation(), table, first, transaction);
            switch (event.operation()) {
                case INSERT -> insert(table, first, singly, failure);
                case UPDATE -> update(table, first, new Cells(rows, table.columns()), 1, failure);
                case DELETE -> delete(table, first, 1, failure);
            }
        }
    }

    /** The target may lack the row and those that it refers to, or have it already. */
    private void addDuringCopy(Instruction.Rows event, TargetTable table, Position transaction, boolean singly) {
        var whole = new Cells(event.rows(), table.columns());
        checkForeignKeys(false);
        if (event.operation() == Operation.INSERT) {
            replace(table, whole, singly, failure(event.operation(), table, whole, transaction));
            return;
        }
        var before = new Cells(event.rows(), table.columns());
        Function<String, Problem> failure = failure(event.operation(), table, before, transaction);
        if (!whole.present().isEmpty()) {
            if (!table.hasKey()) {
                delete(table, before, Script.ANY, failure);
            }
            makeRoom(table, whole.size());
            script.begin(Script.ANY, Script.ANY, failure);
            values(INSERT_IGNORE, table, whole, table.writable(whole));
        }
        if (event.operation() == Operation.DELETE) {
            checkForeignKeys(event.foreignKeyChecks());
            delete(table, before, Script.ANY, failure);
            return;
        }
        var after = new Cells(event.rows(), table.columns());
        if (event.foreignKeyChecks() && table.setsKey(after)) {
            // For the cascade. If a missing parent keeps this from changing the row, the next statement does it.
            checkForeignKeys(true);
            makeRoom(table, 2L * before.size() + after.size());
            script.begin(Script.ANY, Script.ANY, failure);
            assignments(UPDATE_IGNORE, table, before, after);
            checkForeignKeys(false);
        }
        update(table, before, after, Script.ANY, failure);
    }

    private void insert(TargetTable table, Cells after, boolean singly, Function<String, Problem> failure) {
        BitSet columns = table.writable(after);
        int invalidEnums = table.invalidEnums(after, columns);
        makeRoom(table, after.size());
        if (invalidEnums == 0) {
            share(table, after, columns, false, singly, failure);
        } else {
            script.begin(1, invalidEnums, failure);
            values(INSERT_IGNORE, table, after, columns);
        }
    }

    private void replace(TargetTable table, Cells after, boolean singly, Function<String, Problem> failure) {
        BitSet columns = table.writable(after);
        int invalidEnums = table.invalidEnums(after, columns);
        if (invalidEnums == 0) {
            makeRoom(table, after.size());
            share(table, after, columns, true, singly, failure);
        } else {
            script.add(Sqls.LAX_MODE);
            makeRoom(table, after.size());
            script.begin(Script.ANY, invalidEnums, failure);
            values(REPLACE, table, after, columns);
            script.add(Sqls.STRICT_MODE);
        }
    }

    private void share(
            TargetTable table,
            Cells after,
            BitSet columns,
            boolean replaces,
            boolean singly,
            Function<String, Problem> failure) {
        if (!singly && new OpenInsert(script.statementNumber(), table, columns, replaces).equals(openInsert)) {
            script.expectAnotherRow();
            script.append(',');
            row(table, after, columns);
        } else {
            script.begin(replaces ? Script.ANY : 1, Script.ANY, failure);
            openInsert = new OpenInsert(script.statementNumber(), table, columns, replaces);
            values(replaces ? REPLACE : INSERT, table, after, columns);
        }
    }

    /** Under IGNORE, a warning beyond those for the ENUMs stands for an error. */
    private void update(TargetTable table, Cells before, Cells after, int rows, Function<String, Problem> failure) {
        BitSet columns = table.writable(after);
        if (columns.isEmpty()) {
            return;
        }
        int invalidEnums = table.invalidEnums(after, columns);
        makeRoom(table, 2L * before.size() + after.size());
        script.begin(rows, invalidEnums == 0 ? Script.ANY : invalidEnums, failure);
        assignments(invalidEnums == 0 ? UPDATE : UPDATE_IGNORE, table, before, after);
    }

    private void delete(TargetTable table, Cells before, int rows, Function<String, Problem> failure) {
        makeRoom(table, 2L * before.size());
        script.begin(rows, Script.ANY, failure);
        script.append(DELETE);
        script.append(table.quotedName());
        script.append(WHERE);
        table.condition(before, script);
    }

    private void values(byte[] verb, TargetTable table, Cells after, BitSet columns) {
        script.append(verb);
        script.append(table.quotedName());
        script.append('(');
        table.names(columns, script);
        script.append(VALUES);
        row(table, after, columns);
    }

    private void row(TargetTable table, Cells after, BitSet columns) {
        script.append('(');
        table.values(after, columns, script);
        script.append(')');
    }

    private void assignments(byte[] verb, TargetTable table, Cells before, Cells after) {
        script.append(verb);
        script.append(table.quotedName());
        script.append(SET);
        table.assignments(after, table.writable(after), script);
        script.append(WHERE);
        table.condition(before, script);
    }

    private void checkForeignKeys(boolean wanted) {
        if (wanted != foreignKeyChecks) {
            foreignKeyChecks = wanted;
            script.add("SET foreign_key_checks = " + (wanted ? 1 : 0));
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

    private Function<String, Problem> failure(Operation operation, TargetTable table, Cells row, Position transaction) {
        String what = switch (operation) {
            case INSERT -> "insert into";
            case UPDATE -> "update of";
            case DELETE -> "delete from";
        };
        return why -> new Problem(
                Reason.CHANGE_NOT_APPLIED,
                "The %s %s, of the transaction at %s, cannot be applied to %s: %s. Put that right in the target, and the stream goes on."
                        .formatted(what, table.describe(row), transaction, target.address(), why));
    }
}
