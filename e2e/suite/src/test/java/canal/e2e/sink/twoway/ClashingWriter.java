package canal.e2e.sink.twoway;

import canal.testbed.MysqlServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BooleanSupplier;

/**
 * One site's application. It changes the same few rows as the other site's, with so few values that they often come back.
 * It also writes what only it may write, and watches that no such row goes back.
 */
final class ClashingWriter implements AutoCloseable {
    static final String[] TABLES = {
        "CREATE TABLE items (id INT PRIMARY KEY, x INT, y VARCHAR(9), code VARCHAR(9) UNIQUE, changed DATETIME NOT NULL DEFAULT NOW() ON UPDATE NOW())",
        "CREATE TABLE parts (id INT PRIMARY KEY, item INT, changed DATETIME NOT NULL DEFAULT NOW(), FOREIGN KEY (item) REFERENCES items (id) ON DELETE CASCADE)",
        // Each site counts in a row of its own, and in a column of its own of row 0.
        "CREATE TABLE counters (id INT PRIMARY KEY, n1 INT, n2 INT, changed DATETIME NOT NULL DEFAULT NOW() ON UPDATE NOW())",
        "INSERT INTO counters VALUES (0, 0, 0, '2020-01-01'), (1, 0, 0, '2020-01-01'), (2, 0, 0, '2020-01-01')",
        // Its rows are only ever updated, and seldom, so nothing but a before-image shows a clash and nothing heals it
        // by chance.
        "CREATE TABLE prices (id INT PRIMARY KEY, price INT, changed DATETIME NOT NULL DEFAULT '2020-01-01' ON UPDATE NOW())",
        "INSERT INTO prices (id) WITH RECURSIVE n (id) AS (SELECT 0 UNION ALL SELECT id + 1 FROM n WHERE id < 500) SELECT id FROM n",
        "CREATE TABLE journal (site INT, n INT)"
    };

    private static final int KEYS = 24;

    /** It waits when so many of its commits are on their way, so that a slow machine only makes the run longer. */
    private static final int MAX_AHEAD = 25;

    /** A duplicate, a deadlock, a lock's timeout, and a foreign key in either direction. */
    private static final Set<Integer> REFUSALS = Set.of(1062, 1213, 1205, 1451, 1452);

    private static final List<String> CODES =
            List.of("NULL", "NULL", "'a'", "'A'", "'b'", "'c'", "'d'", "'e'", "'f'", "'g'");

    private final int site;
    private final SplittableRandom random;
    private final CompletableFuture<Void> done;
    private final Map<Integer, Integer> seen = new HashMap<>();
    private final AtomicIntegerArray arrived;
    private volatile boolean stopping;
    private int commits;

    /**
     * @param site 1 or 2
     * @param arrived shared by both: for each site, how many of its commits the other has seen
     * @param ready it begins to write once this holds
     */
    ClashingWriter(MysqlServer server, int site, long seed, AtomicIntegerArray arrived, BooleanSupplier ready) {
        this.arrived = arrived;
        this.site = site;
        this.random = new SplittableRandom(seed);
        this.done = CompletableFuture.runAsync(() -> run(server, ready), Thread::startVirtualThread);
    }

    /** Ask once it is closed. */
    int commits() {
        return commits;
    }

    /** Throws what has gone wrong meanwhile. */
    @Override
    public void close() {
        if (!stopping) {
            stopping = true;
            done.join();
        }
    }

    private void run(MysqlServer server, BooleanSupplier ready) {
        try (Connection connection = server.connect();
                Statement sql = connection.createStatement()) {
            sql.execute("USE shop; SET innodb_lock_wait_timeout = 1");
            // No worker is up yet, so these two cross however short the run.
            sql.execute("UPDATE prices SET price = " + site + " WHERE id = 0");
            while (!stopping && !ready.getAsBoolean()) {
                Thread.sleep(200);
            }
            while (!stopping) {
                if (commits - arrived.get(site) < MAX_AHEAD) {
                    write(sql);
                }
                watch(sql);
                Thread.sleep(random.nextInt(200));
            }
        } catch (SQLException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private void write(Statement sql) throws SQLException {
        try {
            sql.execute("BEGIN");
            for (int i = random.nextInt(1, 4); i > 0; i--) {
                sql.execute(change());
            }
            sql.execute("UPDATE counters SET n%d = n%1$d + 1 WHERE id IN (0, %1$d)".formatted(site));
            sql.execute(
                    "UPDATE prices SET price = %d WHERE id = %d".formatted(random.nextInt(1000), 1 + commits % 500));
            sql.execute("INSERT INTO journal VALUES (%d, %d)".formatted(site, commits));
            sql.execute("COMMIT");
            commits++;
        } catch (SQLException e) {
            if (!REFUSALS.contains(e.getErrorCode())) {
                throw e;
            }
            sql.execute("ROLLBACK");
        }
    }

    private String change() {
        int id = random.nextInt(KEYS);
        int other = random.nextInt(KEYS);
        int value = random.nextInt(3);
        String code = CODES.get(random.nextInt(CODES.size()));
        return switch (random.nextInt(12)) {
            case 0, 1 ->
                "INSERT IGNORE INTO items (id, x, y, code) VALUES (%d, %d, 'y', %s)".formatted(id, value, code);
            case 2 -> "DELETE FROM items WHERE id = " + id;
            case 3 -> "UPDATE IGNORE items SET code = %s WHERE id = %d".formatted(code, id);
            case 4 -> "UPDATE IGNORE items SET id = %d WHERE id = %d".formatted(other, id);
            case 5 ->
                "UPDATE items SET y = '%s' WHERE id = %d"
                        .formatted(List.of("y", "Y", "y ").get(value), id);
            case 6 ->
                "UPDATE items SET x = %d, changed = changed WHERE id BETWEEN %d AND %2$d + 3".formatted(value, id);
            case 7 -> "REPLACE INTO items (id, x, code) VALUES (%d, %d, %s)".formatted(id, value, code);
            case 8 -> "INSERT IGNORE INTO parts (id, item) VALUES (%d, %d)".formatted(other, id);
            case 9 -> "UPDATE IGNORE parts SET item = %d, changed = NOW() WHERE id = %d".formatted(id, other);
            default -> "UPDATE items SET x = %d WHERE id = %d".formatted(value, id);
        };
    }

    private void watch(Statement sql) throws SQLException {
        try (ResultSet rows = sql.executeQuery("SELECT id, n1 + n2 FROM counters WHERE id > 0")) {
            while (rows.next()) {
                int id = rows.getInt(1);
                int now = rows.getInt(2);
                if (now < seen.getOrDefault(id, 0) || (id == site && now != commits)) {
                    throw new AssertionError("At site %d, the counter of site %d went from %d to %d"
                            .formatted(site, id, seen.get(id), now));
                }
                seen.put(id, now);
                if (id != site) {
                    arrived.set(id, now);
                }
            }
        }
    }
}
