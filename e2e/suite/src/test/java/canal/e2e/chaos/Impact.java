package canal.e2e.chaos;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import canal.e2e.chaos.History.Batch;
import canal.e2e.chaos.History.Change;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;

/**
 * What one fault cost one consumer.
 *
 * @param pause the longest time in which it got no change that was new to it
 * @param takeover from the blow to the first write of a new term, or zero if there was none
 * @param repeated how many changes it got again
 * @param terms how many new terms began
 */
record Impact(Fault fault, Store store, Duration pause, Duration takeover, long repeated, long terms) {
    /** @param since when the fault struck, by {@link System#nanoTime} */
    static Impact of(Fault fault, Store store, History history, long since) {
        long highest = 0;
        long lastNews = since;
        long pause = 0;
        long repeated = 0;
        for (Batch batch : history.batches()) {
            boolean counts = batch.processedAt() > since;
            for (Change change : batch.changes()) {
                if (change.number() <= highest) {
                    repeated += counts ? 1 : 0;
                } else if (counts) {
                    pause = Math.max(pause, batch.processedAt() - lastNews);
                    lastNews = batch.processedAt();
                }
                highest = Math.max(highest, change.number());
            }
        }
        long epochBefore = history.writes().stream()
                .filter(write -> write.seenAt() <= since)
                .toList()
                .getLast()
                .epoch();
        long takeover = history.writes().stream()
                .filter(write -> write.epoch() > epochBefore)
                .findFirst()
                .map(write -> write.seenAt() - since)
                .orElse(0L);
        return new Impact(
                fault,
                store,
                Duration.ofNanos(pause),
                Duration.ofNanos(takeover),
                repeated,
                history.writes().getLast().epoch() - epochBefore);
    }

    /** A Markdown table with one row for each kind of fault and store. */
    static String table(List<Impact> impacts) {
        return impacts.stream().collect(groupingBy(Impact::heading, TreeMap::new, toList())).values().stream()
                .map(Impact::row)
                .collect(joining("\n", """
                        | Fault | Store | Times | New terms | Longest takeover | Median pause | Longest pause | Most changes repeated |
                        |---|---|--:|--:|--:|--:|--:|--:|
                        """, "\n"));
    }

    private static String row(List<Impact> alike) {
        List<Duration> pauses = alike.stream().map(Impact::pause).sorted().toList();
        return "| %s | %d | %d | %s | %s | %s | %d |"
                .formatted(
                        alike.getFirst().heading(),
                        alike.size(),
                        alike.stream().mapToLong(Impact::terms).sum(),
                        seconds(Collections.max(alike, comparing(Impact::takeover))
                                .takeover()),
                        seconds(pauses.get(pauses.size() / 2)),
                        seconds(pauses.getLast()),
                        alike.stream().mapToLong(Impact::repeated).max().orElseThrow());
    }

    private String heading() {
        return fault.name().toLowerCase(Locale.ROOT) + " | " + store.label();
    }

    String line() {
        return "%s | takeover %s | pause %s | %d repeated | %d new terms"
                .formatted(heading(), seconds(takeover), seconds(pause), repeated, terms);
    }

    private static String seconds(Duration length) {
        return String.format(Locale.ROOT, "%.2f s", length.toMillis() / 1000.0);
    }
}
