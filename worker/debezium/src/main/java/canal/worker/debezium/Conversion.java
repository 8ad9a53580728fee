package canal.worker.debezium;

/** How a column's value becomes a field's. */
enum Conversion {
    INTEGER,
    BOOLEAN,
    BITS,
    UNSIGNED_AS_LONG,
    UNSIGNED_AS_BYTES,
    FLOAT,
    DOUBLE,
    DECIMAL_AS_BYTES,
    DECIMAL_AS_DOUBLE,
    /** The exact digits, as a JSON number. */
    PLAIN_NUMBER,
    TEXT,
    LABELS,
    DOCUMENT,
    BYTES,
    BASE64,
    BASE64_URL_SAFE,
    HEX,
    GEOMETRY,
    POINT,
    VECTOR,
    DAYS,
    MILLIS,
    MICROS,
    NANOS,
    /** ISO 8601 with a Z, and without the zeros that end a fraction. */
    ISO,
    /** The same with all of the column's digits. */
    ZONED;

    boolean isTemporal() {
        return compareTo(DAYS) >= 0;
    }
}
