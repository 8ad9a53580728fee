package canal.worker.delivery;

import canal.worker.binlog.Cursor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All of a delivery that outlives its term.
 *
 * @param id drawn at the first start, so that a cursor that a sink keeps can be told from one of an earlier life
 * @param start no subscribed consumer needs anything before it, and a new one begins there
 * @param bookmarked the newest {@link Bookmark} that a sink's target is known to have held
 */
public record Progress(
        String id,
        Cursor start,
        List<Subscriber> subscribers,
        @Nullable Cursor bookmarked) {
    public Progress(String id, Cursor start, List<Subscriber> subscribers) {
        this(id, start, subscribers, null);
    }

    /**
     * A client id that has subscribed at some time.
     *
     * @param outstanding its oldest unconfirmed batches, so that the next leader can honour an ack that arrives late
     */
    public record Subscriber(String id, String filter, boolean subscribed, Cursor acked, List<BatchMark> outstanding) {}

    public record BatchMark(long id, Cursor end) {}

    /** The earliest place that anybody may still ask for. */
    public Cursor oldest() {
        return subscribers.stream().map(Subscriber::acked).reduce(start, (a, b) -> a.isAfter(b) ? b : a);
    }
}
