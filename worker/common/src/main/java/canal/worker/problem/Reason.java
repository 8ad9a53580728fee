package canal.worker.problem;

/** Why a stream is blocked or at risk. The label is the reason of a status condition, so it never changes. */
public enum Reason {
    INVALID_SPEC("InvalidSpec"),
    SECRET_MISSING("SecretMissing"),
    SUSPENDED("Suspended"),

    SOURCE_UNREACHABLE("SourceUnreachable"),
    LOGIN_REFUSED("LoginRefused"),
    TOKEN_UNAVAILABLE("TokenUnavailable"),
    HOST_BLOCKED("HostBlocked"),
    GRANT_MISSING("GrantMissing"),
    TLS_FAILED("TlsFailed"),
    SOURCE_ERROR("SourceError"),
    BINLOG_DISABLED("BinlogDisabled"),
    BINLOG_FILTERED("BinlogFiltered"),
    BINLOG_PURGED("BinlogPurged"),
    SOURCE_CHANGED("SourceChanged"),
    TRANSACTIONS_MISSING("TransactionsMissing"),
    START_NOT_FOUND("StartNotFound"),

    BINLOG_DAMAGED("BinlogDamaged"),
    BINLOG_INCIDENT("BinlogIncident"),
    EVENT_UNSUPPORTED("EventUnsupported"),
    EVENT_TOO_LARGE("EventTooLarge"),

    OUT_OF_MEMORY("OutOfMemory"),
    SCHEMA_UNKNOWN("SchemaUnknown"),
    SCHEMA_MISMATCH("SchemaMismatch"),
    ROW_FILTER_FAILED("RowFilterFailed"),
    OUTBOX_ROW_REFUSED("OutboxRowRefused"),

    STATE_UNREACHABLE("StateUnreachable"),
    STATE_MISSING("StateMissing"),
    STATE_DAMAGED("StateDamaged"),
    STATE_STORE_CHANGED("StateStoreChanged"),
    STATE_TOO_LARGE("StateTooLarge"),
    LEADERSHIP_LOST("LeadershipLost"),

    SINK_UNREACHABLE("SinkUnreachable"),
    SINK_FAILED("SinkFailed"),
    TOPIC_MISSING("TopicMissing"),
    MESSAGE_TOO_LARGE("MessageTooLarge"),
    VALUE_DOES_NOT_FIT("ValueDoesNotFit"),
    SCHEMA_REFUSED("SchemaRefused"),
    CHANGE_NOT_APPLIED("ChangeNotApplied"),
    SHARD_KEYS_COLLIDE("ShardKeysCollide"),
    SHARDS_DIVERGED("ShardsDiverged"),
    TOO_MANY_DEAD_LETTERS("TooManyDeadLetters"),
    CANNOT_CONVERGE("CannotConverge"),
    TARGET_BEHIND("TargetBehind"),
    INDEX_REBUILDING("IndexRebuilding"),
    CONSUMER_STALLED("ConsumerStalled"),

    FILTER_MATCHES_NOTHING("FilterMatchesNothing"),
    NO_CONSUMER("NoConsumer"),
    PURGE_APPROACHING("PurgeApproaching"),
    ROWS_NOT_LOGGED("RowsNotLogged"),
    CASCADES_NOT_LOGGED("CascadesNotLogged"),
    HASHED_COLUMN_MISSING("HashedColumnMissing"),
    ROW_SKIPPED("RowSkipped"),
    DEAD_LETTERS("DeadLetters"),
    OUTBOX_UPDATED("OutboxUpdated"),
    TABLE_NOT_COPIED("TableNotCopied"),
    SNAPSHOT_STALLED("SnapshotStalled"),
    SEMI_SYNC_OFF("SemiSyncOff"),
    VALUE_CHANGED("ValueChanged"),
    NAME_CHANGED("NameChanged"),
    SHADOW_WRITTEN("ShadowWritten"),
    TARGET_INCOMPLETE("TargetIncomplete"),

    INTERNAL_ERROR("InternalError");

    private final String label;

    Reason(String label) {
        this.label = label;
    }

    /** Whether one event in the binlog causes the fault, so that reading that event again will fail again. */
    public boolean isAboutAnEvent() {
        return switch (this) {
            case BINLOG_DAMAGED,
                    BINLOG_INCIDENT,
                    EVENT_UNSUPPORTED,
                    EVENT_TOO_LARGE,
                    SCHEMA_UNKNOWN,
                    SCHEMA_MISMATCH,
                    ROW_FILTER_FAILED,
                    OUTBOX_ROW_REFUSED,
                    ROWS_NOT_LOGGED,
                    CASCADES_NOT_LOGGED,
                    VALUE_DOES_NOT_FIT,
                    MESSAGE_TOO_LARGE -> true;
            default -> false;
        };
    }

    public String label() {
        return label;
    }
}
