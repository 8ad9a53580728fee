package canal.worker.sink.redis.client;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The target as one whole. It holds the sink's state, a hash of which this package owns the fields named here. */
public interface Server extends AutoCloseable {
    String EPOCH = "epoch";
    String OWNER = "owner";

    /** Counts the writes, so that a server which has lost one gives itself away. */
    String SEQUENCE = "sequence";

    /** The one field whose absence says that some server has lost all it had. */
    String BOOKMARK = "bookmark";

    /** As the new value of a field, it removes the field. */
    String REMOVED = "";

    /**
     * Who writes.
     *
     * @param key of the state
     * @param owner drawn for each connection
     */
    record Writer(String key, long epoch, String owner) {
        String clientName() {
            return key + "/" + epoch + "/" + owner;
        }
    }

    interface Replies {
        /** @param reply null for nil, and for a key of another type */
        void accept(int index, @Nullable Object reply);
    }

    /**
     * Fences every earlier connection, and reads the state.
     *
     * @param lasting where the nodes of a cluster disagree, the oldest state counts, with these fields of the others
     */
    void claim(Predicate<String> lasting);

    /** As last written. */
    Map<String, String> state();

    /** Carries out the commands, and then changes the state. */
    void write(List<Commands> data, Map<String, String> changes);

    /**
     * As {@link #write}, but it may return while the server is still at work. The next call of any method waits for that.
     *
     * @param onWritten runs within this call or that one
     */
    default void beginWrite(List<Commands> data, Map<String, String> changes, Runnable onWritten) {
        write(data, changes);
        onWritten.run();
    }

    /** Waits for a write that has only been begun. */
    default void finishWrite() {}

    /** Whether a write takes effect as a whole or not at all. Otherwise that holds for each key. */
    boolean writesAtomically();

    /** Runs single commands on one key each, which are not fenced. Replies come one by one, in any order. */
    void ask(List<Commands> commands, Replies replies);

    /** Gives all keys that match, a page at a time, and some more than once. The receiver may write. */
    void scan(String glob, @Nullable String type, Consumer<List<String>> pages);

    /** Throws unless the state is as last written, on the servers that are the primaries now. */
    void verify();

    List<Node> primaries();

    @Override
    void close();
}
