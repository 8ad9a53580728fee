package canal.worker.debezium.connect;

import canal.worker.bytes.ByteWriter;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes values in one syntax, in the order of their schema. Text and bytes are put straight into the output. */
public interface DatumWriter {
    void beginStruct(ByteWriter out);

    void endStruct(ByteWriter out);

    /** The field's value must follow. */
    void present(ConnectField field, ByteWriter out);

    /** The whole of an optional field that is null. */
    void absent(ConnectField field, ByteWriter out);

    void beginArray(int size, ByteWriter out);

    /** Goes before each item. */
    void item(ConnectSchema items, int index, ByteWriter out);

    void endArray(int size, ByteWriter out);

    void integer(long value, ByteWriter out);

    void float32(float value, ByteWriter out);

    void float64(double value, ByteWriter out);

    void bool(boolean value, ByteWriter out);

    /** Returns where the content starts. The caller appends that, and then calls one of the methods that end it. */
    int beginString(ByteWriter out);

    /** The content was UTF-8. */
    void endText(int start, ByteWriter out);

    /** The content was ASCII that needs no escape. */
    void endPlainText(int start, ByteWriter out);

    void endBytes(int start, ByteWriter out);

    default void text(byte[] utf8, ByteWriter out) {
        int start = beginString(out);
        out.put(utf8);
        endText(start, out);
    }

    default void integer(ConnectField field, long value, ByteWriter out) {
        present(field, out);
        integer(value, out);
    }

    /**
     * For what is not on the path of a row. A struct or an array is given as a list, and a BigDecimal only where the
     * syntax is JSON and decimals are plain numbers.
     */
    default void value(ConnectSchema schema, Object value, ByteWriter out) {
        switch (value) {
            case List<?> values
            when schema.type() == ConnectSchema.Type.STRUCT -> {
                beginStruct(out);
                for (int i = 0; i < values.size(); i++) {
                    field(schema.fields().get(i), values.get(i), out);
                }
                endStruct(out);
            }
            case List<?> values -> {
                ConnectSchema items = Objects.requireNonNull(schema.items());
                beginArray(values.size(), out);
                for (int i = 0; i < values.size(); i++) {
                    item(items, i, out);
                    value(items, Objects.requireNonNull(values.get(i)), out);
                }
                endArray(values.size(), out);
            }
            case String text -> text(text.getBytes(StandardCharsets.UTF_8), out);
            case byte[] bytes -> {
                int start = beginString(out);
                out.put(bytes);
                endBytes(start, out);
            }
            case Boolean flag -> bool(flag, out);
            case Float number -> float32(number, out);
            case Double number -> float64(number, out);
            case BigDecimal number -> out.putUtf8(number.toPlainString());
            case Number number -> integer(number.longValue(), out);
            default -> throw new IllegalArgumentException("No schema holds a " + value.getClass());
        }
    }

    default void field(ConnectField field, @Nullable Object value, ByteWriter out) {
        if (value == null) {
            absent(field, out);
        } else {
            present(field, out);
            value(field.schema(), value, out);
        }
    }
}
