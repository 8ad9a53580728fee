package canal.bench;

import org.jspecify.annotations.Nullable;

/** What readers deliver to. It lasts through all runs, so that none of them pays for its warm-up. */
final class Consumers implements AutoCloseable {
    private final TcpConsumer tcp = new TcpConsumer();
    private @Nullable KafkaTopics kafka;

    TcpConsumer tcp() {
        return tcp;
    }

    KafkaTopics kafka() {
        if (kafka == null) {
            kafka = new KafkaTopics();
        }
        return kafka;
    }

    @Override
    public void close() {
        if (kafka != null) {
            kafka.close();
        }
    }
}
