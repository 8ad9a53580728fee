package canal.worker.sink.kafka.producer;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.clients.ClientResponse;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.ProduceRequest;
import org.apache.kafka.common.requests.ProduceResponse;
import org.jspecify.annotations.Nullable;

/** One produce request, which has at most one batch for each partition, and what its response says about each. */
final class ProduceCall {
    private static final short ALL_REPLICAS_IN_SYNC = -1;

    @FunctionalInterface
    interface Answers {
        void onAnswer(PartitionBatch batch, Errors error, @Nullable String detail);
    }

    private final ProducerSettings settings;
    private final Map<String, TopicProduceData> topics = new LinkedHashMap<>();
    private final Map<Uuid, String> topicNames = new HashMap<>();
    private final Map<TopicPartition, PartitionBatch> batches = new HashMap<>();
    private int bytes;

    ProduceCall(ProducerSettings settings) {
        this.settings = settings;
    }

    /** Returns false if the request has no room for it. */
    boolean add(PartitionBatch batch, Uuid topicId) {
        MemoryRecords records = batch.seal(settings.compression());
        if (!batches.isEmpty() && bytes + records.sizeInBytes() > settings.maxRequestBytes()) {
            return false;
        }
        bytes += records.sizeInBytes();
        TopicPartition partition = batch.partition();
        batches.put(partition, batch);
        // Older versions of the request name a topic, and newer ones give its id.
        topicNames.put(topicId, partition.topic());
        topics.computeIfAbsent(
                        partition.topic(),
                        name -> new TopicProduceData().setName(name).setTopicId(topicId))
                .partitionData()
                .add(new PartitionProduceData().setIndex(partition.partition()).setRecords(records));
        return true;
    }

    ProduceRequest.Builder request() {
        ProducerIdentity producer = batches.values().iterator().next().producer();
        var data = new ProduceRequestData()
                .setAcks(ALL_REPLICAS_IN_SYNC)
                .setTimeoutMs(settings.requestTimeoutMillis())
                .setTransactionalId(producer.transactionalId());
        data.topicData().addAll(topics.values());
        return ProduceRequest.builder(data, producer.mustAddPartitions());
    }

    /** Gives exactly one answer for each batch. */
    void read(ClientResponse response, Answers answers) {
        if (response.versionMismatch() != null) {
            throw response.versionMismatch();
        }
        if (response.responseBody() instanceof ProduceResponse produced) {
            for (var topic : produced.data().responses()) {
                String name = topic.topicId().equals(Uuid.ZERO_UUID) ? topic.name() : topicNames.get(topic.topicId());
                for (var partition : topic.partitionResponses()) {
                    PartitionBatch batch = batches.remove(new TopicPartition(name, partition.index()));
                    if (batch != null) {
                        answers.onAnswer(batch, Errors.forCode(partition.errorCode()), detail(partition));
                    }
                }
            }
        }
        // The connection was lost, or the response left them out.
        batches.values().forEach(batch -> answers.onAnswer(batch, Errors.NETWORK_EXCEPTION, null));
    }

    /** For a refused record, only the message about that record says why. */
    private static @Nullable String detail(ProduceResponseData.PartitionProduceResponse answer) {
        return answer.recordErrors().isEmpty()
                ? answer.errorMessage()
                : answer.recordErrors().getFirst().batchIndexErrorMessage();
    }
}
