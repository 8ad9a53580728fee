package canal.bench;

import canal.e2e.Manifest;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** {@code canal-worker verify} against {@code CHECKSUM TABLE}, on two idle servers that have the same table in memory. */
final class VerifyBench {
    private static final MysqlOptions OPTIONS = MysqlOptions.of(Flavor.MYSQL_8_4)
            .withFlags("--innodb-buffer-pool-size=1280M", "--innodb-redo-log-capacity=256M");
    private static final int ROWS = 4_000_000;
    private static final int ROWS_IN_A_STATEMENT = 100_000;
    private static final String AT_ONCE = "CHECKSUM TABLE, on both servers at once";
    private static final String IN_TURN = "CHECKSUM TABLE, on one and then the other";
    private static final String VERIFY = "canal-worker verify";

    private final MysqlServer source;
    private final MysqlServer target;
    private final Scratch scratch;
    private final long rows;

    private VerifyBench(MysqlServer source, MysqlServer target, Scratch scratch, long rows) {
        this.source = source;
        this.target = target;
        this.scratch = scratch;
        this.rows = rows;
    }

    /** As with {@link Backlog#kept}, the data stays for later runs. */
    static String measure(double size, int rounds) throws IOException, SQLException, InterruptedException {
        long rows = (long) (ROWS * size);
        Path folder = Tools.folder().resolve("backlogs").resolve("verify-" + rows);
        try (var scratch = new Scratch("verify")) {
            if (!Files.exists(folder.resolve("complete"))) {
                write(folder, rows, scratch);
            }
            try (var source = MysqlServer.startIn(OPTIONS, folder.resolve("source"));
                    var target = MysqlServer.startIn(OPTIONS, folder.resolve("copy"))) {
                return new VerifyBench(source, target, scratch, rows).contest(rounds);
            }
        }
    }

    private String contest(int rounds) throws IOException, SQLException, InterruptedException {
        // Not counted: it reads the tables into memory.
        var _ = checksums(true);
        var contest = new Contest()
                .with(AT_ONCE, () -> checksums(true))
                .with(IN_TURN, () -> checksums(false))
                .with(VERIFY, this::verify);
        String table = contest.table(rounds);
        double rate = contest.median(VERIFY, Contest.Run::rowsPerSecond);
        return String.format(
                Locale.ROOT,
                "%d rows%n%n%s%nverify takes %.2f times as long as both checksums at once, and %.2f times as long as one after the other.%n",
                rows,
                table,
                contest.median(AT_ONCE, Contest.Run::rowsPerSecond) / rate,
                contest.median(IN_TURN, Contest.Run::rowsPerSecond) / rate);
    }

    private Contest.Run checksums(boolean atOnce) {
        long began = System.nanoTime();
        var ofSource = CompletableFuture.supplyAsync(
                () -> source.rows("CHECKSUM TABLE shop.t"), atOnce ? Thread::startVirtualThread : Runnable::run);
        if (!target.rows("CHECKSUM TABLE shop.t").equals(ofSource.join())) {
            throw new IllegalStateException("The two tables differ");
        }
        return Contest.Run.since(began, rows);
    }

    /** Timed from the launch to the exit. */
    private Contest.Run verify() {
        Map<String, Object> sink = Map.of(
                "host", target.host(),
                "port", target.port(),
                "username", MysqlServer.ADMIN_USER,
                "passwordSecretRef", Map.of("name", "target", "key", "password"));
        Manifest manifest = Manifest.of("bench", source)
                .including("shop\\.t")
                .with("sink", Map.of("mysql", sink))
                .withSecret("target", Map.of("password", MysqlServer.ADMIN_PASSWORD));
        List<String> command = List.of(
                "env",
                "JAVA_OPTS=-XX:MaxRAM=256m -Xmx128m " + System.getProperty("bench.javaOptions", ""),
                Tools.repository().resolve("dist/bin/canal-worker").toString(),
                "verify",
                "-f",
                scratch.write("manifest.yaml", manifest.yaml()).toString());
        long launched = System.nanoTime();
        String output = scratch.run(command);
        Contest.Run run = Contest.Run.since(launched, rows);
        if (!output.contains(String.format(Locale.ROOT, "Equal: 1 table, %,d rows.", rows))) {
            throw new IllegalStateException("verify has not compared every row: " + output);
        }
        return run;
    }

    private static void write(Path folder, long rows, Scratch scratch) throws IOException {
        scratch.run(List.of("rm", "-rf", folder.toString()));
        try (var server =
                MysqlServer.startIn(OPTIONS, Files.createDirectories(folder).resolve("source"))) {
            server.execute(
                    "CREATE DATABASE shop",
                    "CREATE TABLE shop.t (id int PRIMARY KEY, k int NOT NULL, c char(120) NOT NULL, pad char(60) NOT NULL)");
            for (long first = 1; first <= rows; first += ROWS_IN_A_STATEMENT) {
                server.execute("SET sql_log_bin = 0, cte_max_recursion_depth = " + ROWS_IN_A_STATEMENT, """
                        INSERT INTO shop.t WITH RECURSIVE n (i) AS (SELECT %d UNION ALL SELECT i + 1 FROM n WHERE i < %d)
                        SELECT i, CRC32(i) >> 1, LEFT(SHA2(i, 512), 119), LEFT(SHA2(-i, 256), 59) FROM n""".formatted(
                                first, Math.min(rows, first + ROWS_IN_A_STATEMENT - 1)));
            }
            server.stop();
        }
        scratch.run(List.of(
                "cp",
                "-R",
                folder.resolve("source").toString(),
                folder.resolve("copy").toString()));
        Files.delete(folder.resolve("copy/auto.cnf"));
        Files.createFile(folder.resolve("complete"));
    }
}
