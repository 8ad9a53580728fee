package canal.worker.sink.kafka.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.sink.route.BrokerMessage;
import canal.worker.sink.route.MessageFrames;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordBatchWriterTest {
    private static final ProducerIdentity PRODUCER = new ProducerIdentity(7, (short) 3, null, false);
    private static final long NOW = 1_700_000_000_000L;

    /** On both sides of each length at which a varint takes one more byte. */
    private static final int[] LENGTHS = {0, 1, 50, 55, 63, 64, 8180, 8191, 8192};

    private final Random random = new Random(1);

    @Test
    void eachPartitionGetsTheBytesThatKafkasOwnBuilderWouldWrite() {
        List<BrokerMessage> messages = messages(1500, 2, 5);
        Map<TopicPartition, List<BrokerMessage>> expected =
                messages.stream().collect(Collectors.groupingBy(m -> new TopicPartition(m.topic(), m.partition())));

        List<PartitionBatch> batches = write(messages, Integer.MAX_VALUE, PRODUCER);

        assertThat(batches).map(PartitionBatch::partition).containsExactlyInAnyOrderElementsOf(expected.keySet());
        for (PartitionBatch batch : batches) {
            batch.numberFrom(40);
            assertThat(batch.seal(Compression.NONE)).isEqualTo(built(expected.get(batch.partition()), 40));
        }
    }

    @Test
    void aTransactionalBatchIsMarkedAsOne() {
        List<BrokerMessage> messages = messages(3, 1, 1);

        PartitionBatch batch = write(messages, Integer.MAX_VALUE, new ProducerIdentity(7, (short) 3, "id", true))
                .getFirst();

        assertThat(batch.seal(Compression.NONE))
                .isEqualTo(
                        MemoryRecords.withTransactionalRecords(Compression.NONE, 7, (short) 3, 0, records(messages)));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 300, 20_000})
    void onlyABatchOfOneRecordIsLargerThanTheLimit(int limit) {
        List<BrokerMessage> messages = messages(200, 1, 1);
        var read = new ArrayList<SimpleRecord>();

        for (PartitionBatch batch : write(messages, limit, PRODUCER)) {
            assertThat(batch.plainBytes() <= limit || batch.count() == 1).isTrue();
            read.addAll(read(batch.seal(Compression.NONE)));
        }

        assertThat(read).containsExactly(records(messages));
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
    void aBatchAndItsHalvesHoldTheSameRecordsUnderTheSameNumbers(String codec) {
        Compression compression = Compression.of(codec).build();
        List<BrokerMessage> messages = messages(101, 1, 1);
        PartitionBatch whole = write(messages, Integer.MAX_VALUE, PRODUCER).getFirst();
        whole.numberFrom(Integer.MAX_VALUE - 9);

        MemoryRecords sealed = whole.seal(compression);
        List<MemoryRecords> halves =
                whole.halves().stream().map(half -> half.seal(compression)).toList();

        assertThat(sealed.firstBatch().compressionType()).isEqualTo(compression.type());
        assertThat(read(sealed)).containsExactly(records(messages));
        assertThat(halves).flatMap(RecordBatchWriterTest::read).containsExactly(records(messages));
        assertThat(halves).map(half -> half.firstBatch().baseSequence()).containsExactly(Integer.MAX_VALUE - 9, 40);
    }

    @Test
    void framesGiveBackTheirMessages() {
        List<BrokerMessage> messages = messages(100, 3, 3);

        assertThat(MessageFrames.of(messages).toMessages())
                .usingRecursiveFieldByFieldElementComparator()
                .containsExactlyElementsOf(messages);
    }

    private static List<PartitionBatch> write(List<BrokerMessage> messages, int limit, ProducerIdentity producer) {
        var writer = new RecordBatchWriter(MessageFrames.of(messages), (_, message) -> message.partition(), _ -> limit);
        return writer.write(ByteBuffer.allocateDirect(writer.bytes()), producer, NOW);
    }

    private List<BrokerMessage> messages(int count, int topics, int partitions) {
        return IntStream.range(0, count)
                .mapToObj(_ -> {
                    byte[] key = bytes();
                    var headers = new LinkedHashMap<String, String>();
                    for (int left = random.nextInt(3); left > 0; left--) {
                        headers.put("名" + left, "é".repeat(random.nextInt(80)));
                    }
                    return new BrokerMessage(
                            "t".repeat(1 + random.nextInt(topics)),
                            random.nextInt(partitions),
                            key.length == 0 ? null : key,
                            headers,
                            bytes());
                })
                .toList();
    }

    private byte[] bytes() {
        byte[] bytes = new byte[LENGTHS[random.nextInt(LENGTHS.length)]];
        random.nextBytes(bytes);
        return bytes;
    }

    private static MemoryRecords built(List<BrokerMessage> messages, int sequence) {
        return MemoryRecords.withIdempotentRecords(
                Compression.NONE, PRODUCER.id(), PRODUCER.epoch(), sequence, records(messages));
    }

    private static SimpleRecord[] records(List<BrokerMessage> messages) {
        return messages.stream()
                .map(message -> new SimpleRecord(
                        NOW,
                        message.key(),
                        message.isTombstone() ? null : message.body(),
                        message.headers().entrySet().stream()
                                .map(header -> new RecordHeader(
                                        header.getKey(), header.getValue().getBytes(UTF_8)))
                                .toArray(Header[]::new)))
                .toArray(SimpleRecord[]::new);
    }

    private static List<SimpleRecord> read(MemoryRecords batch) {
        batch.firstBatch().ensureValid();
        var records = new ArrayList<SimpleRecord>();
        batch.records().forEach(record -> records.add(new SimpleRecord(record)));
        return records;
    }
}
