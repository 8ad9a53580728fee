package canal.worker.buffer;

import static canal.worker.binlog.Cursors.at;
import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.binlog.Cursor;
import canal.worker.buffer.Subscription.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class GroupTest {
    private static final int SOURCES = 3;
    private static final int TRANSACTIONS = 6;

    /** Each leader merges the sources in an order of its own. */
    @Test
    void underRestartsEachClientConfirmsEachSourcesEntriesOnceAndInOrder() throws InterruptedException {
        for (int seed = 0; seed < 200; seed++) {
            var random = new Random(seed);
            var changeBuffer =
                    new ChangeBuffer(new ConsumerProgress("id", all(at(100, 0)), List.of()), 1 << 20, 1, () -> true);
            List<List<EncodedChange>> confirmed = List.of(new ArrayList<>(), new ArrayList<>());
            var _ = changeBuffer.subscribe("0", "");
            var _ = changeBuffer.subscribe("1", "");
            for (int step = 2; !changeBuffer.confirmed().equals(all(at(100L * TRANSACTIONS + 100, 0))); step++) {
                int action = random.nextInt(12);
                if (action == 0) {
                    changeBuffer = new ChangeBuffer(changeBuffer.progress(), 1 << 20, step, () -> true);
                } else if (action < 5) {
                    putNextTransaction(changeBuffer, random.nextInt(SOURCES));
                } else {
                    Subscription client = changeBuffer
                            .subscription(Integer.toString(action % 2))
                            .orElseThrow();
                    client.take(new Shape(random.nextInt(20), false)).ifPresent(batch -> {
                        client.ack(batch.id());
                        confirmed.get(action % 2).addAll(batch.entries());
                    });
                }
            }
            for (int source = 0; source < SOURCES; source++) {
                for (List<EncodedChange> entries : confirmed) {
                    assertThat(cursorsOf(source, entries))
                            .as("seed %d", seed)
                            .isEqualTo(cursorsOf(source, log(source)));
                }
            }
        }
    }

    @Test
    void aBookmarkMovesOnlyTheSourcesThatItKnowsAndIsAheadIn() {
        var changeBuffer =
                new ChangeBuffer(new ConsumerProgress("id", all(at(300, 0)), List.of()), 1 << 20, 1, () -> true);

        changeBuffer
                .soleConsumer()
                .resumeAfter(changeBuffer.bookmark(
                        GroupCursor.of(Map.of("a", at(100, 0), "c", at(500, 0), "gone", at(900, 0)))));

        assertThat(changeBuffer.cursorRange().confirmed())
                .isEqualTo(all(at(300, 0)).with(2, at(500, 0)));
    }

    @Test
    void whatIsOnlyReleasedIsNeverReportedAsConfirmed() throws InterruptedException {
        var changeBuffer =
                new ChangeBuffer(new ConsumerProgress("id", all(at(100, 0)), List.of()), 1 << 20, 1, () -> true);
        var reported = new ArrayList<GroupCursor>();
        changeBuffer.onConfirmed(reported::add);
        Subscription sink = changeBuffer.soleConsumer();
        putNextTransaction(changeBuffer, 1);

        sink.release(sink.take(new Shape(1 << 20, false)).orElseThrow().id());

        assertThat(reported).containsOnly(all(at(100, 0)));
    }

    private static void putNextTransaction(ChangeBuffer changeBuffer, int source) throws InterruptedException {
        Cursor head = changeBuffer.resumePoint().cursor(source);
        Cursor end = at(head.position().offset() + 100, 0);
        changeBuffer.put(log(source).stream()
                .filter(entry -> entry.after().isAfter(head) && !entry.after().isAfter(end))
                .toList());
    }

    private static List<EncodedChange> log(int source) {
        return IntStream.rangeClosed(1, TRANSACTIONS)
                .mapToObj(number -> ChangeBufferTest.transaction(number, "a", "b"))
                .flatMap(List::stream)
                .map(e -> new EncodedChange(source, e.kind(), e.tables(), e.after(), 0, 1, e.array(), 0, e.length()))
                .toList();
    }

    private static List<Cursor> cursorsOf(int source, List<EncodedChange> entries) {
        return entries.stream()
                .filter(entry -> entry.source() == source)
                .map(EncodedChange::after)
                .toList();
    }

    private static GroupCursor all(Cursor cursor) {
        return GroupCursor.of(new TreeMap<>(Map.of("a", cursor, "b", cursor, "c", cursor)));
    }
}
