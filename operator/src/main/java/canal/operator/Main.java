package canal.operator;

import canal.api.Names;
import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfigurationBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

public final class Main {
    private static final Logger LOG = LoggerFactory.getLogger(Main.class);
    private static final Duration SHUTDOWN_GRACE = Duration.ofSeconds(5);

    private Main() {}

    public static void main(String[] args) throws IOException {
        Settings settings;
        try {
            settings = Settings.from(System.getenv());
        } catch (IllegalArgumentException e) {
            LOG.error("{}", e.getMessage());
            System.exit(2);
            return;
        }
        Operator operator = operator(new KubernetesClientBuilder().build(), settings);
        operator.installShutdownHook(SHUTDOWN_GRACE);
        operator.start();
        serveHealth(operator);
        LOG.info("Watching {}", settings.namespaces().isEmpty() ? "all namespaces" : settings.namespaces());
    }

    static Operator operator(KubernetesClient client, Settings settings) {
        var operator = new Operator(service -> {
            service.withKubernetesClient(client).withConcurrentReconciliationThreads(8);
            if (settings.lease() != null) {
                service.withLeaderElectionConfiguration(LeaderElectionConfigurationBuilder.aLeaderElectionConfiguration(
                                settings.lease().name())
                        .withLeaseNamespace(settings.lease().namespace())
                        .build());
            }
        });
        operator.register(new DestinationReconciler(settings.workerImage(), InstantSource.system()), controller -> {
            if (!settings.namespaces().isEmpty()) {
                controller.settingNamespaces(settings.namespaces());
            }
        });
        return operator;
    }

    private static void serveHealth(Operator operator) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(Names.HTTP_PORT), 0);
        server.createContext(Names.HEALTH_PATH, exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(operator.getRuntimeInfo().allEventSourcesAreHealthy() ? 200 : 503, -1);
            }
        });
        server.start();
    }
}
