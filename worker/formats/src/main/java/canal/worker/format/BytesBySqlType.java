package canal.worker.format;

import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.row.RowImage;
import canal.worker.row.value.StorageType;
import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * A column's bytes for each {@code java.sql.Types} code that Canal can give it. The code depends on the value, and
 * consumers choose their number parser by it.
 */
final class BytesBySqlType {
    private static final int BIT = -7;
    private static final int TINYINT = -6;
    private static final int BIGINT = -5;
    private static final int CHAR = 1;
    private static final int DECIMAL = 3;
    private static final int INTEGER = 4;
    private static final int SMALLINT = 5;
    private static final int REAL = 7;
    private static final int DOUBLE = 8;
    private static final int VARCHAR = 12;
    private static final int DATE = 91;
    private static final int TIME = 92;
    private static final int TIMESTAMP = 93;
    private static final int OTHER = 1111;
    private static final int BLOB = 2004;
    private static final int CLOB = 2005;

    private final byte[] usual;
    private final byte[] ofNull;
    private final byte[] promoted;
    private final boolean promotes;

    BytesBySqlType(Column column, IntFunction<byte[]> encode) {
        DataType type = column.type();
        promotes = column.format().storage() == StorageType.UNSIGNED
                && column.key() != Column.Key.IMPLICIT
                && promoted(type) != usual(type);
        usual = encode.apply(usual(type));
        ofNull = ofNull(type) == usual(type) ? usual : encode.apply(ofNull(type));
        promoted = promotes ? encode.apply(promoted(type)) : usual;
    }

    byte[] usual() {
        return usual;
    }

    boolean dependsOnValue() {
        return promotes || !Arrays.equals(ofNull, usual);
    }

    byte[] choose(RowImage image, Column column) {
        if (image.isNull(column)) {
            return ofNull;
        }
        return promotes && image.hasHighestBit(column) ? promoted : usual;
    }

    private static int usual(DataType type) {
        return switch (type) {
            case TINYINT -> TINYINT;
            case SMALLINT -> SMALLINT;
            case MEDIUMINT, INT, ENUM -> INTEGER;
            case BIGINT -> BIGINT;
            case DECIMAL -> DECIMAL;
            case FLOAT -> REAL;
            case DOUBLE -> DOUBLE;
            case BIT, SET -> BIT;
            case DATE -> DATE;
            case TIME -> TIME;
            case DATETIME, TIMESTAMP -> TIMESTAMP;
            case CHAR, UUID, INET4, INET6 -> CHAR;
            case VARCHAR, YEAR, JSON -> VARCHAR;
            case TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> CLOB;
            case BINARY, VARBINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB, VECTOR -> BLOB;
            case GEOMETRY, POINT, LINESTRING, POLYGON, MULTIPOINT, MULTILINESTRING, MULTIPOLYGON, GEOMCOLLECTION ->
                BLOB;
        };
    }

    private static int ofNull(DataType type) {
        return switch (type) {
            case SET -> BLOB;
            case JSON, VECTOR -> OTHER;
            default -> usual(type);
        };
    }

    /** For an unsigned value that the signed type cannot hold. */
    private static int promoted(DataType type) {
        return switch (type) {
            case TINYINT -> SMALLINT;
            case SMALLINT -> INTEGER;
            case INT -> BIGINT;
            case BIGINT -> DECIMAL;
            default -> usual(type);
        };
    }
}
