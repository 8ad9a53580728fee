package canal.worker.verify.row;

import canal.worker.row.Column;
import java.util.Set;

/** The types whose values are written alike. */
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
    JSON,
    /** MariaDB's UUID and addresses. */
    SYMBOLIC;

    public static Family of(Column column) {
        return switch (column.type()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, YEAR -> INTEGER;
            case DECIMAL -> DECIMAL;
            case FLOAT, DOUBLE -> FLOATING;
            case BIT -> BIT;
            case DATE, DATETIME, TIMESTAMP -> DATE;
            case TIME -> TIME;
            case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> TEXT;
            case ENUM, SET -> LABELS;
            case JSON -> JSON;
            case UUID, INET4, INET6 -> SYMBOLIC;
            case BINARY, VARBINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB, VECTOR -> BYTES;
            case GEOMETRY, POINT, LINESTRING, POLYGON, MULTIPOINT, MULTILINESTRING, MULTIPOLYGON, GEOMCOLLECTION ->
                BYTES;
        };
    }

    /** Whether a value may take far more than a few kilobytes. */
    public static boolean isLong(Column column) {
        return switch (column.type()) {
            case CHAR, VARCHAR, BINARY, VARBINARY, TINYTEXT, TINYBLOB -> false;
            default -> of(column).isString() || of(column) == JSON;
        };
    }

    /** Whether the server and the worker make the same Unicode of every value, and no two values give the same. */
    public static boolean convertsExactly(Column column) {
        return isUtf8(column)
                || Set.of("latin1", "utf16", "utf32")
                        .contains(column.format().charset().name());
    }

    public static boolean isUtf8(Column column) {
        return Set.of("utf8mb4", "utf8mb3", "ascii")
                .contains(column.format().charset().name());
    }

    public boolean isNumber() {
        return this == INTEGER || this == DECIMAL || this == FLOATING || this == BIT;
    }

    public boolean isTemporal() {
        return this == DATE || this == TIME;
    }

    public boolean isString() {
        return this == TEXT || this == BYTES;
    }
}
