package canal.worker.sink.kafka;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.broker.FramePublisher;
import canal.worker.sink.kafka.producer.BatchProducer;
import canal.worker.sink.route.FrameReader;
import canal.worker.sink.route.MessageFrames;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Exactly once: the batches in flight are one transaction. Nothing is aborted here, since after a failure the next
 * publisher's start ends the open transaction, and the bookmark then shows whether it was committed.
 */
final class TransactionalPublisher implements FramePublisher {
    private final KafkaClients clients;
    private final KafkaPlacement placement;
    private final CursorTopic cursors;
    private final BatchProducer producer;
    private @Nullable Open open;

    private record Open(SinkBookmark end, CompletableFuture<Boolean> committed) {}

    TransactionalPublisher(KafkaClients clients, KafkaPlacement placement, CursorTopic cursors, SinkTerm term)
            throws InterruptedException {
        this.clients = clients;
        this.placement = placement;
        this.cursors = cursors;
        this.producer = clients.openTransactionalProducer(term.streamId(), term.threads());
        // The last to initialise wins, even a deposed leader. One that still leads afterwards came before its
        // successor.
        requireLead(term);
        producer.register();
        requireLead(term);
    }

    @Override
    public Optional<SinkBookmark> bookmark() throws InterruptedException {
        try {
            return cursors.readLast();
        } catch (KafkaException e) {
            throw clients.problem(e);
        }
    }

    @Override
    public CompletableFuture<?> publishFrames(FrameReader messages, SinkBookmark end) throws InterruptedException {
        try {
            var _ = producer.send(messages, placement.of(messages));
            open = new Open(end, open == null ? new CompletableFuture<>() : open.committed());
            return open.committed();
        } catch (KafkaException e) {
            throw clients.problem(e);
        }
    }

    /** A commit for each batch would leave the producer idle for much of a catch-up. */
    @Override
    public void flush() throws InterruptedException {
        Open ending = open;
        if (ending == null) {
            return;
        }
        try {
            var _ = producer.send(
                    MessageFrames.of(List.of(cursors.message(ending.end()))), (_, cursor) -> cursor.partition());
            // It fails if any record did.
            producer.commit();
        } catch (KafkaException e) {
            throw clients.problem(e);
        }
        open = null;
        ending.committed().complete(true);
    }

    @Override
    public void close() {
        clients.close();
    }

    private static void requireLead(SinkTerm term) {
        if (!term.isLeading()) {
            throw new Problem(Reason.LEADERSHIP_LOST, "This worker no longer leads, and leaves Kafka to the next.");
        }
    }
}
