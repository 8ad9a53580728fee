package canal.worker.change;

import canal.worker.schema.TableName;
import canal.worker.schema.TableTraits;
import java.util.SequencedMap;

/** Where a change stands among its neighbours, which an encoder cannot see. See {@link StreamMarks}. */
public sealed interface StreamMark {
    /** On a transaction's begin, and on its rows. The counts are of the messages that precede this change in it. */
    record InTransaction(String id, long before, long beforeInTable) implements StreamMark {}

    /**
     * On every change, for a sink that must not bring a change back to where it began.
     *
     * @param servers the names of the server whose log is read, with spaces between them
     * @param mark what a MySQL sink has written into the change's transaction, or empty if none has made it
     */
    record Provenance(String servers, String mark) implements StreamMark {}

    /** @param messages of each table, in the order of their first rows */
    record TransactionEnd(String id, SequencedMap<TableName, Long> messages) implements StreamMark {}

    /**
     * On a snapshot's rows. "First" concerns the first of them, and "last" the last.
     *
     * @param initial false for a backfill
     * @param traits from the schema history, which knows more than the server that the rows were read from
     */
    record InSnapshot(
            boolean initial, boolean first, boolean firstOfTable, boolean lastOfTable, boolean last, TableTraits traits)
            implements StreamMark {}
}
