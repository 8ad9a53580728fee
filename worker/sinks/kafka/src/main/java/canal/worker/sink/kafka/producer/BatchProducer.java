package canal.worker.sink.kafka.producer;

import static java.util.Objects.requireNonNull;

import canal.worker.sink.route.FrameReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * An idempotent or transactional producer. It belongs to one thread, which must close it at its first failure. Failures
 * are Kafka's own exceptions.
 */
public final class BatchProducer implements AutoCloseable {
    /** Frames of this size fit one send buffer, also with the change that takes a batch past its size. */
    public static final int BEST_BATCH_BYTES = SendBuffers.BUFFER_BYTES * 3 / 4;

    private final BatchSender sender;
    private final Coordinator coordinator;
    private final SendBuffers buffers;
    private final Set<TopicPartition> inTransaction = new HashSet<>();
    private final List<CompletableFuture<?>> uncommitted = new ArrayList<>();
    private @Nullable ProducerIdentity identity;
    private boolean closed;

    /** It waits for no broker, and fences nobody. */
    public BatchProducer(ProducerConfig config, ThreadFactory threads) {
        var settings = ProducerSettings.of(config);
        var cluster = new ClusterConnection(config);
        buffers = new SendBuffers(settings.bufferBytes());
        sender = new BatchSender(cluster, settings, threads);
        coordinator = new Coordinator(sender, cluster, settings, config.getString("transactional.id"));
    }

    /** Gets a producer id. With a transactional id, it also fences earlier producers and ends their open transaction. */
    public void register() throws InterruptedException {
        identity = coordinator.register();
    }

    /**
     * Sends messages behind all earlier ones, in the open transaction if the producer has a transactional id. It waits while
     * {@code buffer.memory} is used up. The result completes when the brokers have them all.
     */
    public CompletableFuture<?> send(FrameReader messages, Placement placement) throws InterruptedException {
        ProducerIdentity producer = requireNonNull(identity, "not registered");
        var writer = new RecordBatchWriter(messages, placement, sender::maxBatchBytes);
        ByteBuffer buffer = buffers.take(writer.bytes());
        List<PartitionBatch> batches = writer.write(buffer, producer, System.currentTimeMillis());
        if (producer.mustAddPartitions()) {
            addToTransaction(producer, batches);
        }
        CompletableFuture<?> confirmed = sender.send(batches);
        buffers.reuseAfter(buffer, confirmed);
        if (producer.isTransactional()) {
            uncommitted.add(confirmed);
        }
        return confirmed;
    }

    /** Commits all that was sent since the last commit, and fails if any of that does. */
    public void commit() throws InterruptedException {
        for (CompletableFuture<?> sent : uncommitted) {
            await(sent);
        }
        identity = coordinator.commit(requireNonNull(identity));
        uncommitted.clear();
        inTransaction.clear();
    }

    /** Drops what is unconfirmed, without waiting. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            var _ = sender.stop().thenRun(buffers::close);
        }
    }

    static void await(Future<?> result) throws InterruptedException {
        try {
            result.get();
        } catch (ExecutionException e) {
            throw causeOf(e);
        }
    }

    static KafkaException causeOf(ExecutionException failure) {
        return failure.getCause() instanceof KafkaException cause ? cause : new KafkaException(failure.getCause());
    }

    private void addToTransaction(ProducerIdentity producer, List<PartitionBatch> batches) throws InterruptedException {
        var added = new ArrayList<TopicPartition>();
        for (PartitionBatch batch : batches) {
            if (inTransaction.add(batch.partition())) {
                added.add(batch.partition());
            }
        }
        if (!added.isEmpty()) {
            coordinator.addToTransaction(producer, added);
        }
    }
}
