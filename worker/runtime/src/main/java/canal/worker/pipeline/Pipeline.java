package canal.worker.pipeline;

import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.EncodedChange;
import canal.worker.buffer.WaitTimer;
import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.HeapGuard;
import canal.worker.bytes.MemoryBudget;
import canal.worker.capture.CapturedChange;
import canal.worker.capture.ChangeReceiver;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.change.GtidFields;
import canal.worker.problem.Problem;
import canal.worker.problem.Threads;
import com.lmax.disruptor.BatchEventProcessor;
import com.lmax.disruptor.BatchEventProcessorBuilder;
import com.lmax.disruptor.EventHandler;
import com.lmax.disruptor.RingBuffer;
import com.lmax.disruptor.Sequence;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the readers' changes on several threads, and puts them into the change buffer in order. One thread at a time
 * may add changes. If a stage fails, the thread that created the pipeline is interrupted.
 */
public final class Pipeline implements ChangeReceiver, AutoCloseable {
    private static final int CHANGE_OVERHEAD_BYTES = 128;
    private static final int MIN_SLOT_BYTES = 8 * 1024;
    private static final int MAX_SLOT_BYTES = 256 * 1024;
    /**
     * Bytes in flight are limited by a semaphore, whose permits (shares) are this large. A slot with a huge row takes
     * several.
     */
    private static final int SHARE_BYTES = 2 * MAX_SLOT_BYTES;

    private final Thread owner = Thread.currentThread();
    private final SleepingStageWaitStrategy waiting = new SleepingStageWaitStrategy();
    private final RingBuffer<PipelineSlot> slots;
    private final Semaphore shares;
    private final ThreadFactory threadFactory;
    private final ChangeBuffer changeBuffer;

    /** A slot larger than this takes all shares, and waits until the change buffer is empty. */
    private final long hugeBytes;

    private final List<BatchEventProcessor<PipelineSlot>> stages = new ArrayList<>();
    private final List<Thread> threads = new ArrayList<>();
    private volatile int slotBytes = MIN_SLOT_BYTES;
    private volatile @Nullable Failure failure;
    private volatile boolean closed;

    private List<CapturedChange> gathered = new ArrayList<>();
    private long gatheredBytes;
    private int source;

    /** Why a change of that source cannot be encoded. */
    public record Failure(int source, Problem problem) {}

    public Pipeline(
            Supplier<Encoder> encoders,
            int encoderThreads,
            MemoryBudget memory,
            ThreadFactory threadFactory,
            ChangeBuffer changeBuffer) {
        this.threadFactory = threadFactory;
        this.changeBuffer = changeBuffer;
        this.hugeBytes = memory.hugeEventBytes();
        int size = Math.max(8, Integer.highestOneBit(4 * encoderThreads));
        slots = RingBuffer.createMultiProducer(PipelineSlot::new, size, waiting);
        shares = new Semaphore(size);
        int slotOutputBytes =
                Math.clamp(memory.encodedBytes() / size, 2 * PipelineSlot.PART_BYTES, memory.maxMessageBytes());
        var encoded = new Sequence[encoderThreads];
        for (int i = 0; i < encoderThreads; i++) {
            encoded[i] = start("encoder-" + i, new Encoding(encoders.get(), slotOutputBytes, i, encoderThreads));
        }
        slots.addGatingSequences(start("hand-off", new HandOff(encoders.get(), memory.maxMessageBytes()), encoded));
    }

    static int weight(CapturedChange captured) {
        Change change = captured.change();
        GtidFields gtid = change == null ? null : change.origin().gtid();
        return captured.size()
                + CHANGE_OVERHEAD_BYTES
                + EncodedChange.gtidBytes(captured.kind(), captured.after())
                + (gtid == null ? 0 : gtid.executedSet().length());
    }

    /** What is accepted from now on comes from that source. */
    void switchTo(int nextSource) {
        if (nextSource != source) {
            flush();
            source = nextSource;
        }
    }

    @Override
    public void accept(CapturedChange captured) {
        gathered.add(captured);
        gatheredBytes += weight(captured);
        if (gatheredBytes >= slotBytes) {
            flush();
        }
    }

    @Override
    public void flush() {
        if (gathered.isEmpty()) {
            return;
        }
        int needed = sharesFor(gatheredBytes);
        acquire(needed);
        if (gatheredBytes > hugeBytes) {
            awaitEmptyBuffer();
        }
        long sequence = slots.next();
        slots.get(sequence).fill(source, gathered, gatheredBytes);
        gathered = new ArrayList<>(gathered.size());
        gatheredBytes = 0;
        slots.publish(sequence);
        if (needed == slots.getBufferSize()) {
            // Reading on would put a second huge row in memory beside this one.
            drain();
        }
    }

    /** Returns once all that was accepted is in the buffer. */
    public void drain() {
        flush();
        acquire(slots.getBufferSize());
        shares.release(slots.getBufferSize());
    }

    public Optional<Failure> failure() {
        return Optional.ofNullable(failure);
    }

    /** Drops what is in flight. Nothing is put after this returns. */
    @Override
    public void close() {
        closed = true;
        stages.forEach(BatchEventProcessor::halt);
        threads.forEach(Threads::stop);
    }

    private int sharesFor(long bytes) {
        int all = slots.getBufferSize();
        return bytes > hugeBytes ? all : (int) Math.min(Math.ceilDiv(bytes, SHARE_BYTES), all);
    }

    /** Waiting here first means that the Disruptor, which would spin, always has a free slot. */
    private void acquire(int count) {
        WaitTimer blocked = changeBuffer.countersOf(source).blocked();
        blocked.begin();
        try {
            shares.acquire(count);
        } catch (InterruptedException _) {
            throw cancelled();
        } finally {
            blocked.end();
        }
    }

    private void awaitEmptyBuffer() {
        try {
            changeBuffer.awaitEmpty();
        } catch (InterruptedException _) {
            throw cancelled();
        }
    }

    static CancellationException cancelled() {
        Thread.currentThread().interrupt();
        return new CancellationException();
    }

    private Sequence start(String name, Stage stage, Sequence... after) {
        BatchEventProcessor<PipelineSlot> processor =
                new BatchEventProcessorBuilder().build(slots, slots.newBarrier(after), stage);
        stages.add(processor);
        threads.add(Threads.start(threadFactory, name, processor, (_, e) -> fail(new Failure(0, Problem.of(e)))));
        stage.started.acquireUninterruptibly();
        return processor.getSequence();
    }

    private void fail(Failure first) {
        if (!closed && failure == null) {
            failure = first;
            owner.interrupt();
        }
    }

    /** Reports each slot as done at once, where the library would wait for the end of its batch of slots. */
    private abstract static class Stage implements EventHandler<PipelineSlot> {
        /** The library forgets a halt that comes before its thread has started. */
        final Semaphore started = new Semaphore(0);

        final ByteWriter out;
        Sequence done = new Sequence();

        Stage(int maxOutputBytes) {
            out = new ByteWriter(maxOutputBytes);
        }

        @Override
        public void setSequenceCallback(Sequence sequence) {
            done = sequence;
        }

        @Override
        public void onStart() {
            started.release();
        }
    }

    /** Leaves a change with a large message to the hand-off, so that only one such message is made at a time. */
    private final class Encoding extends Stage {
        private final Encoder encoder;
        private final int maxOutputBytes;
        private final int ordinal;
        private final int count;

        Encoding(Encoder encoder, int maxOutputBytes, int ordinal, int count) {
            super(maxOutputBytes);
            this.maxOutputBytes = maxOutputBytes;
            this.encoder = encoder;
            this.ordinal = ordinal;
            this.count = count;
        }

        @Override
        public void onEvent(PipelineSlot slot, long sequence, boolean endOfBatch) {
            if (sequence % count == ordinal && !closed && slot.inputBytes() <= maxOutputBytes) {
                slot.encodeNextPart(encoder, out, messageId(sequence));
                slot.retryIfOutOfRoom();
            }
            done.set(sequence);
            waiting.signalAllWhenBlocking();
        }
    }

    private final class HandOff extends Stage {
        private final Encoder encoder;

        HandOff(Encoder encoder, int maxOutputBytes) {
            super(maxOutputBytes);
            this.encoder = encoder;
        }

        @Override
        public void onEvent(PipelineSlot slot, long sequence, boolean endOfBatch) {
            if (closed || failure != null) {
                return;
            }
            try {
                handOn(slot, sequence);
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            } catch (Problem problem) {
                fail(new Failure(slot.source(), problem));
            }
        }

        private void handOn(PipelineSlot slot, long sequence) throws InterruptedException {
            changeBuffer.put(slot.takePart());
            putRest(slot, sequence);
            // The buffer may hold the memory that a message needs, so each change gets one more try with an empty
            // buffer.
            for (int tried = -1; slot.encoded() > tried && slot.retryIfOutOfRoom(); ) {
                tried = slot.encoded();
                changeBuffer.awaitEmpty();
                putRest(slot, sequence);
            }
            Problem problem = slot.failure();
            if (problem != null) {
                fail(new Failure(slot.source(), problem));
                return;
            }
            // Later slots are sized to fit one part, so that this thread seldom has to encode.
            slotBytes =
                    Math.clamp((long) (PipelineSlot.PART_BYTES / 2.0 / slot.growth()), MIN_SLOT_BYTES, MAX_SLOT_BYTES);
            int taken = sharesFor(slot.inputBytes());
            slot.clear();
            // A huge message keeps its shares, so that the next huge row is not encoded beside it.
            changeBuffer.awaitOversizedConfirmed();
            if (!HeapGuard.has(0)) {
                // Table definitions have taken the room that the rest of the buffer would need.
                changeBuffer.awaitEmpty();
                HeapGuard.require(0);
            }
            done.set(sequence);
            shares.release(taken);
        }

        private void putRest(PipelineSlot slot, long sequence) throws InterruptedException {
            while (slot.hasMore()) {
                changeBuffer.awaitOversizedConfirmed();
                slot.encodeNextPart(encoder, out, messageId(sequence));
                changeBuffer.put(slot.takePart());
            }
        }
    }

    /** Canal numbers its flat messages by batch, from 1 at each start. Our nearest thing is the slot. */
    private static long messageId(long sequence) {
        return sequence + 1;
    }
}
