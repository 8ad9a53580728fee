package canal.worker.sink.kafka.producer;

import static org.apache.kafka.common.record.internal.DefaultRecordBatch.RECORD_BATCH_OVERHEAD;
import static org.apache.kafka.common.utils.internals.ByteUtils.sizeOfVarint;

import canal.worker.sink.route.BrokerMessage;
import canal.worker.sink.route.FrameReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Sorts messages into record batches. It first measures them, so that all batches fit into one buffer with no room to spare
 * however many partitions there are, and then copies each message once.
 */
final class RecordBatchWriter {
    /** A record's attributes, which are unused, and the difference of its timestamp from the batch's, which is 0. */
    private static final int ZERO_BYTES = 2;

    private static final int ABSENT = -1;

    /** A batch whose size is being worked out, or which is being filled. */
    private static final class Draft {
        private final TopicPartition partition;
        private int bytes = RECORD_BATCH_OVERHEAD;
        private int count;
        private int filledTo;
        private int written;

        Draft(TopicPartition partition) {
            this.partition = partition;
        }
    }

    /** The last draft of each partition of one topic. */
    private static final class TopicDrafts {
        private final String name;
        private final int maxBytes;
        private @Nullable Draft[] byPartition = new Draft[1];

        TopicDrafts(String name, int maxBytes) {
            this.name = name;
            this.maxBytes = maxBytes;
        }
    }

    /** Gives the most bytes that a batch of several records may have in a topic. */
    @FunctionalInterface
    interface Limits {
        int maxBatchBytes(String topic);
    }

    private final FrameReader messages;
    private final List<Draft> drafts = new ArrayList<>();
    private final List<@Nullable Draft> draftOfEachMessage = new ArrayList<>();
    private final int bytes;

    RecordBatchWriter(FrameReader messages, Placement placement, Limits limits) {
        this.messages = messages;
        Map<String, TopicDrafts> topics = new HashMap<>();
        TopicDrafts topic = null;
        for (FrameReader message = messages.fromStart(); message.next(); ) {
            String name = message.topic();
            if (topic == null || !topic.name.equals(name)) {
                topic = topics.computeIfAbsent(name, _ -> new TopicDrafts(name, limits.maxBatchBytes(name)));
            }
            int partition = placement.partitionOf(topic.name, message);
            draftOfEachMessage.add(partition == Placement.NOT_SENT ? null : measure(message, topic, partition));
        }
        bytes = drafts.stream().mapToInt(draft -> draft.bytes).sum();
    }

    /** The room that {@link #write} needs. */
    int bytes() {
        return bytes;
    }

    /** Returns views of the buffer, in order for each partition. */
    List<PartitionBatch> write(ByteBuffer buffer, ProducerIdentity producer, long timestamp) {
        var batches = new ArrayList<PartitionBatch>();
        int start = 0;
        for (Draft draft : drafts) {
            batches.add(new PartitionBatch(
                    draft.partition, producer, buffer.slice(start, draft.bytes), draft.count, timestamp));
            draft.filledTo = start + RECORD_BATCH_OVERHEAD;
            start += draft.bytes;
        }
        FrameReader message = messages.fromStart();
        for (int i = 0; message.next(); i++) {
            Draft draft = draftOfEachMessage.get(i);
            if (draft != null) {
                draft.filledTo = writeRecord(message, draft.written++, buffer, draft.filledTo);
            }
        }
        return batches;
    }

    private Draft measure(FrameReader message, TopicDrafts topic, int partition) {
        if (partition >= topic.byPartition.length) {
            topic.byPartition = Arrays.copyOf(topic.byPartition, 2 * partition);
        }
        Draft draft = topic.byPartition[partition];
        int content = contentBytes(message);
        if (draft == null || draft.bytes + recordBytes(content, draft.count) > topic.maxBytes) {
            draft = new Draft(new TopicPartition(topic.name, partition));
            topic.byPartition[partition] = draft;
            drafts.add(draft);
        }
        draft.bytes += recordBytes(content, draft.count++);
        return draft;
    }

    private static int recordBytes(int content, int offset) {
        int body = content + sizeOfVarint(offset);
        return sizeOfVarint(body) + body;
    }

    /** All of a record but its length and its offset in the batch. */
    private static int contentBytes(FrameReader message) {
        int key = message.keyLength();
        int value = message.valueLength();
        return ZERO_BYTES + sizeOfVarint(key) + key + sizeOfVarint(value) + value + message.headersLength();
    }

    private static int writeRecord(FrameReader message, int offset, ByteBuffer buffer, int start) {
        int at = putVarint(contentBytes(message) + sizeOfVarint(offset), buffer, start);
        buffer.putShort(at, (short) 0);
        at = putVarint(offset, buffer, at + ZERO_BYTES);
        at = putLength(message.keyLength(), buffer, at);
        message.copyKey(buffer, at);
        at = message.partition() == BrokerMessage.EMPTY_FROM_OUTBOX
                ? putVarint(0, buffer, at + message.keyLength())
                : putLength(message.valueLength(), buffer, at + message.keyLength());
        message.copyValue(buffer, at);
        at += message.valueLength();
        message.copyHeaders(buffer, at);
        return at + message.headersLength();
    }

    /** An empty key or value stands for null, whose length takes one byte too. */
    private static int putLength(int length, ByteBuffer buffer, int at) {
        return putVarint(length == 0 ? ABSENT : length, buffer, at);
    }

    private static int putVarint(int value, ByteBuffer buffer, int start) {
        int at = start;
        int rest = (value << 1) ^ (value >> 31);
        for (; (rest & ~0x7F) != 0; rest >>>= 7) {
            buffer.put(at++, (byte) (rest | 0x80));
        }
        buffer.put(at, (byte) rest);
        return at + 1;
    }
}
