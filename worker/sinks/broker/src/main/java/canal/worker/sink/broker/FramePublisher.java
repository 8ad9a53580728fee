package canal.worker.sink.broker;

import canal.worker.sink.SinkBookmark;
import canal.worker.sink.route.BrokerMessage;
import canal.worker.sink.route.FrameReader;
import canal.worker.sink.route.MessageFrames;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A publisher that copies messages straight out of the change buffer, and so needs no object for each. */
public interface FramePublisher extends Publisher {
    /** As {@link #publish}. */
    CompletableFuture<?> publishFrames(FrameReader messages, SinkBookmark end) throws InterruptedException;

    @Override
    default CompletableFuture<?> publish(List<BrokerMessage> messages, SinkBookmark end) throws InterruptedException {
        return publishFrames(MessageFrames.of(messages), end);
    }
}
