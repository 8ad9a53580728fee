package canal.operator;

import static java.util.Objects.requireNonNull;

import canal.api.WorkerReport.Notice;

/** Keeps the operator from carrying out a spec. Pods that already run are left as they are. */
final class Obstacle extends Exception {
    private static final long serialVersionUID = 1L;

    private final String reason;

    Obstacle(String reason, String message) {
        super(message, null, false, false);
        this.reason = reason;
    }

    Notice notice() {
        return new Notice(reason, requireNonNull(getMessage()));
    }
}
