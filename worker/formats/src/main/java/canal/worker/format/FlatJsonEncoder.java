package canal.worker.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.DecimalDigits;
import canal.worker.bytes.JsonEscapes;
import canal.worker.change.Change;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.Encoder;
import canal.worker.change.LayoutCache;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.schema.LoggedStatement;
import java.time.ZoneId;
import java.util.BitSet;

/**
 * Writes a change as one of Canal's flat messages and a newline. All 14 keys are present, in alphabetical order, and a
 * snapshot's messages have one more.
 */
public final class FlatJsonEncoder implements Encoder {
    private static final byte[] DATA = utf8("{\"data\":");
    private static final byte[] DATABASE = key("database");
    private static final byte[] ES = key("es");
    private static final byte[] GTID = key("gtid");
    private static final byte[] ID = key("id");
    private static final byte[] IS_DDL = key("isDdl");
    private static final byte[] MYSQL_TYPE = key("mysqlType");
    private static final byte[] OLD = key("old");
    private static final byte[] PK_NAMES = key("pkNames");
    private static final byte[] SNAPSHOT = key("snapshot");
    private static final byte[] SQL = key("sql");
    private static final byte[] SQL_TYPE = key("sqlType");
    private static final byte[] TABLE = key("table");
    private static final byte[] TS = key("ts");
    private static final byte[] TYPE = key("type");
    private static final byte[] END = utf8("}\n");

    private static final byte[] NULL = utf8("null");
    private static final byte[] TRUE = utf8("true");
    private static final byte[] FALSE = utf8("false");
    private static final byte[] EMPTY = utf8("\"\"");

    private final RowReader rows;
    private final LayoutCache<FlatJsonColumns> tables;
    private final Utf8Cache executedSet = new Utf8Cache();
    private final BitSet changed = new BitSet();

    /** @param zone in which a TIMESTAMP is shown */
    public FlatJsonEncoder(ZoneId zone) {
        this(zone, false);
    }

    /** @param labels whether an ENUM or SET is given by its labels, and not by its number as in Canal */
    public FlatJsonEncoder(ZoneId zone, boolean labels) {
        var models = new LayoutCache<>(model -> new FlatJsonColumns(model, labels));
        tables = new LayoutCache<>(layout -> new FlatJsonColumns(layout.name(), models.get(layout.model())));
        rows = new RowReader(zone);
    }

    @Override
    public int encode(Change change, long messageId, ByteWriter out) {
        return switch (change) {
            case Change.Rows event -> {
                try {
                    yield writeRows(event, messageId, out);
                } finally {
                    rows.release();
                }
            }
            case Change.Sql sql -> {
                writeSql(sql, messageId, out);
                yield 0;
            }
            case Change.Begin _, Change.Commit _ -> 0;
        };
    }

    private void writeSql(Change.Sql sql, long messageId, ByteWriter out) {
        LoggedStatement statement = sql.statement();
        member(DATA, NULL, out);
        member(DATABASE, JsonStrings.quoted(statement.named().schema()), out);
        writeOrigin(sql.origin(), messageId, out);
        member(IS_DDL, CanalEventType.isDdl(statement) ? TRUE : FALSE, out);
        member(MYSQL_TYPE, NULL, out);
        member(OLD, NULL, out);
        member(PK_NAMES, NULL, out);
        if (sql.refilled() != null) {
            member(SNAPSHOT, TRUE, out);
        }
        out.put(SQL);
        JsonStrings.write(statement.sql(), out);
        member(SQL_TYPE, NULL, out);
        writeEnd(JsonStrings.quoted(statement.named().table()), CanalEventType.of(statement), out);
    }

    private int writeRows(Change.Rows change, long messageId, ByteWriter out) {
        RowOperation operation = change.event().operation();
        FlatJsonColumns table = tables.get(change.event().layout());
        RowImage data = operation == RowOperation.DELETE ? rows.before() : rows.after();
        int start = out.length();
        rows.open(change.event());
        out.put(DATA);
        writeData(table, data, operation == RowOperation.UPDATE, out);
        member(DATABASE, table.database(), out);
        writeOrigin(change.origin(), messageId, out);
        member(IS_DDL, FALSE, out);
        out.put(MYSQL_TYPE);
        table.writeMysqlTypes(data, out);
        out.put(OLD);
        if (operation == RowOperation.UPDATE) {
            writeOld(table, out);
        } else {
            out.put(NULL);
        }
        out.put(PK_NAMES);
        table.writeKeyNames(data, out);
        if (change.event().isFromSnapshot()) {
            member(SNAPSHOT, TRUE, out);
        }
        member(SQL, EMPTY, out);
        out.put(SQL_TYPE);
        table.writeSqlTypes(data, out); // Of the last row, as in Canal.
        writeEnd(table.table(), CanalEventType.of(operation), out);
        if (rows.rowsRead() == 0) {
            out.truncate(start);
        }
        return rows.rowsRead();
    }

    private void writeData(FlatJsonColumns table, RowImage data, boolean notesChanges, ByteWriter out) {
        changed.clear();
        out.put('[');
        while (rows.next()) {
            out.put('{');
            for (int i = 0; i < data.count(); i++) {
                Column column = data.column(i);
                if (notesChanges && !changed.get(column.index()) && rows.changed(column, out)) {
                    changed.set(column.index());
                }
                table.writeValue(data, column, out);
            }
            FlatJsonColumns.close('}', out);
            out.put(',');
        }
        FlatJsonColumns.close(']', out);
    }

    /** Lists in every row each column that changed in any. Flink would read one that a row leaves out as null. */
    private void writeOld(FlatJsonColumns table, ByteWriter out) {
        RowImage before = rows.before();
        rows.rewind();
        out.put('[');
        while (rows.next()) {
            out.put('{');
            for (int i = 0; i < before.count(); i++) {
                if (changed.get(before.column(i).index())) {
                    table.writeValue(before, before.column(i), out);
                }
            }
            FlatJsonColumns.close('}', out);
            out.put(',');
        }
        FlatJsonColumns.close(']', out);
    }

    private void writeOrigin(ChangeOrigin origin, long messageId, ByteWriter out) {
        out.put(ES);
        DecimalDigits.signed(origin.epochSeconds() * 1000, out);
        out.put(GTID);
        out.put('"');
        if (origin.gtid() != null) {
            int text = out.length();
            out.put(executedSet.of(origin.gtid().executedSet()));
            JsonEscapes.MESSAGE.escapeFrom(text, out);
        }
        out.put('"');
        out.put(ID);
        DecimalDigits.signed(messageId, out);
    }

    private static void writeEnd(byte[] table, CanalEventType type, ByteWriter out) {
        member(TABLE, table, out);
        out.put(TS);
        DecimalDigits.signed(System.currentTimeMillis(), out);
        member(TYPE, type.quotedName(), out);
        out.put(END);
    }

    private static void member(byte[] key, byte[] value, ByteWriter out) {
        out.put(key);
        out.put(value);
    }

    private static byte[] key(String name) {
        return utf8(",\"" + name + "\":");
    }

    private static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }
}
