package canal.worker.row.value;

import canal.worker.charset.CharacterSet;

/**
 * All that is needed to find the end of a column's value and to read it.
 *
 * @param lengthBytes the size of the length that precedes each value, or 0 if all values have one size
 * @param size the size of each value; with a length, the size to which a value is padded, or 0
 * @param precision the digits of a DECIMAL
 * @param scale the digits after the point of a DECIMAL or a time
 */
public record StorageFormat(
        StorageType storage, int lengthBytes, int size, int precision, int scale, CharacterSet charset) {
    public static StorageFormat fixed(StorageType storage, int size) {
        return new StorageFormat(storage, 0, size, 0, 0, CharacterSet.binary());
    }

    public static StorageFormat decimal(int precision, int scale) {
        return new StorageFormat(
                StorageType.DECIMAL, 0, Decimals.size(precision, scale), precision, scale, CharacterSet.binary());
    }

    public static StorageFormat temporal(StorageType storage, int scale) {
        return new StorageFormat(storage, 0, Temporals.size(storage, scale), 0, scale, CharacterSet.binary());
    }

    public static StorageFormat variable(StorageType storage, int lengthBytes, CharacterSet charset) {
        return new StorageFormat(storage, lengthBytes, 0, 0, 0, charset);
    }

    public static StorageFormat padded(StorageType storage, int size) {
        return new StorageFormat(storage, 1, size, 0, 0, CharacterSet.binary());
    }

    /** Whether the text may hold any character, and not just the digits and punctuation of a number or a time. */
    public boolean isFreeText() {
        return lengthBytes > 0;
    }

    /** Whether the bytes of a value mean the same in both, whatever length precedes them. */
    public boolean storesLike(StorageFormat other) {
        return equals(
                new StorageFormat(other.storage, lengthBytes, other.size, other.precision, other.scale, other.charset));
    }

    /** Whether one value can be stored in several ways. */
    public boolean hasManySpellings() {
        return storage == StorageType.JSON || storage == StorageType.COMPRESSED_STRING;
    }

    /** For a caller that asks a column for a value of another type. */
    IllegalArgumentException isNot(String wanted) {
        return new IllegalArgumentException("A value that is stored as " + storage + " is not " + wanted);
    }
}
