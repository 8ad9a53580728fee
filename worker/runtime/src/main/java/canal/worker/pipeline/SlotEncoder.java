package canal.worker.pipeline;

import canal.worker.buffer.Chunk;
import canal.worker.buffer.EncodedChange;
import canal.worker.bytes.ArrayPool;
import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.HeapGuard;
import canal.worker.capture.CapturedChange;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a slot's changes, a part at a time. A part that fills most of a pooled chunk is written straight into it.
 * Any other gets an array of its own size. One thread at a time may use it.
 */
final class SlotEncoder {
    private static final byte[] NO_BYTES = {};

    /** Room for a change that grows more than those before it. */
    private static final double MARGIN = 1.25;

    private final Encoder encoder;
    private final ByteWriter out;
    private final ArrayPool chunks;
    private final DoubleConsumer onGrowth;

    /** The bytes of the last part for each byte that went into it. */
    private double growth = 1;

    // By change of the part that is being encoded.
    private int[] ends = {};
    private int[] rows = {};

    SlotEncoder(Encoder encoder, int maxOutputBytes, ArrayPool chunks, DoubleConsumer onGrowth) {
        this.encoder = encoder;
        this.out = new ByteWriter(maxOutputBytes);
        this.chunks = chunks;
        this.onGrowth = onGrowth;
    }

    void encodeNextPart(PipelineSlot slot) {
        GatheredChanges changes = slot.changes();
        int first = slot.encoded();
        if (ends.length < changes.size()) {
            ends = new int[2 * changes.size()];
            rows = new int[ends.length];
        }
        boolean suitsAChunk = slot.inputBytes() * growth >= Chunk.BYTES / 2.0 && fitsChunk(changes.get(first));
        if (suitsAChunk && out.array().length != Chunk.BYTES) {
            out.swap(chunks.take());
        }
        encoder.onSource(slot.source());
        int count = 0;
        Problem failure = null;
        do {
            CapturedChange captured = changes.get(first + count);
            failure = encode(captured, slot.messageId(), count);
            if (failure == null) {

                count++;
            }
        } while (failure == null && first + count < changes.size() && fitsChunk(changes.get(first + count)));
        if (out.length() > 0) {
            growth = (double) out.length() / changes.weightBetween(first, first + count);
            onGrowth.accept(growth);
        }
        slot.setPart(entries(slot, count), failure);
    }

    private boolean fitsChunk(CapturedChange next) {
        return out.length() + next.size() * growth * MARGIN < Chunk.BYTES - 1024;
    }

    private @Nullable Problem encode(CapturedChange captured, long messageId, int index) {
        int start = out.length();
        Change change = captured.change();
        try {
            rows[index] = change == null ? 0 : encoder.encode(change, messageId, out);
            ends[index] = out.length();
            return null;
        } catch (RuntimeException | OutOfMemoryError e) {
            // What was written of the change is of no use, and may be huge.
            out.truncate(start);
            return HeapGuard.explain(Problem.of(e), captured.size()).at(describePosition(captured));
        }
    }

    private List<EncodedChange> entries(PipelineSlot slot, int count) {
        int used = out.length();
        boolean pooled = out.array().length == Chunk.BYTES && used >= Chunk.BYTES / 2;
        byte[] bytes = pooled ? out.swap(NO_BYTES) : out.take();
        Chunk chunk = pooled ? new Chunk(chunks, bytes, count, used) : null;
        var entries = new ArrayList<EncodedChange>(count);
        for (int i = 0, start = 0; i < count; start = ends[i++]) {
            CapturedChange captured = slot.changes().get(slot.encoded() + i);
            entries.add(new EncodedChange(
                    slot.source(),
                    captured.kind(),
                    captured.tables(),
                    captured.after(),
                    captured.epochSeconds(),
                    rows[i],
                    bytes,
                    start,
                    ends[i] - start,
                    chunk));
        }
        return entries;
    }

    private static String describePosition(CapturedChange captured) {
        Change change = captured.change();
        return (change == null
                        ? captured.after().position().toString()
                        : change.origin().file() + ":" + change.origin().offset())
                + (captured.tables().isEmpty()
                        ? ""
                        : ", in " + captured.tables().getFirst());
    }
}
