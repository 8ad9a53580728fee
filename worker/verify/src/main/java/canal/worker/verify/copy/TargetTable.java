package canal.worker.verify.copy;

import canal.worker.verify.row.Checksum;
import canal.worker.verify.row.Key;
import canal.worker.verify.row.Reading;
import canal.worker.verify.row.Row;
import canal.worker.verify.row.TableReader;
import canal.worker.verify.row.ValueWriter;
import java.util.List;

/** A table of the target's, or one shard's part of it, matched with the source's column by column. */
public interface TargetTable {

    enum Trait {
        /** A unique index keeps it from having two rows with one key. */
        UNIQUE_KEY,
        /** It sorts keys as the source does, so that a range holds the same rows on both sides. */
        SAME_ORDER,
        /** It has columns that the stream does not fill, and whose values a new row would lack. */
        OWN_COLUMNS,
        /** To delete a row may change other tables. */
        FOREIGN_KEYS
    }

    /** Rows to write. Those that are added or changed have their values. */
    record Edits(List<Key> removed, List<Row> changed, List<Row> added) {}

    boolean has(Trait trait);

    /** Equal for two of these unless the table has been altered between them. */
    Object definition();

    TableReader reader();

    /** For each column, how to read the source's value so that its cell equals this table's. */
    List<Reading> sourceReadings();

    List<ValueWriter> writers();

    /** For each column, what the source is to hash. Empty if the two servers cannot compute one checksum. */
    List<Checksum.Term> sourceTerms();

    /** @param maxRows the checksum of a range with more need not be valid */
    List<Checksum> checksums(List<Checksum.Range> ranges, int maxRows);

    /** Only in a repair's transaction, and only with a {@link Trait#UNIQUE_KEY} unless it just adds rows. */
    void write(Edits edits);

    /** Removes every row, in a repair's transaction. */
    void empty();
}
