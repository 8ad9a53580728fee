package canal.worker.row;

import canal.worker.charset.CharacterSet;
import canal.worker.row.value.StorageFormat;
import canal.worker.row.value.StorageType;

/** Works out how a column's values are stored, from its table map and a declared type that fits it. */
final class StorageFormatResolver {
    private StorageFormatResolver() {}

    static StorageFormat of(TableMapColumn logged, DeclaredType declared) {
        StorageType integer = declared.unsigned() ? StorageType.UNSIGNED : StorageType.SIGNED;
        CharacterSet charset = declared.charset();
        int lengthBytes = logged.length < 256 ? 1 : 2;
        return switch (logged.type) {
            case TINY -> StorageFormat.fixed(integer, 1);
            case SHORT -> StorageFormat.fixed(integer, 2);
            case INT24 -> StorageFormat.fixed(integer, 3);
            case LONG -> StorageFormat.fixed(integer, 4);
            case LONGLONG -> StorageFormat.fixed(integer, 8);
            case DECIMAL -> StorageFormat.decimal(logged.length, logged.scale);
            case FLOAT -> StorageFormat.fixed(StorageType.FLOAT, Float.BYTES);
            case DOUBLE -> StorageFormat.fixed(StorageType.DOUBLE, Double.BYTES);
            case BIT -> StorageFormat.fixed(StorageType.BIT, Math.ceilDiv(logged.length, Byte.SIZE));
            case YEAR -> StorageFormat.fixed(StorageType.YEAR, 1);
            case DATE -> StorageFormat.fixed(StorageType.DATE, 3);
            case TIME -> StorageFormat.temporal(StorageType.TIME, logged.scale);
            case DATETIME -> StorageFormat.temporal(StorageType.DATETIME, logged.scale);
            case TIMESTAMP -> StorageFormat.temporal(StorageType.TIMESTAMP, logged.scale);
            case OLD_TIME -> StorageFormat.temporal(StorageType.OLD_TIME, declared.length());
            case OLD_DATETIME -> StorageFormat.temporal(StorageType.OLD_DATETIME, declared.length());
            case OLD_TIMESTAMP -> StorageFormat.temporal(StorageType.OLD_TIMESTAMP, declared.length());
            case ENUM, SET -> StorageFormat.fixed(StorageType.UNSIGNED, logged.length);
            case STRING ->
                charset.isBinary() && logged.length < 256
                        ? StorageFormat.padded(paddedStorage(declared.type()), logged.length)
                        : StorageFormat.variable(StorageType.STRING, lengthBytes, charset);
            case VARCHAR -> StorageFormat.variable(StorageType.STRING, lengthBytes, charset);
            case COMPRESSED_VARCHAR -> StorageFormat.variable(StorageType.COMPRESSED_STRING, lengthBytes, charset);
            case BLOB, GEOMETRY, VECTOR -> StorageFormat.variable(StorageType.STRING, logged.length, charset);
            case COMPRESSED_BLOB -> StorageFormat.variable(StorageType.COMPRESSED_STRING, logged.length, charset);
            case JSON -> StorageFormat.variable(StorageType.JSON, logged.length, charset);
        };
    }

    private static StorageType paddedStorage(DataType type) {
        return switch (type) {
            case UUID -> StorageType.UUID;
            case INET4 -> StorageType.INET4;
            case INET6 -> StorageType.INET6;
            default -> StorageType.PADDED_BYTES;
        };
    }
}
