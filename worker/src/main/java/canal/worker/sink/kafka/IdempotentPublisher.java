package canal.worker.sink.kafka;

import canal.worker.delivery.Frontier;
import canal.worker.sink.broker.Publisher;
import canal.worker.sink.route.Message;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** At least once: the producer's own retries repeat nothing, but a new producer repeats what was unconfirmed. */
final class IdempotentPublisher implements Publisher {
    private final Clients clients;
    private final Topics topics;
    private final Producer<byte[], byte[]> producer;
    private final Set<TopicPartition> written = new HashSet<>();
    private final AtomicReference<Exception> firstFailure = new AtomicReference<>();

    IdempotentPublisher(Clients clients, Topics topics) {
        this.clients = clients;
        this.topics = topics;
        this.producer = clients.openProducer();
    }

    static ProducerRecord<byte[], byte[]> record(Message message) {
        return new ProducerRecord<>(message.topic(), message.partition(), message.key(), message.body());
    }

    @Override
    public CompletableFuture<?> publish(List<Message> messages, Frontier end) throws InterruptedException {
        var confirmed = new CompletableFuture<Boolean>();
        var unconfirmed = new AtomicInteger(messages.size());
        Callback onAnswer = (_, failure) -> {
            if (failure != null) {
                confirmed.completeExceptionally(clients.problem(stop(failure)));
            } else if (unconfirmed.decrementAndGet() == 0) {
                confirmed.complete(true);
            }
        };
        try {
            topics.requireAll(messages);
            for (Message message : messages) {
                Future<?> sent = producer.send(record(message), onAnswer);
                // A broker checks a producer's sequence only after one record, so until then a retry could reorder.
                if (written.add(new TopicPartition(message.topic(), message.partition()))) {
                    Clients.await(sent);
                }
            }
        } catch (KafkaException | IllegalStateException e) {
            throw clients.problem(stop(e));
        }
        return confirmed;
    }

    /** Left open, the producer would go on past the record that failed. Returns the failure that came first. */
    private Exception stop(Exception failure) {
        Exception earlier = firstFailure.compareAndExchange(null, failure);
        if (earlier != null) {
            return earlier;
        }
        producer.close(Duration.ZERO);
        return failure;
    }

    @Override
    public void close() {
        clients.close();
    }
}
