package canal.operator;

import static java.util.Objects.requireNonNull;

import canal.api.WorkerReport.Notice;
import canal.operator.problem.OperatorReason;

/** A fault that keeps the operator from carrying out a spec. Pods that already run are left as they are. */
final class ReconcileException extends Exception {
    private static final long serialVersionUID = 1L;

    private final OperatorReason reason;

    ReconcileException(OperatorReason reason, String message) {
        super(message, null, false, false);
        this.reason = reason;
    }

    Notice notice() {
        return reason.withMessage(requireNonNull(getMessage()));
    }
}
