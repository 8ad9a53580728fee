package canal.worker.buffer;

import canal.worker.binlog.Cursor;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The consumers' state that is stored in the checkpoint, and so outlives a term.
 *
 * @param id chosen at random at the first start, to tell this destination's bookmarks from those of an earlier one of
 *     the same name
 * @param start no subscribed consumer needs anything before it, and a new one begins there
 * @param bookmarked the newest {@link Bookmark} that a sink's target is known to have held
 */
public record ConsumerProgress(
        String id,
        GroupCursor start,
        List<Subscriber> subscribers,
        @Nullable GroupCursor bookmarked,
        KeyPlacement placement,
        WaitingLetters letters) {
    public ConsumerProgress(String id, GroupCursor start, List<Subscriber> subscribers) {
        this(id, start, subscribers, null, KeyPlacement.NONE, WaitingLetters.NONE);
    }

    /**
     * A client id that has subscribed at some time.
     *
     * @param outstanding its oldest unconfirmed batches, so that the next leader can honour an ack that arrives late
     */
    public record Subscriber(
            String id, String filter, boolean subscribed, GroupCursor acked, List<BatchMark> outstanding) {}

    public record BatchMark(long id, GroupCursor end) {}

    /** The earliest cursor that any consumer may still resume from. */
    public GroupCursor oldest() {
        return subscribers.stream().map(Subscriber::acked).reduce(start, GroupCursor::earliest);
    }

    /** For these sources, of which one that is new here starts at the given cursor for everybody. */
    public ConsumerProgress forSources(GroupCursor sources) {
        GroupCursor newStart = sources.overriddenBy(start);
        List<Subscriber> arranged = subscribers.stream()
                .map(client -> new Subscriber(
                        client.id(),
                        client.filter(),
                        client.subscribed(),
                        newStart.overriddenBy(client.acked()),
                        client.outstanding().stream()
                                .map(batch -> new BatchMark(batch.id(), newStart.overriddenBy(batch.end())))
                                .toList()))
                .toList();
        return new ConsumerProgress(id, newStart, arranged, bookmarked, placement, letters);
    }

    /** With one source's cursors in another log. A late ack then confirms nothing, since its batch lies in the old one. */
    public ConsumerProgress moved(int source, Cursor newStart, UnaryOperator<Cursor> clientCursors) {
        List<Subscriber> moved = subscribers.stream()
                .map(client -> new Subscriber(
                        client.id(),
                        client.filter(),
                        client.subscribed(),
                        client.acked()
                                .with(source, clientCursors.apply(client.acked().cursor(source))),
                        List.of()))
                .toList();
        return new ConsumerProgress(id, start.with(source, newStart), moved, bookmarked, placement, letters);
    }

    /** For a sole consumer whose target holds no more than this. */
    ConsumerProgress backAt(GroupCursor held) {
        return new ConsumerProgress(id, start.earliest(held), subscribers, held, placement, letters);
    }

    public ConsumerProgress without(String clientId) {
        return new ConsumerProgress(
                id,
                start,
                subscribers.stream()
                        .filter(client -> !client.id().equals(clientId))
                        .toList(),
                bookmarked,
                placement,
                letters);
    }

    public ConsumerProgress with(WaitingLetters other) {
        return new ConsumerProgress(id, start, subscribers, bookmarked, placement, other);
    }
}
