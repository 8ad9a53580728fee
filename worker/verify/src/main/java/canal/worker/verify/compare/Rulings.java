package canal.worker.verify.compare;

import canal.worker.verify.row.Key;
import canal.worker.verify.source.Pace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs rounds on some keys until each has a verdict, or has changed too often for one. */
final class Rulings {
    private static final int MIN_ROUNDS = 10;
    private static final Duration PAUSE = Duration.ofMillis(20);
    private static final int MAX_PAUSES = 50;

    /** @param signature see {@link Evidence#signature} */
    record Wrong(Key key, Difference difference, String signature) {}

    private record Streak(String signature, int rounds, long sinceNanos) {}

    final List<Wrong> wrong = new ArrayList<>();
    final List<Difference> behind = new ArrayList<>();
    final Set<Key> restless;

    private final TablePair pair;
    private final Map<Key, Streak> streaks = new HashMap<>();

    Rulings(TablePair pair, Collection<Key> keys) {
        this.pair = pair;
        restless = new LinkedHashSet<>(keys);
        long began = System.nanoTime();
        Duration limit = pair.settings.patience();
        for (int number = 0; !restless.isEmpty() && (number < MIN_ROUNDS || hasNotLasted(limit, began)); number++) {
            Pace.sleep(PAUSE.multipliedBy(Math.min(number, MAX_PAUSES)));
            var round = new Round(pair, restless, false);
            round.settle().forEach((key, evidence) -> judge(key, evidence, round));
            limit = pair.settings.patience().plus(round.hold().multipliedBy(2));
        }
        if (!wrong.isEmpty()) {
            pair.returnPath.onHeld();
        }
    }

    private void judge(Key key, Evidence evidence, Round round) {
        Streak before = streaks.remove(key);
        switch (round.verdictOf(evidence)) {
            case EQUAL -> restless.remove(key);
            case UNSURE -> {}
            case BEHIND -> {
                restless.remove(key);
                behind.add(evidence.lag(pair.shape));
            }
            case DIFFERENT -> {
                String signature = evidence.signature();
                Streak streak = before != null && before.signature().equals(signature)
                        ? new Streak(signature, before.rounds() + 1, before.sinceNanos())
                        : new Streak(signature, 1, System.nanoTime());
                if (streak.rounds() < round.confirmations() || hasNotLasted(round.hold(), streak.sinceNanos())) {
                    streaks.put(key, streak);
                } else {
                    restless.remove(key);
                    wrong.add(new Wrong(key, evidence.difference(pair.shape), signature));
                }
            }
        }
    }

    private static boolean hasNotLasted(Duration time, long sinceNanos) {
        return System.nanoTime() - sinceNanos < time.toNanos();
    }
}
