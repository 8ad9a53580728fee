package canal.worker.sink.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How messages are laid out in the change buffer: the headers, the partition, and then topic, key and value. All but the
 * partition follow their length. The headers are encoded as in a Kafka record, which can thus take them in one copy.
 * Frames never leave the process, so they have no version. {@link FrameReader} reads them.
 */
public final class MessageFrames {
    static final byte[] NO_HEADERS = {0};

    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final byte[] NO_KEY = {};

    private MessageFrames() {}

    /** Appends the start of a frame, and returns the bytes that the headers' names and values take. */
    public static int writeHeaders(Map<String, String> headers, ByteWriter out) {
        if (headers.isEmpty()) {
            writeHeaders(NO_HEADERS, out);
            return 0;
        }
        int start = out.extend(Integer.BYTES) + Integer.BYTES;
        int bytes = encode(headers, out);
        close(start, out);
        return bytes;
    }

    /** The same for headers that many messages share, as {@link #encodeHeaders} gave them. */
    static void writeHeaders(byte[] encoded, ByteWriter out) {
        int at = out.extend((long) Integer.BYTES + encoded.length);
        putSized(encoded, encoded.length, out.array(), at);
    }

    static void writeHeaders(MessageHeaders headers, ByteWriter out) {
        int start = out.extend(Integer.BYTES) + Integer.BYTES;
        writeVarint(headers.parts() / 2, out);
        for (int part = 0; part < headers.parts(); part++) {
            writeVarint(headers.length(part), out);
            headers.write(part, out);
        }
        close(start, out);
    }

    static byte[] encodeHeaders(Map<String, String> headers) {
        var out = new ByteWriter();
        encode(headers, out);
        return out.toByteArray();
    }

    /** Follows {@link #writeHeaders}, and returns the offset at which the value begins. */
    static int open(String topic, int partition, byte @Nullable [] givenKey, ByteWriter out) {
        byte[] key = givenKey == null ? NO_KEY : givenKey;
        return open(topic.getBytes(UTF_8), partition, key, key.length, out);
    }

    /** The same with no allocation. The key is the start of its array, and a length of 0 means that there is none. */
    public static int open(byte[] topic, int partition, byte[] key, int keyLength, ByteWriter out) {
        int at = out.extend(4L * Integer.BYTES + topic.length + keyLength);
        INT.set(out.array(), at, partition);
        at = putSized(topic, topic.length, out.array(), at + Integer.BYTES);
        putSized(key, keyLength, out.array(), at);
        return out.length();
    }

    public static void close(int valueOffset, ByteWriter out) {
        INT.set(out.array(), valueOffset - Integer.BYTES, out.length() - valueOffset);
    }

    /** A batch's messages, in order within each partition. */
    public static List<BrokerMessage> read(List<ByteBuffer> buffers, long batchId, RoutingSettings settings) {
        List<BrokerMessage> messages = new FrameReader(buffers, settings.onlyTopic()).toMessages();
        if (!(settings.format() instanceof MessageFormat.Packing format)) {
            return messages;
        }
        List<BrokerMessage> changes = messages.stream()
                .filter(message -> !BrokerMessage.isFromOutbox(message.partition()))
                .toList();
        return Stream.concat(
                        format.pack(changes, batchId, settings).stream(),
                        messages.stream().filter(message -> BrokerMessage.isFromOutbox(message.partition())))
                .toList();
    }

    /** The frames of those messages. */
    public static FrameReader of(List<BrokerMessage> messages) {
        return new FrameReader(messages.stream().map(MessageFrames::frame).toList());
    }

    private static ByteBuffer frame(BrokerMessage message) {
        var start = new ByteWriter();
        writeHeaders(message.headers(), start);
        int value = open(message.topic(), message.partition(), message.key(), start);
        // Allocated at its final size, since the body may be huge.
        return ByteBuffer.allocate(value + message.body().length)
                .put(start.array(), 0, value - Integer.BYTES)
                .putInt(message.body().length)
                .put(message.body())
                .flip();
    }

    private static int encode(Map<String, String> headers, ByteWriter out) {
        writeVarint(headers.size(), out);
        int bytes = 0;
        for (Map.Entry<String, String> header : headers.entrySet()) {
            bytes += writeText(header.getKey(), out) + writeText(header.getValue(), out);
        }
        return bytes;
    }

    private static int writeText(String text, ByteWriter out) {
        byte[] bytes = text.getBytes(UTF_8);
        writeVarint(bytes.length, out);
        out.put(bytes);
        return bytes.length;
    }

    /** In zigzag encoding, which doubles a number that is not negative. */
    private static void writeVarint(int value, ByteWriter out) {
        int rest = value << 1;
        for (; (rest & ~0x7F) != 0; rest >>>= 7) {
            out.put(rest | 0x80);
        }
        out.put(rest);
    }

    private static int putSized(byte[] source, int length, byte[] target, int at) {
        INT.set(target, at, length);
        System.arraycopy(source, 0, target, at + Integer.BYTES, length);
        return at + Integer.BYTES + length;
    }
}
