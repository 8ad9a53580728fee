package canal.worker.buffer;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.List;

/** Refuses a subscription that the checkpoint has no room for, or whose cursor cannot be read from. */
final class SubscriberRules {
    private static final int MAX_SUBSCRIBERS = 100;
    /** All filters together, which must leave room in a checkpoint of 1 MiB. */
    private static final int MAX_FILTER_CHARACTERS = 200_000;

    private SubscriberRules() {}

    static void requireInThisLog(String clientId, GroupCursor acked, GroupCursor tail) {
        for (int source = 0; source < acked.sources().size(); source++) {
            if (!acked.cursor(source)
                    .position()
                    .file()
                    .timeline()
                    .equals(tail.cursor(source).position().file().timeline())) {
                throw new Problem(
                        Reason.SOURCE_CHANGED,
                        "Client %s unsubscribed at %s, in the log of a server that is no longer read. Add dropSubscriber to spec.operations to let it start from now, or moveCursor to go back."
                                .formatted(clientId, acked));
            }
        }
    }

    static void requireRoomFor(String clientId, String filter, List<ConsumerProgress.Subscriber> subscribers) {
        List<ConsumerProgress.Subscriber> others = subscribers.stream()
                .filter(subscriber -> !subscriber.id().equals(clientId))
                .toList();
        if (others.size() >= MAX_SUBSCRIBERS) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "A destination has at most %d client ids. Use one of them, or another destination."
                            .formatted(MAX_SUBSCRIBERS));
        }
        if (others.stream().mapToLong(other -> other.filter().length()).sum() + filter.length()
                > MAX_FILTER_CHARACTERS) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "The filters of a destination's clients may have %d characters in all. Use shorter patterns."
                            .formatted(MAX_FILTER_CHARACTERS));
        }
    }
}
