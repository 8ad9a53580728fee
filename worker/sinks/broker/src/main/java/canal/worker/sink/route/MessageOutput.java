package canal.worker.sink.route;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.ChangeOrigin;
import canal.worker.row.RowImage;
import canal.worker.row.TableLayout;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes messages whose topic, key, headers and value the caller chooses, one at a time. The value is appended to the
 * encoder's output between {@link #open} and {@link #close}, and none makes a tombstone. It belongs to one thread.
 */
public interface MessageOutput {
    MessageRoute routeOf(TableLayout layout);

    MessageRoute routeOf(String topic);

    /**
     * @param row for a partitioning rule on columns
     * @param headers are encoded again only if this is another map than the last
     * @param key empty for none
     */
    void open(MessageRoute route, @Nullable RowImage row, Map<String, String> headers, ByteWriter key, ByteWriter out);

    /** The same with headers that are made for this message. */
    void open(MessageRoute route, @Nullable RowImage row, MessageHeaders headers, ByteWriter key, ByteWriter out);

    /** Throws if the message is too large, unless the spec asks to leave such a one out. */
    void close(ChangeOrigin origin, ByteWriter out);
}
