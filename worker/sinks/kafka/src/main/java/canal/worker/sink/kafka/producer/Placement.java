package canal.worker.sink.kafka.producer;

import canal.worker.sink.route.FrameReader;

/** Says to which partition of its topic a message goes. */
@FunctionalInterface
public interface Placement {
    int NOT_SENT = -1;

    /** A partition that exists, or {@link #NOT_SENT}. */
    int partitionOf(String topic, FrameReader message);
}
