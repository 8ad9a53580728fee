package canal.e2e.cases;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
@Tag("long")
class TenThousandTablesTest {
    private static final int TABLES = 10_000;
    private static final int COLUMNS = 20;

    @Test
    void theyFitInASmallHeapAndOneAlterWritesLittle() throws IOException {
        try (MysqlServer server = MysqlServer.start(Flavor.MARIADB_10_11)) {
            server.execute("CREATE DATABASE many");
            server.execute(IntStream.range(0, TABLES)
                    .mapToObj(TenThousandTablesTest::create)
                    .toArray(String[]::new));
            try (var consumer =
                    new Consumer(Worker.start(Manifest.of("many", server).withTcp(Ports.free()), "-Xmx64m"))) {
                consumer.stop();
                long whole = bytesWrittenSince(Instant.EPOCH, consumer.worker());
                Instant beforeAlter = Instant.now();
                server.execute(
                        "ALTER TABLE many.t9999 ADD late INT FIRST", "INSERT INTO many.t9999 (late, id) VALUES (7, 1)");
                consumer.resume();
                consumer.catchUp(server);
                consumer.stop();
                long added = bytesWrittenSince(beforeAlter, consumer.worker());

                System.out.printf("%d tables take %d bytes of state, and one ALTER %d more%n", TABLES, whole, added);
                assertThat(consumer.changes())
                        .singleElement()
                        .extracting(change -> change.get("late"))
                        .isEqualTo("7");
                assertThat(added).isPositive().isLessThan(whole / 100);
            }
        }
    }

    /** No two tables share a column's name, which is the worst case for memory. */
    private static String create(int table) {
        return IntStream.range(1, COLUMNS)
                .mapToObj(column -> "column_%d_%d VARCHAR(%d)".formatted(table, column, 10 + column))
                .collect(joining(", ", "CREATE TABLE many.t" + table + " (id INT PRIMARY KEY, ", ") ENGINE = MEMORY"));
    }

    private static long bytesWrittenSince(Instant time, Worker worker) throws IOException {
        long bytes = 0;
        try (Stream<Path> paths = Files.walk(worker.stateFolder())) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                bytes += Files.getLastModifiedTime(file).compareTo(FileTime.from(time)) >= 0 ? Files.size(file) : 0;
            }
        }
        return bytes;
    }
}
