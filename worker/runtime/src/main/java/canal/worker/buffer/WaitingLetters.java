package canal.worker.buffer;

import canal.worker.schema.TableName;
import canal.worker.snapshot.ChosenRows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.stream.Stream;

/**
 * What is known of one sink's dead letters: how many wait, and which rows to read again for them. The letters themselves
 * lie in the target. The checkpoint stores this record and those in it, so their components keep their names.
 *
 * @param total all that there have ever been
 * @param round of the open letters. Each retry takes all letters so far, and begins the next round
 * @param open those that no retry has taken
 * @param retry the operation that has taken the others, or empty
 * @param counted by source, the place of the last letter. One that comes again after a failure is not counted twice
 */
public record WaitingLetters(
        long total, int round, Pile open, String retry, Pile taken, Map<String, List<Long>> counted) {
    public static final WaitingLetters NONE = new WaitingLetters(0, 1, Pile.EMPTY, "", Pile.EMPTY, Map.of());

    /** The checkpoint stays small. Beyond this, the table with the most keys is read whole. */
    private static final int MAX_KEY_CHARACTERS = 32 * 1024;

    /** What JSON adds to each value of a key. */
    private static final int PUNCTUATION = 5;

    public record Table(String schema, String table, ChosenRows rows) {
        public TableName name() {
            return new TableName(schema, table);
        }
    }

    public record Pile(long count, List<Table> tables) {
        static final Pile EMPTY = new Pile(0, List.of());

        private boolean concerns(TableName name) {
            for (Table each : tables) {
                if (each.table().equals(name.table()) && each.schema().equals(name.schema())) {
                    return true;
                }
            }
            return false;
        }

        /** A letter that came again is not counted, and yet its row must be read again. */
        Pile plus(long letters, List<Table> more) {
            var merged = new LinkedHashMap<TableName, Keys>();
            Stream.concat(tables.stream(), more.stream())
                    .forEach(table -> merged.computeIfAbsent(table.name(), _ -> new Keys(table.rows()))
                            .add(table.rows()));
            long characters =
                    merged.values().stream().mapToLong(keys -> keys.characters).sum();
            while (characters > MAX_KEY_CHARACTERS) {
                Keys most = merged.values().stream()
                        .reduce((one, other) -> one.characters >= other.characters ? one : other)
                        .orElseThrow();
                characters -= most.characters;
                most.add(ChosenRows.ALL);
            }
            var all = new ArrayList<Table>();
            merged.forEach((name, keys) -> all.add(new Table(name.schema(), name.table(), keys.rows())));
            return new Pile(Math.max(count + letters, all.isEmpty() ? 0 : 1), List.copyOf(all));
        }
    }

    public long count() {
        return open.count() + taken.count();
    }

    /** Whether the target may lack rows of this table, or hold older versions of them. */
    public boolean concern(TableName table) {
        return open.concerns(table) || taken.concerns(table);
    }

    /** @param places the last of these letters' places, by source */
    public WaitingLetters plus(long letters, List<Table> rows, Map<String, List<Long>> places) {
        var all = new HashMap<>(counted);
        all.putAll(places);
        return new WaitingLetters(total + letters, round, open.plus(letters, rows), retry, taken, Map.copyOf(all));
    }

    /** It also takes over from a retry that has not ended. */
    public WaitingLetters takenBy(String operation) {
        return new WaitingLetters(
                total, round + 1, Pile.EMPTY, operation, taken.plus(open.count(), open.tables()), counted);
    }

    public WaitingLetters afterRetry() {
        return new WaitingLetters(total, round, open, "", Pile.EMPTY, counted);
    }

    /** The keys of one table, while they are gathered. */
    private static final class Keys {
        private final SequencedSet<List<String>> keys = new LinkedHashSet<>();
        private final ChosenRows first;
        private boolean whole;
        private boolean refill;
        private long characters;

        Keys(ChosenRows first) {
            this.first = first;
        }

        void add(ChosenRows rows) {
            refill |= rows.equals(ChosenRows.REFILL);
            whole |= rows.keys().isEmpty()
                    || !rows.columns().equals(first.columns())
                    || !rows.types().equals(first.types());
            if (whole) {
                keys.clear();
                characters = 0;
                return;
            }
            for (List<String> key : rows.keys()) {
                if (keys.add(key)) {
                    characters += key.stream()
                            .mapToLong(value -> value.length() + PUNCTUATION)
                            .sum();
                }
            }
        }

        ChosenRows rows() {
            if (refill) {
                return ChosenRows.REFILL;
            }
            return whole ? ChosenRows.ALL : new ChosenRows(first.columns(), first.types(), List.copyOf(keys));
        }
    }
}
