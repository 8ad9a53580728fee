package canal.worker.format;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.DecimalDigits;
import canal.worker.bytes.JsonEscapes;
import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.row.RowImage;
import canal.worker.row.TableLayout;
import canal.worker.schema.TableName;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * The parts of a flat message that concern the columns of one layout. Those that list all columns take more bytes than a
 * row does, so they are written ahead of time. Only an image that lacks a column has them put together piece by piece.
 */
final class FlatJsonColumns {
    private final TableName name;
    private final boolean labels;
    private final byte[] database;
    private final byte[] table;

    /** By column index: the quoted name, a colon, and the quote that opens a value. */
    private final byte[][] names;

    private final int deliveredCount;
    private final Members mysqlTypes;
    private final Members keyNames;
    private final Members sqlTypes;

    /** The columns whose {@code sqlType} depends on their value, in table order. */
    private final VaryingType[] varyingTypes;

    private record VaryingType(Column column, BytesBySqlType member) {}

    /** For a table that has the columns of another. */
    FlatJsonColumns(TableName name, FlatJsonColumns twin) {
        this.name = name;
        database = JsonStrings.quoted(name.schema());
        table = JsonStrings.quoted(name.table());
        labels = twin.labels;
        names = twin.names;
        deliveredCount = twin.deliveredCount;
        mysqlTypes = twin.mysqlTypes;
        keyNames = twin.keyNames;
        sqlTypes = twin.sqlTypes;
        varyingTypes = twin.varyingTypes;
    }

    /** @param labels whether an ENUM or SET is given by its labels */
    FlatJsonColumns(TableLayout layout, boolean labels) {
        name = layout.name();
        this.labels = labels;
        database = JsonStrings.quoted(layout.name().schema());
        table = JsonStrings.quoted(layout.name().table());
        List<Column> columns = layout.columns();
        names = columns.stream()
                .map(column -> EncodedFragment.of(out -> {
                    writeName(column, out);
                    out.put('"');
                }))
                .toArray(byte[][]::new);
        deliveredCount = (int) columns.stream().filter(Column::delivered).count();
        mysqlTypes = new Members(columns, (column, out) -> {
            writeName(column, out);
            JsonStrings.write(column.spelling(), out);
            out.put(',');
        });
        keyNames = new Members(columns, (column, out) -> {
            if (column.isKey()) {
                JsonStrings.write(column.name(), out);
                out.put(',');
            }
        });
        List<VaryingType> types = columns.stream().map(FlatJsonColumns::typeOf).toList();
        sqlTypes = new Members(
                columns,
                (column, out) -> out.put(types.get(column.index()).member().usual()));
        varyingTypes = types.stream()
                .filter(type -> type.column().delivered() && type.member().dependsOnValue())
                .toArray(VaryingType[]::new);
    }

    byte[] database() {
        return database;
    }

    byte[] table() {
        return table;
    }

    /** Writes a member, and the comma after it. */
    void writeValue(RowImage image, Column column, ByteWriter out) {
        out.put(names[column.index()]);
        if (image.isNull(column)) {
            out.truncate(out.length() - 1);
            out.put(JsonStrings.NULL);
            out.put(',');
            return;
        }
        int text = out.length();
        boolean labelled = labels && (column.type() == DataType.ENUM || column.type() == DataType.SET);
        if (labelled) {
            ExactLabels.write(name, column, image, out);
        } else {
            image.writeText(column, out);
        }
        if (labelled || column.format().isFreeText()) {
            JsonEscapes.MESSAGE.escapeFrom(text, out);
        }
        int end = out.extend(2);
        out.array()[end] = '"';
        out.array()[end + 1] = ',';
    }

    void writeMysqlTypes(RowImage image, ByteWriter out) {
        out.put('{');
        write(mysqlTypes, image, out);
        close('}', out);
    }

    void writeSqlTypes(RowImage image, ByteWriter out) {
        out.put('{');
        if (image.count() == deliveredCount) {
            int from = 0;
            for (VaryingType type : varyingTypes) {
                sqlTypes.write(from, type.column().index(), out);
                out.put(type.member().choose(image, type.column()));
                from = type.column().index() + 1;
            }
            sqlTypes.write(from, names.length, out);
        } else {
            writeSomeSqlTypes(image, out);
        }
        close('}', out);
    }

    void writeKeyNames(RowImage image, ByteWriter out) {
        int start = out.length();
        out.put('[');
        write(keyNames, image, out);
        if (out.length() > start + 1) {
            close(']', out);
        } else {
            out.truncate(start);
            out.put(JsonStrings.NULL);
        }
    }

    /** Ends an object or array in which every item was followed by a comma. */
    static void close(char bracket, ByteWriter out) {
        int last = out.length() - 1;
        if (out.array()[last] == ',') {
            out.array()[last] = (byte) bracket;
        } else {
            out.put(bracket);
        }
    }

    private void write(Members members, RowImage image, ByteWriter out) {
        if (image.count() == deliveredCount) {
            members.write(0, names.length, out);
            return;
        }
        for (int i = 0; i < image.count(); i++) {
            int index = image.column(i).index();
            members.write(index, index + 1, out);
        }
    }

    private void writeSomeSqlTypes(RowImage image, ByteWriter out) {
        int varying = 0;
        for (int i = 0; i < image.count(); i++) {
            Column column = image.column(i);
            while (varying < varyingTypes.length
                    && varyingTypes[varying].column().index() < column.index()) {
                varying++;
            }
            if (varying < varyingTypes.length && varyingTypes[varying].column().index() == column.index()) {
                out.put(varyingTypes[varying].member().choose(image, column));
            } else {
                sqlTypes.write(column.index(), column.index() + 1, out);
            }
        }
    }

    private static VaryingType typeOf(Column column) {
        return new VaryingType(
                column,
                new BytesBySqlType(
                        column,
                        code -> EncodedFragment.of(out -> {
                            writeName(column, out);
                            DecimalDigits.signed(code, out);
                            out.put(',');
                        })));
    }

    private static void writeName(Column column, ByteWriter out) {
        JsonStrings.write(column.name(), out);
        out.put(':');
    }

    /** Some text for each delivered column, all in one array, so that a run of columns takes one copy. */
    private static final class Members {
        private final byte[] bytes;
        private final int[] starts;

        Members(List<Column> columns, BiConsumer<Column, ByteWriter> member) {
            var out = new ByteWriter();
            starts = new int[columns.size() + 1];
            for (Column column : columns) {
                if (column.delivered()) {
                    member.accept(column, out);
                }
                starts[column.index() + 1] = out.length();
            }
            bytes = out.toByteArray();
        }

        /** From one column index up to another. */
        void write(int from, int to, ByteWriter out) {
            out.put(bytes, starts[from], starts[to]);
        }
    }
}
