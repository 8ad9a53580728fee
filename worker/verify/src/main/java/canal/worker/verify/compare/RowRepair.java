package canal.worker.verify.compare;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import canal.worker.verify.copy.TargetTable;
import canal.worker.verify.row.Key;
import canal.worker.verify.row.Row;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Repairs rows by their keys, beside the stream.
 *
 * <p>It locks the rows in the target, reads the bookmark, and writes what the source held at that very position. So it
 * undoes no newer change, and the stream finds each row as its next change expects it. It commits only what it has read
 * back as equal.
 */
final class RowRepair {
    private static final int FIRST_ROWS = 16;

    /** A row that keeps changing is tried this often. */
    private static final int ATTEMPTS = 5;

    private final TablePair pair;
    private final Tally tally;

    /** A row that was refused may fit once the others are right, if one of those has its value in a unique key. */
    private final List<Rulings.Wrong> refused = new ArrayList<>();

    private final Map<Key, String> refusals = new HashMap<>();
    private int rows = FIRST_ROWS;

    RowRepair(TablePair pair, Tally tally) {
        this.pair = pair;
        this.tally = tally;
    }

    void run(List<Rulings.Wrong> found) {
        List<Rulings.Wrong> wrong = found;
        for (int attempt = 0; attempt < ATTEMPTS && !wrong.isEmpty(); attempt++) {
            refusals.clear();
            // What is to be removed goes first, as it may be in the way of the rest.
            var queue = new ArrayDeque<>(wrong.stream()
                    .sorted(Comparator.comparing(row -> row.difference().kind() != Difference.Kind.EXTRA))
                    .toList());
            while (!queue.isEmpty()) {
                repairSome(queue);
            }
            wrong = recheck(wrong);
        }
        if (!wrong.isEmpty()) {
            tally.onNotRepaired("the row kept changing");
        }
    }

    void retryRefused() {
        List<Rulings.Wrong> again = List.copyOf(refused);
        refused.clear();
        if (tally.repaired() > 0) {
            run(again);
        }
    }

    /** Returns the rows that are worth another attempt. */
    private List<Rulings.Wrong> recheck(List<Rulings.Wrong> tried) {
        var written = new ArrayList<Key>();
        for (Rulings.Wrong row : tried) {
            String refusal = refusals.get(row.key());
            if (refusal == null) {
                written.add(row.key());
                continue;
            }
            tally.onNotRepaired(refusal);
            if (refused.size() < pair.rowsInMemory()) {
                refused.add(row);
            }
        }
        var now = new Rulings(pair, written);
        tally.onRepaired(written.size() - now.wrong.size() - now.restless.size());
        tally.onBehind(now.behind.size());
        if (!now.restless.isEmpty()) {
            tally.onNotRepaired("the row kept changing");
        }
        return now.wrong;
    }

    private void repairSome(Deque<Rulings.Wrong> queue) {
        var batch = new LinkedHashMap<Key, Rulings.Wrong>();
        while (!queue.isEmpty() && batch.size() < rows) {
            Rulings.Wrong row = queue.removeFirst();
            batch.put(row.key(), row);
        }
        var round = new Round(pair, batch.keySet(), true);
        round.settle();
        Optional<String> objection = pair.returnPath.objectionToRepair(round.returnState());
        if (objection.isPresent()) {
            batch.keySet().forEach(key -> refusals.put(key, objection.get()));
            return;
        }
        pair.beginRepair();
        Map<Key, Evidence> locked = round.lock();
        var edits = new LinkedHashMap<Key, Evidence>();
        batch.sequencedValues().reversed().stream()
                .filter(row -> !locked.containsKey(row.key()))
                .forEach(queue::addFirst);
        locked.forEach((key, row) -> {
            if (row.expected().count() > 1) {
                refusals.put(key, "two of the merged tables have the same key");
            } else if (round.verdictOf(row) == Evidence.Verdict.DIFFERENT
                    && row.signature().equals(requireNonNull(batch.get(key)).signature())
                    && (round.isExact() || !row.changesLater())) {
                edits.put(key, row);
            }
        });
        write(List.copyOf(edits.entrySet()));
        if (edits.keySet().stream().allMatch(refusals::containsKey)) {
            pair.target.rollback();
        } else {
            pair.target.commit();
        }
        long bytesOfRow = Math.max(pair.shape.rowBytes(), round.heldBytes() / Math.max(1, locked.size()));
        rows = tally.pace().limit(Math.min(8L * rows, pair.settings.memoryBytes() / 4 / bytesOfRow));
        tally.onReread(locked.size());
    }

    /** Halves a batch that is refused, down to the rows that are to blame. */
    private void write(List<Map.Entry<Key, Evidence>> edits) {
        Optional<String> refusal =
                edits.isEmpty() ? Optional.empty() : pair.target.attempt(() -> writeAndReadBack(edits));
        if (refusal.isPresent() && edits.size() == 1) {
            refusals.put(edits.getFirst().getKey(), refusal.get());
        } else if (refusal.isPresent()) {
            write(edits.subList(0, edits.size() / 2));
            write(edits.subList(edits.size() / 2, edits.size()));
        }
    }

    private Optional<String> writeAndReadBack(List<Map.Entry<Key, Evidence>> edits) {
        var rowsToWrite = new TargetTable.Edits(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        var wanted = new HashMap<Key, List<String>>();
        for (Map.Entry<Key, Evidence> edit : edits) {
            Row row = edit.getValue().expected().row();
            if (row == null) {
                rowsToWrite.removed().add(edit.getKey());
            } else {
                (edit.getValue().target().count() == 0 ? rowsToWrite.added() : rowsToWrite.changed()).add(row);
                wanted.put(edit.getKey(), row.cells());
            }
        }
        pair.table.write(rowsToWrite);
        var stored = new HashMap<Key, List<String>>();
        pair.table
                .reader()
                .lock(
                        edits.stream().map(Map.Entry::getKey).collect(toSet()),
                        row -> stored.put(row.key(), row.cells()));
        return stored.equals(wanted) ? Optional.empty() : Optional.of("the target does not store a value as it is");
    }
}
