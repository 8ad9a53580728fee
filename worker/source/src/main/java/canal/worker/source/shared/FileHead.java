package canal.worker.source.shared;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A binlog file as one feed knows it. */
final class FileHead {
    /** An event begins with its time, its type and its server's id. */
    private static final int IDENTIFYING_BYTES = 9;

    private final String name;
    private volatile byte @Nullable [] description;

    FileHead(String name) {
        this.name = name;
    }

    String name() {
        return name;
    }

    /** Its format description, with which every dump of it opens. Null until that has arrived. */
    byte @Nullable [] description() {
        return description;
    }

    void describe(byte[] event) {
        description = event;
    }

    /** A log that was reset has other files under the same names. */
    boolean mayBe(FileHead other) {
        byte[] ours = description;
        byte[] theirs = other.description;
        return name.equals(other.name)
                && (ours == null
                        || theirs == null
                        || Arrays.equals(ours, 0, IDENTIFYING_BYTES, theirs, 0, IDENTIFYING_BYTES));
    }
}
