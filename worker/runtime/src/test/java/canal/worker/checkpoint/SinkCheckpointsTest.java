package canal.worker.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SinkCheckpointsTest {
    /** A sink is name:kind:digest. The result says whose checkpoint each gets, by its place in the stored list. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            :kafka:1              | :mysql:2                        | 0
            :kafka:1              | x:kafka:1 y:mysql:2             | 0 late
            :kafka:1              | y:kafka:2 x:kafka:1             | late 0
            :kafka:1              | y:mysql:2 x:kafka:3             | late 0
            :kafka:1              | y:mysql:2 z:redis:3             | 0 late
            x:kafka:1 y:mysql:2   | y:mysql:5 x:kafka:6 z:kafka:1   | 1 0 late
            x:kafka:1 y:mysql:2   | renamed:kafka:1 other:mysql:3   | 0 late
            x:kafka:1 y:kafka:2   | :kafka:2                        | 1
            x:kafka:1 y:mysql:2   | :mysql:3                        | 1
            x:kafka:1             | :mysql:3                        | 0
            """)
    void eachSinkGoesOnFromItsOwnCheckpoint(String stored, String spec, String heirs) {
        assertThat(heirs(stored(stored), spec)).isEqualTo(heirs);
    }

    @Test
    void theClientsOfAnEarlierReleaseStayWithTheTcpSink() {
        List<SinkCheckpoint> stored = SinkCheckpointsFormat.read(sample("format-2.json"));

        assertThat(stored.getFirst().checkpoint().progress().subscribers()).isNotEmpty();
        assertThat(heirs(stored, "y:kafka:1 x:tcp:2")).isEqualTo("late 0");
    }

    @Test
    void aSinkOfTheFirstStartIsNotLateIfOthersHaveBegunBeforeIt() {
        List<SinkCheckpoint> first = SinkSuccession.arrange(identities("x:kafka:1 y:mysql:2"), List.of());
        List<SinkCheckpoint> written = List.of(stored("x:kafka:1").getFirst(), first.getLast());

        assertThat(heirs(SinkCheckpointsFormat.read(SinkCheckpointsFormat.write(written)), "x:kafka:1 y:mysql:2"))
                .isEqualTo("0 first");
    }

    @Test
    void oneSinkThatCouldBeEitherOfTwoIsRefused() {
        assertThatThrownBy(() -> heirs(stored("x:kafka:1 y:kafka:2"), ":kafka:3"))
                .hasMessageContaining("[x, y]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"format-3-one-sink.json", "format-3-sinks.json"})
    void whatIsReadIsWrittenTheSame(String name) throws IOException {
        byte[] written = SinkCheckpointsFormat.write(SinkCheckpointsFormat.read(sample(name)));

        assertThat(CheckpointFormat.JSON.readTree(written)).isEqualTo(CheckpointFormat.JSON.readTree(sample(name)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"format":4}                          | a later release
            {"format":3}                          | cannot be read
            {"format":3,"sinks":[]}               | cannot be read
            {"format":3,"sinks":[{"name":"a"}]}   | cannot be read
            {"format":3,"sin                      | cannot be read
            """)
    void aDamagedDocumentIsNotTakenForAFirstStart(String document, String message) {
        assertThatThrownBy(() -> SinkCheckpointsFormat.read(document.getBytes(UTF_8)))
                .hasMessageContaining(message);
    }

    private static String heirs(List<SinkCheckpoint> stored, String spec) {
        List<Checkpoint> checkpoints =
                stored.stream().map(SinkCheckpoint::checkpoint).toList();
        return SinkSuccession.arrange(identities(spec), stored).stream()
                .map(heir -> heir.checkpoint() != null
                        ? Integer.toString(checkpoints.indexOf(heir.checkpoint()))
                        : heir.late() ? "late" : "first")
                .collect(Collectors.joining(" "));
    }

    private static List<SinkCheckpoint> stored(String sinks) {
        Checkpoint any = CheckpointFormat.read(sample("format-2.json"));
        List<SinkIdentity> identities = identities(sinks);
        return identities.stream()
                .map(sink -> new SinkCheckpoint(
                        sink,
                        false,
                        new Checkpoint(any.sources(), any.progress(), identities.indexOf(sink), List.of())))
                .toList();
    }

    private static List<SinkIdentity> identities(String sinks) {
        return Stream.of(sinks.split(" "))
                .map(sink -> sink.split(":", -1))
                .map(parts -> new SinkIdentity(parts[0], parts[1], parts[2]))
                .toList();
    }

    private static byte[] sample(String name) {
        try (InputStream in = SinkCheckpointsTest.class.getResourceAsStream(name)) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
