package canal.worker.row;

import canal.worker.row.value.StorageFormat;
import canal.worker.row.value.StorageType;
import canal.worker.schema.ColumnDefault;

/**
 * A column of a row image.
 *
 * @param index its position in the table, from 0
 * @param spelling its type as the server spells it, such as {@code int unsigned}
 * @param delivered false if it is filtered out, or is a hidden column of the server's
 * @param keyPosition its position in the primary key, from 1; or 0 if it has none, or the key's order is not known
 * @param nullable whether it may hold NULL, which every table map says
 * @param defaultValue unknown for a column that is not delivered, so that no format can give it away
 */
public record Column(
        int index,
        String name,
        DataType type,
        String spelling,
        Key key,
        boolean delivered,
        StorageFormat format,
        int keyPosition,
        boolean nullable,
        ColumnDefault defaultValue,
        Labels labels) {
    public enum Key {
        NONE,
        DECLARED,
        /** Added by a managed service to a table with no primary key. */
        IMPLICIT
    }

    /** How many labels an ENUM or SET has. */
    public int members() {
        return DeclaredType.countMembers(spelling);
    }

    /** The number in brackets after its type: the characters of a VARCHAR, say. It is 0 if there is none. */
    public int declaredLength() {
        return DeclaredType.parse(spelling, format.charset())
                .map(DeclaredType::length)
                .orElse(0);
    }

    /** The same column for consumers who must not learn its values, of which its default is one. */
    public Column concealed(boolean stillDelivered) {
        return new Column(
                index,
                name,
                type,
                spelling,
                key,
                stillDelivered,
                format,
                keyPosition,
                nullable,
                ColumnDefault.UNKNOWN,
                labels);
    }

    public boolean isKey() {
        return key != Key.NONE;
    }

    /** Whether {@link RowImage#getLong} gives a magnitude: for an UNSIGNED integer, a BIT, an ENUM or a SET. */
    public boolean isUnsigned() {
        return format.storage() == StorageType.UNSIGNED || format.storage() == StorageType.BIT;
    }
}
