package canal.worker.problem;

import org.jspecify.annotations.Nullable;

/** A fault that a user can act on. The message is shown as it is: it names cause and remedy, and holds no secret. */
public final class Problem extends RuntimeException {
    private final Reason reason;
    private final String message;

    public Problem(Reason reason, String message) {
        this(reason, message, null);
    }

    public Problem(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
        this.message = message;
    }

    public Reason reason() {
        return reason;
    }

    /** The same problem, with its place in the log. */
    public Problem at(String place) {
        return new Problem(reason, "At " + place + ": " + message, getCause());
    }

    /** Anything that is not a problem already is a fault of ours. */
    public static Problem of(Throwable failure) {
        if (failure instanceof Problem problem) {
            return problem;
        }
        return new Problem(
                Reason.INTERNAL_ERROR,
                "The worker failed with %s. Nothing was lost. Please report this, with the worker's log."
                        .formatted(failure.getClass().getSimpleName()),
                failure);
    }

    @Override
    public String getMessage() {
        return message;
    }
}
