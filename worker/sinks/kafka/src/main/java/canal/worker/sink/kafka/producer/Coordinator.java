package canal.worker.sink.kafka.producer;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ConcurrentTransactionsException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.AddPartitionsToTxnRequest;
import org.apache.kafka.common.requests.AddPartitionsToTxnResponse;
import org.apache.kafka.common.requests.EndTxnRequest;
import org.apache.kafka.common.requests.EndTxnResponse;
import org.apache.kafka.common.requests.FindCoordinatorRequest;
import org.apache.kafka.common.requests.FindCoordinatorRequest.CoordinatorType;
import org.apache.kafka.common.requests.FindCoordinatorResponse;
import org.apache.kafka.common.requests.InitProducerIdRequest;
import org.apache.kafka.common.requests.InitProducerIdResponse;
import org.jspecify.annotations.Nullable;

/**
 * Asks the broker that hands out producer ids and ends transactions. Each call blocks, and is repeated for up to
 * {@code max.block.ms} while its failure may pass. A request that is repeated after it took effect does no harm.
 */
final class Coordinator {
    /** What the response to {@code AddPartitionsToTxn} says of the partitions that were not at fault. */
    private static final Errors NOT_AT_FAULT = Errors.OPERATION_NOT_ATTEMPTED;

    private final BatchSender sender;
    private final ClusterConnection cluster;
    private final ProducerSettings settings;
    private final @Nullable String transactionalId;

    /** Null if it must be looked for, and with no transactional id, when any broker will do. */
    private @Nullable Node broker;

    Coordinator(
            BatchSender sender,
            ClusterConnection cluster,
            ProducerSettings settings,
            @Nullable String transactionalId) {
        this.sender = sender;
        this.cluster = cluster;
        this.settings = settings;
        this.transactionalId = transactionalId;
    }

    /** With a transactional id, this fences all earlier producers and ends the transaction that one has left open. */
    ProducerIdentity register() throws InterruptedException {
        var request = new InitProducerIdRequest.Builder(new InitProducerIdRequestData()
                .setTransactionalId(transactionalId)
                .setTransactionTimeoutMs(settings.transactionTimeoutMillis()));
        var answer = ask(request, InitProducerIdResponse.class, InitProducerIdResponse::error)
                .data();
        return new ProducerIdentity(
                answer.producerId(), answer.producerEpoch(), transactionalId, cluster.hasTransactionsV2());
    }

    void addToTransaction(ProducerIdentity producer, Collection<TopicPartition> partitions)
            throws InterruptedException {
        var request = AddPartitionsToTxnRequest.Builder.forClient(
                transactionalId, producer.id(), producer.epoch(), List.copyOf(partitions));
        var _ = ask(request, AddPartitionsToTxnResponse.class, response -> worst(response.errorCounts()));
    }

    /** Returns the identity for the next transaction. */
    ProducerIdentity commit(ProducerIdentity producer) throws InterruptedException {
        var request = new EndTxnRequest.Builder(
                new EndTxnRequestData()
                        .setTransactionalId(transactionalId)
                        .setProducerId(producer.id())
                        .setProducerEpoch(producer.epoch())
                        .setCommitted(true),
                producer.transactionsV2());
        var answer = ask(request, EndTxnResponse.class, EndTxnResponse::error).data();
        return answer.producerId() == RecordBatch.NO_PRODUCER_ID
                ? producer
                : new ProducerIdentity(
                        answer.producerId(), answer.producerEpoch(), transactionalId, producer.transactionsV2());
    }

    private <T extends AbstractResponse> T ask(
            AbstractRequest.Builder<?> request, Class<T> type, Function<T, Errors> errorOf)
            throws InterruptedException {
        long start = System.nanoTime();
        for (int failures = 0; ; failures++) {
            try {
                if (broker == null && transactionalId != null) {
                    broker = find(start);
                }
                T response = type.cast(attempt(broker, request, start));
                errorOf.apply(response).maybeThrow();
                return response;
            } catch (RetriableException e) {
                if (sender.hasFailed() || millisLeft(start) <= 0) {
                    throw e;
                }
                // The last transaction is about to end. Any other failure may mean that the coordinator has moved.
                boolean ending = e instanceof ConcurrentTransactionsException;
                broker = ending ? broker : null;
                Thread.sleep(settings.backoff().backoff(ending ? 0 : failures));
            }
        }
    }

    private Node find(long start) throws InterruptedException {
        var request = new FindCoordinatorRequest.Builder(new FindCoordinatorRequestData()
                .setKeyType(CoordinatorType.TRANSACTION.id())
                .setKey(transactionalId));
        var found = ((FindCoordinatorResponse) attempt(null, request, start))
                .coordinators()
                .getFirst();
        Errors.forCode(found.errorCode()).maybeThrow();
        return new Node(found.nodeId(), found.host(), found.port());
    }

    private AbstractResponse attempt(@Nullable Node to, AbstractRequest.Builder<?> request, long start)
            throws InterruptedException {
        try {
            return sender.call(to, request).get(millisLeft(start), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw BatchProducer.causeOf(e);
        } catch (java.util.concurrent.TimeoutException e) {
            throw new TimeoutException(
                    "no answer to %s in %d ms".formatted(request.apiKey().name, settings.maxBlockMillis()), e);
        }
    }

    /** Rounded so that a wait for that long ends after the limit. */
    private long millisLeft(long start) {
        return settings.maxBlockMillis() - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    }

    private static Errors worst(Map<Errors, Integer> errors) {
        return errors.keySet().stream()
                .filter(error -> error != Errors.NONE && error != NOT_AT_FAULT)
                .findAny()
                .orElse(errors.containsKey(NOT_AT_FAULT) ? NOT_AT_FAULT : Errors.NONE);
    }
}
