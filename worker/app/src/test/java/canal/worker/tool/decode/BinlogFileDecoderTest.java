package canal.worker.tool.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.Scratch;
import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.filter.TableFilter;
import canal.worker.format.TextEncoder;
import canal.worker.problem.Problem;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every file here was written by a real server. */
@Tag("server")
class BinlogFileDecoderTest {
    private static final String FRESH = "DROP DATABASE IF EXISTS dec1; CREATE DATABASE dec1; ";
    private static final String TABLE = "CREATE TABLE dec1.t (id INT PRIMARY KEY, note VARCHAR(20)); ";

    @TempDir
    Path folder;

    private MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
    private TableFilter filter = TableFilter.of(List.of(), List.of());
    private DecodeRange window = new DecodeRange(null, null, null, null);
    private @Nullable String schema;
    private final Set<MysqlServer> begun = new HashSet<>();
    private final List<String> printed = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    @Test
    void fullMetadataNeedsNoDdlAndNoValueBreaksALine() throws IOException {
        server = MysqlServer.shared(MysqlOptions.of(Flavor.MYSQL_8_4).withFullRowMetadata(true));
        server.execute(FRESH + "CREATE TABLE dec1.t (id INT UNSIGNED PRIMARY KEY, note TEXT, raw BLOB)");
        Path file = log("""
                INSERT INTO dec1.t VALUES (4000000000, CONCAT('订单''s\\n', CHAR(27)), X'00ff');
                UPDATE dec1.t SET note = NULL;
                DELETE FROM dec1.t""");

        assertThat(rows(file))
                .containsExactly(
                        "INSERT dec1.t id=4000000000 note='订单\\'s\\n\\x1b' raw=0x00ff",
                        "UPDATE dec1.t id=4000000000 note='订单\\'s\\n\\x1b'->NULL",
                        "DELETE dec1.t id=4000000000 note=NULL raw=0x00ff");
        assertThat(warnings).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL_8_4", "MARIADB_10_11"})
    void ddlCarriesOverToTheNextFileButNotOverAGap(Flavor flavor) throws IOException {
        server = MysqlServer.shared(flavor);
        Path first = log(FRESH + TABLE);
        Path second = log("ALTER TABLE dec1.t CHANGE note remark VARCHAR(20)");
        Path third = log("INSERT INTO dec1.t VALUES (1, 'a')");

        assertThat(rows(third, first, second)).containsExactly("INSERT dec1.t id=1 remark='a'");
        assertThat(rows(folder)).containsExactly("INSERT dec1.t id=1 remark='a'");
        assertThatThrownBy(() -> rows(first, third))
                .hasMessageContainingAll("At " + third.getFileName() + ":", "dec1.t are not known", "--schema");
        assertThat(warnings).singleElement().asString().contains("does not follow");
    }

    @Test
    void aDumpDefinesTheTablesThatTheFilesDoNot() throws IOException {
        server.execute(FRESH + TABLE, "CREATE PROCEDURE dec1.p() BEGIN SELECT 1; DROP TABLE dec1.t; END");
        try (var scratch = new Scratch("dump")) {
            scratch.run(List.of(
                    server.flavor().prefix().resolve("bin/mysqldump").toString(),
                    "--no-defaults",
                    "--socket=" + server.dataFolder().resolveSibling("socket"),
                    "--user=root",
                    "--result-file=dump.sql",
                    "--no-data",
                    "--routines",
                    "--databases",
                    "dec1"));
            schema = scratch.read("dump.sql").replace("\n", "\r\n");
        }
        Path file = log(
                "CREATE TABLE IF NOT EXISTS dec1.t (other INT, text VARCHAR(20)); INSERT INTO dec1.t VALUES (1, 'a')");

        assertThat(rows(file)).containsExactly("INSERT dec1.t id=1 note='a'");
        schema = null;
        assertThatThrownBy(() -> rows(file)).hasMessageContaining("not known whether the table existed");
        schema = "CREATE TABLE t (id INT)";
        assertThatThrownBy(() -> rows(file)).hasMessageContaining("--databases");
    }

    @Test
    void aCharacterSetIsAssumedAloudOrCheckedAgainstTheRows() throws IOException {
        server.execute("DROP DATABASE IF EXISTS dec1; CREATE DATABASE dec1 CHARSET gbk");
        Path gbk = log("CREATE TABLE dec1.t (note TEXT); INSERT INTO dec1.t VALUES ('订单')");
        assertThatThrownBy(() -> rows(gbk)).hasMessageContaining("character set assumed");
        schema = "CREATE DATABASE dec1 CHARSET gbk";
        assertThat(rows(gbk)).containsExactly("INSERT dec1.t note='订单'");
        assertThat(warnings).isEmpty();

        schema = null;
        server = MysqlServer.shared(Flavor.MARIADB_10_11);
        server.execute(FRESH);
        assertThat(rows(log(TABLE + "INSERT INTO dec1.t VALUES (1, '订单')")))
                .containsExactly("INSERT dec1.t id=1 note='订单'");
        assertThat(warnings).singleElement().asString().contains("dec1 is taken to be utf8mb4");
    }

    @Test
    void filtersTakeWholeTransactionsAndStillFollowDdl() throws IOException {
        Path file = log(FRESH + TABLE + """
                CREATE TABLE dec1.u (id INT);
                SET timestamp = 1000; INSERT INTO dec1.t VALUES (1, 'a');
                SET timestamp = 2000; BEGIN; INSERT INTO dec1.u VALUES (2); INSERT INTO dec1.t VALUES (2, 'b'); COMMIT;
                SET timestamp = 3000; INSERT INTO dec1.t VALUES (3, 'c')""");
        List<Long> commits = ends(file, "Xid");
        List<String> second = List.of("INSERT dec1.u id=2", "INSERT dec1.t id=2 note='b'");

        window = new DecodeRange(null, null, Instant.ofEpochSecond(2000), Instant.ofEpochSecond(3000));
        assertThat(rows(file)).isEqualTo(second);
        window = new DecodeRange(
                new DecodeRange.Bound("", commits.get(0)), new DecodeRange.Bound("", commits.get(1)), null, null);
        assertThat(rows(file)).isEqualTo(second);
        var inside = new DecodeRange.Bound(file.getFileName().toString(), commits.get(1) - 2);
        window = new DecodeRange(inside, new DecodeRange.Bound("", commits.get(1) - 1), null, null);
        assertThat(rows(file)).isEqualTo(second);
        filter = TableFilter.of(List.of("dec1\\..*"), List.of(".*\\.T"));
        assertThat(rows(file)).containsExactly("INSERT dec1.u id=2");
        window = new DecodeRange(new DecodeRange.Bound("binlog.999999", 4), null, null, null);
        assertThatThrownBy(() -> rows(file)).hasMessageContaining("not among the files");
    }

    @Test
    void anXaTransactionIsShownAtItsCommitInALaterFile() throws IOException {
        Path first =
                log(FRESH + TABLE + "XA START 'x'; INSERT INTO dec1.t VALUES (1, 'a'); XA END 'x'; XA PREPARE 'x'");
        Path second = log("XA COMMIT 'x'");

        assertThat(rows(first, second)).containsExactly("INSERT dec1.t id=1 note='a'");
        assertThat(warnings).isEmpty();
        assertThat(rows(first)).isEmpty();
        assertThat(rows(second)).isEmpty();
        assertThat(warnings)
                .satisfiesExactly(
                        open -> assertThat(open).contains("no outcome"),
                        earlier -> assertThat(earlier).contains("earlier file"));
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL_8_4", "MARIADB_10_11"})
    void aFileCutAtAnyByteGivesItsWholeTransactionsAndSaysWhereItEnds(Flavor flavor) throws IOException {
        server = MysqlServer.shared(flavor);
        Path file = log(FRESH + TABLE + "INSERT INTO dec1.t VALUES (1, 'a'); INSERT INTO dec1.t VALUES (2, 'b')");
        List<Long> commits = ends(file, "Xid");
        byte[] whole = Files.readAllBytes(file);

        for (int length = 4; length < whole.length; length++) {
            Path cut = Files.write(folder.resolve("my copy"), Arrays.copyOf(whole, length));
            warnings.clear();
            Problem problem = catchThrowableOfType(Problem.class, () -> rows(cut));
            int size = length;

            assertThat(problem == null ? String.join("", warnings) : problem.getMessage())
                    .contains("truncated", "ends at offset " + length);
            assertThat(printed)
                    .hasSize((int) commits.stream().filter(end -> end <= size).count());
        }
    }

    @Test
    void aChangedByteIsReportedWithItsEventAndNothingOfItsTransactionIsShown() throws IOException {
        Path file = log(FRESH + TABLE + "INSERT INTO dec1.t VALUES (1, 'a');"
                + "BEGIN; INSERT INTO dec1.t VALUES (2, 'b'); INSERT INTO dec1.t VALUES (3, 'c'); COMMIT");
        long from = ends(file, "Table_map").getLast();
        byte[] whole = Files.readAllBytes(file);

        for (int at = (int) from; at < ends(file, "Write_rows").getLast(); at++) {
            byte[] damaged = whole.clone();
            damaged[at] ^= 0x10;
            Files.write(file, damaged);

            assertThatThrownBy(() -> rows(file)).hasMessageMatching(".*(:|event at offset )" + from + "\\b.*");
            assertThat(printed).containsExactly("INSERT dec1.t id=1 note='a'");
        }
    }

    @Test
    void whatCannotBeReadIsNamedForWhatItIs() throws IOException, URISyntaxException {
        Path packed = folder.resolve("binlog.000001.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
            Files.copy(log("DO 1"), out);
        }
        server.execute("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1'");
        Path relay = Files.copy(server.dataFolder().resolve("relay.000001"), folder.resolve("relay.000001"));
        server.execute("RESET REPLICA ALL");

        for (String name : List.of("mysql-encrypted.000001", "mariadb-encrypted.000001")) {
            Path sample = Path.of(getClass().getResource(name).toURI());
            assertThatThrownBy(() -> rows(sample)).hasMessageContaining("is encrypted");
        }
        assertThatThrownBy(() -> rows(packed)).hasMessageContaining("gzip");
        assertThatThrownBy(() -> rows(relay)).hasMessageContaining("relay log");
        assertThatThrownBy(() -> rows(server.dataFolder().resolve("binlog.index")))
                .hasMessageContaining("is not a binlog");
        assertThatThrownBy(() -> rows(Files.createFile(folder.resolve("none")))).hasMessageContaining("is empty");
        assertThatThrownBy(() -> rows(folder.resolve("absent"))).hasMessageContaining("does not exist");
    }

    @Test
    void theDeleteWithWhichAServerEmptiesAMemoryTableIsATruncateAsInTheStream() throws IOException {
        server = MysqlServer.shared(Flavor.MYSQL_5_7);
        Path file = log(FRESH + TABLE + "SET binlog_format = STATEMENT; DELETE FROM `dec1`.`t`");
        var statements = new ArrayList<String>();

        new BinlogFileDecoder(
                        List.of(file),
                        filter,
                        window,
                        schema,
                        change ->
                                statements.add(((Change.Sql) change).statement().sql()),
                        warnings::add)
                .run();

        assertThat(statements).endsWith("TRUNCATE TABLE `dec1`.`t`");
    }

    /** A copy of a file that holds only these statements. */
    private Path log(String script) throws IOException {
        if (begun.add(server)) {
            server.execute("FLUSH BINARY LOGS");
        }
        String name = server.position().file();
        server.runScript(script.getBytes(UTF_8));
        server.execute("FLUSH BINARY LOGS");
        Files.deleteIfExists(folder.resolve(name));
        return Files.copy(server.dataFolder().resolve(name), folder.resolve(name));
    }

    /** Where the server says that its events of a type end. */
    private List<Long> ends(Path file, String type) {
        return server.rows("SHOW BINLOG EVENTS IN '" + file.getFileName() + "'").stream()
                .filter(event -> type.equals(event.get(2)))
                .map(event -> Long.valueOf(Objects.requireNonNull(event.get(4))))
                .toList();
    }

    /** The lines for rows, without time and place. */
    private List<String> rows(Path... files) {
        printed.clear();
        var encoder = new TextEncoder(ZoneOffset.UTC);
        new BinlogFileDecoder(
                        List.of(files),
                        filter,
                        window,
                        schema,
                        change -> {
                            var text = new ByteWriter();
                            if (encoder.encode(change, 0, text) > 0) {
                                text.toString()
                                        .lines()
                                        .forEach(line -> printed.add(line.replaceFirst("^\\S+ .+?:\\d+ ", "")));
                            }
                        },
                        warnings::add)
                .run();
        return printed;
    }
}
