package canal.worker.sink.kafka.producer;

import org.jspecify.annotations.Nullable;

/**
 * Who writes a record batch, as the cluster knows it.
 *
 * @param transactionalId null for a producer that is only idempotent
 * @param transactionsV2 whether the cluster has the transaction protocol of Kafka 4, in which a write adds its partition to
 *     the transaction, and each commit starts a new epoch
 */
record ProducerIdentity(long id, short epoch, @Nullable String transactionalId, boolean transactionsV2) {
    boolean isTransactional() {
        return transactionalId != null;
    }

    boolean mustAddPartitions() {
        return isTransactional() && !transactionsV2;
    }
}
