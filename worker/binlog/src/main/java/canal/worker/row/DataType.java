package canal.worker.row;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The type names that {@code information_schema} uses. */
public enum DataType {
    TINYINT,
    SMALLINT,
    MEDIUMINT,
    INT,
    BIGINT,
    DECIMAL,
    FLOAT,
    DOUBLE,
    BIT,
    YEAR,
    DATE,
    TIME,
    DATETIME,
    TIMESTAMP,
    ENUM,
    SET,
    CHAR,
    VARCHAR,
    TINYTEXT,
    TEXT,
    MEDIUMTEXT,
    LONGTEXT,
    BINARY,
    VARBINARY,
    TINYBLOB,
    BLOB,
    MEDIUMBLOB,
    LONGBLOB,
    JSON,
    VECTOR,
    GEOMETRY,
    POINT,
    LINESTRING,
    POLYGON,
    MULTIPOINT,
    MULTILINESTRING,
    MULTIPOLYGON,
    GEOMCOLLECTION,
    UUID,
    INET4,
    INET6;

    /** A server compares a SET as a double or a signed number, and so confuses the values of one with more members. */
    public static final int EXACT_SET_MEMBERS = 31;

    private static final Map<String, DataType> BY_NAME =
            Arrays.stream(values()).collect(Collectors.toUnmodifiableMap(DataType::sqlName, type -> type));

    static Optional<DataType> named(String name) {
        return Optional.ofNullable(name.equals("geometrycollection") ? GEOMCOLLECTION : BY_NAME.get(name));
    }

    String sqlName() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean isInteger() {
        return switch (this) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT -> true;
            default -> false;
        };
    }

    /** Text or bytes. */
    public boolean isString() {
        return switch (this) {
            case BINARY, VARBINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB -> true;
            default -> isText();
        };
    }

    boolean isText() {
        return switch (this) {
            case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> true;
            default -> false;
        };
    }
}
