package canal.worker.checkpoint;

import static canal.worker.buffer.GroupCursors.upTo;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.worker.binlog.Cursors;
import canal.worker.binlog.GtidSet;
import canal.worker.buffer.ConsumerProgress;
import canal.worker.buffer.KeyPlacement;
import canal.worker.buffer.WaitingLetters;
import canal.worker.problem.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckpointFormatTest {
    private static final Checkpoint SAMPLE = new Checkpoint(
            Map.of(
                    "main",
                    new Checkpoint.SourceState(
                            "standby:3306",
                            GtidSet.parse(Cursors.SERVER + ":900", false),
                            List.of("binlog.000007:400"),
                            List.of("first", "second"),
                            List.of(new Checkpoint.Milestone(6, 157, 1699000000)),
                            new Checkpoint.Failover(1699000060, "Went by time.", 60L))),
            new ConsumerProgress(
                    "0b6f6a3e-55c1-4c53-9d3c-6f1f0e1c2a77",
                    upTo(200, 0),
                    List.of(new ConsumerProgress.Subscriber(
                            "1001",
                            "shop\\.订单",
                            true,
                            upTo(200, 7),
                            List.of(new ConsumerProgress.BatchMark(1099511627777L, upTo(5_000_000_000L, 0))))),
                    upTo(150, 0),
                    new KeyPlacement(0, true, Map.of()),
                    WaitingLetters.NONE),
            1,
            List.of(new Checkpoint.Outcome("back", Checkpoint.Result.REFUSED, "No such file.")));

    @Test
    void formatOneOpensWhole() throws IOException {
        assertThat(CheckpointFormat.read(formatOne().getBytes(UTF_8))).isEqualTo(SAMPLE);
    }

    @Test
    void formatTwoHoldsThePlacementOfKeys() throws IOException {
        var spread = new KeyPlacement.Layout(8, Map.of("broker-a", 4, "broker-b", 4));
        Checkpoint read = CheckpointFormat.read(sample("format-2.json").getBytes(UTF_8));

        assertThat(read.progress().placement())
                .isEqualTo(new KeyPlacement(3, false, Map.of("items", spread, "orders", spread)));
        assertThat(CheckpointFormat.read(CheckpointFormat.write(read))).isEqualTo(read);
    }

    @Test
    void whatIsWrittenIsReadBack() {
        assertThat(CheckpointFormat.read(CheckpointFormat.write(SAMPLE))).isEqualTo(SAMPLE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "format":1      | "format":99   | a later release
            "offset":200,   | ''            | cannot be read
            :1-200          | :x-y          | cannot be read
            "subscribers":[ | "subscribers" | cannot be read
            """)
    void aCheckpointThatIsNotWholeIsRefused(String from, String to, String message) throws IOException {
        byte[] damaged = formatOne().replace(from, to).getBytes(UTF_8);

        assertThatThrownBy(() -> CheckpointFormat.read(damaged))
                .isInstanceOf(Problem.class)
                .hasMessageContaining(message);
    }

    private static String formatOne() throws IOException {
        return sample("format-1.json");
    }

    private static String sample(String name) throws IOException {
        try (InputStream in = CheckpointFormatTest.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
