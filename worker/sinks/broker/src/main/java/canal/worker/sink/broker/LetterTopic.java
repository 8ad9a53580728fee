package canal.worker.sink.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.api.BrokerSpec;
import canal.worker.bytes.ByteWriter;
import canal.worker.sink.DeadLetter;
import canal.worker.sink.DeadLetters;
import canal.worker.sink.LetterDraft;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.route.BrokerMessage;
import canal.worker.sink.route.FrameReader;
import canal.worker.sink.route.MessageFrames;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where a broker's dead letters go. They are sent with their batch, and so share its guarantees. */
public record LetterTopic(String name, int limit, int maxMessageBytes) {
    /** Null unless the spec asks for dead letters. */
    public static @Nullable LetterTopic of(BrokerSpec spec) {
        return spec.deadLetters() == null
                ? null
                : new LetterTopic(spec.deadLetterTopic(), spec.deadLetters().limit(), spec.maxMessageBytes());
    }

    /** The batch's frames, with a letter in place of each draft. The letters are in the checkpoint when it returns. */
    List<ByteBuffer> framesOf(SinkBatch batch, DeadLetters letters) throws InterruptedException {
        List<ByteBuffer> buffers = batch.buffers();
        if (!hasDraft(buffers)) {
            return buffers;
        }
        var frames = new ArrayList<ByteBuffer>();
        for (int index = 0; index < batch.size(); index++) {
            for (var frame = new FrameReader(List.of(batch.bytes(index))); frame.next(); ) {
                if (frame.partition() == LetterEncoder.DRAFT) {
                    ByteBuffer value = frame.valueView();
                    LetterDraft draft = LetterDraft.read(value);
                    frames.add(frameOf(letters.refuse(
                            batch, index, draft, UTF_8.decode(value).toString())));
                } else {
                    frames.add(frame.view());
                }
            }
        }
        letters.store();
        return frames;
    }

    /** Like an outbox's message, it goes by its key and no format wraps it. */
    private ByteBuffer frameOf(DeadLetter letter) {
        byte[] key = letter.id().getBytes(UTF_8);
        byte[] whole = letter.json().getBytes(UTF_8);
        var out = new ByteWriter();
        MessageFrames.writeHeaders(Map.of(), out);
        int value = MessageFrames.open(name.getBytes(UTF_8), BrokerMessage.FROM_OUTBOX, key, key.length, out);
        out.put(
                key.length + whole.length <= maxMessageBytes
                        ? whole
                        : letter.withoutRow().json().getBytes(UTF_8));
        MessageFrames.close(value, out);
        return ByteBuffer.wrap(out.toByteArray());
    }

    private static boolean hasDraft(List<ByteBuffer> buffers) {
        for (var frame = new FrameReader(buffers); frame.next(); ) {
            if (frame.partition() == LetterEncoder.DRAFT) {
                return true;
            }
        }
        return false;
    }
}
