package canal.worker.snapshot;

/** The server's guess at a table's size. It may be far off. */
record TableSize(long rows, long bytes) {
    static final TableSize UNKNOWN = new TableSize(-1, 0);

    /** For a table of which nothing is known, whose rows may be huge. */
    private static final int FEW_ROWS = 32;

    TableSize plus(TableSize other) {
        return new TableSize(rows + other.rows, bytes + other.bytes);
    }

    /** How many rows to ask for before any has been seen. */
    int firstChunkRows(SnapshotSettings settings) {
        double fitting = (double) rows * settings.chunkBytes() / Math.max(1, bytes) / 2;
        long guess = Math.max(FEW_ROWS, Math.min((long) fitting, 2 * rows + FEW_ROWS));
        return (int) Math.min(guess, settings.chunkRows());
    }

    boolean fitsOneChunk(SnapshotSettings settings) {
        return rows >= 0 && rows < firstChunkRows(settings);
    }
}
