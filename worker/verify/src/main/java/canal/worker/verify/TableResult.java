package canal.worker.verify;

import canal.worker.verify.compare.Tally;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Locale;

/**
 * What became of one table of the target, or of one shard's part of it. It holds no value of a row.
 *
 * @param name in the source, and in the target if that is another
 * @param place orders the tables, so that a comparison can go on after one
 * @param rows of the source that were read
 * @param summary in sentences
 */
public record TableResult(
        String name, String place, Verdict verdict, long rows, long differing, long repaired, String summary) {

    public enum Verdict {
        EQUAL,
        /** It differed, and is equal now. */
        REPAIRED,
        DIFFERENT,
        /** No difference is left of those that were found, but not all rows could be compared. */
        NOT_COMPARED;

        public boolean isEqual() {
            return this == EQUAL || this == REPAIRED;
        }
    }

    /** @param obstacle what has ended the comparison early, or empty */
    static TableResult of(TablePlan plan, Tally tally, String obstacle, Duration patience) {
        var sentences = new ArrayList<String>();
        if (tally.differing() > 0) {
            sentences.add((tally.isCutShort() ? "At least " : "") + counted(tally.differing(), "row") + " of "
                    + "%,d".formatted(tally.rows())
                    + (tally.repaired() > 0 ? " differed." : tally.differing() == 1 ? " differs." : " differ."));
        }
        boolean wrong = tally.repaired() < tally.differing();
        if (tally.isRefilled()) {
            sentences.add("The whole table was written again.");
        } else if (tally.repaired() > 0) {
            sentences.add(wrong ? "%,d of them repaired.".formatted(tally.repaired()) : "All repaired.");
        }
        if (wrong && !tally.notRepaired().isEmpty()) {
            sentences.add("Not repaired, because " + tally.notRepaired() + ".");
        }
        if (tally.behind() > 0) {
            sentences.add(
                    "Changes to %s have not arrived, and the stream's bookmark has not moved for %d s. Start the worker, or see why it has stopped."
                            .formatted(counted(tally.behind(), "row"), patience.toSeconds()));
        }
        if (tally.restless() > 0) {
            sentences.add(counted(tally.restless(), "row") + " changed too often to be compared. Try again.");
        }
        if (!obstacle.isEmpty()) {
            sentences.add(obstacle);
        }
        boolean whole = obstacle.isEmpty()
                && tally.behind() + tally.restless() == 0
                && (!tally.isCutShort() || tally.isRefilled());
        Verdict verdict = wrong
                ? Verdict.DIFFERENT
                : !whole ? Verdict.NOT_COMPARED : tally.repaired() > 0 ? Verdict.REPAIRED : Verdict.EQUAL;
        return new TableResult(
                plan.name(),
                plan.place(),
                verdict,
                tally.rows(),
                tally.differing(),
                tally.repaired(),
                verdict == Verdict.EQUAL ? counted(tally.rows(), "row") + "." : String.join(" ", sentences));
    }

    static TableResult different(TablePlan plan, long rows, String finding) {
        return new TableResult(plan.name(), plan.place(), Verdict.DIFFERENT, 0, rows, 0, finding);
    }

    public static String counted(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }
}
