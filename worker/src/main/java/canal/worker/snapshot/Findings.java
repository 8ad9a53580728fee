package canal.worker.snapshot;

import canal.worker.binlog.CopyProgress;
import java.util.List;
import java.util.NavigableMap;

/** What one part of a job has found. */
sealed interface Findings {
    /** The tables of a request, each with the server's guess at its rows. */
    record Tables(NavigableMap<CopyProgress.Table, Long> rows) implements Findings {}

    /** The table has no key by which it could be read in parts. */
    record NoKey() implements Findings {}

    /**
     * The next rows of a table.
     *
     * @param first whether they begin the table
     * @param last whether they end it
     */
    record Chunk(ScanKey key, List<Piece> pieces, boolean first, boolean last) implements Findings {
        int rows() {
            return pieces.stream().mapToInt(Piece::rows).sum();
        }

        long bytes() {
            return pieces.stream().mapToLong(piece -> piece.event().size()).sum();
        }
    }
}
