package canal.worker.snapshot;

import canal.worker.row.Column;
import canal.worker.row.value.StorageType;
import java.util.List;
import java.util.function.Predicate;

/**
 * A part of a table, in the order of its key.
 *
 * @param from the table, as a query names it
 * @param only a condition on its rows
 * @param after empty at the table's start
 * @param upTo its last key. For the rest of a table that is the last key when the scan began: later keys arrive through
 *     the binlog, and a scan that followed them might never end. Empty if it is not known
 */
record KeyRange(ScanKey key, String from, String only, List<String> after, List<String> upTo) {
    static final String ANY_ROW = "TRUE";

    KeyRange startingAfter(List<String> bound) {
        return new KeyRange(key, from, only, bound, upTo);
    }

    KeyRange endingAt(List<String> bound) {
        return new KeyRange(key, from, only, after, bound);
    }

    /** The rows of a JSON column may call for further queries, in the same transaction. */
    boolean hasJson() {
        return key.layout().columns().stream()
                .anyMatch(column -> column.format().storage() == StorageType.JSON);
    }

    String rowsQuery(int limit) {
        return query(Column::delivered, true) + " LIMIT " + limit;
    }

    /** For the key of the row that so many rows precede. */
    String keyQuery(long offset) {
        return query(_ -> false, true) + " LIMIT 1 OFFSET " + offset;
    }

    String lastKeyQuery() {
        return query(_ -> false, false) + " LIMIT 1";
    }

    /** Runs a query for one key. Empty if it finds none. */
    List<String> readKey(SnapshotSession session, String query, int maxRowBytes) {
        ChunkPages pages = new ChunkPages(session.pagePool());
        var found = new ChunkBuilder(key, true, pages);
        session.connection().forEachRawRow(query, maxRowBytes, found::add);
        List<ChunkEvent> parts = found.finish(session.connection(), from);
        pages.release();
        return parts.isEmpty() ? List.of() : parts.getFirst().lastKey();
    }

    private String query(Predicate<Column> wanted, boolean forward) {
        return "SELECT %s FROM %s WHERE (%s) AND (%s) AND (%s) ORDER BY %s"
                .formatted(
                        key.selectList(wanted),
                        from,
                        only,
                        after.isEmpty() ? "TRUE" : key.isBeyond(after, true),
                        upTo.isEmpty() ? "TRUE" : key.isUpTo(upTo),
                        key.orderBy(forward));
    }
}
