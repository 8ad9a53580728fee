package canal.e2e.verify;

import canal.testbed.MysqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;

/** Runs statements on a thread of its own until it is closed. */
final class Writer implements AutoCloseable {
    private final AtomicBoolean going = new AtomicBoolean(true);
    private final CompletableFuture<Void> done;

    /** @param statements for each turn, from 1 */
    Writer(MysqlServer server, String schema, Duration pause, IntFunction<List<String>> statements) {
        done = CompletableFuture.runAsync(
                () -> write(server, schema, pause, statements),
                Thread.ofPlatform().daemon()::start);
    }

    private void write(MysqlServer server, String schema, Duration pause, IntFunction<List<String>> statements) {
        try (Connection connection = server.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("USE " + schema);
            for (int turn = 1; going.get(); turn++) {
                for (String sql : statements.apply(turn)) {
                    statement.execute(sql);
                }
                LockSupport.parkNanos(pause.toNanos());
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        going.set(false);
        done.join();
    }
}
