package canal.worker.sink.kafka.producer;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The unconfirmed batches of one partition, and which of them may be sent. After a failure it waits for all answers, and
 * then goes on from the batch that failed. The broker recognizes those that it has already. Times are in milliseconds.
 */
final class PartitionQueue {
    /**
     * A broker checks the order of a producer's batches only while it remembers an earlier one, which after this long we
     * no longer count on. Until it has confirmed one, a second batch could overtake a first that fails.
     */
    private static final long REMEMBERED_MILLIS = 30_000;

    private record Queued(PartitionBatch batch, long since) {}

    private final ProducerSettings settings;
    private final List<Queued> unconfirmed = new ArrayList<>();
    private @Nullable ProducerIdentity producer;
    private int nextSequence;

    /** How many answers are awaited. Unless the first batch has failed, they are for that many batches from the first. */
    private int inFlight;

    private int sentTo;
    private long rememberedUntil = Long.MIN_VALUE;
    private long notBefore = Long.MIN_VALUE;
    private boolean draining;
    private int failures;
    private String lastFailure = "no broker has answered";

    PartitionQueue(ProducerSettings settings) {
        this.settings = settings;
    }

    /** Under a new identity the numbers start again. That happens only between transactions, when the queue is empty. */
    void add(PartitionBatch batch, long now) {
        if (!batch.producer().equals(producer)) {
            producer = batch.producer();
            nextSequence = 0;
            rememberedUntil = Long.MIN_VALUE;
        }
        nextSequence = batch.numberFrom(nextSequence);
        unconfirmed.add(new Queued(batch, now));
    }

    boolean isEmpty() {
        return unconfirmed.isEmpty();
    }

    /** The batch that may be sent to that broker now, if any. */
    @Nullable
    PartitionBatch next(int leader, long now) {
        boolean mayFollow = now < rememberedUntil && leader == sentTo && inFlight < settings.maxInFlight();
        boolean maySend = inFlight == 0 ? now >= notBefore : mayFollow;
        return maySend && inFlight < unconfirmed.size()
                ? unconfirmed.get(inFlight).batch()
                : null;
    }

    /** Call it for the batch that {@link #next} gave. */
    void onSent(int leader) {
        sentTo = leader;
        inFlight++;
    }

    /**
     * Takes the answer for the oldest batch in flight, and throws if that can never be delivered.
     *
     * @param detail the broker's own words, if it gave any
     */
    void onAnswer(PartitionBatch batch, Errors error, @Nullable String detail, long now) {
        inFlight--;
        if (draining) {
            // Whatever became of a batch behind one that failed, it is sent again.
            draining = inFlight > 0;
            return;
        }
        if (!batch.equals(unconfirmed.getFirst().batch())) {
            throw new IllegalStateException("The answers for " + batch.partition() + " are out of order");
        }
        if (error == Errors.NONE || error == Errors.DUPLICATE_SEQUENCE_NUMBER) {
            unconfirmed.removeFirst();
            rememberedUntil = now + REMEMBERED_MILLIS;
            failures = 0;
            batch.confirmed().complete(true);
            return;
        }
        draining = inFlight > 0;
        rememberedUntil = Long.MIN_VALUE;
        if (error == Errors.MESSAGE_TOO_LARGE && batch.count() > 1) {
            long since = unconfirmed.removeFirst().since();
            unconfirmed.addAll(
                    0,
                    batch.halves().stream().map(half -> new Queued(half, since)).toList());
            return;
        }
        KafkaException failure = error.exception(detail);
        if (!(failure instanceof RetriableException)) {
            throw failure;
        }
        lastFailure = String.valueOf(failure.getMessage());
        notBefore = now + settings.backoff().backoff(failures++);
    }

    /** Throws if a batch has waited for longer than {@code delivery.timeout.ms}. */
    void requireInTime(long now) {
        if (!unconfirmed.isEmpty() && now - unconfirmed.getFirst().since() > settings.deliveryTimeoutMillis()) {
            throw new TimeoutException("%s has confirmed nothing for %d ms: %s"
                    .formatted(
                            unconfirmed.getFirst().batch().partition(), settings.deliveryTimeoutMillis(), lastFailure));
        }
    }
}
