package canal.worker.snapshot;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.SnapshotProgress.Table;
import canal.worker.binlog.SnapshotProgress.TableProgress;
import canal.worker.binlog.Timeline;
import canal.worker.bytes.ByteWriter;
import canal.worker.mysql.Endpoint;
import canal.worker.mysql.TlsSettings;
import canal.worker.row.RowReader;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.source.BinlogSource;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("server")
class TableScanTest {
    /** Gives chunks of one row, so that every key is once the place to go on from. */
    private static final SnapshotSettings ROW_BY_ROW =
            new SnapshotSettings(List.of(), OptionalInt.of(1), 4, 1 << 20, 1 << 20, Optional::of);

    /** Key columns, and then their values. */
    private static final String KEYS = """
            k BIGINT PRIMARY KEY | (-9223372036854775808), (-1), (0), (9223372036854775806), (9223372036854775807)
            k BIGINT UNSIGNED PRIMARY KEY | (0), (9223372036854775808), (18446744073709551614), (18446744073709551615)
            k DECIMAL(40,20) PRIMARY KEY | (-1.5), (0), (1.00000000000000000001), (1.00000000000000000002)
            k FLOAT PRIMARY KEY | (-1e-30), (0.1), (0.10000001), (3e38)
            k DOUBLE PRIMARY KEY | (-1e-300), (0.1), (0.10000000000000002), (1e300)
            k BIT(64) PRIMARY KEY | (0), (1), (x'8000000000000000'), (x'ffffffffffffffff')
            k YEAR PRIMARY KEY | (0), (1901), (2000), (2155)
            k DATE PRIMARY KEY | ('0000-00-00'), ('2020-00-05'), ('2020-02-31'), ('2020-03-01'), ('9999-12-31')
            k TIME(3) PRIMARY KEY | ('-838:00:00'), ('-00:00:00.001'), ('00:00:00'), ('9:00:00'), ('100:00:00')
            k DATETIME(6) PRIMARY KEY | (0), ('2020-01-01 00:00:00.000001'), ('2020-01-01 00:00:00.000002')
            k TIMESTAMP(1) NOT NULL DEFAULT 0 PRIMARY KEY | (0), ('1970-01-01 00:00:01'), ('2021-10-31 01:30:00.5'), ('2038-01-01')
            k ENUM('z', 'a', '1', 'm') PRIMARY KEY | (0), (1), (2), (3), (4)
            k SET('z', 'a', 'm') PRIMARY KEY | (0), (1), (2), (5), (7)
            k VARCHAR(9) COLLATE utf8mb4_unicode_ci PRIMARY KEY | (''), ('a'), ('B'), ('c'), ('É'), ('f''s'), ('g\\\\'), ('中'), ('😀')
            k CHAR(9) CHARACTER SET latin1 COLLATE latin1_german2_ci PRIMARY KEY | ('a\\t'), ('a '), ('Ä'), ('af'), ('ß'), ('z')
            k VARCHAR(9) CHARACTER SET utf8 PRIMARY KEY | ('a'), ('B'), ('中')
            k VARCHAR(9) CHARACTER SET gbk PRIMARY KEY | ('a'), ('中'), ('啊'), ('乗')
            k CHAR(9) CHARACTER SET utf16 PRIMARY KEY | (''), ('a'), ('B'), ('😀')
            k BINARY(3) PRIMARY KEY | (''), (x'0001'), (x'01'), (x'2720'), (x'ffffff')
            k VARBINARY(3) PRIMARY KEY | (''), (x'00'), (x'0000'), (x'20'), (x'ff')
            k TEXT, PRIMARY KEY (k(3)) | ('abcz'), ('abda'), ('B'), ('c')
            k INT, j VARCHAR(3), i ENUM('y', 'x'), PRIMARY KEY (j, i, k) | (1, 'a', 1), (2, 'a', 1), (1, 'a', 2), (0, 'B', 1), (9, 'B', 2)
            k INT, j INT, PRIMARY KEY (k DESC, j) | (1, 1), (1, 2), (2, 1), (2, 2), (3, 0)
            j INT UNIQUE, k INT NOT NULL UNIQUE | (NULL, 3), (NULL, 1), (5, 2)
            """;

    private static final String MARIADB_KEYS = """
            k UUID PRIMARY KEY | ('00000001-0000-1000-8000-000000000002'), ('00000002-0000-1000-8000-000000000001'), ('ffffffff-0000-4000-8000-000000000000')
            k UUID PRIMARY KEY | ('ffffffff-0000-4000-8000-000000000001'), ('00000001-0000-4000-8000-ffffffffffff'), ('80000000-0000-7000-8000-000000000000')
            k CHAR(3) COLLATE utf8mb4_general_nopad_ci PRIMARY KEY | (''), ('\\t'), ('a'), ('a\\t'), ('b')
            k INET6 PRIMARY KEY | ('::'), ('::ffff:9.0.0.1'), ('::ffff:10.0.0.1'), ('fe80::1')
            """;

    static List<Flavor> flavors() {
        return "full".equals(System.getProperty("canal.matrix"))
                ? List.of(Flavor.values())
                : List.of(Flavor.MYSQL_5_7, Flavor.MYSQL_8_4, Flavor.MARIADB_10_11);
    }

    @ParameterizedTest
    @MethodSource("flavors")
    void aScanThatResumesAfterEveryRowFindsEachRowOnceWhateverItsKey(Flavor flavor) {
        MysqlServer server = MysqlServer.shared(flavor);
        server.execute("CREATE DATABASE scan");
        try (SnapshotSession session = open(server)) {
            int number = 0;
            for (String line :
                    (KEYS + (flavor.isMariaDb() ? MARIADB_KEYS : "")).lines().toList()) {
                List<String> parts = List.of(line.split(" \\| ", 2));
                var table = new Table("scan", "t`" + number++);
                String quoted = "scan." + DdlRewriter.quoted(table.name());
                server.execute(
                        "SET sql_mode = ALLOW_INVALID_DATES",
                        "CREATE TABLE %s (%s)".formatted(quoted, parts.getFirst()),
                        "INSERT INTO %s VALUES %s".formatted(quoted, parts.getLast()));

                List<List<String>> keys = keysOf(table, session);

                assertThat(keys)
                        .as(line)
                        .doesNotHaveDuplicates()
                        .hasSize(Integer.parseInt(server.value("SELECT COUNT(*) FROM " + quoted)));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("flavors")
    void chunksOfRandomKeysOfEveryTypeHoldEachRowOnce(Flavor flavor) {
        long seed = Long.getLong("canal.seed", 1);
        MysqlServer server = MysqlServer.shared(flavor);
        var keys = new RandomKeys(new Random(seed), flavor);
        var threeAtATime = new SnapshotSettings(List.of(), OptionalInt.of(30), 4, 1 << 20, 1 << 20, Optional::of);
        server.execute("CREATE DATABASE random_keys");
        var faults = new ArrayList<String>();
        try (SnapshotSession session = open(server)) {
            for (int number = 0; number < Integer.getInteger("canal.tables", 2 * keys.kinds()); number++) {
                var table = new Table("random_keys", "t" + number);
                List<String> script = keys.table(table.toString(), number);
                server.execute(script.toArray(String[]::new));

                var copied = new ArrayList<String>();
                TableScan scan = scanFrom(TableProgress.startOf(table), threeAtATime);
                for (int chunks = 0; chunks < 100; chunks++) {
                    FetchFindings.Chunk chunk = next(session, scan);
                    chunk.parts().forEach(part -> addFirstColumn(part, copied));
                    if (chunk.last()) {
                        break;
                    }
                    if (chunks == 2 && chunk.rows() > 0) {
                        List<String> lastKey = chunk.parts().getLast().lastKey();
                        scan = scanFrom(
                                new TableProgress(
                                        table,
                                        0,
                                        chunk.key().names(),
                                        chunk.key().order(),
                                        lastKey),
                                threeAtATime);
                    }
                }

                List<String> all = server.rows("SELECT serial FROM " + table).stream()
                        .map(List::getFirst)
                        .sorted()
                        .toList();
                if (all.isEmpty() || !all.equals(copied.stream().sorted().toList())) {
                    faults.add("%d of %d rows: %s"
                            .formatted(copied.size(), all.size(), script.get(1).replaceAll("('m\\d+',)+", "...")));
                }
            }
        }
        assertThat(faults).as("seed " + seed).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("flavors")
    void aChunkFromTheMiddleOfATableReadsOnlyItsOwnRows(Flavor flavor) {
        MysqlServer server = MysqlServer.shared(flavor);
        String values = IntStream.range(0, 3000)
                .mapToObj(n -> "(%d, 'k%02d', %d)".formatted(1 + n % 3, n % 100, n))
                .collect(joining(","));
        server.execute(
                "CREATE DATABASE seek",
                "CREATE TABLE seek.t (e ENUM('a', 'b', 'c'), w VARCHAR(9) CHARACTER SET latin1, n INT, PRIMARY KEY (e, w, n))",
                "INSERT INTO seek.t VALUES " + values);
        var table = new Table("seek", "t");
        try (SnapshotSession session = open(server)) {
            ScanKey key = next(session, scanFrom(TableProgress.startOf(table))).key();
            TableScan scan = scanFrom(
                    new TableProgress(table, 0, key.names(), key.order(), List.of("2", "_latin1 X'6b3530'", "0")));
            next(session, scan);
            long before = rowsRead(session);

            assertThat(next(session, scan).parts().getLast().lastKey())
                    .containsExactly("2", "_latin1 X'6b3530'", "550");
            assertThat(rowsRead(session) - before).isLessThan(20);
        }
    }

    @Test
    void aScanThatMeetsAUuidOfAnotherVersionStartsOverInTheOrderOfBytes() {
        MysqlServer server = MysqlServer.shared(Flavor.MARIADB_10_11);
        server.execute(
                "CREATE DATABASE mixing",
                "USE mixing",
                "CREATE TABLE t (n INT, k UUID PRIMARY KEY)",
                "INSERT INTO t VALUES (1, '10000000-0000-4000-8000-100000000000'), (2, '20000000-0000-4000-8000-800000000000'), (3, 'f0000000-0000-4000-8000-f00000000000')");
        var copied = new ArrayList<String>();
        try (SnapshotSession session = open(server)) {
            TableScan scan = scanFrom(TableProgress.startOf(new Table("mixing", "t")));
            FetchFindings.Chunk chunk = next(session, scan);
            server.execute("INSERT INTO mixing.t VALUES (4, '50000000-0000-7000-8000-000000000000')");
            for (int chunks = 0; !chunk.last() && chunks < 100; chunks++) {
                chunk.parts().forEach(part -> addFirstColumn(part, copied));
                chunk = next(session, scan);
            }
            chunk.parts().forEach(part -> addFirstColumn(part, copied));
            assertThat(chunk.key().order()).endsWith("bytes");
        }
        assertThat(copied).containsExactly("1", "4", "1", "2", "4", "3");
    }

    @Test
    void aStoredKeyThatIsNoValueIsNotSentToTheServer() {
        assertThat(KeyValues.areLiterals(List.of("-1.5E-7", "'2020-01-01 00:00:00'", "_binary X''")))
                .isTrue();
        assertThat(KeyValues.areLiterals(List.of("1) OR (SLEEP(9)"))).isFalse();
    }

    private static List<List<String>> keysOf(Table table, SnapshotSession session) {
        var keys = new ArrayList<List<String>>();
        FetchFindings.Chunk chunk = next(session, scanFrom(TableProgress.startOf(table)));
        while (!chunk.last() && keys.size() < 100) {
            keys.add(chunk.parts().getLast().lastKey());
            chunk = next(
                    session,
                    scanFrom(new TableProgress(
                            table, 0, chunk.key().names(), chunk.key().order(), keys.getLast())));
        }
        chunk.parts().forEach(part -> keys.add(part.lastKey()));
        return keys;
    }

    private static void addFirstColumn(ChunkEvent part, List<String> values) {
        var reader = new RowReader(ZoneOffset.UTC);
        reader.open(part.event());
        while (reader.next()) {
            var text = new ByteWriter();
            reader.after().writeText(reader.after().column(0), text);
            values.add(text.toString());
        }
    }

    private static TableScan scanFrom(TableProgress tableProgress) {
        return scanFrom(tableProgress, ROW_BY_ROW);
    }

    private static TableScan scanFrom(TableProgress start, SnapshotSettings settings) {
        return new TableScan(
                new TableScan.Target(start, TableSize.UNKNOWN, _ -> true, settings, false, ChosenRows.ALL), true);
    }

    private static FetchFindings.Chunk next(SnapshotSession session, TableScan scan) {
        for (BoundaryProbe probe = scan.nextProbe(); probe != null; probe = scan.nextProbe()) {
            probe.run(session);
            scan.onProbed(probe, true);
        }
        ChunkRead read = scan.nextRead(true);
        var chunk = (FetchFindings.Chunk) session.read(read).findings();
        scan.onRead(read, chunk);
        return chunk;
    }

    private static long rowsRead(SnapshotSession session) {
        return Long.parseLong(SnapshotSession.cell(
                session.connection()
                        .rows("SHOW SESSION STATUS LIKE 'Handler_read_next'")
                        .getFirst(),
                1));
    }

    private static SnapshotSession open(MysqlServer server) {
        var endpoint = new Endpoint(
                server.host(),
                server.port(),
                MysqlServer.CAPTURE_USER,
                MysqlServer.CAPTURE_PASSWORD,
                TlsSettings.of(TlsSettings.Mode.DISABLED));
        boolean mariaDb = server.flavor().isMariaDb();
        var timeline = new Timeline(0, mariaDb, server.value(mariaDb ? "SELECT @@server_id" : "SELECT @@server_uuid"));
        return new SnapshotSession(
                new BinlogSource(endpoint, Duration.ofSeconds(1), 1 << 20),
                new LogFile(timeline, server.position().file(), 0),
                ChunkPages.newPool());
    }
}
