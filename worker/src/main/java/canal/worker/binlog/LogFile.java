package canal.worker.binlog;

import canal.worker.bytes.ByteReader;

/**
 * One binlog file.
 *
 * @param number what its name ends with
 * @param createdSeconds tells it from a file of the same name after the log was reset or restored; 0 until it is known
 */
public record LogFile(Timeline timeline, String name, long number, long createdSeconds) {
    /** Where the first event starts, after the magic number. */
    public static final long FIRST_OFFSET = 4;

    public LogFile(Timeline timeline, String name, long createdSeconds) {
        this(timeline, name, numberOf(name), createdSeconds);
    }

    private static long numberOf(String name) {
        try {
            return Long.parseLong(name.substring(name.lastIndexOf('.') + 1));
        } catch (NumberFormatException _) {
            throw ByteReader.damaged("the name of a file does not end in a number");
        }
    }
}
