package canal.worker.sink.route;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One message, ready for a broker.
 *
 * @param partition a number, or one of the constants that leave the choice to the publisher, which knows the topic
 * @param body empty only in a tombstone, and with {@link #EMPTY_FROM_OUTBOX}
 */
@SuppressWarnings("ArrayRecordComponent") // Handed to a client as they are, and never compared.
public record BrokerMessage(
        String topic, int partition, byte @Nullable [] key, Map<String, String> headers, byte[] body) {
    /** The partition that the key hashes to. */
    public static final int BY_KEY = -1;

    /** Sent only if the topic has one partition. A transaction's marker means nothing once the rows are spread. */
    public static final int ONLY_PARTITION = -2;

    /** An outbox row's message, which no format wraps. It goes by its key, whatever the sink's partitioning says. */
    public static final int FROM_OUTBOX = -3;

    /** The same, with a body of no bytes that is not a tombstone. */
    public static final int EMPTY_FROM_OUTBOX = -4;

    public static boolean isFromOutbox(int partition) {
        return partition == FROM_OUTBOX || partition == EMPTY_FROM_OUTBOX;
    }

    /** Whether it tells a compacted topic to forget its key. Only a sink with record keys or an outbox gets any. */
    public boolean isTombstone() {
        return body.length == 0 && partition != EMPTY_FROM_OUTBOX;
    }
}
