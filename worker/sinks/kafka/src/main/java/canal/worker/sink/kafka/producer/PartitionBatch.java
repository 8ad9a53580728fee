package canal.worker.sink.kafka.producer;

import static org.apache.kafka.common.record.internal.DefaultRecordBatch.RECORD_BATCH_OVERHEAD;
import static org.apache.kafka.common.record.internal.RecordBatch.MAGIC_VALUE_V2;
import static org.apache.kafka.common.record.internal.RecordBatch.NO_PARTITION_LEADER_EPOCH;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;
import org.jspecify.annotations.Nullable;

/** One of Kafka's record batches, for one partition. Once it is handed to the sender, only that thread uses it. */
final class PartitionBatch {
    private final TopicPartition partition;
    private final ProducerIdentity producer;
    private final ByteBuffer plain;
    private final int count;
    private final long timestamp;
    private final CompletableFuture<Boolean> confirmed = new CompletableFuture<>();
    private int firstSequence;
    private @Nullable MemoryRecords sealed;

    /** @param plain room for the batch's header, and then its records, uncompressed */
    PartitionBatch(TopicPartition partition, ProducerIdentity producer, ByteBuffer plain, int count, long timestamp) {
        this.partition = partition;
        this.producer = producer;
        this.plain = plain;
        this.count = count;
        this.timestamp = timestamp;
    }

    TopicPartition partition() {
        return partition;
    }

    ProducerIdentity producer() {
        return producer;
    }

    int count() {
        return count;
    }

    int plainBytes() {
        return plain.limit();
    }

    /** Completes when the broker has every record. It never fails: the sender does. */
    CompletableFuture<Boolean> confirmed() {
        return confirmed;
    }

    /** Gives its records their sequence numbers, and returns the number after the last. */
    int numberFrom(int sequence) {
        firstSequence = sequence;
        return DefaultRecordBatch.incrementSequence(sequence, count);
    }

    /** The batch as it is sent, which is the same each time. */
    MemoryRecords seal(Compression compression) {
        if (sealed == null) {
            sealed = withHeader(
                    compression.type() == CompressionType.NONE ? plain : compress(compression), compression.type());
        }
        return sealed;
    }

    /** Two batches that together hold its records under the same numbers, and confirm it. */
    List<PartitionBatch> halves() {
        var records = new ArrayList<SimpleRecord>();
        withHeader(plain, CompressionType.NONE).records().forEach(record -> records.add(new SimpleRecord(record)));
        PartitionBatch first = holding(records.subList(0, count / 2));
        PartitionBatch second = holding(records.subList(count / 2, count));
        second.numberFrom(first.numberFrom(firstSequence));
        // A partition's batches are confirmed in order.
        var _ = second.confirmed.thenAccept(confirmed::complete);
        return List.of(first, second);
    }

    private PartitionBatch holding(List<SimpleRecord> records) {
        MemoryRecords part = MemoryRecords.withRecords(Compression.NONE, records.toArray(SimpleRecord[]::new));
        return new PartitionBatch(partition, producer, part.buffer(), records.size(), timestamp);
    }

    private ByteBuffer compress(Compression compression) {
        var target = new ByteBufferOutputStream(RECORD_BATCH_OVERHEAD + plain.limit() / 2);
        target.position(RECORD_BATCH_OVERHEAD);
        try (OutputStream out = compression.wrapForOutput(target, MAGIC_VALUE_V2)) {
            Channels.newChannel(out).write(plain.duplicate().position(RECORD_BATCH_OVERHEAD));
        } catch (IOException e) {
            throw new KafkaException("cannot compress a batch", e);
        }
        return target.buffer().flip();
    }

    private MemoryRecords withHeader(ByteBuffer batch, CompressionType compression) {
        DefaultRecordBatch.writeHeader(
                batch.duplicate(),
                /* baseOffset= */ 0,
                /* lastOffsetDelta= */ count - 1,
                batch.limit(),
                MAGIC_VALUE_V2,
                compression,
                TimestampType.CREATE_TIME,
                /* baseTimestamp= */ timestamp,
                /* maxTimestamp= */ timestamp,
                producer.id(),
                producer.epoch(),
                firstSequence,
                producer.isTransactional(),
                /* isControlBatch= */ false,
                /* isDeleteHorizonSet= */ false,
                NO_PARTITION_LEADER_EPOCH,
                count);
        return MemoryRecords.readableRecords(batch);
    }
}
