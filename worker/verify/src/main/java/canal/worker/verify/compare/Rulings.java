package canal.worker.verify.compare;

import canal.worker.verify.row.Key;
import canal.worker.verify.source.Pace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Runs rounds on some keys until each has a verdict, or has changed too often for one. */
final class Rulings {
    private static final int MIN_ROUNDS = 10;
    private static final Duration PAUSE = Duration.ofMillis(20);
    private static final int MAX_PAUSES = 50;

    /** @param signature see {@link Evidence#signature} */
    record Wrong(Key key, Difference difference, String signature) {}

    private record Streak(String signature, int rounds) {}

    final List<Wrong> wrong = new ArrayList<>();
    final Set<Key> behind = new HashSet<>();
    final Set<Key> restless;

    Rulings(TablePair pair, Collection<Key> keys) {
        restless = new LinkedHashSet<>(keys);
        var streaks = new HashMap<Key, Streak>();
        long deadline = System.nanoTime() + pair.settings.patience().toNanos();
        for (int number = 0;
                !restless.isEmpty() && (number < MIN_ROUNDS || System.nanoTime() - deadline < 0);
                number++) {
            Pace.sleep(PAUSE.multipliedBy(Math.min(number, MAX_PAUSES)));
            var round = new Round(pair, restless, false);
            round.settle().forEach((key, evidence) -> {
                Streak before = streaks.remove(key);
                switch (round.verdictOf(evidence)) {
                    case EQUAL -> restless.remove(key);
                    case UNSURE -> {}
                    case BEHIND -> {
                        restless.remove(key);
                        behind.add(key);
                    }
                    case DIFFERENT -> {
                        String signature = evidence.signature();
                        int rounds = before != null && before.signature().equals(signature) ? before.rounds() + 1 : 1;
                        if (rounds < round.confirmations()) {
                            streaks.put(key, new Streak(signature, rounds));
                        } else {
                            restless.remove(key);
                            wrong.add(new Wrong(key, evidence.difference(pair.shape), signature));
                        }
                    }
                }
            });
        }
    }
}
