package canal.e2e.chaos;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** What a run does. The same values give the same faults, in the same order and after the same delays. */
record Schedule(long seed, Sink sink, List<Store> stores, List<Fault> kinds, int faults, Duration lease) {
    /** @param delay moves the fault about within the cycles of renewals and checkpoints */
    record Step(int number, Fault fault, Duration delay) {}

    /** Deals from shuffled decks, so that every kind comes equally often. */
    List<Step> steps() {
        var random = new Random(seed);
        var deck = new ArrayList<Fault>();
        var steps = new ArrayList<Step>();
        while (steps.size() < faults) {
            if (deck.isEmpty()) {
                deck.addAll(kinds);
                Collections.shuffle(deck, random);
            }
            steps.add(new Step(steps.size() + 1, deck.removeLast(), Duration.ofMillis(random.nextInt(1000))));
        }
        return steps;
    }
}
