package canal.operator.problem;

import canal.api.WorkerReport.Notice;

/** The reasons that the operator gives, beside those that it quotes from workers. A label never changes. */
public enum OperatorReason {
    STREAMING("Streaming"),
    HEALTHY("Healthy"),
    UP_TO_DATE("UpToDate"),
    UPDATING_PODS("UpdatingPods"),
    NO_PODS("NoPods"),
    NO_LEADER("NoLeader"),
    CONNECTING("Connecting"),
    SUSPENDING("Suspending"),
    SUSPENDED("Suspended"),
    SCALED_TO_ZERO("ScaledToZero"),
    LEADER_NOT_REPORTING("LeaderNotReporting"),
    PURGE_APPROACHING("PurgeApproaching"),

    INVALID_SPEC("InvalidSpec"),
    SECRET_MISSING("SecretMissing"),
    SECRET_KEY_MISSING("SecretKeyMissing"),
    API_REQUEST_FAILED("ApiRequestFailed"),
    NAME_TAKEN("NameTaken"),
    SERVICE_ACCOUNT_REFUSED("ServiceAccountRefused"),
    AWAITING_DELETION("AwaitingDeletion"),
    STATE_MISSING("StateMissing"),
    STATE_STORE_CHANGED("StateStoreChanged"),

    POD_REFUSED("PodRefused"),
    POD_UNSCHEDULABLE("PodUnschedulable"),
    IMAGE_PULL_FAILED("ImagePullFailed"),
    OUT_OF_MEMORY("OutOfMemory"),
    WORKER_CRASHED("WorkerCrashed");

    private final String label;

    OperatorReason(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }

    public Notice withMessage(String message) {
        return new Notice(label, message);
    }
}
