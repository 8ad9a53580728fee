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

    @Override
    public String getMessage() {
        return message;
    }
}
