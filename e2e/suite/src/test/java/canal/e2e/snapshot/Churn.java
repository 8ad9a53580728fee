package canal.e2e.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.MysqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Two connections that run random statements until they are closed. The server may refuse some, as in a deadlock. */
public final class Churn implements AutoCloseable {
    private final AtomicBoolean closed = new AtomicBoolean();
    private final AtomicInteger accepted = new AtomicInteger();
    private final List<CompletableFuture<Void>> writers;

    public Churn(MysqlServer server, String settings, Function<RandomGenerator, String> statements) {
        writers = IntStream.range(0, 2)
                .mapToObj(seed -> CompletableFuture.runAsync(
                        () -> write(server, settings, statements, new Random(seed)),
                        Thread.ofPlatform().daemon()::start))
                .toList();
    }

    @Override
    public void close() {
        closed.set(true);
        writers.forEach(CompletableFuture::join);
        assertThat(accepted).as("statements that ran beside the copy").hasValueGreaterThan(20);
    }

    private void write(
            MysqlServer server, String settings, Function<RandomGenerator, String> statements, RandomGenerator random) {
        try (Connection connection = server.connect();
                java.sql.Statement statement = connection.createStatement()) {
            statement.execute(settings);
            while (!closed.get()) {
                try {
                    statement.execute(statements.apply(random));
                    accepted.incrementAndGet();
                } catch (SQLException _) {
                    statement.execute("ROLLBACK");
                }
                statement.execute("DO SLEEP(0.01)");
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
