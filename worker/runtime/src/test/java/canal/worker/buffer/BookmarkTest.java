package canal.worker.buffer;

import static canal.worker.buffer.ChangeBufferTest.texts;
import static canal.worker.buffer.ChangeBufferTest.transaction;
import static canal.worker.buffer.GroupCursors.upTo;
import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.buffer.Subscription.Shape;
import java.util.List;
import org.junit.jupiter.api.Test;

class BookmarkTest {
    private static final Shape ALL = new Shape(1 << 20, false);
    private static final Shape ONE = new Shape(0, false);

    private final ChangeBuffer changeBuffer =
            new ChangeBuffer(new ConsumerProgress("id", upTo(100, 0), List.of()), 1 << 20, 1, () -> true);
    private final Subscription sink = changeBuffer.soleConsumer();

    @Test
    void aBookmarkAheadOfTheBufferPassesOverWhatIsReadAgain() throws InterruptedException {
        sink.resumeAfter(changeBuffer.bookmark(upTo(200, 2)));
        assertThat(changeBuffer.resumePoint()).isEqualTo(upTo(100, 0));
        assertThat(stored().start()).isEqualTo(upTo(100, 0));

        changeBuffer.put(transaction(1, "a"));
        changeBuffer.put(transaction(2, "a", "b"));

        assertThat(texts(sink.take(ALL))).containsExactly("2b", "end");
    }

    @Test
    void aBookmarkOfAnotherIdOrBehindTheCheckpointPassesOverNothing() throws InterruptedException {
        changeBuffer.put(transaction(1, "a"));

        for (Bookmark bookmark : List.of(new Bookmark("earlier", upTo(900, 0)), changeBuffer.bookmark(upTo(50, 0)))) {
            sink.resumeAfter(bookmark);
            assertThat(texts(sink.take(ALL))).containsExactly("begin", "1a", "end");
        }
    }

    @Test
    void theNextLeaderKnowsABookmarkThatTheTargetHasGoneBackTo() {
        sink.onCommitted(changeBuffer.bookmark(upTo(300, 0)));

        var next = new ChangeBuffer(stored(), 1 << 20, 2, () -> true);

        assertThat(next.isOutdated(next.bookmark(upTo(200, 0)))).isTrue();
        assertThat(next.isOutdated(next.bookmark(upTo(300, 0)))).isFalse();
        assertThat(next.isOutdated(new Bookmark("earlier", upTo(200, 0)))).isFalse();
    }

    @Test
    void releasedBatchesHoldTheCheckpointAndAreReadAgainAfterARollback() throws InterruptedException {
        changeBuffer.put(transaction(1, "a", "b"));
        sink.release(sink.take(ONE).orElseThrow().id());
        sink.release(sink.take(ONE).orElseThrow().id());
        assertThat(stored().start()).isEqualTo(upTo(100, 0));
        assertThat(changeBuffer.needsRereading()).isFalse();

        sink.rollback();

        assertThat(sink.take(ALL)).isEmpty();
        assertThat(stored().start()).isEqualTo(upTo(100, 0));
        assertThat(changeBuffer.needsRereading()).isTrue();
        assertThat(changeBuffer.resumePoint()).isEqualTo(upTo(100, 0));
    }

    @Test
    void aCommittedBookmarkOrAnAckConfirmsWhatWasReleased() throws InterruptedException {
        changeBuffer.put(transaction(1, "a"));
        changeBuffer.put(transaction(2, "a").subList(0, 2));
        sink.release(sink.take(ALL).orElseThrow().id());

        sink.onCommitted(changeBuffer.bookmark(upTo(200, 0)));
        assertThat(stored().start()).isEqualTo(upTo(200, 0));

        changeBuffer.put(transaction(2, "a").subList(2, 3));
        sink.ack(sink.take(ALL).orElseThrow().id());
        assertThat(stored().start()).isEqualTo(upTo(300, 0));
    }

    private ConsumerProgress stored() {
        return changeBuffer.progress();
    }
}
