package canal.worker.sink.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.sink.mysql.ConflictRule.Resolve;
import canal.worker.sink.mysql.Offer.State;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Two sites in memory, with the real {@link ConflictRule} and {@link Offer}s. Few keys and fewer values make every kind of
 * clash common, and so is a value that comes back.
 */
class ConvergenceTest {
    private static final int SEEDS = Integer.getInteger("canal.seeds", 1000);
    private static final int KEYS = 3;

    /** In these histories, rows are equal at several turns in a row although the sites have drifted apart. */
    private static final int[] EQUAL_BY_CHANCE = {4859, 20546};

    /** One site alone writes this row, and only counts up. */
    private static final int COUNTER = 9;

    /** @param unique 0 stands for null */
    private record Row(int x, int y, int unique, int time) {
        BigDecimal version() {
            return BigDecimal.valueOf(time);
        }
    }

    private record Change(
            int key,
            int newKey,
            @Nullable Row before,
            @Nullable Row after) {}

    @ParameterizedTest
    @EnumSource(names = {"PREFER_SOURCE", "NEWEST"})
    void bothSitesEndEqualAndSilentAndARowWithOneWriterNeverGoesBack(Resolve resolve) {
        assertThat(IntStream.concat(IntStream.range(0, SEEDS), IntStream.of(EQUAL_BY_CHANCE))
                        .filter(seed -> !converges(resolve, seed, true))
                        .limit(5))
                .as("seeds")
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"PREFER_SOURCE", "NEWEST"})
    void resolvingEachConflictByItselfIsNotEnough(Resolve resolve) {
        assertThat(IntStream.range(0, SEEDS).anyMatch(seed -> !converges(resolve, seed, false)))
                .isTrue();
    }

    private static boolean converges(Resolve resolve, int seed, boolean offering) {
        var random = new SplittableRandom(seed);
        var one = new Site(new ConflictRule(resolve, ""), true, offering);
        var two = new Site(
                new ConflictRule(resolve == Resolve.NEWEST ? resolve : Resolve.PREFER_TARGET, ""), false, offering);
        Site counting = random.nextBoolean() ? one : two;
        int values = random.nextInt(2, 4);
        int keys = random.nextInt(1, KEYS + 1);
        int writing = random.nextInt(5, 60);
        for (int step = random.nextInt(5, 300); step > 0; step--) {
            Site site = random.nextBoolean() ? one : two;
            if (random.nextInt(100) >= writing) {
                site.read(site == one ? two : one);
            } else if (random.nextInt(8) > 0) {
                site.write(random, keys, values);
            } else if (random.nextInt(3) > 0) {
                counting.count();
            } else {
                site.begin(COUNTER, random.nextBoolean());
            }
        }
        for (int step = 0; step < 20_000 && !(one.log.isEmpty() && two.log.isEmpty()); step++) {
            Site site = random.nextBoolean() ? one : two;
            site.read(site == one ? two : one);
        }
        return one.log.isEmpty() && two.log.isEmpty() && one.rows.equals(two.rows) && !one.wentBack && !two.wentBack;
    }

    /** A server, and the sink that writes to it. */
    private static final class Site {
        final Map<Integer, Row> rows = new TreeMap<>(Map.of(COUNTER, new Row(0, 0, 0, 0)));
        final Queue<Object> log = new ArrayDeque<>();
        boolean wentBack;

        private final ConflictRule rule;
        private final boolean atTie;
        private final boolean offering;
        private final OpenExchanges<Integer> open = new OpenExchanges<>(0);

        Site(ConflictRule rule, boolean atTie, boolean offering) {
            this.rule = rule;
            this.atTie = atTie;
            this.offering = offering;
        }

        void write(SplittableRandom random, int keys, int values) {
            int key = random.nextInt(keys);
            Row old = rows.get(key);
            var drawn = new Row(
                    random.nextInt(values), random.nextInt(values), random.nextInt(values), random.nextInt(values));
            int kind = random.nextInt(6);
            int newKey = old != null && kind == 1 ? random.nextInt(keys) : key;
            Row row = old == null
                    ? drawn
                    : switch (kind) {
                        case 0 -> null;
                        case 1 -> old;
                        case 2 -> new Row(old.x, old.y, drawn.unique, drawn.time);
                        case 3 -> new Row(old.x, drawn.y, old.unique, drawn.time);
                        default -> new Row(drawn.x, old.y, old.unique, random.nextBoolean() ? old.time : drawn.time);
                    };
            if (row == null || (inTheWay(key, newKey, row).isEmpty() && !(row.equals(old) && key == newKey))) {
                put(key, newKey, row);
                log.add(new Change(key, newKey, old, row));
            }
        }

        void count() {
            Row old = rows.getOrDefault(COUNTER, new Row(0, 0, 0, 0));
            var row = new Row(old.x + 1, 0, 0, 0);
            put(COUNTER, COUNTER, row);
            log.add(new Change(COUNTER, COUNTER, old, row));
        }

        void begin(int key, boolean copy) {
            if (offering) {
                log.add(Offer.first(List.of(Integer.toString(key)), open.begin(copy)));
            }
        }

        void read(Site source) {
            switch (source.log.poll()) {
                case Change change -> apply(change);
                case Offer offer -> answer(offer, source);
                case null, default -> {}
            }
        }

        private void apply(Change change) {
            open.onChange(change.key);
            open.onChange(change.newKey);
            Row found = rows.get(change.key);
            Row before = change.before;
            Row after = change.after;
            boolean clean;
            if (after == null) {
                clean = found != null && found.equals(before);
                if (clean || (found != null && before != null && rule.deleteWins(before.version(), found.version()))) {
                    put(change.key, change.key, null);
                }
            } else if (found == null) {
                clean = (before == null || rule.rowWinsOverDelete())
                        && place(change.newKey, change.newKey, after, after)
                        && before == null;
            } else if (before == null) {
                clean = false;
                if (rule.sourceWins(after.version(), found.version(), atTie)) {
                    place(change.key, change.key, after, after);
                }
            } else {
                boolean wins = rule.sourceWins(after.version(), found.version(), atTie);
                boolean sameTime = before.time == after.time || before.time == found.time;
                clean = change.key != change.newKey
                        ? found.equals(before)
                        : fits(before.x, after.x, found.x)
                                && fits(before.y, after.y, found.y)
                                && fits(before.unique, after.unique, found.unique)
                                && sameTime;
                var merged = new Row(
                        merge(before.x, after.x, found.x, wins),
                        merge(before.y, after.y, found.y, wins),
                        merge(before.unique, after.unique, found.unique, wins),
                        merge(before.time, after.time, found.time, after.time > found.time));
                clean &= place(change.key, change.newKey, merged, after);
            }
            if (!clean) {
                IntStream.of(change.key, change.newKey).distinct().forEach(key -> begin(key, false));
            }
        }

        /** Returns false if other rows were in the way. */
        private boolean place(int key, int newKey, Row row, Row inSource) {
            List<Integer> others = inTheWay(key, newKey, row);
            if (others.stream()
                    .allMatch(other ->
                            rule.sourceWins(inSource.version(), stateOf(other).version(), atTie))) {
                others.forEach(rows::remove);
                put(key, newKey, row);
            }
            others.forEach(other -> begin(other, false));
            return others.isEmpty();
        }

        private void answer(Offer offer, Site source) {
            int key = Integer.parseInt(offer.key().getFirst());
            if (open.ends(key, offer, stateOf(key))) {
                return;
            }
            if (offer.prevails(stateOf(key), rule, atTie)
                    && source.stateOf(key).digest().equals(offer.digest())) {
                Row row = source.rows.get(key);
                List<Integer> others = row == null ? List.of() : inTheWay(key, key, row);
                if (others.stream()
                        .allMatch(other -> offer.displaces(stateOf(other).version(), rule, atTie))) {
                    others.forEach(rows::remove);
                    put(key, key, row);
                }
                others.forEach(other -> begin(other, offer.exchange().copy()));
            }
            log.add(open.answer(key, offer, stateOf(key)));
        }

        private List<Integer> inTheWay(int key, int newKey, Row row) {
            return rows.entrySet().stream()
                    .filter(other -> other.getKey() != key)
                    .filter(other ->
                            other.getKey() == newKey || (row.unique != 0 && other.getValue().unique == row.unique))
                    .map(Map.Entry::getKey)
                    .toList();
        }

        private void put(int key, int newKey, @Nullable Row row) {
            Row old = rows.remove(key);
            wentBack |= key == COUNTER && (row == null || old == null || row.x < old.x);
            if (row != null) {
                rows.put(newKey, row);
            }
        }

        private State stateOf(int key) {
            Row row = rows.get(key);
            return row == null
                    ? State.NONE
                    : new State(row.x + " " + row.y + " " + row.unique + " " + row.time, row.version());
        }

        private static boolean fits(int before, int after, int found) {
            return before == after || before == found;
        }

        private static int merge(int before, int after, int found, boolean wins) {
            return before != after && (before == found || wins) ? after : found;
        }
    }
}
