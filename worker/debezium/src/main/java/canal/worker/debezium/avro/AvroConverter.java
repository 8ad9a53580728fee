package canal.worker.debezium.avro;

import canal.api.SchemaRegistrySpec;
import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.HeapGuard;
import canal.worker.debezium.connect.ConnectSchema;
import canal.worker.debezium.connect.Converter;
import canal.worker.debezium.connect.DatumWriter;
import canal.worker.sink.route.FrameReader;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Confluent's wire format: a zero, the schema's id in four bytes, and the Avro datum. */
public final class AvroConverter implements Converter {
    private static final byte REGISTERED = 0;

    private static final int PLACEHOLDER_BYTES = 16;

    /**
     * In place of the zero, it says that the number is the index of a {@link SubjectVersion} of ours. It is random and
     * never leaves the process, since an outbox's message can begin with any bytes.
     */
    private final byte[] placeholder = new byte[PLACEHOLDER_BYTES];

    private final SchemaRegistrySpec.Subjects subjects;
    private final SchemaRegistry registry;

    // Both are guarded by this. They grow by some 200 bytes for each version of a table.
    private final Map<HashCode, SubjectVersion> byContent = new HashMap<>();
    private final List<SubjectVersion> byIndex = new ArrayList<>();

    public AvroConverter(SchemaRegistrySpec.Subjects subjects, SchemaRegistry registry) {
        this.subjects = subjects;
        this.registry = registry;
        new SecureRandom().nextBytes(placeholder);
    }

    @Override
    public DatumWriter newWriter() {
        return new AvroDatumWriter();
    }

    @Override
    public Wrapping wrapKeys(String topic, Supplier<ConnectSchema> schema) {
        return version(topic, "-key", schema);
    }

    @Override
    public Wrapping wrapValues(String topic, Supplier<ConnectSchema> schema) {
        return version(topic, "-value", schema);
    }

    /** A key or value with the registry's id in place of a placeholder, or as it is if it has none. For the sink's thread. */
    public byte[] resolved(byte[] bytes) {
        int datum = PLACEHOLDER_BYTES + Integer.BYTES;
        if (bytes.length < datum || !Arrays.equals(bytes, 0, PLACEHOLDER_BYTES, placeholder, 0, PLACEHOLDER_BYTES)) {
            return bytes;
        }
        int id = versionAt(ByteBuffer.wrap(bytes).getInt(PLACEHOLDER_BYTES)).awaitId();
        byte[] resolved = HeapGuard.allocate(1 + Integer.BYTES + bytes.length - datum);
        ByteBuffer.wrap(resolved).put(REGISTERED).putInt(id).put(bytes, datum, bytes.length - datum);
        return resolved;
    }

    /** Whether any of these messages was written before the registry had given its schema an id. */
    public boolean hasPlaceholder(FrameReader frames) {
        while (frames.next()) {
            if (frames.hasPrefix(placeholder)) {
                return true;
            }
        }
        return false;
    }

    private synchronized SubjectVersion versionAt(int index) {
        return byIndex.get(index);
    }

    private SubjectVersion version(String topic, String role, Supplier<ConnectSchema> schema) {
        ConnectSchema struct = schema.get();
        String subject = switch (subjects) {
            case TOPIC_NAME -> topic + role;
            case RECORD_NAME -> Objects.requireNonNull(struct.name());
            case TOPIC_RECORD_NAME -> topic + "-" + struct.name();
        };
        HashCode content = Hashing.sha256().hashString(subject + '\0' + AvroSchemas.of(struct), StandardCharsets.UTF_8);
        synchronized (this) {
            return byContent.computeIfAbsent(content, _ -> {
                byIndex.add(new SubjectVersion(subject, byIndex.size(), schema));
                return byIndex.getLast();
            });
        }
    }

    private final class SubjectVersion implements Wrapping {
        private final String subject;
        private final int index;

        /** Null once the id is known. The text itself would take too much room for thousands of tables. */
        private volatile @Nullable Supplier<ConnectSchema> schema;

        private volatile int id;

        SubjectVersion(String subject, int index, Supplier<ConnectSchema> schema) {
            this.subject = subject;
            this.index = index;
            this.schema = schema;
        }

        int awaitId() {
            Supplier<ConnectSchema> unregistered = schema;
            if (unregistered != null) {
                id = registry.idOf(subject, AvroSchemas.of(unregistered.get()));
                schema = null;
            }
            return id;
        }

        @Override
        public void open(ByteWriter out) {
            boolean known = schema == null;
            if (known) {
                out.put(REGISTERED);
            } else {
                out.put(placeholder);
            }
            out.putBigEndian(known ? id : index, Integer.BYTES);
        }

        @Override
        public void close(ByteWriter out) {}

        @Override
        public void writeNull(ByteWriter out) {}
    }
}
