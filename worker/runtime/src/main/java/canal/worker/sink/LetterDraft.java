package canal.worker.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.JsonEscapes;
import canal.worker.change.Change;
import canal.worker.change.LayoutCache;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.TableLayout;
import canal.worker.schema.TableName;
import canal.worker.snapshot.ChosenRows;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a dead letter will say of a row, should the target refuse it. By then the binlog's event is gone, so an encoder
 * puts a draft beside each row's own bytes. Those bytes never leave the process.
 */
@SuppressWarnings("EnumOrdinal")
public final class LetterDraft {
    /** A row may be refused for its size, and its letter must not be. */
    private static final int MAX_VALUE_BYTES = 16 * 1024;

    private static final int MAX_ROW_BYTES = 128 * 1024;
    private static final byte[] NULL = "null".getBytes(UTF_8);

    /** @param rows what to read again from the source */
    record Content(
            TableName table,
            RowOperation operation,
            boolean snapshot,
            String position,
            Instant time,
            ChosenRows rows,
            String key,
            String row,
            List<String> omitted) {}

    private final ByteBuffer bytes;

    private LetterDraft(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    /** Moves the buffer past one draft, and copies nothing. The draft is valid for as long as the batch is. */
    public static LetterDraft read(ByteBuffer in) {
        int size = in.getInt();
        var draft = new LetterDraft(in.slice(in.position(), size));
        in.position(in.position() + size);
        return draft;
    }

    /** Where it lies in the array of its change. */
    int arrayOffset() {
        return bytes.arrayOffset();
    }

    Content content() {
        ByteBuffer in = bytes.duplicate();
        var table = new TableName(text(in), text(in));
        List<String> columns = texts(in);
        String types = text(in);
        RowOperation operation = RowOperation.values()[in.get()];
        boolean snapshot = in.get() != 0;
        String position = text(in) + ":" + in.getLong();
        Instant time = Instant.ofEpochSecond(in.getLong());
        List<String> key = texts(in);
        ChosenRows rows = key.isEmpty() ? ChosenRows.ALL : new ChosenRows(columns, types, List.of(key));
        return new Content(table, operation, snapshot, position, time, rows, text(in), text(in), texts(in));
    }

    private static List<String> texts(ByteBuffer in) {
        return IntStream.range(0, in.getInt()).mapToObj(_ -> text(in)).toList();
    }

    private static String text(ByteBuffer in) {
        byte[] text = new byte[in.getInt()];
        in.get(text);
        return new String(text, UTF_8);
    }

    /** Writes drafts. It belongs to one encoder. */
    public static final class Writer {
        /** @param names by column index, as JSON strings with a colon */
        @SuppressWarnings("ArrayRecordComponent") // Never compared.
        private record Table(byte[] header, ChosenRows.KeyReader keys, List<Column> columns, List<byte[]> names) {}

        private final LayoutCache<Table> tables = new LayoutCache<>(Writer::prepare);
        private final List<String> omitted = new ArrayList<>();

        /** Appends the draft for the row of this change that the reader is at. */
        public void write(Change.Rows change, RowReader reader, ByteWriter out) {
            Table table = tables.get(change.event().layout());
            RowOperation operation = change.event().operation();
            RowImage row = operation == RowOperation.DELETE ? reader.before() : reader.after();
            RowImage earlier = operation == RowOperation.UPDATE ? reader.before() : row;
            int draft = out.extend(Integer.BYTES);
            out.put(table.header());
            out.put(operation.ordinal());
            out.put(change.event().isFromSnapshot() ? 1 : 0);
            put(change.origin().file(), out);
            out.putBigEndian(change.origin().offset(), Long.BYTES);
            out.putBigEndian(change.origin().epochSeconds(), Long.BYTES);
            // Where the log has only parts of rows, a later change can move an outdated row to another key.
            put(row.isComplete() ? table.keys().keyOf(row) : List.of(), out);
            object(table, true, row, earlier, out);
            object(table, false, row, row, out);
            put(omitted, out);
            end(draft, out);
        }

        private void object(Table table, boolean onlyKey, RowImage row, RowImage otherwise, ByteWriter out) {
            omitted.clear();
            int begun = out.extend(Integer.BYTES);
            out.put('{');
            int first = out.length();
            for (Column column : table.columns()) {
                RowImage image = row.has(column) ? row : otherwise;
                if (!image.has(column) || (onlyKey && !column.isKey())) {
                    continue;
                }
                int start = out.length();
                if (start > first) {
                    out.put(',');
                }
                out.put(table.names().get(column.index()));
                if (!value(image, column, out) || out.length() - first > MAX_ROW_BYTES) {
                    out.truncate(start);
                    omitted.add(column.name());
                }
            }
            out.put('}');
            end(begun, out);
        }

        private static boolean value(RowImage image, Column column, ByteWriter out) {
            if (image.isNull(column)) {
                out.put(NULL);
                return true;
            }
            if (image.storedSize(column) > MAX_VALUE_BYTES
                    || (image.isPartial(column) && !image.hasWholeJson(column))) {
                return false;
            }
            out.put('"');
            int start = out.length();
            image.writeText(column, out);
            JsonEscapes.MESSAGE.escapeFrom(start, out);
            out.put('"');
            return true;
        }

        private static Table prepare(TableLayout layout) {
            var keys = new ChosenRows.KeyReader(layout.withoutOrigin());
            var header = new ByteWriter();
            put(layout.name().schema(), header);
            put(layout.name().table(), header);
            put(keys.columns(), header);
            put(keys.types(), header);
            return new Table(
                    header.toByteArray(),
                    keys,
                    layout.columns().stream().filter(Column::delivered).toList(),
                    layout.columns().stream().map(Writer::nameOf).toList());
        }

        private static byte[] nameOf(Column column) {
            var out = new ByteWriter();
            out.put('"');
            out.putUtf8(column.name());
            JsonEscapes.MESSAGE.escapeFrom(1, out);
            out.putUtf8("\":");
            return out.toByteArray();
        }

        private static void put(List<String> texts, ByteWriter out) {
            out.putBigEndian(texts.size(), Integer.BYTES);
            texts.forEach(text -> put(text, out));
        }

        private static void put(String text, ByteWriter out) {
            int begun = out.extend(Integer.BYTES);
            out.putUtf8(text);
            end(begun, out);
        }

        private static void end(int begun, ByteWriter out) {
            ByteBuffer.wrap(out.array()).putInt(begun, out.length() - begun - Integer.BYTES);
        }
    }
}
