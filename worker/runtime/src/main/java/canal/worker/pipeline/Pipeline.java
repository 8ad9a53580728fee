package canal.worker.pipeline;

import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.Chunk;
import canal.worker.buffer.EncodedChange;
import canal.worker.buffer.WaitTimer;
import canal.worker.bytes.HeapGuard;
import canal.worker.bytes.MemoryBudget;
import canal.worker.capture.CapturedChange;
import canal.worker.capture.ChangeReceiver;
import canal.worker.change.Encoder;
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
 * Encodes the readers' changes on several threads, and puts them into the change buffer in order. A slot that would
 * gain nothing from another thread is encoded on the reader's own, if no other is in flight. One thread at a time
 * may add changes. If a stage fails, the thread that created the pipeline is interrupted.
 */
public final class Pipeline implements ChangeReceiver, AutoCloseable {

    private static final int MIN_SLOT_BYTES = 8 * 1024;
    private static final int MAX_SLOT_BYTES = 256 * 1024;
    private static final int MIN_OUTPUT_BYTES = 1536 * 1024;
    private static final double CHUNK_FILL = 0.8;

    /** Below this mean size, moving changes to another core costs more than encoding them. */
    private static final int SMALL_CHANGE_BYTES = 1024;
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

    /** The hand-off's, or the reader's while no slot is in flight. Only it may make a large message. */
    private final SlotEncoder lastEncoder;

    /** With one encoder thread, the sink has the only other core, and a second thread in line would only add cost. */
    private final boolean hasSpareCores;

    private final PipelineSlot readersSlot = new PipelineSlot();
    private volatile int slotBytes = MIN_SLOT_BYTES;
    private volatile @Nullable Failure failure;
    private volatile boolean closed;

    private GatheredChanges gathered = new GatheredChanges(0);
    private long slotsFilled;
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
        this.hasSpareCores = encoderThreads > 1;
        int size = Math.max(8, Integer.highestOneBit(4 * encoderThreads));
        slots = RingBuffer.createMultiProducer(PipelineSlot::new, size, waiting);
        shares = new Semaphore(size);
        int slotOutputBytes = Math.clamp(memory.encodedBytes() / size, MIN_OUTPUT_BYTES, memory.maxMessageBytes());
        var encoded = new Sequence[encoderThreads];
        for (int i = 0; i < encoderThreads; i++) {
            encoded[i] = start("encoder-" + i, new Encoding(encoders.get(), slotOutputBytes, i, encoderThreads));
        }
        lastEncoder = new SlotEncoder(encoders.get(), memory.maxMessageBytes(), changeBuffer.chunks(), this::onGrowth);
        slots.addGatingSequences(start("hand-off", new HandOff(), encoded));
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

        if (gathered.weight() >= slotBytes) {
            flush();
        }
    }

    @Override
    public void flush() {
        if (gathered.size() == 0) {
            return;
        }
        int needed = sharesFor(gathered.weight());
        boolean idle = shares.availablePermits() == slots.getBufferSize();
        acquire(needed);
        if (idle && needed == 1 && !gainsFromAnotherThread()) {
            handOnDirectly();
            return;
        }
        if (gathered.weight() > hugeBytes) {
            awaitEmptyBuffer();
        }
        long sequence = slots.next();
        fill(slots.get(sequence));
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

    private boolean gainsFromAnotherThread() {
        return hasSpareCores
                && gathered.weight() >= Math.max(MIN_SLOT_BYTES, (long) gathered.size() * SMALL_CHANGE_BYTES);
    }

    private void fill(PipelineSlot slot) {
        slot.fill(source, gathered, ++slotsFilled);
        gathered = new GatheredChanges(gathered.size());
    }

    /** Saves waking two threads, which is most of a lone transaction's delay. Nothing follows a slot that fails here. */
    private void handOnDirectly() {
        fill(readersSlot);
        WaitTimer blocked = changeBuffer.countersOf(source).blocked();
        try {
            lastEncoder.encodeNextPart(readersSlot);
            blocked.begin();
            try {
                handOn(readersSlot, () -> {});
            } finally {
                blocked.end();
            }
        } catch (InterruptedException _) {
            closed = true;
            throw cancelled();
        } catch (RuntimeException | Error e) {
            // The reader must not see this, or it would go on after changes that never reached the buffer.
            fail(new Failure(source, Problem.of(e)));
        }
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

    /** Puts a slot's changes into the buffer, and first encodes those that no other thread has. */
    private void handOn(PipelineSlot slot, Runnable onDone) throws InterruptedException {
        put(slot);
        putRest(slot);
        // The buffer may hold the memory that a message needs, so each change gets one more try with an empty buffer.
        for (int tried = -1; slot.encoded() > tried && slot.retryIfOutOfRoom(); ) {
            tried = slot.encoded();
            changeBuffer.awaitEmpty();
            putRest(slot);
        }
        Problem problem = slot.failure();
        if (problem != null) {
            throw problem;
        }
        int taken = sharesFor(slot.inputBytes());
        slot.clear();
        // A huge message keeps its shares, so that the next huge row is not encoded beside it.
        changeBuffer.awaitOversizedConfirmed();
        HeapGuard.collectIfGrown();
        if (!HeapGuard.has(0)) {
            // Table definitions have taken the room that the rest of the buffer would need.
            changeBuffer.awaitEmpty();
            HeapGuard.require(0);
        }
        onDone.run();
        shares.release(taken);
    }

    private void putRest(PipelineSlot slot) throws InterruptedException {
        while (slot.hasMore()) {
            changeBuffer.awaitOversizedConfirmed();
            lastEncoder.encodeNextPart(slot);
            put(slot);
        }
    }

    private void put(PipelineSlot slot) throws InterruptedException {
        List<EncodedChange> part = slot.takePart();
        if (!part.isEmpty()) {
            changeBuffer.put(part);
        }
    }

    /** Later slots are sized to fill one chunk, so that the hand-off seldom has to encode. */
    private void onGrowth(double growth) {
        slotBytes = Math.clamp((long) (Chunk.BYTES * CHUNK_FILL / growth), MIN_SLOT_BYTES, MAX_SLOT_BYTES);
    }

    /** Reports each slot as done at once, where the library would wait for the end of its batch of slots. */
    private abstract static class Stage implements EventHandler<PipelineSlot> {
        /** The library forgets a halt that comes before its thread has started. */
        final Semaphore started = new Semaphore(0);

        Sequence done = new Sequence();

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
        private final SlotEncoder encoder;
        private final int maxOutputBytes;
        private final int ordinal;
        private final int count;

        Encoding(Encoder encoder, int maxOutputBytes, int ordinal, int count) {
            this.maxOutputBytes = maxOutputBytes;
            this.encoder = new SlotEncoder(encoder, maxOutputBytes, changeBuffer.chunks(), Pipeline.this::onGrowth);
            this.ordinal = ordinal;
            this.count = count;
        }

        @Override
        public void onEvent(PipelineSlot slot, long sequence, boolean endOfBatch) {
            if (sequence % count == ordinal && !closed && slot.inputBytes() <= maxOutputBytes) {
                encoder.encodeNextPart(slot);
                slot.retryIfOutOfRoom();
            }
            done.set(sequence);
            waiting.signalAllWhenBlocking();
        }
    }

    private final class HandOff extends Stage {
        @Override
        public void onEvent(PipelineSlot slot, long sequence, boolean endOfBatch) {
            if (closed || failure != null) {
                return;
            }
            int slotSource = slot.source();
            try {
                handOn(slot, () -> done.set(sequence));
            } catch (InterruptedException _) {
                closed = true;
                Thread.currentThread().interrupt();
            } catch (Problem problem) {
                fail(new Failure(slotSource, problem));
            }
        }
    }
}
