package canal.worker.pod;

import canal.api.DestinationSpec;
import canal.api.Names;
import canal.api.SecretKeyRef;
import canal.api.StateSpec;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.state.Election;
import canal.worker.state.StateCell;
import canal.worker.state.Term;
import canal.worker.state.etcd.EtcdBackend;
import canal.worker.state.kubernetes.ConfigMapStore;
import canal.worker.state.kubernetes.KubernetesApi;
import canal.worker.state.kubernetes.KubernetesBackend;
import canal.worker.state.lease.LeaseElection;
import canal.worker.state.lease.LeaseHolder;
import canal.worker.state.lease.LeaseRules;
import io.fabric8.kubernetes.client.Config;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;

/** The election of a worker that the operator started. */
public final class PodElection implements Election {
    private final KubernetesApi api;
    private final LeaseElection election;
    private final LeaderLabel label;
    private final LeaderExitWatch exits;

    PodElection(
            Config cluster,
            String namespace,
            Names names,
            StateSpec state,
            Function<SecretKeyRef, String> secrets,
            LeaseHolder self,
            ThreadFactory threads) {
        var rules = new LeaseRules(Duration.ofSeconds(state.leaseSeconds()));
        api = new KubernetesApi(cluster, rules.requestTimeout());
        StateSpec.Etcd etcd = state.etcd();
        LeaseElection.Backend backend = etcd == null
                ? new KubernetesBackend(api, namespace, names)
                : new EtcdBackend(
                        etcd,
                        secrets,
                        namespace + "/" + names.destination(),
                        new ConfigMapStore(api, namespace, names),
                        rules);
        election = new LeaseElection(backend, rules, self, threads);
        var pods = new PodApi(api, namespace);
        label = new LeaderLabel(pods, names, self, election::holder);
        exits = new LeaderExitWatch(pods, self, election::holder, election::provenDead);
        election.onNewHolder(() -> {
            exits.follow();
            label.review();
        });
        exits.follow();
    }

    /** Sends no request that it waits for, so a store that is down shows in {@link #awaitTerm}. */
    public static Election open(
            String destination,
            DestinationSpec spec,
            Function<SecretKeyRef, String> secrets,
            Map<String, String> env,
            ThreadFactory threads) {
        var self = new LeaseHolder(
                required(env, Names.POD_NAME_ENV),
                required(env, Names.POD_IP_ENV),
                required(env, Names.POD_UID_ENV),
                System.currentTimeMillis());
        String namespace = required(env, Names.POD_NAMESPACE_ENV);
        return new PodElection(
                Config.autoConfigure(null), namespace, new Names(destination), spec.state(), secrets, self, threads);
    }

    private static String required(Map<String, String> env, String name) {
        String value = env.get(name);
        if (value == null || value.isBlank()) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    name + " is not set. This command is for the operator's pods; elsewhere use `canal-worker run`.");
        }
        return value;
    }

    @Override
    public Term awaitTerm() throws InterruptedException {
        Term term = election.awaitTerm();
        label.take(term);
        return term;
    }

    @Override
    public Optional<Member> leader() {
        return election.leader();
    }

    @Override
    public StateCell handover() {
        return election.handover();
    }

    @Override
    public void close() {
        try (api;
                election) {
            label.close();
            exits.close();
        }
    }
}
