package canal.worker.row;

import canal.worker.charset.CharacterSet;
import canal.worker.row.value.Storage;
import canal.worker.row.value.ValueFormat;

/** Works out how a column's values are stored, from its table map and a declared type that fits it. */
final class ValueFormats {
    private ValueFormats() {}

    static ValueFormat of(LoggedColumn logged, DeclaredType declared) {
        Storage integer = declared.unsigned() ? Storage.UNSIGNED : Storage.SIGNED;
        CharacterSet charset = declared.charset();
        int lengthBytes = logged.length < 256 ? 1 : 2;
        return switch (logged.type) {
            case TINY -> ValueFormat.fixed(integer, 1);
            case SHORT -> ValueFormat.fixed(integer, 2);
            case INT24 -> ValueFormat.fixed(integer, 3);
            case LONG -> ValueFormat.fixed(integer, 4);
            case LONGLONG -> ValueFormat.fixed(integer, 8);
            case DECIMAL -> ValueFormat.decimal(logged.length, logged.scale);
            case FLOAT -> ValueFormat.fixed(Storage.FLOAT, Float.BYTES);
            case DOUBLE -> ValueFormat.fixed(Storage.DOUBLE, Double.BYTES);
            case BIT -> ValueFormat.fixed(Storage.BIT, Math.ceilDiv(logged.length, Byte.SIZE));
            case YEAR -> ValueFormat.fixed(Storage.YEAR, 1);
            case DATE -> ValueFormat.fixed(Storage.DATE, 3);
            case TIME -> ValueFormat.temporal(Storage.TIME, logged.scale);
            case DATETIME -> ValueFormat.temporal(Storage.DATETIME, logged.scale);
            case TIMESTAMP -> ValueFormat.temporal(Storage.TIMESTAMP, logged.scale);
            case OLD_TIME -> ValueFormat.temporal(Storage.OLD_TIME, declared.length());
            case OLD_DATETIME -> ValueFormat.temporal(Storage.OLD_DATETIME, declared.length());
            case OLD_TIMESTAMP -> ValueFormat.temporal(Storage.OLD_TIMESTAMP, declared.length());
            case ENUM, SET -> ValueFormat.fixed(Storage.UNSIGNED, logged.length);
            case STRING ->
                charset.isBinary() && logged.length < 256
                        ? ValueFormat.padded(paddedStorage(declared.type()), logged.length)
                        : ValueFormat.variable(Storage.STRING, lengthBytes, charset);
            case VARCHAR -> ValueFormat.variable(Storage.STRING, lengthBytes, charset);
            case COMPRESSED_VARCHAR -> ValueFormat.variable(Storage.COMPRESSED_STRING, lengthBytes, charset);
            case BLOB, GEOMETRY, VECTOR -> ValueFormat.variable(Storage.STRING, logged.length, charset);
            case COMPRESSED_BLOB -> ValueFormat.variable(Storage.COMPRESSED_STRING, logged.length, charset);
            case JSON -> ValueFormat.variable(Storage.JSON, logged.length, charset);
        };
    }

    private static Storage paddedStorage(DataType type) {
        return switch (type) {
            case UUID -> Storage.UUID;
            case INET4 -> Storage.INET4;
            case INET6 -> Storage.INET6;
            default -> Storage.PADDED_BYTES;
        };
    }
}
