package canal.e2e.cluster;

import canal.e2e.Manifest;
import canal.e2e.demo.Shop;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One cluster, chart and MySQL 8.4 for all tests of a run. Each test gets a namespace, which is deleted after it. */
public final class SharedCluster implements BeforeEachCallback, AfterEachCallback {
    private static final AtomicInteger NAMESPACES = new AtomicInteger();

    private final List<Destination> applied = new ArrayList<>();
    private Parts parts;
    private Kubectl kubectl;

    @Override
    public void beforeEach(ExtensionContext context) {
        parts = context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(Parts.class, _ -> Parts.start(), Parts.class);
        kubectl =
                parts.cluster().kubectl("test-" + NAMESPACES.incrementAndGet()).createNamespace();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        try {
            if (context.getExecutionException().isPresent()) {
                applied.forEach(destination -> System.err.println(destination.describe()));
                System.err.println(chart().log());
            }
        } finally {
            kubectl.run("delete", "destinations", "--all");
            kubectl.run("delete", "namespace", kubectl.namespace(), "--wait=false");
        }
    }

    public Cluster cluster() {
        return parts.cluster();
    }

    public Chart chart() {
        return parts.chart();
    }

    public MysqlServer mysql() {
        return parts.mysql();
    }

    public Kubectl kubectl() {
        return kubectl;
    }

    /** The host at which pods reach {@link #mysql}. */
    public String mysqlHost() {
        return cluster().hostOf(mysql().port());
    }

    public Manifest example() {
        return Shop.example(mysqlHost(), mysql().port());
    }

    public Destination apply(Manifest manifest) {
        Destination destination = Destination.apply(cluster(), kubectl, manifest);
        applied.removeIf(earlier -> earlier.names().equals(destination.names()));
        applied.add(destination);
        return destination;
    }

    private record Parts(Cluster cluster, MysqlServer mysql, Chart chart) implements AutoCloseable {
        static Parts start() {
            Cluster cluster = Cluster.start();
            MysqlOptions options = MysqlOptions.of(Flavor.MYSQL_8_4).withBindAddress(cluster.bindAddress());
            return new Parts(cluster, MysqlServer.start(options), Chart.install(cluster));
        }

        @Override
        public void close() {
            mysql.close();
            cluster.close();
        }
    }
}
