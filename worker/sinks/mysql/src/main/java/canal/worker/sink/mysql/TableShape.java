package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.row.value.SqlValueWriter;
import canal.worker.schema.sql.QualifiedName;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What the applier must know of a source table.
 *
 * @param source its name in the source, for messages
 * @param name in the target
 * @param fields the columns that are delivered
 * @param blurred those of them whose mask makes different values look alike
 */
@SuppressWarnings("EnumOrdinal") // The bytes never leave the process.
record TableShape(String source, QualifiedName name, List<Field> fields, List<String> blurred) {
    /** @param charset empty unless it holds text */
    record Field(String name, DataType type, String spelling, String charset, boolean key) {
        static Field of(Column column, boolean key) {
            boolean text = !column.format().charset().isBinary();
            return new Field(
                    column.name(),
                    column.type(),
                    column.spelling(),
                    text ? SqlValueWriter.nameOf(column.format().charset()) : "",
                    key);
        }
    }

    byte[] toBytes() {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(bytes)) {
            out.writeUTF(source);
            out.writeUTF(name.schema());
            out.writeUTF(name.table());
            for (Field field : fields) {
                out.writeUTF(field.name());
                out.writeByte(field.type().ordinal());
                // An ENUM can be too long for writeUTF.
                byte[] spelling = field.spelling().getBytes(UTF_8);
                out.writeInt(spelling.length);
                out.write(spelling);
                out.writeUTF(field.charset());
                out.writeBoolean(field.key());
                out.writeBoolean(blurred.contains(field.name()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static TableShape read(ByteBuffer bytes) {
        try (var in = new DataInputStream(
                new ByteArrayInputStream(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining()))) {
            String source = in.readUTF();
            var name = new QualifiedName(in.readUTF(), in.readUTF());
            var fields = new ArrayList<Field>();
            var blurred = new ArrayList<String>();
            while (in.available() > 0) {
                fields.add(new Field(
                        in.readUTF(),
                        DataType.values()[in.readByte()],
                        new String(in.readNBytes(in.readInt()), UTF_8),
                        in.readUTF(),
                        in.readBoolean()));
                if (in.readBoolean()) {
                    blurred.add(fields.getLast().name());
                }
            }
            return new TableShape(source, name, fields, blurred);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
