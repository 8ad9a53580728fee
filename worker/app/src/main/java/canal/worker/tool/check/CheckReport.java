package canal.worker.tool.check;

import canal.worker.problem.Problem;
import canal.worker.sink.SinkReport;
import java.io.PrintWriter;
import java.util.Optional;
import java.util.function.Supplier;

/** Prints findings as they are made, and counts them. */
public final class CheckReport implements SinkReport {
    private final PrintWriter out;
    private int warnings;
    private int failures;

    public CheckReport(PrintWriter out) {
        this.out = out;
    }

    public void heading(String text) {
        out.println(text);
    }

    @Override
    public void ok(String message) {
        print("ok", message);
    }

    @Override
    public void warn(String message) {
        warnings++;
        print("WARN", message);
    }

    /** The stream would stop, or miss changes. */
    public void fail(String message) {
        failures++;
        print("FAIL", message);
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

    private void print(String level, String message) {
        out.printf("  %-4s  %s%n", level, message.replaceAll("\\p{Cc}", " "));
    }
}
