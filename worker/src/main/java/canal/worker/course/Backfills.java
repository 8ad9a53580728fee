package canal.worker.course;

import canal.worker.binlog.CopyProgress.Tally;
import canal.worker.checkpoint.Checkpoint;
import canal.worker.delivery.Frontier;
import canal.worker.snapshot.CopySettings;
import canal.worker.snapshot.Copying;
import canal.worker.snapshot.Request;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The checkpoint records that a backfill was accepted, and each source's cursor how far it has come. */
public final class Backfills {
    private Backfills() {}

    /**
     * What a source is to copy, in the order of acceptance. A cursor forgets the requests that have left the spec, but
     * never its last, so one that comes back is known to be over by its place in that order.
     */
    public static CopySettings dueAt(Course course, int source, CopySettings asked) {
        List<String> accepted =
                course.outcomes().stream().map(Checkpoint.Outcome::operation).toList();
        List<String> finished = course.progress().start().cursor(source).copy().finished().stream()
                .map(Tally::request)
                .toList();
        int last = finished.stream().mapToInt(accepted::indexOf).max().orElse(-1);
        return asked.only(asked.requests().stream()
                .filter(request -> request.name().equals(Request.INITIAL)
                        || finished.contains(request.name())
                        || accepted.indexOf(request.name()) > last)
                .sorted(Comparator.comparingInt(request -> accepted.indexOf(request.name())))
                .toList());
    }

    /** The outcome as it is now: a backfill is done once no source has any of it left. */
    public static Checkpoint.Outcome current(Checkpoint.Outcome stored, List<Copying> sources, Frontier confirmed) {
        if (stored.result() != Checkpoint.Result.RUNNING) {
            return stored;
        }
        var tallies = new ArrayList<Tally>();
        for (int source = 0; source < sources.size(); source++) {
            Optional<Tally> tally = confirmed.cursor(source).copy().finished().stream()
                    .filter(each -> each.request().equals(stored.operation()))
                    .findFirst();
            if (tally.isEmpty() && sources.get(source).isAskedFor(stored.operation())) {
                return stored;
            }
            tally.ifPresent(tallies::add);
        }
        String message = tallies.isEmpty()
                ? "It had ended before it came back into the spec."
                : "Copied %s of %s."
                        .formatted(
                                counted(tallies.stream().mapToLong(Tally::rows).sum(), "row"),
                                counted(
                                        tallies.stream()
                                                .mapToLong(Tally::tables)
                                                .sum(),
                                        "table"));
        return new Checkpoint.Outcome(stored.operation(), Checkpoint.Result.DONE, message);
    }

    private static String counted(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
