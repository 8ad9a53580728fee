package canal.e2e.chaos;

import static java.util.stream.Collectors.joining;

import canal.testbed.MysqlServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/**
 * Commits numbered changes: rows, several to a transaction, and now and then a DDL statement that renames their column
 * to its own number. After a lost connection it asks the server how far it got.
 */
final class Writer implements AutoCloseable {
    static final String TABLE = "chaos.ledger";

    private static final Duration PACE = Duration.ofMillis(40);

    private final MysqlServer mysql;
    private final Random random;
    private final CompletableFuture<?> running;
    private volatile boolean open = true;
    private volatile long committed;
    private long column;

    Writer(MysqlServer mysql, long seed) {
        this.mysql = mysql;
        this.random = new Random(seed);
        this.running = CompletableFuture.runAsync(this::run, Thread.ofPlatform().daemon()::start);
    }

    static void createTable(MysqlServer mysql) {
        mysql.execute(
                "DROP DATABASE IF EXISTS chaos",
                "CREATE DATABASE chaos",
                "CREATE TABLE " + TABLE + " (number BIGINT PRIMARY KEY, c0 VARCHAR(20))");
    }

    long committed() {
        return committed;
    }

    /** Stops, and gives the number of the last change that the server has. */
    long finish() throws SQLException {
        close();
        try (Connection connection = mysql.connect();
                Statement sql = connection.createStatement()) {
            findPlace(sql);
        }
        return committed;
    }

    private void run() {
        while (open) {
            try (Connection connection = mysql.connect();
                    Statement sql = connection.createStatement()) {
                findPlace(sql);
                while (open) {
                    commitNext(sql);
                    LockSupport.parkNanos(PACE.toNanos());
                }
            } catch (SQLException _) {
                LockSupport.parkNanos(PACE.toNanos());
            }
        }
    }

    private void findPlace(Statement sql) throws SQLException {
        try (ResultSet last = sql.executeQuery("SELECT * FROM " + TABLE + " ORDER BY number DESC LIMIT 1")) {
            column = Long.parseLong(last.getMetaData().getColumnName(2).substring(1));
            committed = Math.max(column, last.next() ? last.getLong(1) : 0);
        }
    }

    private void commitNext(Statement sql) throws SQLException {
        long next = committed + 1;
        if (random.nextInt(100) == 0) {
            sql.execute("ALTER TABLE %s RENAME COLUMN c%d TO c%d".formatted(TABLE, column, next));
            column = next;
            committed = next;
            return;
        }
        // The long ones take several batches, so that faults also strike within a transaction.
        int statements = random.nextInt(50) == 0 ? 60 : random.nextInt(1, 4);
        sql.execute("BEGIN");
        for (int i = 0; i < statements; i++) {
            long end = next + random.nextInt(1, 4);
            sql.execute(LongStream.range(next, end)
                    .mapToObj(number -> "(%d, 'c%d')".formatted(number, column))
                    .collect(joining(", ", "INSERT INTO " + TABLE + " VALUES ", "")));
            next = end;
        }
        sql.execute("COMMIT");
        committed = next - 1;
    }

    @Override
    public void close() {
        open = false;
        running.join();
    }
}
