package canal.worker.debezium.connect;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The type of a value.
 *
 * @param version 0 if it has none
 * @param defaultValue of a class that {@link DatumWriter#value} takes
 * @param fields of a struct
 * @param items of an array, or the values of a map, whose keys are strings
 */
public record ConnectSchema(
        Type type,
        boolean optional,
        @Nullable String name,
        int version,
        @Nullable String doc,
        List<Map.Entry<String, String>> parameters,
        @Nullable Object defaultValue,
        List<ConnectField> fields,
        @Nullable ConnectSchema items) {

    public static final ConnectSchema INT8 = of(Type.INT8);
    public static final ConnectSchema INT16 = of(Type.INT16);
    public static final ConnectSchema INT32 = of(Type.INT32);
    public static final ConnectSchema INT64 = of(Type.INT64);
    public static final ConnectSchema FLOAT = of(Type.FLOAT);
    public static final ConnectSchema DOUBLE = of(Type.DOUBLE);
    public static final ConnectSchema BOOLEAN = of(Type.BOOLEAN);
    public static final ConnectSchema STRING = of(Type.STRING);
    public static final ConnectSchema BYTES = of(Type.BYTES);

    /** What the names of Connect's own logical types start with. */
    public static final String LOGICAL = "org.apache.kafka.connect.data.";

    public enum Type {
        INT8,
        INT16,
        INT32,
        INT64,
        FLOAT,
        DOUBLE,
        BOOLEAN,
        STRING,
        BYTES,
        ARRAY,
        MAP,
        STRUCT;

        private final String label = name().toLowerCase(Locale.ROOT);

        public String label() {
            return label;
        }
    }

    private static ConnectSchema of(Type type) {
        return new ConnectSchema(type, false, null, 0, null, List.of(), null, List.of(), null);
    }

    public static ConnectSchema struct(String name, int version, List<ConnectField> fields) {
        return new ConnectSchema(Type.STRUCT, false, name, version, null, List.of(), null, fields, null);
    }

    public static ConnectSchema struct(String name, int version, ConnectField... fields) {
        return struct(name, version, List.of(fields));
    }

    public ConnectSchema inArray() {
        return new ConnectSchema(Type.ARRAY, false, null, 0, null, List.of(), null, List.of(), this);
    }

    public ConnectSchema inMap() {
        return new ConnectSchema(Type.MAP, false, null, 0, null, List.of(), null, List.of(), this);
    }

    public ConnectSchema orNull() {
        return new ConnectSchema(type, true, name, version, doc, parameters, defaultValue, fields, items);
    }

    /** As version 1 of that logical type. */
    public ConnectSchema named(String other) {
        return new ConnectSchema(type, optional, other, 1, doc, parameters, defaultValue, fields, items);
    }

    public ConnectSchema withDoc(String text) {
        return new ConnectSchema(type, optional, name, version, text, parameters, defaultValue, fields, items);
    }

    public ConnectSchema withParameter(String key, Object value) {
        List<Map.Entry<String, String>> all = Stream.concat(
                        parameters.stream(), Stream.of(Map.entry(key, value.toString())))
                .toList();
        return new ConnectSchema(type, optional, name, version, doc, all, defaultValue, fields, items);
    }

    public ConnectSchema withDefault(@Nullable Object value) {
        return new ConnectSchema(type, optional, name, version, doc, parameters, value, fields, items);
    }

    public ConnectField field(String fieldName) {
        return new ConnectField(fieldName, this);
    }
}
