package canal.worker.cli;

import canal.api.StateSpec;
import canal.worker.config.LaneFactory;
import canal.worker.config.Resources;
import canal.worker.config.SinkFactory;
import canal.worker.engine.Worker;
import canal.worker.engine.WorkerHealth;
import canal.worker.manifest.Manifest;
import canal.worker.monitoring.HealthServer;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.state.Election;
import canal.worker.state.etcd.StandaloneEtcd;
import canal.worker.state.file.FileElection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        header = "Runs a destination with no cluster.",
        description =
                "It tries again after any fault of a source or sink. A second process on the same state folder stands by.",
        exitCodeList = {
            "0:Stopped by a signal, with its checkpoint stored",
            "1:Could not go on, as when standard output was closed",
            "2:The command line or the manifest is wrong"
        },
        footer = "%nExample:%n  canal-worker run -f orders.yaml --state-dir state --http-port 8080")
@SuppressWarnings("NullAway.Init") // picocli fills in the required options.
final class RunCommand implements Runnable {
    @Mixin
    ManifestOptions manifests;

    @Option(
            names = "--state-dir",
            required = true,
            paramLabel = "DIR",
            description = "Where the checkpoint is kept. Give each destination its own.")
    Path stateDir;

    @Option(
            names = "--http-port",
            paramLabel = "N",
            converter = OptionConverters.Port.class,
            description = "Serve /healthz, /readyz, /status and /metrics on this port.")
    @Nullable
    Integer httpPort;

    @Option(
            names = "--bind",
            paramLabel = "ADDRESS",
            defaultValue = "127.0.0.1",
            description = "The address to listen on. Default: ${DEFAULT-VALUE}.")
    InetAddress bind;

    @Mixin
    Logging.Options logging;

    @Override
    public void run() {
        Manifest manifest = manifests.one();
        logging.applyTo(manifest.name());
        if (manifest.spec().suspend()) {
            staySuspended(manifest.name());
            return;
        }
        Resources resources = Resources.wholeProcess();
        try (var shutdown = new ShutdownHandler();
                Election election = election(manifest, resources.threads());
                var sinks = new LaneFactory(
                        manifest,
                        resources,
                        one -> SinkFactory.standalone(one, resources, bind, stateDir, shutdown::because))) {
            var worker = new Worker(sinks.lanes(), election);
            try (var _ = serve(manifest.name(), worker::health)) {
                shutdown.run(worker);
            }
        }
    }

    /** The process does not exit, or its supervisor would restart it again and again. */
    private void staySuspended(String name) {
        var why = new Problem(
                Reason.SUSPENDED,
                "spec.suspend is true. Set it to false and start the worker again to go on from the checkpoint.");
        LoggerFactory.getLogger(RunCommand.class).info("{}: {}", why.reason().label(), why.getMessage());
        try (var _ = new ShutdownHandler();
                var _ = serve(name, () -> WorkerHealth.idle(0, Optional.of(why)))) {
            new CountDownLatch(1).await();
        } catch (InterruptedException _) {
            // Told to stop.
        }
    }

    private @Nullable HealthServer serve(String name, Supplier<WorkerHealth> health) {
        return httpPort == null
                ? null
                : new HealthServer(new InetSocketAddress(bind, httpPort), name, health, RunCommand::wantsClients);
    }

    /**
     * A worker that waits for its first client counts as ready, or a load balancer would never send it one. Nor must
     * another sink's trouble keep clients away.
     */
    private static boolean wantsClients(WorkerHealth whole) {
        WorkerHealth health = whole.sinks().stream()
                .filter(sink -> sink.kind().equals("tcp"))
                .map(WorkerHealth.SinkHealth::health)
                .findFirst()
                .orElse(whole);
        return health.streaming()
                || health.problem()
                        .filter(problem -> problem.reason() == Reason.CONSUMER_STALLED)
                        .isPresent();
    }

    private Election election(Manifest manifest, ThreadFactory threads) {
        StateSpec state = manifest.spec().state();
        return state.etcd() == null
                ? new FileElection(stateDir)
                : StandaloneEtcd.open(
                        manifest.namespace(),
                        manifest.name(),
                        state,
                        manifest.secrets()::value,
                        stateDir,
                        bind.getHostAddress(),
                        threads);
    }
}
