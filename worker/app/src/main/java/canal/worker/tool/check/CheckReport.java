package canal.worker.tool.check;

import canal.worker.problem.Problem;
import canal.worker.sink.SinkReport;
import java.io.PrintWriter;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Prints findings as they are made, and counts them. */
public final class CheckReport implements SinkReport {
    private final PrintWriter out;
    /** What {@link #withoutRepeats} has printed for this destination, each line with its heading. */
    private final Set<String> said = new HashSet<>();

    private boolean leavesOutRepeats;
    private String qualifier = "";
    private String heading = "";
    private boolean owesHeading;
    private int warnings;
    private int failures;

    public CheckReport(PrintWriter out) {
        this.out = out;
    }

    public void heading(String text) {
        heading = text;
        owesHeading = leavesOutRepeats;
        if (!owesHeading) {
            out.println(text + qualifier);
        }
    }

    /** Adds to each heading from now on. */
    public void qualifyHeadings(String text) {
        qualifier = text;
    }

    /** For a step that is taken once for each sink, and mostly finds the same. */
    public <T> T withoutRepeats(Supplier<T> step) {
        leavesOutRepeats = true;
        try {
            return step.get();
        } finally {
            leavesOutRepeats = false;
            owesHeading = false;
        }
    }

    public void forgetRepeats() {
        said.clear();
    }

    @Override
    public void ok(String message) {
        print("ok", message);
    }

    @Override
    public void warn(String message) {
        warnings += print("WARN", message) ? 1 : 0;
    }

    /** The stream would stop, or miss changes. */
    public void fail(String message) {
        failures += print("FAIL", message) ? 1 : 0;
    }

    @Override
    public void fail(Problem problem) {
        fail(problem.reason().label() + ": " + problem.getMessage());
    }

    /** Returns the step's result. If the step fails, it reports the problem and returns nothing. */
    public <T> Optional<T> attempt(Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (Problem problem) {
            fail(problem);
            return Optional.empty();
        }
    }

    public int warnings() {
        return warnings;
    }

    public int failures() {
        return failures;
    }

    private boolean print(String level, String message) {
        if (leavesOutRepeats && !said.add(heading + "\n" + message)) {
            return false;
        }
        if (owesHeading) {
            out.println(heading + qualifier);
            owesHeading = false;
        }
        out.printf("  %-4s  %s%n", level, message.replaceAll("\\p{Cc}", " "));
        return true;
    }
}
