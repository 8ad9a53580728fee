package canal.e2e.commands;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.cases.Script;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("server")
@Tag("slow")
class DecodeTest {
    private static final boolean WHOLE_MATRIX = "full".equals(System.getProperty("canal.matrix"));

    /** DDL, character sets, compression, XA, MariaDB's dialect and savepoints. */
    private static final String SHARE = "(01|03|05|10|11|15|23)-.*";

    private static final Pattern SHADOW_TABLE = Pattern.compile("\"table\":\"_\\w+_(gho|ghc|del|new|old)\"");

    static Stream<MysqlOptions> servers() {
        Stream<MysqlOptions> share = Stream.of(
                MysqlOptions.of(Flavor.MYSQL_8_4),
                MysqlOptions.of(Flavor.MARIADB_10_11)
                        .withLowerCaseTableNames(1)
                        .withFlags("--log-bin-compress", "--log-bin-compress-min-len=10"));
        Stream<MysqlOptions> rest = Stream.of(
                MysqlOptions.of(Flavor.MYSQL_5_7).withGtids(false).withFlags("--binlog-checksum=NONE"),
                MysqlOptions.of(Flavor.MYSQL_8_0).withLowerCaseTableNames(1),
                MysqlOptions.of(Flavor.MYSQL_9_6).withFullRowMetadata(true),
                MysqlOptions.of(Flavor.MARIADB_10_11).withFullRowMetadata(true));
        return WHOLE_MATRIX ? Stream.concat(share, rest) : share;
    }

    @ParameterizedTest
    @MethodSource("servers")
    void theFilesGiveWhatTheStreamGave(MysqlOptions options) {
        try (var server = MysqlServer.start(options);
                var worker = Worker.streaming(
                        Manifest.of("all", server).with("changes", Map.of("otherDdl", true, "gtid", true)))) {
            Script.all().stream()
                    .filter(script -> script.runsOn(options)
                            && (WHOLE_MATRIX || script.name().matches(SHARE)))
                    .forEach(script -> server.runScript(script.text() + "\nFLUSH LOCAL BINARY LOGS;"));
            server.execute("CREATE DATABASE the_end");
            List<String> streamed = worker.awaitOutput(
                    "print the end",
                    lines -> !lines.isEmpty() && lines.getLast().contains("the_end"));
            server.stop();

            Cli.Result decoded = Cli.run("decode", server.dataFolder());

            assertThat(decoded.err()).isEmpty();
            assertThat(decoded.code()).isZero();
            assertThat(decoded.out().lines()).hasSizeGreaterThan(50).anyMatch(SHADOW_TABLE.asPredicate());
            assertThat(streamed).noneMatch(SHADOW_TABLE.asPredicate());
            assertThat(comparable(decoded.out().lines()))
                    .anyMatch(line -> line.contains("\"database\":\"case_ghost\""))
                    .isEqualTo(comparable(streamed.stream()));
        }
    }

    @Test
    void theExitCodeTellsABrokenFileFromAWrongCommand() throws IOException {
        MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
        server.execute("FLUSH BINARY LOGS", "CREATE DATABASE decoded", "CREATE TABLE decoded.t (at TIMESTAMP)");
        server.execute("SET timestamp = 86400", "INSERT INTO decoded.t VALUES ('2026-01-01'); DROP DATABASE decoded");
        byte[] bytes =
                Files.readAllBytes(server.dataFolder().resolve(server.position().file()));
        try (var scratch = new Scratch("decode")) {
            Path cut = scratch.write("cut.bin", Arrays.copyOf(bytes, bytes.length - 1));

            Cli.Result broken =
                    Cli.run("decode", "-o", "text", "--time-zone", "+08:00", "--until", "1970-01-02 08:01", cut);
            Cli.Result wrong = Cli.run("decode", "--since", "yesterday", cut);

            assertThat(broken.out())
                    .matches("1970-01-02T08:00:00\\+08:00 cut.bin:\\d+ INSERT decoded.t at='2026-01-01 08:00:00'\n");
            assertThat(broken.err()).contains("is truncated", "still writing").hasLineCount(1);
            assertThat(broken.code()).isEqualTo(1);
            assertThat(wrong.err()).contains("--since", "give a time such as");
            assertThat(wrong.code()).isEqualTo(2);
        }
    }

    /** Without each message's number and time of making, and the rows-query texts that only a stream shows. */
    private static List<String> comparable(Stream<String> messages) {
        return messages
                // The files show an online schema change as it was logged, and the stream as one ALTER.
                .filter(SHADOW_TABLE.asPredicate().negate())
                .filter(line -> !(line.contains("\"database\":\"case_ghost\"") && line.contains("\"isDdl\":true")))
                .filter(line -> !(line.endsWith("\"QUERY\"}") && line.contains("\"isDdl\":false")))
                .map(line -> line.replaceAll(",\"id\":\\d+(?=,\"isDdl)|,\"ts\":\\d+(?=,\"type)", ""))
                .toList();
    }
}
