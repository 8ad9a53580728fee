package canal.worker.format.typed;

import canal.worker.row.Column;

/** How a column's values are spelled in a document. The names are stored. */
public enum ValueKind {
    /** A number: the integers, YEAR and BIT. */
    INTEGER,
    /** A string with the declared scale, since most readers of JSON would round a number. */
    DECIMAL,
    FLOAT,
    DOUBLE,
    /** As in "2024-02-29". A zero or impossible date is spelled as the server stores it. */
    DATE,
    /** As in "-838:59:58.125". */
    TIME,
    /** As in "2024-02-29T12:00:00.125". */
    DATETIME,
    /** In UTC, as in "2024-02-29T12:00:00.125Z". */
    TIMESTAMP,
    /** A string: the text types, UUID, INET4 and INET6. */
    TEXT,
    /** The label of an ENUM, or those of a SET with commas between them. */
    LABELS,
    /** Base64: the binary and spatial types, and VECTOR. */
    BYTES,
    /** The document itself. */
    JSON;

    public static ValueKind of(Column column) {
        return switch (column.type()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, BIT, YEAR -> INTEGER;
            case DECIMAL -> DECIMAL;
            case FLOAT -> FLOAT;
            case DOUBLE -> DOUBLE;
            case DATE -> DATE;
            case TIME -> TIME;
            case DATETIME -> DATETIME;
            case TIMESTAMP -> TIMESTAMP;
            case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT, UUID, INET4, INET6 -> TEXT;
            case ENUM, SET -> LABELS;
            case JSON -> JSON;
            case BINARY, VARBINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB, VECTOR -> BYTES;
            case GEOMETRY, POINT, LINESTRING, POLYGON, MULTIPOINT, MULTILINESTRING, MULTIPOLYGON, GEOMCOLLECTION ->
                BYTES;
        };
    }

    /** Whether its values are JSON strings. */
    public boolean isQuoted() {
        return this != INTEGER && this != FLOAT && this != DOUBLE && this != JSON;
    }
}
