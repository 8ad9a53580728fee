package canal.e2e.demo;

import static java.util.Objects.requireNonNull;

import canal.e2e.Received;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.e2e.cluster.Chart;
import canal.e2e.cluster.Cluster;
import canal.e2e.cluster.Destination;
import canal.e2e.cluster.Kubectl;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

public final class Demo {
    private static final Duration PACE = Duration.ofMillis(500);
    private static final int ORDERS_PER_SCENE = 8;

    private Demo() {}

    public static void main(String[] args) {
        if (Cluster.canStart()) {
            inCluster();
        } else {
            step(
                    "No cluster can start here: that needs a Docker engine, or root on Linux. Running the same manifest with none");
            alone();
        }
        step("Cleaned up");
    }

    private static void inCluster() {
        step("Starting a Kubernetes cluster and MySQL 8.4");
        try (Cluster cluster = Cluster.start();
                var mysql =
                        MysqlServer.start(MysqlOptions.of(Flavor.MYSQL_8_4).withBindAddress(cluster.bindAddress()))) {
            step("helm install canal-operator charts/canal-operator");
            Chart.install(cluster);
            Kubectl kubectl = cluster.kubectl("shop").createNamespace();
            step("kubectl apply -f docs/examples/orders.yaml");
            var orders = Destination.apply(cluster, kubectl, Shop.example(cluster.hostOf(mysql.port()), mysql.port()));
            step("kubectl wait --for=condition=Ready destination/orders");
            show(orders.awaitReady());
            String leader = requireNonNull(orders.awaitSettled().leader());
            showDestinations(kubectl);
            try (StockClient client = orders.client()) {
                stream(mysql, client, () -> {
                    step("Evicting the leader, " + leader + ", while orders keep coming");
                    kubectl.evict(leader);
                });
            }
            orders.awaitStatus(
                    "the new leader", status -> Destination.isSettled(status) && !leader.equals(status.leader()));
            showDestinations(kubectl);
        }
    }

    private static void alone() {
        step("Starting MySQL 8.4, and: canal-worker run -f docs/examples/orders.yaml --state-dir DIR");
        try (var mysql = MysqlServer.start(Flavor.MYSQL_8_4);
                var worker = Worker.streaming(
                        Shop.example(mysql.host(), mysql.port()).with("sink/tcp/port", Ports.free()));
                StockClient client = generatedLogin(worker)) {
            stream(mysql, client, () -> {
                step("Killing the worker with kill -9 and starting it again, while orders keep coming");
                worker.kill();
                worker.restart();
            });
        }
    }

    private static StockClient generatedLogin(Worker worker) {
        Path credentials = worker.stateFolder().resolve("credentials");
        try {
            return StockClient.persistent(
                            List.of(worker.address()),
                            worker.manifest().name(),
                            Files.readString(credentials.resolve("username")),
                            Files.readString(credentials.resolve("password")))
                    .subscribe("");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void stream(MysqlServer mysql, StockClient client, Runnable fault) {
        step("Reading with Canal's own Java client");
        var ledger = new Ledger(Demo::show);
        try (var shop = new Shop(mysql, PACE)) {
            ledger.readTo(ORDERS_PER_SCENE, client);
            mysql.execute(
                    "UPDATE shop.orders SET price = price * 2 WHERE id = 1",
                    "DELETE FROM shop.orders WHERE id = 2",
                    "ALTER TABLE shop.orders ADD paid BOOLEAN NOT NULL DEFAULT TRUE");
            ledger.readTo(ledger.last() + ORDERS_PER_SCENE / 2, client);
            fault.run();
            ledger.readTo(ledger.last() + 2 * ORDERS_PER_SCENE, client);
            ledger.readTo(shop.stop(), client);
        }
        step("All %d orders arrived, in order. %d came twice".formatted(ledger.last(), ledger.repeats()));
    }

    private static void showDestinations(Kubectl kubectl) {
        step("kubectl get destinations");
        show(kubectl.run("get", "destinations"));
    }

    private static void show(Received entry) {
        if (entry.change().getIsDdl()) {
            show("DDL     " + entry.change().getSql());
        }
        for (Received.Row row : entry.rows()) {
            String values = Stream.of(row.before(), row.after())
                    .filter(image -> !image.isEmpty())
                    .map(Map::toString)
                    .collect(Collectors.joining(" -> "));
            show("%-7s %s %s".formatted(row.type(), row.table(), values));
        }
    }

    private static void show(String text) {
        System.out.print(text.indent(4));
    }

    private static void step(String text) {
        System.out.println("==> " + text);
    }
}
