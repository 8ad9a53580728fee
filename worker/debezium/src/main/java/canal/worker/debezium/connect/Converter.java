package canal.worker.debezium.connect;

import canal.worker.bytes.ByteWriter;
import java.util.function.Supplier;

/** Turns keys and values into bytes, as one of Kafka Connect's converters does. Thread-safe. */
public interface Converter {
    /** For one thread. */
    DatumWriter newWriter();

    /** @param schema may be asked at any later time, and on any thread */
    Wrapping wrapKeys(String topic, Supplier<ConnectSchema> schema);

    Wrapping wrapValues(String topic, Supplier<ConnectSchema> schema);

    /** What stands around each datum of one schema. */
    interface Wrapping {
        void open(ByteWriter out);

        void close(ByteWriter out);

        /** A null that still has its schema. If this appends nothing, the message is a tombstone. */
        void writeNull(ByteWriter out);
    }
}
