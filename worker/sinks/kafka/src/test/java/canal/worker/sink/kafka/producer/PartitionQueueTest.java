package canal.worker.sink.kafka.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.worker.sink.route.BrokerMessage;
import canal.worker.sink.route.MessageFrames;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.internals.ExponentialBackoff;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PartitionQueueTest {
    private static final int MAX_IN_FLIGHT = 3;
    private static final long BACKOFF = 10;
    private static final long DELIVERY_TIMEOUT = 120_000;

    private final PartitionQueue queue = new PartitionQueue(new ProducerSettings(
            1000,
            1000,
            1000,
            MAX_IN_FLIGHT,
            Compression.NONE,
            new ExponentialBackoff(BACKOFF, 1, BACKOFF, 0),
            1000,
            DELIVERY_TIMEOUT,
            1000,
            1000));
    private final List<PartitionBatch> inFlight = new ArrayList<>();
    private ProducerIdentity producer = new ProducerIdentity(1, (short) 0, null, false);
    private int leader = 1;
    private long now = -5000;

    @Test
    void batchesFollowEachOtherOnlyOnceTheBrokerKnowsTheirOrder() {
        add(6);
        assertThat(send()).containsExactly(0);

        answer(Errors.NONE);

        assertThat(send()).containsExactly(2, 4, 6);
    }

    @Test
    void afterALongPauseTheBrokerMayHaveForgottenTheOrder() {
        confirmOne();
        now += 60_000;
        add(3);

        assertThat(send()).containsExactly(2);
    }

    @Test
    void aNewEpochStartsAtZeroAndAlone() {
        confirmOne();
        producer = new ProducerIdentity(1, (short) 1, null, false);
        add(3);

        assertThat(send()).containsExactly(0);
    }

    @Test
    void aNewLeaderGetsNothingUntilTheOldOneHasAnswered() {
        confirmOne();
        add(1);
        assertThat(send()).containsExactly(2);
        leader++;
        add(1);
        assertThat(send()).isEmpty();

        answer(Errors.NONE);

        assertThat(send()).containsExactly(4);
    }

    @ParameterizedTest
    @EnumSource(names = {"NONE", "OUT_OF_ORDER_SEQUENCE_NUMBER", "NETWORK_EXCEPTION"})
    void aFailedBatchAndAllAfterItAreSentAgainUnderTheirNumbers(Errors forLaterOnes) {
        confirmOne();
        List<PartitionBatch> batches = add(3);
        assertThat(send()).containsExactly(2, 4, 6);

        answer(Errors.REQUEST_TIMED_OUT);
        answer(forLaterOnes);
        assertThat(send()).isEmpty();
        answer(forLaterOnes);
        assertThat(send()).isEmpty();
        assertThat(batches).noneMatch(batch -> batch.confirmed().isDone());

        now += BACKOFF;
        assertThat(send()).containsExactly(2);
        answer(Errors.NONE);
        assertThat(send()).containsExactly(4, 6);
    }

    @Test
    void aBatchThatIsTooLargeIsConfirmedWithItsSecondHalf() {
        PartitionBatch whole = add(2).getFirst();
        assertThat(send()).containsExactly(0);

        answer(Errors.MESSAGE_TOO_LARGE);
        assertThat(send()).containsExactly(0);
        answer(Errors.NONE);
        assertThat(send()).containsExactly(1, 2);
        assertThat(whole.confirmed()).isNotDone();
        answer(Errors.NONE);

        assertThat(whole.confirmed()).isDone();
    }

    @ParameterizedTest
    @EnumSource(
            names = {
                "OUT_OF_ORDER_SEQUENCE_NUMBER",
                "INVALID_PRODUCER_EPOCH",
                "TOPIC_AUTHORIZATION_FAILED",
                "INVALID_RECORD"
            })
    void aRefusalThatNoRetryMendsIsThrown(Errors error) {
        PartitionBatch batch = add(1).getFirst();
        assertThat(send()).containsExactly(0);

        assertThatThrownBy(() -> answer(error)).isInstanceOf(error.exception().getClass());
        assertThat(batch.confirmed()).isNotDone();
    }

    @Test
    void retriesEndWithTheLastFailure() {
        add(1);
        assertThat(send()).containsExactly(0);
        answer(Errors.NOT_ENOUGH_REPLICAS);
        queue.requireInTime(now + DELIVERY_TIMEOUT);

        assertThatThrownBy(() -> queue.requireInTime(now + DELIVERY_TIMEOUT + 1))
                .isInstanceOf(TimeoutException.class)
                .hasMessageContaining("in-sync replicas");
    }

    private void confirmOne() {
        add(1);
        assertThat(send()).containsExactly(0);
        answer(Errors.NONE);
    }

    /** Each has two records. */
    private List<PartitionBatch> add(int batches) {
        var message = new BrokerMessage("t", 0, null, Map.of(), new byte[] {1});
        var writer = Stream.generate(() -> new RecordBatchWriter(
                        MessageFrames.of(Collections.nCopies(2, message)), (_, _) -> 0, _ -> 1000))
                .limit(batches);
        List<PartitionBatch> added = writer.map(each -> each.write(ByteBuffer.allocate(each.bytes()), producer, 0)
                        .getFirst())
                .toList();
        added.forEach(batch -> queue.add(batch, now));
        return added;
    }

    /** Sends all that may be sent, and gives the first sequence number of each. */
    private List<Integer> send() {
        var sequences = new ArrayList<Integer>();
        for (PartitionBatch batch = queue.next(leader, now); batch != null; batch = queue.next(leader, now)) {
            queue.onSent(leader);
            inFlight.add(batch);
            sequences.add(batch.seal(Compression.NONE).firstBatch().baseSequence());
        }
        return sequences;
    }

    private void answer(Errors error) {
        queue.onAnswer(inFlight.removeFirst(), error, null, now);
    }
}
