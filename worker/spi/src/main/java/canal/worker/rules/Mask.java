package canal.worker.rules;

import java.util.OptionalInt;

/** How the values of a column are replaced. Each keeps the column's type, and leaves NULL as it is. */
public sealed interface Mask {
    /** Gives a constant: that many asterisks for text and bytes. */
    record Redact(int asterisks) implements Mask {
        public static final Redact DEFAULT = new Redact(3);
    }

    /** @param length in hexadecimal digits. By default all, or as many as the column holds */
    record Hash(HashKey key, OptionalInt length) implements Mask {}

    /** @param length in characters, or in bytes for a binary column */
    record Truncate(int length) implements Mask {}
}
