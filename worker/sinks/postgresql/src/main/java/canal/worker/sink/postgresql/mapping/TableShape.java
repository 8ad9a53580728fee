package canal.worker.sink.postgresql.mapping;

import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.row.TableLayout;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableName;
import canal.worker.schema.TableTraits;
import canal.worker.sink.shard.MergedTables;
import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/**
 * The delivered columns of a source's table, under the source's names.
 *
 * @param key the positions of the fields of its primary key, or of the unique key that stands in for one. Empty if
 *     there is neither, or if a part of it is not delivered
 */
@SuppressWarnings("EnumOrdinal") // The bytes never leave the process.
public record TableShape(TableName source, List<Field> fields, List<Integer> key) {
    public record Field(String name, SourceType type) {}

    public static TableShape of(TableLayout layout) {
        return of(
                layout.name(),
                layout.columns().stream()
                        .filter(Column::delivered)
                        .map(column -> new Field(column.name(), SourceType.of(column)))
                        .toList(),
                layout.columns().stream()
                        .filter(Column::isKey)
                        .sorted(Comparator.comparingInt(Column::keyPosition))
                        .map(Column::name)
                        .toList(),
                layout.traits());
    }

    public static TableShape of(TableDefinition table, Predicate<String> delivered) {
        return of(
                table.name(),
                table.columns().stream()
                        .filter(column -> delivered.test(column.name()))
                        .map(column -> new Field(column.name(), SourceType.of(column)))
                        .toList(),
                table.columns().stream()
                        .filter(ColumnDefinition::key)
                        .sorted(Comparator.comparingInt(ColumnDefinition::keyPosition))
                        .map(ColumnDefinition::name)
                        .toList(),
                table.options().traits());
    }

    private static TableShape of(TableName name, List<Field> fields, List<String> primaryKey, TableTraits traits) {
        TableTraits.UniqueKey unique = traits.uniqueKey();
        var shape = new TableShape(name, fields, List.of());
        List<Integer> key = (primaryKey.isEmpty() && unique != null ? unique.columns() : primaryKey)
                .stream().map(shape::indexOf).toList();
        return key.contains(-1) ? shape : new TableShape(name, fields, key);
    }

    /** With the names that its columns have in a merged table. */
    public TableShape in(MergedTables merged, String server) {
        return new TableShape(
                source,
                fields.stream()
                        .map(field -> new Field(merged.columnOf(server, source, field.name()), field.type()))
                        .toList(),
                key);
    }

    /** Ignores case, as the source does. It is -1 if there is no such field. */
    public int indexOf(String column) {
        for (int i = 0; i < fields.size(); i++) {
            if (fields.get(i).name().equalsIgnoreCase(column)) {
                return i;
            }
        }
        return -1;
    }

    /** Short, because every event carries them. */
    public byte[] toBytes() {
        ByteArrayDataOutput out = ByteStreams.newDataOutput();
        out.writeUTF(source.schema());
        out.writeUTF(source.table());
        out.writeShort(fields.size());
        for (Field field : fields) {
            out.writeUTF(field.name());
            out.writeByte(field.type().type().ordinal() << 1 | (field.type().unsigned() ? 1 : 0));
            out.writeShort(field.type().length());
            out.writeByte(field.type().scale());
        }
        out.writeByte(key.size());
        key.forEach(out::writeShort);
        return out.toByteArray();
    }

    public static TableShape fromBytes(byte[] bytes, int at) {
        ByteArrayDataInput in = ByteStreams.newDataInput(bytes, at);
        var source = new TableName(in.readUTF(), in.readUTF());
        var fields = new ArrayList<Field>();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            String name = in.readUTF();
            int type = in.readUnsignedByte();
            fields.add(new Field(
                    name,
                    new SourceType(
                            DataType.values()[type >> 1],
                            in.readUnsignedShort(),
                            in.readUnsignedByte(),
                            (type & 1) != 0)));
        }
        var key = new ArrayList<Integer>();
        for (int left = in.readUnsignedByte(); left > 0; left--) {
            key.add(in.readUnsignedShort());
        }
        return new TableShape(source, List.copyOf(fields), List.copyOf(key));
    }
}
