package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.row.TableLayout;
import canal.worker.row.value.SqlValueWriter;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.shard.MergedTables;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * What the applier must know of a source table.
 *
 * @param server the name of its source if tables may be merged, and otherwise empty
 * @param source its name in the source
 * @param name in the target
 * @param fields the columns that are delivered
 * @param blurred those of them whose mask makes different values look alike
 * @param hidesColumns whether any column is excluded or masked
 * @param merged whether it is known to share its table in the target with other shards
 */
@SuppressWarnings("EnumOrdinal") // The bytes never leave the process.
record TableShape(
        String server,
        QualifiedName source,
        QualifiedName name,
        List<Field> fields,
        List<String> blurred,
        boolean hidesColumns,
        boolean merged) {
    /**
     * @param charset empty unless it holds text
     * @param keyPosition 0 if it is not known
     */
    record Field(
            String name,
            DataType type,
            String spelling,
            String charset,
            boolean key,
            int keyPosition,
            boolean nullable,
            ColumnDefault defaultValue,
            boolean masked) {}

    static TableShape of(TableLayout layout, QualifiedName name) {
        boolean keyed = layout.columns().stream().filter(Column::isKey).allMatch(Column::delivered);
        List<Field> fields = layout.columns().stream()
                .filter(Column::delivered)
                .map(column -> new Field(
                        column.name(),
                        column.type(),
                        column.spelling(),
                        column.format().charset().isBinary()
                                ? ""
                                : SqlValueWriter.nameOf(column.format().charset()),
                        keyed && column.isKey(),
                        column.keyPosition(),
                        column.nullable(),
                        column.defaultValue(),
                        !layout.reveals(column)))
                .toList();
        return new TableShape(
                layout.source(),
                new QualifiedName(layout.name().schema(), layout.name().table()),
                name,
                fields,
                fields.stream()
                        .map(Field::name)
                        .filter(layout.rules()::hasBlurred)
                        .toList(),
                layout.columns().stream().anyMatch(column -> !column.name().isEmpty() && !layout.reveals(column)),
                false);
    }

    TableName sourceTable() {
        return new TableName(source.schema(), source.table());
    }

    /** With the names that its columns have in a merged table. */
    TableShape in(MergedTables merged) {
        UnaryOperator<String> names = column -> merged.columnOf(server, sourceTable(), column);
        return new TableShape(
                server,
                source,
                name,
                fields.stream()
                        .map(field -> new Field(
                                names.apply(field.name()),
                                field.type(),
                                field.spelling(),
                                field.charset(),
                                field.key(),
                                field.keyPosition(),
                                field.nullable(),
                                field.defaultValue(),
                                field.masked()))
                        .toList(),
                blurred.stream().map(names).toList(),
                hidesColumns,
                merged.isMerged(name));
    }

    byte[] toBytes() {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(bytes)) {
            writeText(name.schema(), out);
            writeText(name.table(), out);
            out.writeUTF(server);
            out.writeUTF(source.schema());
            out.writeUTF(source.table());
            out.writeBoolean(hidesColumns);
            for (Field field : fields) {
                out.writeUTF(field.name());
                out.writeByte(field.type().ordinal());
                writeText(field.spelling(), out);
                out.writeUTF(field.charset());
                out.writeBoolean(field.key());
                out.writeByte(field.keyPosition());
                out.writeBoolean(field.nullable());
                out.writeByte(field.defaultValue().kind().ordinal());
                writeText(field.defaultValue().text(), out);
                out.writeBoolean(field.masked());
                out.writeBoolean(blurred.contains(field.name()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Reads only the name in the target. */
    static QualifiedName nameIn(ByteBuffer bytes) {
        int schema = bytes.position();
        return new QualifiedName(textAt(schema, bytes), textAt(schema + Integer.BYTES + bytes.getInt(schema), bytes));
    }

    private static String textAt(int index, ByteBuffer bytes) {
        return new String(bytes.array(), bytes.arrayOffset() + index + Integer.BYTES, bytes.getInt(index), UTF_8);
    }

    static TableShape read(ByteBuffer bytes) {
        try (var in = new DataInputStream(
                new ByteArrayInputStream(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining()))) {
            var name = new QualifiedName(readText(in), readText(in));
            String server = in.readUTF();
            var source = new QualifiedName(in.readUTF(), in.readUTF());
            boolean hidesColumns = in.readBoolean();
            var fields = new ArrayList<Field>();
            var blurred = new ArrayList<String>();
            while (in.available() > 0) {
                fields.add(new Field(
                        in.readUTF(),
                        DataType.values()[in.readByte()],
                        readText(in),
                        in.readUTF(),
                        in.readBoolean(),
                        in.readUnsignedByte(),
                        in.readBoolean(),
                        new ColumnDefault(ColumnDefault.Kind.values()[in.readByte()], readText(in)),
                        in.readBoolean()));
                if (in.readBoolean()) {
                    blurred.add(fields.getLast().name());
                }
            }
            return new TableShape(server, source, name, fields, blurred, hidesColumns, false);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The labels of an ENUM, or a default, can be too long for writeUTF. */
    private static void writeText(String text, DataOutputStream out) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    private static String readText(DataInputStream in) throws IOException {
        return new String(in.readNBytes(in.readInt()), UTF_8);
    }
}
