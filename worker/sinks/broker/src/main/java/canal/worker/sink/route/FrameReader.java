package canal.worker.sink.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Walks the {@link MessageFrames} of a batch where they lie in the change buffer, so that a publisher can copy each
 * message straight into its request. It belongs to one thread, and is valid until the batch is confirmed.
 */
public final class FrameReader {
    private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

    private final List<ByteBuffer> buffers;
    private final @Nullable String onlyTopic;
    private ByteBuffer frames = NO_BYTES;
    private int nextBuffer;

    // Where the parts of the current frame begin, each after its length, and where the frame ends.
    private int headersAt;
    private int topicAt;
    private int keyAt;
    private int valueAt;
    private int end;

    private byte[] topicBytes = {};
    private byte[] scratch = {};
    private String topic = "";

    public FrameReader(List<ByteBuffer> buffers) {
        this(buffers, null);
    }

    /** @param onlyTopic holds in place of the frames' own, which may have been written for another sink */
    public FrameReader(List<ByteBuffer> buffers, @Nullable String onlyTopic) {
        this.onlyTopic = onlyTopic;
        this.buffers = buffers;
    }

    /** Moves to the next message, if there is one. */
    public boolean next() {
        while (end == frames.limit()) {
            if (nextBuffer == buffers.size()) {
                return false;
            }
            frames = buffers.get(nextBuffer++);
            end = frames.position();
        }
        headersAt = end + Integer.BYTES;
        topicAt = headersAt + frames.getInt(end) + 2 * Integer.BYTES;
        keyAt = topicAt + frames.getInt(topicAt - Integer.BYTES) + Integer.BYTES;
        valueAt = keyAt + frames.getInt(keyAt - Integer.BYTES) + Integer.BYTES;
        end = valueAt + frames.getInt(valueAt - Integer.BYTES);
        return true;
    }

    /** Another reader of the same frames, before the first of them. */
    public FrameReader fromStart() {
        return new FrameReader(buffers, onlyTopic);
    }

    /** Allocates only when the topic differs from the last one that was asked for. */
    public String topic() {
        if (onlyTopic != null && !BrokerMessage.isFromOutbox(partition())) {
            return onlyTopic;
        }
        int length = keyAt - Integer.BYTES - topicAt;
        if (scratch.length < length) {
            scratch = new byte[length];
        }
        frames.get(topicAt, scratch, 0, length);
        if (!Arrays.equals(scratch, 0, length, topicBytes, 0, topicBytes.length)) {
            topicBytes = Arrays.copyOf(scratch, length);
            topic = new String(topicBytes, UTF_8);
        }
        return topic;
    }

    /** See {@link BrokerMessage#partition}. */
    public int partition() {
        return frames.getInt(topicAt - 2 * Integer.BYTES);
    }

    /** 0 if it has no key. */
    public int keyLength() {
        return valueAt - Integer.BYTES - keyAt;
    }

    /** 0 for a tombstone. */
    public int valueLength() {
        return end - valueAt;
    }

    /** Of the headers with their count and their lengths, as a Kafka record has them. */
    public int headersLength() {
        return topicAt - 2 * Integer.BYTES - headersAt;
    }

    /** Whether the key or the value begins with these bytes. */
    public boolean hasPrefix(byte[] prefix) {
        return (keyLength() >= prefix.length && holds(keyAt, prefix))
                || (valueLength() >= prefix.length && holds(valueAt, prefix));
    }

    /** Fills an array that is as long as the key. */
    public void copyKey(byte[] target) {
        frames.get(keyAt, target);
    }

    public void copyKey(ByteBuffer target, int at) {
        target.put(at, frames, keyAt, keyLength());
    }

    public void copyValue(ByteBuffer target, int at) {
        target.put(at, frames, valueAt, valueLength());
    }

    public void copyHeaders(ByteBuffer target, int at) {
        target.put(at, frames, headersAt, headersLength());
    }

    /** The whole frame, where it lies. */
    public ByteBuffer view() {
        int start = headersAt - Integer.BYTES;
        return frames.slice(start, end - start);
    }

    public ByteBuffer valueView() {
        return frames.slice(valueAt, valueLength());
    }

    /** Copies of all messages. */
    public List<BrokerMessage> toMessages() {
        var messages = new ArrayList<BrokerMessage>();
        for (FrameReader frame = fromStart(); frame.next(); ) {
            messages.add(frame.toMessage());
        }
        return messages;
    }

    private BrokerMessage toMessage() {
        byte[] key = keyLength() == 0 ? null : copy(keyAt, keyLength());
        return new BrokerMessage(topic(), partition(), key, headers(), copy(valueAt, valueLength()));
    }

    private boolean holds(int at, byte[] bytes) {
        int same = 0;
        while (same < bytes.length && frames.get(at + same) == bytes[same]) {
            same++;
        }
        return same == bytes.length;
    }

    private byte[] copy(int from, int length) {
        byte[] bytes = new byte[length];
        frames.get(from, bytes);
        return bytes;
    }

    private Map<String, String> headers() {
        if (headersLength() == MessageFrames.NO_HEADERS.length) {
            return Map.of();
        }
        ByteBuffer encoded = frames.slice(headersAt, headersLength());
        var headers = new LinkedHashMap<String, String>();
        for (int left = readVarint(encoded); left > 0; left--) {
            headers.put(readText(encoded), readText(encoded));
        }
        return headers;
    }

    private static String readText(ByteBuffer encoded) {
        byte[] bytes = new byte[readVarint(encoded)];
        encoded.get(bytes);
        return new String(bytes, UTF_8);
    }

    private static int readVarint(ByteBuffer encoded) {
        int zigzag = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = encoded.get();
            zigzag |= (next & 0x7F) << shift;
            if (next >= 0) {
                return zigzag >>> 1;
            }
        }
    }
}
