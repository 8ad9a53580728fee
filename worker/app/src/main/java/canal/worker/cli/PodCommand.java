package canal.worker.cli;

import canal.api.Names;
import canal.worker.config.LaneFactory;
import canal.worker.config.Resources;
import canal.worker.config.SinkFactory;
import canal.worker.engine.Lane;
import canal.worker.engine.Warmup;
import canal.worker.engine.Worker;
import canal.worker.manifest.Manifest;
import canal.worker.manifest.Secrets;
import canal.worker.monitoring.HealthServer;
import canal.worker.pod.PodElection;
import canal.worker.state.Election;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "pod", description = "Runs as one of the pods that the operator makes.")
@SuppressWarnings("NullAway.Init") // picocli fills in the required options.
final class PodCommand implements Callable<Integer> {
    /**
     * How long a pod that has handed over goes on relaying. The Service still leads to it for a second or more, and a
     * client that dials a pod that is gone gets no refusal: it waits for minutes.
     */
    private static final Duration RELAY_TIME = Duration.ofSeconds(5);

    private static final Duration LONGEST_WARMUP = Duration.ofSeconds(5);

    @Option(
            names = {"-f", "--file"},
            required = true,
            paramLabel = "FILE",
            description = "The CanalDestination.")
    Path file;

    @Option(
            names = "--secrets-dir",
            required = true,
            paramLabel = "DIR",
            description = "Where its Secrets are mounted.")
    Path secretsDir;

    @Mixin
    Logging.Options logging;

    @Override
    public Integer call() {
        Manifest manifest = Manifest.read(file).withSecrets(Secrets.mountedAt(secretsDir));
        logging.applyTo(manifest.name());
        Resources resources = Resources.wholeProcess();
        try (var shutdown = new ShutdownHandler();
                Election election = PodElection.open(
                        manifest.name(),
                        manifest.spec(),
                        manifest.secrets()::value,
                        System.getenv(),
                        resources.threads());
                var sinks = new LaneFactory(
                        manifest,
                        resources,
                        one -> SinkFactory.inPod(
                                one, resources, () -> otherLeadersHost(election), shutdown::because))) {
            for (Lane lane : sinks.lanes()) {
                Warmup.hold(
                        lane.destination(),
                        lane.sink(),
                        LONGEST_WARMUP.dividedBy(sinks.lanes().size()));
            }
            var worker = new Worker(sinks.lanes(), election);
            // Every pod that could lead is ready. If only the leader were, rollouts and evictions would deadlock.
            try (var _ = new HealthServer(
                    new InetSocketAddress(Names.HTTP_PORT), manifest.name(), worker::health, _ -> true)) {
                shutdown.run(worker);
                if (worker.hasLed() && manifest.spec().tcpSink().isPresent()) {
                    Thread.sleep(RELAY_TIME);
                }
            }
        } catch (InterruptedException _) {
            // The worker was told to stop before it joined the election.
        }
        return 0;
    }

    private static Optional<String> otherLeadersHost(Election election) {
        return election.leader()
                .filter(leader -> !Objects.equals(leader.name(), System.getenv(Names.POD_NAME_ENV)))
                .map(Election.Member::host);
    }
}
