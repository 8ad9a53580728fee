package canal.worker.sink.postgresql.mapping;

import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.schema.ColumnDefinition;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The type of a source's column, and the type in PostgreSQL that holds all its values.
 *
 * @param length the first number in brackets, or 0. Of a time, that is the digits of its fraction
 * @param scale the second number in brackets, or 0
 */
public record SourceType(DataType type, int length, int scale, boolean unsigned) {
    private static final Pattern SPELLING = Pattern.compile("([a-z0-9]+)(?:\\((\\d{1,9})(?:,(\\d{1,9}))?\\))?");

    public enum Family {
        INTEGER,
        DECIMAL,
        FLOATING,
        BIT,
        DATE,
        TIME,
        TEXT,
        LABELS,
        BYTES,
        SPATIAL,
        JSON,
        VECTOR,
        UUID,
        ADDRESS
    }

    public static SourceType of(Column column) {
        return parse(column.spelling());
    }

    /** @throws IllegalArgumentException if this release does not know the type */
    public static SourceType of(ColumnDefinition column) {
        return parse(column.type());
    }

    /** @param spelling as {@code information_schema} has it */
    public static SourceType parse(String spelling) {
        Matcher parts = SPELLING.matcher(spelling);
        if (!parts.lookingAt()) {
            throw new IllegalArgumentException("This is no type");
        }
        String name = parts.group(1).replace("geometrycollection", "geomcollection");
        return new SourceType(
                DataType.valueOf(name.toUpperCase(Locale.ROOT)),
                parts.group(2) == null ? 0 : Integer.parseInt(parts.group(2)),
                parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3)),
                spelling.startsWith(" unsigned", parts.end()));
    }

    public Family family() {
        return switch (type) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, YEAR -> Family.INTEGER;
            case DECIMAL -> Family.DECIMAL;
            case FLOAT, DOUBLE -> Family.FLOATING;
            case BIT -> Family.BIT;
            case DATE, DATETIME, TIMESTAMP -> Family.DATE;
            case TIME -> Family.TIME;
            case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> Family.TEXT;
            case ENUM, SET -> Family.LABELS;
            case BINARY, VARBINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB -> Family.BYTES;
            case GEOMETRY, POINT, LINESTRING, POLYGON, MULTIPOINT, MULTILINESTRING, MULTIPOLYGON, GEOMCOLLECTION ->
                Family.SPATIAL;
            case JSON -> Family.JSON;
            case VECTOR -> Family.VECTOR;
            case UUID -> Family.UUID;
            case INET4, INET6 -> Family.ADDRESS;
        };
    }

    /** As PostgreSQL's {@code format_type} spells it. */
    public String postgresql() {
        return switch (family()) {
            case INTEGER -> integer();
            case DECIMAL -> "numeric(%d,%d)".formatted(length, scale);
            case FLOATING -> type == DataType.FLOAT ? "real" : "double precision";
            case BIT -> "bit(" + bits() + ")";
            case DATE ->
                switch (type) {
                    case DATETIME -> "timestamp without time zone";
                    case TIMESTAMP -> "timestamp with time zone";
                    default -> "date";
                };
            case TIME -> "interval";
            // PostgreSQL would pad a char(n), where MySQL strips it.
            case TEXT -> hasLength() ? "character varying(" + Math.max(length, 1) + ")" : "text";
            case LABELS -> "text";
            case BYTES, SPATIAL -> "bytea";
            case JSON -> "jsonb";
            case VECTOR -> "real[]";
            case UUID -> "uuid";
            case ADDRESS -> "inet";
        };
    }

    public int bits() {
        return Math.max(length, 1);
    }

    /** Whether it is a string with a length of its own: in characters for text, and otherwise in bytes. */
    public boolean hasLength() {
        return type == DataType.CHAR
                || type == DataType.VARCHAR
                || type == DataType.BINARY
                || type == DataType.VARBINARY;
    }

    /** Whether it is some TEXT or BLOB. */
    public boolean isLong() {
        return (family() == Family.TEXT || family() == Family.BYTES) && !hasLength();
    }

    private String integer() {
        return switch (type) {
            case SMALLINT -> unsigned ? "integer" : "smallint";
            case MEDIUMINT -> "integer";
            case INT -> unsigned ? "bigint" : "integer";
            case BIGINT -> unsigned ? "numeric(20,0)" : "bigint";
            default -> "smallint";
        };
    }
}
