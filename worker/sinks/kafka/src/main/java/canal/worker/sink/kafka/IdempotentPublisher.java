package canal.worker.sink.kafka;

import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkThreads;
import canal.worker.sink.broker.FramePublisher;
import canal.worker.sink.kafka.producer.BatchProducer;
import canal.worker.sink.route.FrameReader;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.KafkaException;

/** At least once: the producer's own retries repeat nothing, but a new producer repeats what was unconfirmed. */
final class IdempotentPublisher implements FramePublisher {
    private final KafkaClients clients;
    private final KafkaPlacement placement;
    private final BatchProducer producer;

    IdempotentPublisher(KafkaClients clients, KafkaPlacement placement, SinkThreads threads)
            throws InterruptedException {
        this.clients = clients;
        this.placement = placement;
        this.producer = clients.openProducer(threads);
        producer.register();
    }

    @Override
    public CompletableFuture<?> publishFrames(FrameReader messages, SinkBookmark end) throws InterruptedException {
        try {
            return producer.send(messages, placement.of(messages)).exceptionally(failure -> {
                throw clients.problem(failure);
            });
        } catch (KafkaException e) {
            throw clients.problem(e);
        }
    }

    @Override
    public void close() {
        clients.close();
    }
}
