package canal.worker.state.etcd;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import canal.api.SecretKeyRef;
import canal.api.StateSpec;
import canal.worker.state.Election;
import canal.worker.state.file.FileStore;
import canal.worker.state.lease.LeaseElection;
import canal.worker.state.lease.LeaseHolder;
import canal.worker.state.lease.LeaseRules;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An election on etcd for workers that run with no cluster. */
public final class StandaloneEtcd {
    private StandaloneEtcd() {}

    /**
     * @param state a spec that names etcd
     * @param stateDir records that the state is in etcd; each worker may have its own
     * @param host where other workers reach this one
     */
    public static Election open(
            @Nullable String namespace,
            String name,
            StateSpec state,
            Function<SecretKeyRef, String> secrets,
            Path stateDir,
            String host,
            ThreadFactory threads) {
        var rules = new LeaseRules(Duration.ofSeconds(state.leaseSeconds()));
        String path = requireNonNullElse(namespace, "default") + "/" + name;
        var backend = new EtcdBackend(requireNonNull(state.etcd()), secrets, path, new FileStore(stateDir), rules);
        var self = new LeaseHolder(
                "pid-" + ProcessHandle.current().pid(), host, UUID.randomUUID().toString(), System.currentTimeMillis());
        return new LeaseElection(backend, rules, self, threads);
    }
}
