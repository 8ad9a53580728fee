package canal.worker.sink.postgresql.mapping;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/** Carries a record through the change buffer. The bytes never leave the process. */
public final class RecordJson {
    private static final ObjectMapper JSON =
            new ObjectMapper().setVisibility(PropertyAccessor.IS_GETTER, Visibility.NONE);

    private RecordJson() {}

    public static byte[] write(Record value) {
        try {
            return JSON.writeValueAsBytes(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Leaves the buffer where it is. */
    public static <T extends Record> T read(ByteBuffer in, Class<T> type) {
        try {
            return JSON.readValue(in.array(), in.arrayOffset() + in.position(), in.remaining(), type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
