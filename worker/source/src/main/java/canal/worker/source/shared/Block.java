package canal.worker.source.shared;

/**
 * A piece of a dump, whose bytes do not change while the window or a tap holds them.
 *
 * @param inFile whether these are the file's bytes from {@code start} on. If not, they are one whole event that the
 *     server has made up, such as a heartbeat
 */
@SuppressWarnings("ArrayRecordComponent") // A view of shared bytes, never compared.
record Block(byte[] array, int from, int length, boolean inFile, Place start, Place end) {
    private static final int OVERHEAD_BYTES = 192;

    int weight() {
        return length + OVERHEAD_BYTES;
    }

    /** Whether a reader that stands at that offset of its file goes on in this block. */
    boolean continues(long offset) {
        return offset == start.offset() || (inFile && offset > start.offset() && offset < start.offset() + length);
    }
}
