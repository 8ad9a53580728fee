package canal.e2e.chaos;

import java.util.Set;

/** A fault that strikes a worker strikes the leader. */
enum Fault {
    EVICTION,
    FORCED_DELETION,
    KILL,
    FREEZE,
    STORE_PARTITION,
    BRIEF_STORE_PARTITION,
    MYSQL_PARTITION,
    LEASE_DELETION,
    CONSUMER_RESTART,
    API_SERVER_RESTART,
    ETCD_RESTART,
    MYSQL_RESTART,
    OPERATOR_RESTART;

    boolean needsStandby() {
        return Set.of(EVICTION, FORCED_DELETION, KILL, FREEZE, STORE_PARTITION).contains(this);
    }
}
