package canal.worker.sink.shard;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import canal.worker.bytes.ByteWriter;
import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.TableLayout;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.TableTraits;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The keys that an event's rows have before and after, as they lie in the change buffer. These bytes never leave the process. */
@SuppressWarnings("EnumOrdinal")
final class RowKeys {
    private static final int MAX_PLAIN = KeyLedger.MAX_KEY;
    private static final int HASH_BYTES = 20;

    /** How a value is written in SQL. */
    enum Form {
        NUMBER,
        TEXT,
        BYTES,
        /** No literal is sure to equal the stored value. */
        OTHER
    }

    record Part(String column, Form form) {}

    /** @param freed whether the change leaves no row under this key */
    record Key(List<Part> parts, List<byte[]> values, boolean freed) {
        /** What the ledger stores, so it must never change. Short keys stay as they are, and so keep neighbours together. */
        String text() {
            var text = new StringBuilder();
            for (byte[] value : values) {
                if (text.length() + value.length >= MAX_PLAIN || !isPlain(value)) {
                    return hashed();
                }
                text.append(text.isEmpty() ? "" : ",").append(new String(value, US_ASCII));
            }
            return text.toString();
        }

        /** For the log alone. */
        String shown() {
            return IntStream.range(0, parts.size())
                    .mapToObj(i -> parts.get(i).column() + "="
                            + (parts.get(i).form() == Form.BYTES
                                    ? HexFormat.of().formatHex(values.get(i))
                                    : new String(values.get(i), UTF_8).replaceAll("\\p{Cntrl}", "?")))
                    .collect(joining(", "));
        }

        private String hashed() {
            Hasher hash = Hashing.sha256().newHasher();
            values.forEach(value -> hash.putInt(value.length).putBytes(value));
            return "#"
                    + Base64.getUrlEncoder()
                            .withoutPadding()
                            .encodeToString(Arrays.copyOf(hash.hash().asBytes(), HASH_BYTES));
        }

        private static boolean isPlain(byte[] value) {
            for (byte each : value) {
                if (each != '-' && (each < '0' || !Character.isLetterOrDigit(each))) {
                    return false;
                }
            }
            return value.length > 0;
        }
    }

    private final List<Column> columns;
    private final byte[] header;

    private RowKeys(List<Column> columns) {
        this.columns = columns;
        var out = new ByteWriter();
        out.put(columns.size());
        for (Column column : columns) {
            out.put(formOf(column).ordinal());
            int begun = out.extend(Integer.BYTES);
            out.putUtf8(column.name());
            end(begun, out);
        }
        this.header = out.toByteArray();
    }

    /** Null if the target has no key to tell the table's rows by. */
    static @Nullable RowKeys of(TableLayout layout) {
        TableTraits.UniqueKey standIn = layout.traits().uniqueKey();
        List<Column> key = standIn == null
                ? layout.columns().stream()
                        .filter(Column::isKey)
                        .sorted(Comparator.comparingInt(Column::keyPosition))
                        .toList()
                : standIn.columns().stream()
                        .flatMap(name -> layout.columns().stream()
                                .filter(column -> column.name().equalsIgnoreCase(name)))
                        .toList();
        return key.isEmpty() || !key.stream().allMatch(Column::delivered) ? null : new RowKeys(key);
    }

    /** @param rows before the event's first */
    void write(RowOperation operation, RowReader rows, ByteWriter out) {
        out.put(header);
        while (rows.next()) {
            if (operation == RowOperation.DELETE || (operation == RowOperation.UPDATE && mayMove(rows))) {
                write(rows.before(), rows.before(), true, out);
            }
            if (operation != RowOperation.DELETE) {
                write(rows.after(), rows.before(), false, out);
            }
        }
    }

    static void read(ByteBuffer in, Consumer<Key> keys) {
        var parts = new ArrayList<Part>();
        for (int left = in.get(); left > 0; left--) {
            Form form = Form.values()[in.get()];
            parts.add(new Part(new String(sized(in), UTF_8), form));
        }
        while (in.hasRemaining()) {
            boolean freed = in.get() != 0;
            var values = new ArrayList<byte[]>(parts.size());
            parts.forEach(_ -> values.add(sized(in)));
            keys.accept(new Key(parts, values, freed));
        }
    }

    private boolean mayMove(RowReader rows) {
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            if (rows.after().has(column) && !rows.after().hasSameBytes(column, rows.before())) {
                return true;
            }
        }
        return false;
    }

    private void write(RowImage row, RowImage fallback, boolean freed, ByteWriter out) {
        int start = out.length();
        out.put(freed ? 1 : 0);
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            RowImage image = row.has(column) ? row : fallback;
            int begun = out.extend(Integer.BYTES);
            if (image.has(column) && !image.isNull(column)) {
                value(image, column, out);
            } else if (column.defaultValue().kind() == ColumnDefault.Kind.LITERAL) {
                // A MINIMAL image of an insert leaves out what has its default.
                out.putUtf8(column.defaultValue().text());
            } else {
                out.truncate(start);
                return;
            }
            end(begun, out);
        }
    }

    private static void value(RowImage image, Column column, ByteWriter out) {
        if (column.type() == DataType.ENUM || column.type() == DataType.SET) {
            image.writeLabels(column, out);
        } else if (formOf(column) == Form.BYTES) {
            image.writeBytes(column, out);
        } else {
            image.writeText(column, out);
        }
    }

    private static Form formOf(Column column) {
        return switch (column.type()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, DECIMAL, YEAR -> Form.NUMBER;
            case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT, ENUM, SET -> Form.TEXT;
            case DATE, TIME, DATETIME, TIMESTAMP, UUID, INET4, INET6 -> Form.TEXT;
            case BINARY, VARBINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB -> Form.BYTES;
            default -> Form.OTHER;
        };
    }

    private static void end(int begun, ByteWriter out) {
        ByteBuffer.wrap(out.array()).putInt(begun, out.length() - begun - Integer.BYTES);
    }

    private static byte[] sized(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return bytes;
    }
}
