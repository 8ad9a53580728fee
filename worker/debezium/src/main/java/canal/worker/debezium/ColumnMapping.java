package canal.worker.debezium;

import canal.api.DebeziumSpec;
import canal.worker.debezium.connect.ConnectField;
import canal.worker.debezium.connect.ConnectSchema;
import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.row.value.StorageFormat;
import canal.worker.schema.TableTraits;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import java.util.stream.Collectors;

/** Chooses each column's Connect type, under the modes of the spec. Thread-safe. */
final class ColumnMapping {
    private static final String TIME = "io.debezium.time.";
    private static final String DATA = "io.debezium.data.";

    static final ConnectSchema GEOMETRY = ConnectSchema.struct(
                    DATA + "geometry.Geometry",
                    2,
                    ConnectSchema.BYTES.field("wkb"),
                    ConnectSchema.INT32.orNull().field("srid"),
                    ConnectSchema.STRING.inMap().orNull().field("extensions"))
            .withDoc("Geometry");
    static final ConnectSchema POINT = ConnectSchema.struct(
                    DATA + "geometry.Point",
                    1,
                    ConnectSchema.DOUBLE.field("x"),
                    ConnectSchema.DOUBLE.field("y"),
                    ConnectSchema.BYTES.orNull().field("wkb"),
                    ConnectSchema.INT32.orNull().field("srid"))
            .withDoc("Geometry (POINT)");

    private final DebeziumSpec spec;
    private final NameAdjuster names;
    private final boolean plainNumbers;

    /** Thousands of tables repeat the same few columns. */
    private final Interner<ConnectField> fields = Interners.newWeakInterner();

    private record Mapped(Conversion conversion, ConnectSchema schema) {}

    /** @param plainNumbers whether a value of Connect's Decimal type is a JSON number, and not bytes */
    ColumnMapping(DebeziumSpec spec, NameAdjuster names, boolean plainNumbers) {
        this.spec = spec;
        this.names = names;
        this.plainNumbers = plainNumbers;
    }

    ColumnField of(Column column, TableTraits traits) {
        Mapped mapped = isBoolean(column, traits) ? new Mapped(Conversion.BOOLEAN, ConnectSchema.BOOLEAN) : map(column);
        ConnectSchema schema = column.nullable() ? mapped.schema().orNull() : mapped.schema();
        Object defaultValue = DefaultValues.of(column, mapped.conversion());
        return new ColumnField(
                column,
                fields.intern(schema.withDefault(defaultValue).field(names.field(column.name()))),
                mapped.conversion());
    }

    private boolean isBoolean(Column column, TableTraits traits) {
        return column.type() == DataType.TINYINT
                && switch (spec.booleans()) {
                    case DECLARED -> traits.booleans().contains(column.name());
                    case TINYINT1 -> column.spelling().startsWith("tinyint(1)");
                    case NEVER -> false;
                };
    }

    private Mapped map(Column column) {
        boolean unsigned = column.isUnsigned();
        return switch (column.type()) {
            case TINYINT -> new Mapped(Conversion.INTEGER, unsigned ? ConnectSchema.INT16 : ConnectSchema.INT8);
            case SMALLINT -> new Mapped(Conversion.INTEGER, unsigned ? ConnectSchema.INT32 : ConnectSchema.INT16);
            case MEDIUMINT -> new Mapped(Conversion.INTEGER, ConnectSchema.INT32);
            case INT -> new Mapped(Conversion.INTEGER, unsigned ? ConnectSchema.INT64 : ConnectSchema.INT32);
            case BIGINT -> unsigned ? unsignedBigint() : new Mapped(Conversion.INTEGER, ConnectSchema.INT64);
            case DECIMAL -> decimal(column.format());
            case FLOAT ->
                column.spelling().contains(",")
                        ? new Mapped(Conversion.DOUBLE, ConnectSchema.DOUBLE)
                        : new Mapped(Conversion.FLOAT, ConnectSchema.FLOAT);
            case DOUBLE -> new Mapped(Conversion.DOUBLE, ConnectSchema.DOUBLE);
            case BIT -> bit(TypeSpelling.of(column.spelling()).length());
            case YEAR -> new Mapped(Conversion.INTEGER, ConnectSchema.INT32.named(TIME + "Year"));
            case DATE -> date();
            case TIME -> time();
            case DATETIME -> dateTime(column.format().scale());
            case TIMESTAMP -> new Mapped(Conversion.ZONED, ConnectSchema.STRING.named(TIME + "ZonedTimestamp"));
            case ENUM -> labels("Enum", column);
            case SET -> labels("EnumSet", column);
            case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT, INET4, INET6 ->
                new Mapped(Conversion.TEXT, ConnectSchema.STRING);
            case UUID -> new Mapped(Conversion.TEXT, ConnectSchema.STRING.named(DATA + "Uuid"));
            case BINARY, VARBINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB -> binary();
            case JSON -> new Mapped(Conversion.DOCUMENT, ConnectSchema.STRING.named(DATA + "Json"));
            case VECTOR ->
                new Mapped(Conversion.VECTOR, ConnectSchema.FLOAT.inArray().named(DATA + "FloatVector"));
            case POINT -> new Mapped(Conversion.POINT, POINT);
            case GEOMETRY, LINESTRING, POLYGON, MULTIPOINT, MULTILINESTRING, MULTIPOLYGON, GEOMCOLLECTION ->
                new Mapped(Conversion.GEOMETRY, GEOMETRY);
        };
    }

    private Mapped unsignedBigint() {
        return switch (spec.unsignedBigints()) {
            case LONG -> new Mapped(Conversion.UNSIGNED_AS_LONG, ConnectSchema.INT64);
            case PRECISE -> exact(Conversion.UNSIGNED_AS_BYTES, 20, 0);
        };
    }

    private Mapped decimal(StorageFormat format) {
        return switch (spec.decimals()) {
            case PRECISE, NUMERIC -> exact(Conversion.DECIMAL_AS_BYTES, format.precision(), format.scale());
            case STRING -> new Mapped(Conversion.TEXT, ConnectSchema.STRING);
            case DOUBLE -> new Mapped(Conversion.DECIMAL_AS_DOUBLE, ConnectSchema.DOUBLE);
        };
    }

    private Mapped exact(Conversion asBytes, int precision, int scale) {
        return new Mapped(
                plainNumbers ? Conversion.PLAIN_NUMBER : asBytes,
                ConnectSchema.BYTES
                        .named(ConnectSchema.LOGICAL + "Decimal")
                        .withParameter("scale", scale)
                        .withParameter("connect.decimal.precision", precision));
    }

    private static Mapped bit(int length) {
        return length <= 1
                ? new Mapped(Conversion.BOOLEAN, ConnectSchema.BOOLEAN)
                : new Mapped(
                        Conversion.BITS,
                        ConnectSchema.BYTES.named(DATA + "Bits").withParameter("length", length));
    }

    private static Mapped labels(String type, Column column) {
        String allowed = column.labels().names().stream()
                .map(label -> label.replace(",", "\\,"))
                .collect(Collectors.joining(","));
        return new Mapped(
                Conversion.LABELS, ConnectSchema.STRING.named(DATA + type).withParameter("allowed", allowed));
    }

    private Mapped binary() {
        return switch (spec.binary()) {
            case BYTES -> new Mapped(Conversion.BYTES, ConnectSchema.BYTES);
            case BASE64 -> new Mapped(Conversion.BASE64, ConnectSchema.STRING);
            case BASE64_URL_SAFE -> new Mapped(Conversion.BASE64_URL_SAFE, ConnectSchema.STRING);
            case HEX -> new Mapped(Conversion.HEX, ConnectSchema.STRING);
        };
    }

    private Mapped date() {
        return switch (spec.time()) {
            case ADAPTIVE_TIME_MICROSECONDS, MICROSECONDS, NANOSECONDS ->
                new Mapped(Conversion.DAYS, ConnectSchema.INT32.named(TIME + "Date"));
            case CONNECT -> new Mapped(Conversion.DAYS, ConnectSchema.INT32.named(ConnectSchema.LOGICAL + "Date"));
            case ISO_STRING -> new Mapped(Conversion.ISO, ConnectSchema.STRING.named(TIME + "IsoDate"));
        };
    }

    private Mapped time() {
        return switch (spec.time()) {
            case ADAPTIVE_TIME_MICROSECONDS, MICROSECONDS ->
                new Mapped(Conversion.MICROS, ConnectSchema.INT64.named(TIME + "MicroTime"));
            case NANOSECONDS -> new Mapped(Conversion.NANOS, ConnectSchema.INT64.named(TIME + "NanoTime"));
            case CONNECT -> new Mapped(Conversion.MILLIS, ConnectSchema.INT32.named(ConnectSchema.LOGICAL + "Time"));
            case ISO_STRING -> new Mapped(Conversion.ISO, ConnectSchema.STRING.named(TIME + "IsoTime"));
        };
    }

    private Mapped dateTime(int scale) {
        var micros = new Mapped(Conversion.MICROS, ConnectSchema.INT64.named(TIME + "MicroTimestamp"));
        return switch (spec.time()) {
            case ADAPTIVE_TIME_MICROSECONDS ->
                scale > 3 ? micros : new Mapped(Conversion.MILLIS, ConnectSchema.INT64.named(TIME + "Timestamp"));
            case MICROSECONDS -> micros;
            case NANOSECONDS -> new Mapped(Conversion.NANOS, ConnectSchema.INT64.named(TIME + "NanoTimestamp"));
            case CONNECT ->
                new Mapped(Conversion.MILLIS, ConnectSchema.INT64.named(ConnectSchema.LOGICAL + "Timestamp"));
            case ISO_STRING -> new Mapped(Conversion.ISO, ConnectSchema.STRING.named(TIME + "IsoTimestamp"));
        };
    }
}
