package canal.worker.verify.row;

import java.util.List;

/** What identifies a row: the cells of its key or, if the table has none, one digest of all its cells. */
public record Key(List<String> cells) {
    private static final int OVERHEAD_BYTES = 64;

    /** Roughly what it takes of the heap. */
    public long bytes() {
        return bytesOf(cells);
    }

    static long bytesOf(List<String> cells) {
        long bytes = OVERHEAD_BYTES;
        for (String cell : cells) {
            bytes += OVERHEAD_BYTES + cell.length();
        }
        return bytes;
    }
}
