package canal.worker.sink.route;

import org.jspecify.annotations.Nullable;

/** One record, ready for a broker. */
@SuppressWarnings("ArrayRecordComponent") // Handed to a client as they are, and never compared.
public record Message(String topic, int partition, byte @Nullable [] key, byte[] body) {}
