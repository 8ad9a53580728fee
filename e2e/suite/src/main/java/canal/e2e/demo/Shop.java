package canal.e2e.demo;

import canal.e2e.Manifest;
import canal.testbed.MysqlServer;
import canal.testbed.Tools;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** The database that the example manifest captures. While it is open it commits orders, numbered from 1. */
public final class Shop implements AutoCloseable {
    public static final String ORDERS = "shop.orders";

    private static final List<String> ITEMS = List.of("tea", "noodles", "dumplings", "plums", "rice");

    private final AtomicLong committed = new AtomicLong();
    private final CompletableFuture<?> writer;
    private volatile boolean open = true;

    /** Starts a new, empty shop. */
    public Shop(MysqlServer server, Duration pause) {
        server.execute(
                "DROP DATABASE IF EXISTS shop",
                "CREATE DATABASE shop",
                "CREATE TABLE shop.orders (id BIGINT PRIMARY KEY, item VARCHAR(40), price DECIMAL(8, 2))");
        writer = CompletableFuture.runAsync(
                () -> write(server, pause), Thread.ofPlatform().daemon()::start);
    }

    /** The example manifest, with this server as its source. */
    public static Manifest example(String host, int port) {
        return Manifest.read(Tools.repository().resolve("docs/examples/orders.yaml"))
                .with("sources/0/host", host)
                .with("sources/0/port", port)
                .withSecret("mysql", Map.of("password", MysqlServer.CAPTURE_PASSWORD));
    }

    /** The number of the last order so far. */
    public long committed() {
        return committed.get();
    }

    /** Stops taking orders, and gives the number of the last. */
    public long stop() {
        close();
        return committed.get();
    }

    @Override
    public void close() {
        open = false;
        writer.join();
    }

    private void write(MysqlServer server, Duration pause) {
        try (Connection connection = server.connect();
                PreparedStatement insert =
                        connection.prepareStatement("INSERT INTO shop.orders (id, item, price) VALUES (?, ?, ? / 4)")) {
            for (long id = 1; open; id++) {
                insert.setLong(1, id);
                insert.setString(2, ITEMS.get((int) (id % ITEMS.size())));
                insert.setLong(3, 10 + id % 37);
                insert.executeUpdate();
                committed.set(id);
                LockSupport.parkNanos(pause.toNanos());
            }
        } catch (SQLException e) {
            throw new IllegalStateException("The shop could not write", e);
        }
    }
}
