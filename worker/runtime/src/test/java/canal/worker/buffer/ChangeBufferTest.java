package canal.worker.buffer;

import static canal.worker.binlog.Cursors.at;
import static canal.worker.buffer.GroupCursors.upTo;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import canal.worker.binlog.Cursor;
import canal.worker.buffer.Subscription.Receipt;
import canal.worker.buffer.Subscription.Shape;
import canal.worker.change.ChangeKind;
import canal.worker.schema.TableName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ChangeBufferTest {
    private static final Shape ALL = new Shape(1 << 20, false);
    private static final Shape ONE = new Shape(0, false);
    private static final ConsumerProgress FRESH = new ConsumerProgress("id", upTo(100, 0), List.of());

    private final AtomicBoolean leading = new AtomicBoolean(true);
    private ChangeBuffer changeBuffer = new ChangeBuffer(FRESH, 1 << 20, 1, leading::get);

    @Test
    void theStoredCursorMovesOnlyWithAcksInOrder() throws InterruptedException {
        Subscription client = subscribe("1", "");
        changeBuffer.put(transaction(1, "a", "a"));
        Batch first = client.take(ONE).orElseThrow();
        Batch second = client.take(ALL).orElseThrow();

        assertThat(client.ack(second.id())).isEqualTo(Receipt.OUT_OF_ORDER);
        assertThat(storedStart()).isEqualTo(upTo(100, 0));
        assertThat(client.ack(first.id())).isEqualTo(Receipt.ACCEPTED);
        assertThat(storedStart()).isEqualTo(upTo(100, 2));
        assertThat(client.ack(first.id())).isEqualTo(Receipt.STALE);
        assertThat(client.ack(second.id())).isEqualTo(Receipt.ACCEPTED);
        assertThat(storedStart()).isEqualTo(upTo(200, 0));
    }

    @Test
    void aRollbackByIdDiscardsTheLaterBatchesToo() throws InterruptedException {
        Subscription client = subscribe("1", "");
        changeBuffer.put(transaction(1, "a", "b"));
        Batch first = client.take(ONE).orElseThrow();
        Batch second = client.take(ALL).orElseThrow();

        client.rollback(first.id());

        assertThat(client.ack(second.id())).isEqualTo(Receipt.STALE);
        assertThat(texts(client.take(ALL))).containsExactly("begin", "1a", "1b", "end");
    }

    @Test
    void aFilterDropsWholeTransactionsAndAWiderOneGetsAllThatWasNotConfirmed() throws InterruptedException {
        Subscription client = subscribe("1", "s\\.a");
        changeBuffer.put(transaction(1, "b"));
        assertThat(client.take(ALL)).isEmpty();
        assertThat(storedStart()).isEqualTo(upTo(200, 0));

        changeBuffer.put(transaction(2, "b"));
        changeBuffer.put(transaction(3, "b", "a"));
        assertThat(texts(client.take(ALL))).containsExactly("begin", "3a", "end");

        subscribe("1", "");
        assertThat(texts(client.take(ALL))).containsExactly("begin", "2b", "end", "begin", "3b", "3a", "end");
    }

    @Test
    void withNoSubscriberChangesAreKeptAndMereProgressIsNot() throws InterruptedException {
        changeBuffer.put(List.of(entry(ChangeKind.PROGRESS, "", at(200, 0), "")));
        changeBuffer.put(transaction(2, "a"));

        assertThat(storedStart()).isEqualTo(upTo(200, 0));
        assertThat(texts(subscribe("1", "").take(ALL))).containsExactly("begin", "2a", "end");
    }

    @Test
    void isolatedDdlTravelsAlone() throws InterruptedException {
        Subscription client = subscribe("1", "");
        changeBuffer.put(transaction(1, "a"));
        changeBuffer.put(List.of(entry(ChangeKind.TABLE_DDL, "a", at(300, 0), "ddl")));
        changeBuffer.put(transaction(3, "a"));
        var isolating = new Shape(1 << 20, true);

        assertThat(texts(client.take(isolating))).containsExactly("begin", "1a", "end");
        assertThat(texts(client.take(isolating))).containsExactly("ddl");
        assertThat(texts(client.take(isolating))).containsExactly("begin", "3a", "end");
    }

    @Test
    void aLateAckConfirmsItsOwnBatchUnderTheNextLeaderAndNoOther() throws InterruptedException {
        changeBuffer.put(transaction(1, "a", "b"));
        Subscription old = subscribe("1", "");
        Batch stored = old.take(ONE).orElseThrow();
        ConsumerProgress checkpoint = changeBuffer.progress();
        Batch notStored = old.take(ALL).orElseThrow();

        changeBuffer = new ChangeBuffer(checkpoint, 1 << 20, 2, () -> true);
        changeBuffer.put(transaction(1, "a", "b"));
        Subscription client = changeBuffer.subscription("1").orElseThrow();

        assertThat(client.ack(stored.id())).isEqualTo(Receipt.ACCEPTED);
        Optional<Batch> next = client.take(ALL);
        assertThat(texts(next)).containsExactly("1b", "end");
        assertThat(next.orElseThrow().id()).isGreaterThan(notStored.id());
        assertThat(client.ack(notStored.id())).isEqualTo(Receipt.STALE);
        assertThat(storedStart()).isEqualTo(upTo(100, 2));
    }

    @Test
    void aClientThatReturnsMakesTheLogBeReadAgainAndTheOthersSeeNothingTwice() throws InterruptedException {
        Subscription staying = subscribe("1", "");
        subscribe("2", "");
        changeBuffer.unsubscribe("2");
        changeBuffer.put(transaction(1, "a"));
        staying.ack(staying.take(ALL).orElseThrow().id());
        changeBuffer.put(transaction(2, "a"));

        Subscription returning = subscribe("2", "");
        assertThat(returning.take(ALL)).isEmpty();
        assertThat(changeBuffer.needsRereading()).isTrue();
        assertThat(changeBuffer.resumePoint()).isEqualTo(upTo(100, 0));
        changeBuffer.put(transaction(1, "a"));
        changeBuffer.put(transaction(2, "a"));

        assertThat(texts(returning.take(ALL))).contains("1a", "2a");
        assertThat(texts(staying.take(ALL))).containsExactly("begin", "2a", "end");
    }

    @Test
    void aFullBufferHoldsTheProducerUntilAnAckAndCountsAsAFullBatch() throws Exception {
        changeBuffer = new ChangeBuffer(FRESH, 500, 1, () -> true);
        Subscription client = subscribe("1", "");
        var producer = new FutureTask<>(() -> {
            changeBuffer.put(transaction(1, "a", "b"));
            return true;
        });
        Thread.ofPlatform().daemon().start(producer);

        await().until(() -> client.hasFullBatch(Long.MAX_VALUE));
        Optional<Batch> first = client.take(ALL);
        assertThat(texts(first)).containsExactly("begin", "1a");
        assertThat(producer.isDone()).isFalse();
        client.ack(first.orElseThrow().id());

        assertThat(producer.get()).isTrue();
        assertThat(texts(client.take(ALL))).containsExactly("1b", "end");
    }

    @Test
    void aTransactionLargerThanTheBufferPassesAClientThatWantsOnlyItsLastRow() throws InterruptedException {
        changeBuffer = new ChangeBuffer(FRESH, 920, 1, () -> true);
        Subscription client = subscribe("1", "s\\.a");

        changeBuffer.put(transaction(1, "b", "b", "b", "b", "b", "b", "b", "a"));

        assertThat(texts(client.take(ALL))).containsExactly("begin", "1a", "end");
    }

    @Test
    void aBeginThatIsHeldBackKeepsItsBytesWhenItsChunkIsReused() throws InterruptedException {
        changeBuffer = new ChangeBuffer(FRESH, 920, 1, () -> true);
        Subscription client = subscribe("1", "s\\.a");
        List<EncodedChange> entries = transaction(1, "b", "b", "b", "b", "b", "b", "b", "a");
        byte[] pooled = "begin".getBytes(UTF_8);
        Chunk chunk = new Chunk(changeBuffer.chunks(), pooled, 1, pooled.length);
        entries.set(
                0,
                new EncodedChange(0, ChangeKind.BEGIN, List.of(), at(100, 1), 0, 1, pooled, 0, pooled.length, chunk));

        changeBuffer.put(entries);
        assertThat(changeBuffer.chunks().take()).isSameAs(pooled);
        Arrays.fill(pooled, (byte) '?');

        assertThat(texts(client.take(ALL))).containsExactly("begin", "1a", "end");
    }

    @Test
    void aBufferThatMustBeEmptiedCountsAsFullUntilItsLastAck() throws Exception {
        Subscription client = subscribe("1", "");
        changeBuffer.put(transaction(1, "a"));
        changeBuffer.put(transaction(2, "a").subList(0, 1));
        var producer = new FutureTask<>(() -> {
            changeBuffer.awaitEmpty();
            return true;
        });
        Thread.ofPlatform().daemon().start(producer);

        await().until(() -> client.hasFullBatch(Long.MAX_VALUE));
        Batch batch = client.take(ALL).orElseThrow();
        assertThat(producer.isDone()).isFalse();
        client.ack(batch.id());

        assertThat(producer.get()).isTrue();
        changeBuffer.put(transaction(2, "a").subList(1, 3));
        assertThat(texts(client.take(ALL))).containsExactly("begin", "2a", "end");
    }

    @Test
    void aDeposedLeaderHandsOutNothing() throws InterruptedException {
        Subscription client = subscribe("1", "");
        changeBuffer.put(transaction(1, "a"));
        leading.set(false);

        assertThat(client.take(ALL)).isEmpty();
    }

    @Test
    void aSubscriptionIsAnsweredOnlyOnceASnapshotThatHoldsItIsStored() {
        Runnable earlier = changeBuffer.storeRequests().answer();
        CompletableFuture<Void> stored = changeBuffer.subscribe("1", "s\\.a");

        earlier.run();
        assertThat(stored).isNotDone();
        changeBuffer.storeRequests().answer().run();
        assertThat(stored).isDone();
    }

    @Test
    void clientIdsAreLimited() {
        for (int id = 0; id < 100; id++) {
            subscribe(Integer.toString(id), "");
        }

        assertThatThrownBy(() -> subscribe("100", "")).hasMessageContaining("at most 100 client ids");
    }

    @Test
    void underRandomRollbacksAndRestartsEachClientConfirmsEachOfItsRowsOnceAndInOrder() throws InterruptedException {
        for (int seed = 0; seed < 300; seed++) {
            var random = new Random(seed);
            var log = new ArrayList<EncodedChange>();
            for (int number = 1; number <= 12; number++) {
                log.addAll(transaction(
                        number,
                        random.ints(1 + random.nextInt(3), 0, 3)
                                .mapToObj(i -> "abc".substring(i, i + 1))
                                .toArray(String[]::new)));
            }
            changeBuffer = new ChangeBuffer(FRESH, 1 << 20, 1, () -> true);
            List<String> filters = List.of("s\\.[abc]", "s\\.a");
            List<List<String>> confirmed = List.of(new ArrayList<>(), new ArrayList<>());
            List<List<Batch>> held = List.of(new ArrayList<>(), new ArrayList<>());
            subscribe("0", filters.get(0));
            subscribe("1", filters.get(1));
            for (int step = 2; !storedStart().cursor(0).equals(log.getLast().after()); step++) {
                int id = random.nextInt(2);
                Subscription client =
                        changeBuffer.subscription(Integer.toString(id)).orElseThrow();
                int action = random.nextInt(20);
                if (action == 0) {
                    changeBuffer = new ChangeBuffer(changeBuffer.progress(), 1 << 20, step, () -> true);
                    held.forEach(List::clear);
                } else if (action == 1) {
                    client.rollback();
                    held.get(id).clear();
                } else if (action < 8) {
                    Cursor head = changeBuffer.resumePoint().cursor(0);
                    changeBuffer.put(log.stream()
                            .filter(entry -> entry.after().isAfter(head))
                            .limit(action)
                            .toList());
                } else if (action < 14) {
                    client.take(new Shape(random.nextInt(12), false)).ifPresent(held.get(id)::add);
                } else if (!held.get(id).isEmpty()) {
                    Batch batch = held.get(id).removeFirst();
                    assertThat(client.ack(batch.id())).isEqualTo(Receipt.ACCEPTED);
                    confirmed.get(id).addAll(texts(Optional.of(batch)));
                }
            }

            for (int id = 0; id < 2; id++) {
                changeBuffer = new ChangeBuffer(FRESH, 1 << 20, 1, () -> true);
                Subscription undisturbed = subscribe("0", filters.get(id));
                changeBuffer.put(log);
                assertThat(confirmed.get(id)).as("seed %d", seed).isEqualTo(texts(undisturbed.take(ALL)));
            }
        }
    }

    private Subscription subscribe(String id, String filter) {
        var _ = changeBuffer.subscribe(id, filter);
        return changeBuffer.subscription(id).orElseThrow();
    }

    private GroupCursor storedStart() {
        return changeBuffer.progress().start();
    }

    /** Transaction n lies from offset 100 n to the next hundred, with one row in each of these tables. */
    static List<EncodedChange> transaction(int number, String... tables) {
        var entries = new ArrayList<EncodedChange>();
        entries.add(entry(ChangeKind.BEGIN, "", at(100L * number, 1), "begin"));
        for (String table : tables) {
            entries.add(entry(ChangeKind.DATA, table, at(100L * number, entries.size() + 1), number + table));
        }
        entries.add(entry(ChangeKind.COMMIT, "", at(100L * number + 100, 0), "end"));
        return entries;
    }

    private static EncodedChange entry(ChangeKind kind, String table, Cursor after, String text) {
        List<TableName> tables = table.isEmpty() ? List.of() : List.of(new TableName("s", table));
        return new EncodedChange(0, kind, tables, after, 0, 1, text.getBytes(UTF_8), 0, text.length());
    }

    static List<String> texts(Optional<Batch> batch) {
        return batch.stream()
                .flatMap(found -> found.entries().stream())
                .map(entry -> new String(entry.array(), UTF_8))
                .toList();
    }
}
