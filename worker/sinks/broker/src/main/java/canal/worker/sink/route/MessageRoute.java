package canal.worker.sink.route;

import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Where a {@link MessageOutput} sends the messages of one table, or of one topic. */
public final class MessageRoute {
    private final String topic;
    private final byte[] topicBytes;
    private final @Nullable TableRoute table;

    public MessageRoute(String topic) {
        this(topic, null);
    }

    MessageRoute(String topic, @Nullable TableRoute table) {
        this.topic = topic;
        this.topicBytes = topic.getBytes(StandardCharsets.UTF_8);
        this.table = table;
    }

    public String topic() {
        return topic;
    }

    /** In UTF-8, and not to be changed. */
    public byte[] topicBytes() {
        return topicBytes;
    }

    @Nullable
    TableRoute table() {
        return table;
    }
}
