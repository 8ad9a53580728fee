package canal.worker.format;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.DecimalDigits;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.change.LayoutCache;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.schema.LoggedStatement;
import canal.worker.schema.TableName;
import java.time.ZoneId;

/**
 * Writes a change as an {@code Entry} in one {@code messages} field of Canal's {@code Messages}, so that a batch is a
 * plain concatenation.
 *
 * <p>The entry's header holds the number of rows. So the store value is written first, and all else is put before it.
 */
public final class EntryEncoder implements Encoder {
    // Fields of Messages and Entry.
    private static final int MESSAGES = 2;
    private static final int HEADER = 1;
    private static final int ENTRY_TYPE = 2;
    private static final int STORE_VALUE = 3;

    // Values of EntryType.
    private static final int TRANSACTION_BEGIN = 1;
    private static final int ROW_DATA = 2;
    private static final int TRANSACTION_END = 3;

    // Fields of TransactionBegin and TransactionEnd.
    private static final int THREAD_ID = 4;
    private static final int TRANSACTION_ID = 2;

    // Fields of RowChange and RowData.
    private static final int TABLE_ID = 1;
    private static final int EVENT_TYPE = 2;
    private static final int IS_DDL = 10;
    private static final int SQL = 11;
    private static final int ROW_DATAS = 12;
    private static final int DDL_SCHEMA_NAME = 14;
    private static final int BEFORE_COLUMNS = 1;
    private static final int AFTER_COLUMNS = 2;

    private static final byte[] NO_NAMES = EntryHeaderWriter.names(new TableName("", ""));

    private final RowReader rows;
    private final LayoutCache<EntryColumnWriter[]> columnWriters = new LayoutCache<>(
            model -> model.columns().stream().map(EntryColumnWriter::new).toArray(EntryColumnWriter[]::new));
    private final LayoutCache<Table> tables = new LayoutCache<>(
            layout -> new Table(EntryHeaderWriter.names(layout.name()), columnWriters.get(layout.model())));
    private final EntryHeaderWriter headers = new EntryHeaderWriter();
    private final ByteWriter header = new ByteWriter();

    /** The size of the last row's length, which is nearly always that of the next. */
    private int rowLengthBytes = 1;

    /** @param zone in which a TIMESTAMP is shown */
    public EntryEncoder(ZoneId zone) {
        rows = new RowReader(zone);
    }

    @Override
    public int encode(Change change, long messageId, ByteWriter out) {
        int start = out.length();
        header.reset();
        int count = 0;
        int entryType = ROW_DATA;
        switch (change) {
            case Change.Rows event -> count = writeRows(event, out);
            case Change.Sql sql -> writeSql(sql, out);
            case Change.Begin begin -> {
                entryType = TRANSACTION_BEGIN;
                writeBegin(begin, out);
            }
            case Change.Commit commit -> {
                entryType = TRANSACTION_END;
                writeCommit(commit, out);
            }
        }
        wrap(start, entryType, out);
        return count;
    }

    private void writeBegin(Change.Begin begin, ByteWriter out) {
        ProtobufWriter.number(THREAD_ID, begin.threadId(), out);
        headers.write(begin.origin(), NO_NAMES, null, EntryHeaderWriter.NO_ROWS, header);
    }

    private void writeCommit(Change.Commit commit, ByteWriter out) {
        int id = ProtobufWriter.open(TRANSACTION_ID, out);
        DecimalDigits.unsigned(commit.xid(), out);
        ProtobufWriter.close(id, out);
        headers.write(commit.origin(), NO_NAMES, null, EntryHeaderWriter.NO_ROWS, header);
    }

    private void writeSql(Change.Sql sql, ByteWriter out) {
        LoggedStatement statement = sql.statement();
        CanalEventType type = CanalEventType.of(statement);
        ProtobufWriter.number(EVENT_TYPE, type.number(), out);
        ProtobufWriter.bool(IS_DDL, CanalEventType.isDdl(statement), out);
        ProtobufWriter.string(SQL, statement.sql(), out);
        if (!statement.database().isEmpty() && statement.kind() != LoggedStatement.Kind.ANNOTATION) {
            ProtobufWriter.string(DDL_SCHEMA_NAME, statement.database(), out);
        }
        headers.write(
                sql.origin(), EntryHeaderWriter.names(statement.named()), type, EntryHeaderWriter.NO_ROWS, header);
        if (sql.refilled() != null) {
            EntryHeaderWriter.markAsSnapshot(header);
        }
    }

    private int writeRows(Change.Rows change, ByteWriter out) {
        RowsEvent event = change.event();
        Table table = tables.get(event.layout());
        CanalEventType type = CanalEventType.of(event.operation());
        ProtobufWriter.number(TABLE_ID, event.tableId(), out);
        ProtobufWriter.number(EVENT_TYPE, type.number(), out);
        ProtobufWriter.bool(IS_DDL, false, out);
        try {
            rows.open(event);
            out.reserve(rows.size());
            while (rows.next()) {
                writeRow(table.columns, out);
            }
        } finally {
            rows.release();
        }
        headers.write(change.origin(), table.names, type, rows.rowsRead(), header);
        if (event.isFromSnapshot()) {
            EntryHeaderWriter.markAsSnapshot(header);
        }
        return rows.rowsRead();
    }

    private void writeRow(EntryColumnWriter[] columns, ByteWriter out) {
        int row = ProtobufWriter.open(ROW_DATAS, rowLengthBytes, out);
        RowImage before = rows.before();
        for (int i = 0; i < before.count(); i++) {
            columns[before.column(i).index()].write(BEFORE_COLUMNS, before, false, out);
        }
        RowImage after = rows.after();
        for (int i = 0; i < after.count(); i++) {
            Column column = after.column(i);
            boolean updated = column.key() != Column.Key.IMPLICIT && rows.changed(column, out);
            columns[column.index()].write(AFTER_COLUMNS, after, updated, out);
        }
        rowLengthBytes = ProtobufWriter.close(row, rowLengthBytes, out);
    }

    /** Makes an entry of the header and of the store value that starts at an offset. */
    private void wrap(int start, int entryType, ByteWriter out) {
        int value = out.length() - start;
        int fields =
                ProtobufWriter.headerSize(header.length()) + header.length() + 2 + ProtobufWriter.headerSize(value);
        long entry = (long) fields + value;
        out.shift(start, ProtobufWriter.headerSize(entry) + fields);
        byte[] bytes = out.array();
        int at = ProtobufWriter.put(ProtobufWriter.delimitedTag(MESSAGES), entry, bytes, start);
        at = ProtobufWriter.put(ProtobufWriter.delimitedTag(HEADER), header.length(), bytes, at);
        System.arraycopy(header.array(), 0, bytes, at, header.length());
        at = ProtobufWriter.put(ProtobufWriter.numberTag(ENTRY_TYPE), entryType, bytes, at + header.length());
        ProtobufWriter.put(ProtobufWriter.delimitedTag(STORE_VALUE), value, bytes, at);
    }

    private static final class Table {
        private final byte[] names;
        private final EntryColumnWriter[] columns;

        Table(byte[] names, EntryColumnWriter[] columns) {
            this.names = names;
            this.columns = columns;
        }
    }
}
