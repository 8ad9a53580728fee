package canal.e2e.chaos;

import canal.e2e.chaos.History.Batch;
import canal.e2e.chaos.History.Change;
import canal.e2e.chaos.History.Cursor;
import canal.e2e.chaos.History.Place;
import canal.e2e.chaos.History.Write;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Finds the broken guarantees in a history. */
final class Checker {
    private final History history;
    private final List<String> violations = new ArrayList<>();

    private Checker(History history) {
        this.history = history;
    }

    /** @param due the number of the last change that must have arrived */
    static List<String> violations(History history, Sink sink, long due) {
        var checker = new Checker(history);
        checker.checkOrder(due);
        checker.checkLabels();
        checker.checkBatchIds();
        checker.checkWrites();
        switch (sink) {
            case TCP -> checker.checkCursorsFollowAcks();
            // Here the broker confirms, and may do so before its consumer has read.
            case KAFKA -> checker.checkNothingRepeats();
        }
        return checker.violations;
    }

    /** The stream may go back and repeat, but from wherever it is, it never skips. */
    private void checkOrder(long due) {
        long previous = 0;
        long highest = 0;
        for (Change change : changes()) {
            if (change.number() > previous + 1) {
                violations.add("lost or out of order: change %d came after %d".formatted(change.number(), previous));
            }
            previous = change.number();
            highest = Math.max(highest, previous);
        }
        if (highest < due) {
            violations.add("lost: changes %d to %d never came".formatted(highest + 1, due));
        }
    }

    private void checkNothingRepeats() {
        var seen = new HashSet<Long>();
        for (Change change : changes()) {
            if (!seen.add(change.number())) {
                violations.add("repeated: change %d came again".formatted(change.number()));
            }
        }
    }

    /** The writer stores in each row the name that its column had just then. */
    private void checkLabels() {
        for (Change change : changes()) {
            change.columns().forEach((name, value) -> {
                if (!name.equals(value)) {
                    violations.add("mislabelled: change %d has %s under %s".formatted(change.number(), value, name));
                }
            });
        }
    }

    private void checkBatchIds() {
        var seen = new HashSet<Long>();
        for (Batch batch : history.batches()) {
            if (!seen.add(batch.id())) {
                violations.add("batch id %d was used twice".formatted(batch.id()));
            }
        }
    }

    private void checkWrites() {
        List<Write> writes = history.writes();
        if (writes.isEmpty()) {
            violations.add("incomplete history: no write was seen");
        }
        for (int i = 1; i < writes.size(); i++) {
            checkSuccession(writes.get(i - 1), writes.get(i));
        }
    }

    private void checkSuccession(Write last, Write next) {
        if (next.version() != last.version() + 1) {
            violations.add("incomplete history: write %d came after %d".formatted(next.version(), last.version()));
        }
        if (next.epoch() < last.epoch()
                || (next.epoch() == last.epoch() && !next.writer().equals(last.writer()))) {
            violations.add("a deposed leader wrote: %s in term %d, after %s in term %d"
                    .formatted(next.writer(), next.epoch(), last.writer(), last.epoch()));
        }
        last.cursors().forEach((subscriber, before) -> {
            Cursor after = next.cursors().get(subscriber);
            if (after == null || after.compareTo(before) < 0) {
                violations.add("a stored cursor moved backwards: from %s to %s in write %d"
                        .formatted(before, after, next.version()));
            }
        });
    }

    private void checkCursorsFollowAcks() {
        var firstProcessedAt = new TreeMap<Place, Long>();
        for (Batch batch : history.batches()) {
            batch.changes().forEach(change -> firstProcessedAt.putIfAbsent(change.place(), batch.processedAt()));
        }
        for (Write write : history.writes()) {
            for (Cursor cursor : write.cursors().values()) {
                Map.Entry<Place, Long> passed = firstProcessedAt.lowerEntry(cursor.place());
                if (passed != null && passed.getValue() > write.seenAt()) {
                    violations.add("a stored cursor passed a change before its ack: %s in write %d"
                            .formatted(passed.getKey(), write.version()));
                }
            }
        }
    }

    private List<Change> changes() {
        return history.batches().stream()
                .flatMap(batch -> batch.changes().stream())
                .toList();
    }
}
