package canal.e2e.values;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import java.util.HexFormat;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
@Tag("slow")
class HugeRowTest {
    private static final String SMALL_HEAP = "-Xmx128m";
    private static final int SIZE = 17 << 20;

    @AutoClose
    private final MysqlServer server = MysqlServer.start(Flavor.MYSQL_8_4);

    @Test
    void aBlobOf17MebibytesPassesInAHeapOf128InBothFormats() {
        String everyByte = new String(IntStream.range(0, 256).toArray(), 0, 256);
        String blob = everyByte.repeat(SIZE / 256);
        Manifest manifest = tableIn("huge_blob");
        try (var flat = Worker.start(manifest, SMALL_HEAP);
                var tcp = Worker.start(manifest.withTcp(Ports.free()), SMALL_HEAP)) {
            flat.awaitStreaming();
            tcp.awaitStreaming();
            server.execute(
                    "INSERT INTO huge_blob.t VALUES (REPEAT(x'%s', %d))"
                            .formatted(HexFormat.of().formatHex(everyByte.getBytes(ISO_8859_1)), SIZE / 256),
                    "DELETE FROM huge_blob.t");

            // Compared as booleans, so that a failure does not print the row.
            try (var client = StockClient.subscribed(tcp)) {
                assertThat(client.takeRows(2).stream().map(row -> blob.equals(row.get("body"))))
                        .containsExactly(true, true);
            }
            assertThat(flat.awaitOutput("both rows", lines -> lines.size() == 2).stream()
                            .map(line -> blob.equals(
                                    Recordings.parse(line).at("/data/0/body").asText())))
                    .containsExactly(true, true);
        }
    }

    @Test
    void aRowWhoseEscapesWouldFillTheHeapStopsTheStreamAndNotTheWorker() {
        try (var flat = Worker.start(tableIn("huge_zeros"), SMALL_HEAP)) {
            flat.awaitStreaming();
            server.execute("INSERT INTO huge_zeros.t VALUES (REPEAT(x'00', %d))".formatted(SIZE));

            assertThat(flat.awaitProblem().message()).contains("at least 102 MiB", "Raise the memory limit");
            assertThat(flat.output()).isEmpty();
        }
    }

    private Manifest tableIn(String schema) {
        server.execute("CREATE DATABASE " + schema, "CREATE TABLE " + schema + ".t (body LONGBLOB)");
        return Manifest.of("huge", server).including(schema + "\\.t");
    }
}
