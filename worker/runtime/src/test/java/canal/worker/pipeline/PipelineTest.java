package canal.worker.pipeline;

import static canal.worker.binlog.Cursors.at;
import static canal.worker.buffer.GroupCursors.upTo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.worker.buffer.Batch;
import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.ConsumerProgress;
import canal.worker.buffer.EncodedChange;
import canal.worker.buffer.Subscription;
import canal.worker.bytes.ByteReader;
import canal.worker.bytes.MemoryBudget;
import canal.worker.capture.CapturedChange;
import canal.worker.change.Change;
import canal.worker.change.ChangeKind;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.Encoder;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PipelineTest {
    private static final int CHANGES = 5000;
    private static final int SMALL = 100;
    private static final int LARGE = 4000;

    private final ChangeBuffer changeBuffer =
            new ChangeBuffer(new ConsumerProgress("id", upTo(1, 0), List.of()), 1 << 28, 1, () -> true);

    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    void changesKeepTheirOrderAcrossEncodersHoweverMuchTheyGrow(int changeBytes) {
        Encoder growing = (change, _, out) -> {
            int number = number(change);
            out.extend(number % 1000 < 20 ? 200_000 : 1);
            return number;
        };
        try (var pipeline = new Pipeline(
                () -> growing,
                3,
                MemoryBudget.WHOLE_HEAP,
                Thread.ofPlatform().daemon().factory(),
                changeBuffer)) {
            fill(pipeline, _ -> changeBytes);
        }

        assertThat(delivered())
                .isEqualTo(IntStream.rangeClosed(1, CHANGES).boxed().toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    void aChangeThatCannotBeEncodedStopsAllAfterItAndNothingBefore(int changeBytes) {
        Encoder failing = (change, _, out) -> {
            out.put(1);
            if (number(change) == 3000) {
                throw ByteReader.damaged("a test says so");
            }
            return number(change);
        };
        try (var pipeline = new Pipeline(
                () -> failing,
                3,
                MemoryBudget.WHOLE_HEAP,
                Thread.ofPlatform().daemon().factory(),
                changeBuffer)) {
            assertThatThrownBy(() -> fill(pipeline, _ -> changeBytes)).isInstanceOf(CancellationException.class);
            assertThat(Thread.interrupted()).isTrue();
            assertThat(pipeline.failure().orElseThrow().problem())
                    .hasMessageContainingAll("binlog.000007:1", "a test says so");
        }

        assertThat(delivered()).isEqualTo(IntStream.range(1, 3000).boxed().toList());
    }

    @Test
    void largeMessagesOfSmallChangesAreMadeByOneThreadAndKeepTheirOrder() {
        Set<String> makers = ConcurrentHashMap.newKeySet();
        Encoder inflating = (change, _, out) -> {
            boolean large = number(change) % 1000 == 0;
            out.extend(large ? 5_000_000 : 1);
            if (large) {
                makers.add(Thread.currentThread().getName());
            }
            return number(change);
        };

        try (var pipeline = new Pipeline(
                () -> inflating,
                3,
                new MemoryBudget(128 << 20),
                Thread.ofPlatform().daemon().factory(),
                changeBuffer)) {
            fill(pipeline, _ -> LARGE);
        }

        assertThat(makers).containsExactly("hand-off");
        assertThat(delivered())
                .isEqualTo(IntStream.rangeClosed(1, CHANGES).boxed().toList());
    }

    @Test
    void aFullHeapStopsThePipelineWithTheLimitToSet() {
        Encoder failing = (_, _, _) -> {
            throw new OutOfMemoryError("Java heap space");
        };

        try (var pipeline = new Pipeline(
                () -> failing,
                1,
                MemoryBudget.WHOLE_HEAP,
                Thread.ofPlatform().daemon().factory(),
                changeBuffer)) {
            assertThatThrownBy(() -> fill(pipeline, _ -> LARGE)).isInstanceOf(CancellationException.class);
            assertThat(Thread.interrupted()).isTrue();
            Problem problem = pipeline.failure().orElseThrow().problem();
            assertThat(problem.reason()).isEqualTo(Reason.OUT_OF_MEMORY);
            assertThat(problem).hasMessageContaining("Raise the memory limit to");
        }
    }

    @Test
    void smallChangesAreEncodedByTheReaderAndLargeOnesByTheEncodersInOneOrder() {
        Set<String> makers = ConcurrentHashMap.newKeySet();
        Encoder naming = (change, _, out) -> {
            makers.add(Thread.currentThread().getName());
            out.extend(500);
            return number(change);
        };

        try (var pipeline = pipelineOf(naming)) {
            fill(pipeline, number -> number / 500 % 2 == 0 ? SMALL : LARGE);
        }

        assertThat(makers).contains(Thread.currentThread().getName(), "encoder-0", "encoder-1");
        assertThat(delivered())
                .isEqualTo(IntStream.rangeClosed(1, CHANGES).boxed().toList());
    }

    @Test
    void aReaderThatGoesOnAfterItsSlotWasRefusedDeliversNothingMore() {
        Encoder numbering = (change, _, out) -> {
            out.put(1);
            return number(change);
        };

        try (var pipeline = pipelineOf(numbering)) {
            for (int number : new int[] {1, 3, 2, 4}) {
                pipeline.accept(change(number, SMALL));
                pipeline.flush();
                var _ = Thread.interrupted();
            }
            assertThat(pipeline.failure()).isPresent();
        }

        assertThat(delivered()).containsExactly(1, 3);
    }

    @Test
    void aBatchKeepsItsBytesUntilItIsRecycledAndOnlyThenAreTheyReused() {
        Encoder stamping = (change, _, out) -> {
            int start = out.extend(1000);
            Arrays.fill(out.array(), start, out.length(), (byte) number(change));
            return number(change);
        };
        Subscription consumer = changeBuffer.soleConsumer();
        var kept = new ArrayList<EncodedChange>();
        Set<byte[]> arrays = Collections.newSetFromMap(new IdentityHashMap<>());

        try (var pipeline = pipelineOf(stamping)) {
            for (int round = 0; round < 20; round++) {
                for (int i = 1; i <= 2000; i++) {
                    pipeline.accept(change(round * 2000 + i, SMALL));
                }
                pipeline.drain();
                Batch batch = consumer.take(new Subscription.Shape(Long.MAX_VALUE, false))
                        .orElseThrow();
                consumer.ack(batch.id());
                batch.entries().stream()
                        .filter(entry -> entry.chunk() != null)
                        .forEach(entry -> arrays.add(entry.array()));
                if (round == 1) {
                    kept.addAll(batch.entries());
                } else {
                    consumer.recycle(batch);
                    consumer.recycle(batch);
                }
            }
        }

        assertThat(kept).allMatch(entry -> entry.array()[entry.offset()] == (byte) entry.rows());
        assertThat(arrays.size()).as("of about 200 chunks filled").isBetween(2, 25);
    }

    private Pipeline pipelineOf(Encoder encoder) {
        return new Pipeline(
                () -> encoder,
                2,
                MemoryBudget.WHOLE_HEAP,
                Thread.ofPlatform().daemon().factory(),
                changeBuffer);
    }

    private static CapturedChange change(int number, int size) {
        var change = new Change.Commit(new ChangeOrigin("binlog.000007", 1, 1, 1, 1, null), number);
        return new CapturedChange(ChangeKind.DATA, List.of(), at(1, number), 0, change, size);
    }

    private static void fill(Pipeline pipeline, IntUnaryOperator sizeOf) {
        for (int number = 1; number <= CHANGES; number++) {
            pipeline.accept(change(number, sizeOf.applyAsInt(number)));
        }
        pipeline.drain();
    }

    private static int number(Change change) {
        return (int) ((Change.Commit) change).xid();
    }

    /** The encoders above give each change's number as its row count. */
    private List<Integer> delivered() {
        return changeBuffer
                .soleConsumer()
                .take(new Subscription.Shape(Long.MAX_VALUE, false))
                .orElseThrow()
                .entries()
                .stream()
                .map(EncodedChange::rows)
                .toList();
    }
}
